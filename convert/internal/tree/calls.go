package tree

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/attribute"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

func (b *builder) rpcSpan(parent *spans.Span, p *attribute.Phase, c *attribute.RPC, process *outline.Process) *spans.Span {
	timing := spans.Inferred
	switch {
	case c.Received && c.Served:
		timing = spans.Logged
	case c.Served || c.Failed:
	case c.Received, parent.Timing == spans.Unfinished && (c.IsOpen() || c.Method == facts.ApplyChange && c.Resource != nil):
		timing = spans.Unfinished
	}
	s := newSpan(parent, spans.RPC, b.rpcName(c), c.Start, c.End, timing)
	s.Service, s.Match = pluginService(process, c.Plugin), b.trust(c.Match)
	// "This resource made these calls" is only as sure as its least sure part.
	if slices.ContainsFunc(c.Calls, func(call *attribute.Call) bool { return call.Guessed() && call.Evidence != spans.EvidenceRequestID }) {
		s.Match = spans.Guess
	}
	s.Attrs = make(spans.Attrs, 0, 5)
	b.values.add(s, spans.KeyRPCMethod, c.Method)
	s.Attrs.SetStr(spans.KeyRequestID, c.ID)
	b.values.add(s, spans.KeyType, c.Type)
	b.values.add(s, spans.KeyPhase, p.Name)
	b.values.add(s, spans.KeyEvidence, c.Evidence)
	s.Failed, s.Error = c.Failed, c.Summary
	if timing == spans.Unfinished && process != nil && b.processes[process].Failed {
		s.Failed, s.Error = true, process.Cause
	}
	b.callSpans(s, c.Calls, s.Service, false)
	announcedSpans(s, c.Waits, s.Service)
	return s
}

func (b *builder) rpcName(c *attribute.RPC) string {
	key := [2]string{c.Method, c.Type}
	name, known := b.rpcNames[key]
	if !known {
		name = strings.TrimSpace(cmp.Or(c.Method, "RPC") + " " + c.Type)
		b.rpcNames[key] = name
	}
	return name
}

// callSpans adds calls and the waits between them. shared says that they are
// the calls of many resources.
func (b *builder) callSpans(parent *spans.Span, calls []*attribute.Call, service spans.Service, shared bool) {
	b.attempts = findAttempts(b.attempts, calls, shared)
	for i, c := range b.attempts {
		if w := c.before; w.reason != "" {
			waitSpan(parent, w.reason, w.reason, w.start, w.end, w.timing).Service = service
		}
		if c.HeldUntil.Known() {
			announcedSpan(parent, c.release(b.run.Facts.End.Pos)).Service = service
		}
		s := newSpan(parent, spans.HTTP, c.Request.Name, c.Start, c.End, c.Timing)
		s.Service, s.Attrs = service, b.scratch[:0]
		b.describeCall(s, &c, parent.Failed && !shared && i == len(calls)-1)
		b.describeMatch(s, &c.Call)
		s.Attrs, b.scratch = slices.Clone(s.Attrs), s.Attrs
		if c.Then != nil {
			announcedSpan(parent, attribute.WaitFor(b.run.Run, c.Then)).Service = service
		}
	}
}

func (b *builder) describeMatch(s *spans.Span, c *attribute.Call) {
	s.Match = spans.Certain
	b.values.add(s, spans.KeyEvidence, c.Evidence)
	if c.ParentGuessed || b.trust(spans.Certain) == spans.Guess {
		s.Match = spans.Guess
		s.Attrs.SetBool(spans.KeyParentGuessed, true)
	}
	if c.ResponseGuessed {
		s.Match = spans.Guess
		s.Attrs.SetBool(spans.KeyResponseGuessed, true)
	}
}

var operationParts = [...]string{attribute.StartsOperation: spans.OperationStart, attribute.PollsOperation: spans.OperationPoll}

// describeCall sets a call's attributes. Providers look for things that they
// expect not to find, so that is an error only if it was their last word.
func (b *builder) describeCall(s *spans.Span, c *attempt, fatal bool) {
	b.values.add(s, spans.KeyHTTPMethod, c.Request.Method)
	b.values.add(s, spans.KeyServerAddress, c.Request.Host)
	b.values.add(s, spans.KeyURL, c.Request.URL)
	b.values.add(s, spans.KeyRegion, c.Request.Region)
	if c.resends > 0 {
		s.Attrs.SetInt(spans.KeyResendCount, int64(c.resends))
	}
	s.Attrs.SetStr(spans.KeyOperation, operationParts[c.Operation()])
	e := c.Response
	if e == nil {
		s.Failed = c.Timing == spans.Inferred && !c.Request.Unanswered
		if s.Failed {
			s.Attrs.SetStr(spans.KeyErrorType, httplog.NoResponse)
		}
		return
	}
	if e.Status != 0 {
		s.Attrs.SetInt(spans.KeyHTTPStatus, int64(e.Status))
	}
	s.Attrs.SetStr(spans.KeyAWSRequestID, e.AWSID)
	s.Failed = e.ErrorType != "" && (!e.NotFound || fatal)
	if s.Failed {
		s.Attrs.SetStr(spans.KeyErrorType, e.ErrorType)
	}
	if e.Throttled {
		s.Attrs.SetBool(spans.KeyThrottled, true)
	}
	if e.RetryAfter > 0 {
		s.Attrs.SetInt(spans.KeyRetryAfterMS, e.RetryAfter.Milliseconds())
	}
}
