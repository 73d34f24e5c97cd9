package attribute

import (
	"regexp"
	"slices"
	"sort"
	"time"

	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// maxStateCallGap is how long after the last sign of work on the state a call
// still counts as part of it. Other resources' lines can seem to end it early.
const maxStateCallGap = time.Second

// placeCoreCalls hangs Terraform's own calls, which are in order, under the work
// that made them. Calls to a backend imply such work where none is logged.
func placeCoreCalls(run *outline.Run, calls []*Call) (steps []*Step, stepless []*Call) {
	for _, w := range run.Work {
		steps = append(steps, &Step{Work: w})
	}
	locking := lockCalls(run, calls)
	var implied *Step
	for k, c := range calls {
		var s *Step
		if i := sort.Search(len(run.Work), func(i int) bool { return run.Work[i].Start.Line > c.Start.Line }); i > 0 {
			s = steps[i-1]
		}
		kind, name, gap := stateWorkOf(c, locking[c])
		continues := func(s *Step) bool { return s != nil && s.Step == kind && c.Start.Time-s.End.Time < int64(gap) }
		switch {
		case s != nil && s.holds(c), continues(s):
		case kind == "":
			stepless, implied = append(stepless, c), nil
			continue
		case continues(implied):
			s = implied
		default:
			implied = &Step{Work: outline.Work{Step: kind, Name: name, Start: c.Start, End: c.End, Timing: spans.Inferred}}
			s, steps = implied, append(steps, implied)
		}
		if s.Step == spans.StepInstallModule && k > 0 {
			discountDownload(c, calls[k-1])
		}
		s.Calls, s.End.Time = append(s.Calls, c), max(s.End.Time, c.End.Time)
		if s == implied && k == len(calls)-1 && run.LeftOpen && (c.Timing == spans.Unfinished || locking[c] && c.failed()) {
			s.Timing = spans.Unfinished
		}
	}
	return steps, stepless
}

func (c *Call) failed() bool { return c.Response != nil && c.Response.ErrorType != "" }

func (s *Step) holds(c *Call) bool {
	calling := s.Step != spans.StepBuildGraph && s.Step != spans.StepEvaluate
	return calling && (c.Start.Line < s.End.Line || c.Start.Line == s.Start.Line || s.Timing == spans.Unfinished)
}

// lockCalls returns the tries for the state lock, and the calls that ask who has
// it. It takes Terraform's sleep out of each try that is bounded only by the next.
func lockCalls(run *outline.Run, calls []*Call) map[*Call]bool {
	locking, tries := map[*Call]bool{}, 0
	for i, c := range calls {
		var previous *Call
		if i > 0 && locking[calls[i-1]] {
			previous = calls[i-1]
		}
		switch {
		case !slices.Contains(run.LockTries, c.Request):
			locking[c] = previous != nil && previous.failed() && (c.Request.Name == "DynamoDB.GetItem" || c.Request.Reads && outline.IsLockFile(c.Request))
			continue
		case previous == nil:
			tries = 0
		case previous.Response == nil && previous.Request.Unanswered:
			previous.End.Time = max(previous.Start.Time, c.Start.Time-int64(outline.LockDelay(tries)))
		}
		locking[c] = true
		if c.Resends == 0 {
			tries++
		}
	}
	return locking
}

// stateWorkOf says what a backend's call was for, as OpenTofu logs nothing around
// them, and how long such work can go without a call.
func stateWorkOf(c *Call, locking bool) (step, name string, gap time.Duration) {
	if locking {
		return spans.WaitLock, "lock state", outline.MaxLockDelay + maxStateCallGap
	}
	switch c.Request.Name {
	case "S3.ListObjectsV2", "S3.ListObjects", "S3.HeadObject", "S3.GetObject", "DynamoDB.GetItem":
		return spans.StepReadState, "read state", maxStateCallGap
	case "S3.PutObject":
		return spans.StepSaveState, "save state", maxStateCallGap
	}
	return "", "", 0
}

// https://example.com/v1/modules/depot/net/aws/2.1.0/download
var moduleLocationURL = regexp.MustCompile(`(/[^/]+){4}/download$`)

// discountDownload shortens the call that asks a registry where a module is.
// Neither its response nor the download that follows is logged, so it is taken to
// be as long as the call before it.
func discountDownload(c, previous *Call) {
	if c.Response == nil && moduleLocationURL.MatchString(c.Request.URL) {
		if end := c.Start.Time + previous.End.Time - previous.Start.Time; end < c.End.Time || c.Timing == spans.Unfinished {
			c.End.Time, c.Timing = min(end, c.End.Time), spans.Inferred
		}
	}
}
