package budget

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// The exit statuses of a verdict that is no pass.
const (
	StatusCannotTell = 1
	StatusOver       = 3
)

// A Verdict is what a budget makes of the runs that it has been given.
type Verdict struct {
	budget        *Budget
	runs          int
	over, unknown []string
}

// Open returns a verdict on no run so far.
func (b *Budget) Open() *Verdict { return &Verdict{budget: b} }

// Through judges each run of a sequence on its way.
func (v *Verdict) Through(runs iter.Seq2[*convert.Run, error]) iter.Seq2[*convert.Run, error] {
	return func(yield func(*convert.Run, error) bool) {
		for run, err := range runs {
			if err == nil {
				v.Judge(run)
			}
			if !yield(run, err) {
				return
			}
		}
	}
}

// Judge adds a run, which should not have been pruned. A group is held to
// --max-duration as a whole, and both it and each of its runs to --fail-on.
func (v *Verdict) Judge(run *convert.Run) {
	if !v.budget.IsSet() {
		return
	}
	v.runs++
	whole, parts := run.Trace, run.Trace.Runs()
	name := whole.Root.Name
	if run.Number > 1 {
		name += fmt.Sprintf(" (run %d)", run.Number)
	}
	isTimed := !slices.ContainsFunc(parts, func(t *spans.Trace) bool { return t.Root.Attrs.Bool(spans.KeyTimesUnreliable) })
	if most, took := time.Duration(v.budget.maxDuration), whole.Root.Duration(); most > 0 && took > most && isTimed {
		v.over = append(v.over, fmt.Sprintf("%s took %s, which is %s over --max-duration %s", name, words.Duration(took), words.Duration(took-most), most))
	}
	var report *analysis.Report // needed only for --fail-on
	if len(v.budget.failOn) > 0 {
		report = analysis.Analyze(whole)
	}
	if whole.Root.Kind != spans.Group {
		v.judgeRun(name, whole, report)
		return
	}
	if gap := incomplete(whole); gap != "" {
		v.unknown = append(v.unknown, name+": "+gap)
	}
	for _, code := range v.budget.failOn {
		if message := causeOf(code, report); message != "" {
			v.over = append(v.over, fmt.Sprintf("%s has %s: %s", name, code, message))
		}
	}
	for i, part := range parts {
		var own *analysis.Report
		if report != nil {
			own = report.Estate.Runs[i]
		}
		v.judgeRun(part.Root.Name+" in "+part.Root.Attrs.Str(spans.KeyUnit), part, own)
	}
}

func (v *Verdict) judgeRun(name string, trace *spans.Trace, report *analysis.Report) {
	gap := incomplete(trace)
	if gap != "" {
		v.unknown = append(v.unknown, name+": "+gap)
	}
	for _, code := range v.budget.failOn {
		if message := cmp.Or(causeOf(code, report), findingOf(code, report)); message != "" {
			v.over = append(v.over, fmt.Sprintf("%s has %s: %s", name, code, message))
		} else if reason := blindTo(code, trace.Root, report); reason != "" && gap == "" {
			v.unknown = append(v.unknown, fmt.Sprintf("%s may have %s: %s", name, code, reason))
		}
	}
}

// causeOf returns the message of a report's cause with a code, or "".
func causeOf(code string, r *analysis.Report) string {
	if i := slices.IndexFunc(r.Causes, func(c analysis.Cause) bool { return c.Code == code }); i >= 0 {
		return r.Causes[i].Message
	}
	return ""
}

// findingOf is [causeOf] for findings.
func findingOf(code string, r *analysis.Report) string {
	if i := slices.IndexFunc(r.Findings, func(f analysis.Finding) bool { return f.Code == code }); i >= 0 {
		return r.Findings[i].Message
	}
	return ""
}

// Announce prints the verdict and returns its exit status. What a log does show
// outranks what another cannot. With no budget it prints nothing and returns 0.
func (v *Verdict) Announce(con *console.Console) (status int) {
	switch {
	case !v.budget.IsSet():
		return 0
	case len(v.over) > 0:
		con.Notef("over budget:%s", listOf(v.over))
		return StatusOver
	case len(v.unknown) > 0:
		con.Notef("cannot tell whether the budget was kept:%s", listOf(v.unknown))
		return StatusCannotTell
	case v.runs == 0:
		con.Notef("cannot tell whether the budget was kept: no run was logged")
		return StatusCannotTell
	}
	con.Notef("within budget")
	return 0
}

// maxReasons keeps the verdict on an estate short.
const maxReasons = 5

func listOf(reasons []string) string {
	if len(reasons) == 1 {
		return " " + reasons[0]
	}
	if hidden := len(reasons) - maxReasons; hidden > 0 {
		reasons = append(reasons[:maxReasons:maxReasons], "and "+words.Number(hidden)+" more")
	}
	return "\n" + strings.Join(reasons, "\n")
}
