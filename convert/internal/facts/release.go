package facts

// A large run's facts take as much memory as its trace, so whoever builds the
// trace lets go of them on the way. No event can be added after that. The run
// that a clone was made from keeps its own.

// ReleaseCalls lets go of the RPCs, requests and responses.
func (r *Run) ReleaseCalls() { r.RPCs, r.rpcByID, r.Requests, r.Responses = nil, nil, nil, nil }

// ReleaseWalk lets go of a phase's visits and graph, and returns what is left.
func (r *Run) ReleaseWalk(phase int) *Phase {
	p := new(*r.Phases[phase])
	p.Visits, p.Awaits, p.Declared, p.References, p.walkState = nil, nil, nil, nil, walkState{}
	r.Phases[phase] = p
	return p
}
