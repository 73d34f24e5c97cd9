package attribute

// These are for a caller that empties a run as it builds the trace.

// ReleaseCalls lets go of the lists of all RPCs and calls. Resources keep theirs.
func (r *Run) ReleaseCalls() {
	r.Facts.ReleaseCalls()
	for _, p := range r.Phases {
		p.RPCs = nil
	}
}

// ReleaseCalls lets go of the resource's RPCs and calls.
func (r *Resource) ReleaseCalls() { r.RPCs, r.Calls, r.chief = nil, nil, nil }

// Release lets go of the phase's resources.
func (p *Phase) Release() {
	p.Resources = nil
	p.Phase.Release()
}
