package facts

import (
	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/token"
)

// A large run's facts take as much memory as its trace, so whoever builds the
// trace lets go of them on the way. These are the only methods that take anything
// from a run. They are not for a clone, and no event can be added after them.

// ReleaseCalls lets go of the RPCs, requests and responses, and of all that served
// only to find their owners.
func (r *Run) ReleaseCalls() {
	for _, e := range r.Requests {
		e.Tokens, e.Object = token.Set{}, httplog.Object{}
	}
	for _, e := range r.Responses {
		e.Tokens, e.Names = token.Set{}, nil
	}
	for _, p := range r.Phases {
		p.Visits, p.Awaits, p.Declared, p.walkState = nil, nil, nil, walkState{}
	}
	r.RPCs, r.rpcByID, r.Requests, r.Responses = nil, nil, nil, nil
}

// ReleaseGraph lets go of what the phase's vertices refer to.
func (p *Phase) ReleaseGraph() { p.References = nil }
