package attribute

import (
	"sort"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// maxStateCallGap is how long after the last sign of work on the state a call
// still counts as part of it. Other resources' lines can seem to end it early.
const maxStateCallGap = time.Second

// placeCoreCalls hangs Terraform's own calls, which are in order, under the work
// that made them. Calls to the S3 backend imply such work where none is logged.
func placeCoreCalls(work []outline.Work, calls []*Call) (steps []*Step, stepless []*Call) {
	for _, w := range work {
		steps = append(steps, &Step{Work: w})
	}
	var implied *Step
	for _, c := range calls {
		var s *Step
		if i := sort.Search(len(work), func(i int) bool { return work[i].Start.Line > c.Start.Line }); i > 0 {
			s = steps[i-1]
		}
		kind, name := stateWorkOf(c)
		continues := func(s *Step) bool {
			return s != nil && s.Step == kind && c.Start.Time-s.End.Time < int64(maxStateCallGap)
		}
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
		s.Calls, s.End.Time = append(s.Calls, c), max(s.End.Time, c.End.Time)
	}
	return steps, stepless
}

func (s *Step) holds(c *Call) bool {
	calling := s.Step != spans.StepBuildGraph && s.Step != spans.StepEvaluate
	return calling && (c.Start.Line < s.End.Line || c.Start.Line == s.Start.Line || s.Timing == spans.Unfinished)
}

// stateWorkOf says what a call of the S3 backend's was for, as OpenTofu logs
// nothing around them.
func stateWorkOf(c *Call) (step, name string) {
	switch c.Request.Name {
	case "S3.ListObjectsV2", "S3.ListObjects", "S3.HeadObject", "S3.GetObject", "DynamoDB.GetItem":
		return spans.StepReadState, "read state"
	case "S3.PutObject":
		if strings.HasSuffix(c.Request.URL, ".tflock") {
			return spans.WaitLock, "lock state"
		}
		return spans.StepSaveState, "save state"
	}
	return "", ""
}
