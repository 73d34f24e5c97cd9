package assemble

import (
	"cmp"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

func (r *Run) rpcSpan(parent *spans.Span, p *phase, c *rpc, process *process) *spans.Span {
	timing := spans.Inferred
	switch {
	case c.received && c.served:
		timing = spans.Logged
	case c.served || c.failed:
	case c.received, c.isOpen() && parent.Timing == spans.Unfinished,
		c.method == applyChange && c.instance != nil && parent.Timing == spans.Unfinished:
		timing = spans.Unfinished
	}
	name := cmp.Or(c.method, "RPC")
	if c.resourceType != "" {
		name += " " + c.resourceType
	}
	s := newSpan(parent, spans.RPC, name, c.start, c.end, timing)
	s.Service, s.Match = pluginService(process, c.plugin), r.trust(c.match)
	s.Attrs = make(spans.Attrs, 0, 4)
	s.Attrs.SetStr(spans.KeyRPCMethod, c.method)
	s.Attrs.SetStr(spans.KeyRequestID, c.id)
	s.Attrs.SetStr(spans.KeyType, c.resourceType)
	s.Attrs.SetStr(spans.KeyPhase, p.name)
	if s.Failed, s.Error = c.failed, c.summary; timing == spans.Unfinished && process != nil && process.span.Failed {
		s.Failed, s.Error = true, process.problem
	}
	r.callSpans(s, c.calls, s.Service, false)
	return s
}

func (r *Run) callSpans(parent *spans.Span, calls []*call, service spans.Service, shared bool) {
	waits, resends := findWaits(calls, shared)
	for _, w := range waits {
		s := newSpan(parent, spans.Wait, w.reason, w.start, w.end, w.timing)
		s.Service = service
		s.Attrs.SetStr(spans.KeyWaitReason, w.reason)
	}
	for i, c := range calls {
		s := newSpan(parent, spans.HTTP, c.request.Name, c.start, c.end, c.timing)
		if s.Service, s.Match = service, r.trust(spans.Certain); c.guessed {
			s.Match = spans.Guess
		}
		describeCall(s, c, resends[c], parent.Failed && !shared && i == len(calls)-1)
	}
}

// describeCall sets a call's attributes. Providers look for things that they
// expect not to find, so that is an error only if it was their last word.
func describeCall(s *spans.Span, c *call, resends int, fatal bool) {
	s.Attrs = make(spans.Attrs, 0, 6)
	s.Attrs.SetStr(spans.KeyHTTPMethod, c.request.Method)
	s.Attrs.SetStr(spans.KeyServerAddress, c.request.Host)
	s.Attrs.SetStr(spans.KeyURL, c.request.URL)
	s.Attrs.SetStr(spans.KeyRegion, c.request.Region)
	if resends > 0 {
		s.Attrs.SetInt(spans.KeyResendCount, int64(resends))
	}
	e := c.response
	if e == nil {
		if s.Failed = c.timing == spans.Inferred && !c.request.Unanswered; s.Failed {
			s.Attrs.SetStr(spans.KeyErrorType, event.NoResponse)
		}
		return
	}
	if e.Status != 0 {
		s.Attrs.SetInt(spans.KeyHTTPStatus, int64(e.Status))
	}
	s.Attrs.SetStr(spans.KeyAWSRequestID, e.AWSID)
	if s.Failed = e.ErrorType != "" && (!e.NotFound || fatal); s.Failed {
		s.Attrs.SetStr(spans.KeyErrorType, e.ErrorType)
	}
	if e.Throttled {
		s.Attrs.SetBool(spans.KeyThrottled, true)
	}
}
