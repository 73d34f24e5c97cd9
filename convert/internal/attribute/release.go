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

// Release lets go of a phase's resources.
func (r *Run) Release(p *Phase) {
	p.Resources = nil
	r.Run.Release(p.Phase)
}
