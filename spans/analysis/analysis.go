// Package analysis says where the time of a run went and what would shorten it.
//
// It reads only the trace, so a saved trace gives the same answer as its log.
// Names, addresses and messages hold text from the log: escape them for
// wherever they are shown.
package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A Report is the analysis of one run or of a group. It does not keep the trace alive.
type Report struct {
	Span        spans.SpanID
	Unit        string // of a run in a group
	Name        string // "terraform apply"
	Command     string // "apply"; empty when the log does not say
	Service     spans.Service
	Providers   []spans.Service // each version of each, in order of name
	LogLevel    string
	Start       time.Time
	Duration    time.Duration
	Outcome     Outcome
	Parallelism int // the run's -parallelism, or 0 when it has none

	// Estate is nil but for a group, which has no Walk. A group's Causes are ranked
	// by how much sooner the whole would have ended, the steps of its RunPath are
	// runs and the time between them, and its Resources are named "unit: address".
	Estate *Estate
	// Selection is nil without [Options.Only].
	Selection *Selection

	// TimesUnreliable says that not even Duration can be relied on. The report
	// then has no causes, walk or rankings, and nothing is listed as running.
	TimesUnreliable bool

	// Causes is what made the run slow, largest saving first.
	Causes []Cause
	// RunPath is the chain of spans that set the length of the whole run, first
	// to last. It sums to Duration.
	RunPath []PathStep

	// Breakdown sums to Duration, largest part first. Every instant is shared
	// equally among the things that were in progress.
	Breakdown []Part
	// Walk is the run's last plan or apply that visited a resource, or nil.
	Walk *Walk

	// These are totals over the whole run, largest first. Modules is empty when
	// every resource is in the root module.
	Resources, Modules, Types []Group
	Operations                []Operation
	Calls, ThrottledCalls     int

	// Failures holds the resources that failed, in the order that they did.
	Failures []Failure
	// Running holds what had not ended when the log did, oldest first.
	Running []Activity
	// Findings starts with how the run ended, if it did not end well. The rest
	// are the large categories, in order of the time at stake, which need not be
	// time that could be saved: for that, see Causes.
	Findings []Finding
	// Caveats are sentences on what the trace had to infer, guess or leave out.
	Caveats []string
	// Warnings are those of the conversion, which the trace keeps.
	Warnings []spans.Warning
}

// An Outcome is how a run ended.
type Outcome string

// The outcomes.
const (
	Finished    Outcome = "finished" // the log shows no failure
	Failed      Outcome = "failed"
	Interrupted Outcome = "interrupted"
	CutOff      Outcome = "cut_off" // the log ends before the run does
)

// A Walk is one pass of Terraform over its graph.
type Walk struct {
	Phase string
	// Duration runs from the first resource's start to the last one's end.
	Duration time.Duration
	// CriticalPath is the chain of resources that ended the walk, first to last.
	CriticalPath []Step
	// Predictions holds Duration at the -parallelism values 1, 2, 5, 10, 20 and
	// 50, assuming that no resource's own time changes with load. It is empty
	// when the log cannot support them, and NoPrediction then says why.
	Predictions  []Prediction
	NoPrediction string
}

// Analyze analyses a trace that passes [spans.Trace.Validate], with its
// children in the order of [spans.Trace.Sort].
func Analyze(trace *spans.Trace) *Report { return Options{}.Analyze(trace) }

// Analyze is [Analyze] with options.
func (o Options) Analyze(trace *spans.Trace) *Report {
	if isEstate(trace) {
		return o.limit(o.analyzeGroup(trace), trace.Root)
	}
	return o.limit(o.analyzeRun(trace), trace.Root)
}

func (o Options) analyzeRun(trace *spans.Trace) *Report {
	root := trace.Root
	detail := detailOf(root)
	r := &Report{
		Span:        root.ID,
		Unit:        root.Attrs.Str(spans.KeyUnit),
		Name:        root.Name,
		Providers:   providersOf(root),
		Command:     root.Attrs.Str(spans.KeyCommand),
		Service:     root.Service,
		LogLevel:    detail.level,
		Start:       root.Start,
		Duration:    root.Duration(),
		Outcome:     OutcomeOf(trace),
		Parallelism: int(root.Attrs.Int(spans.KeyParallelism)),
		Failures:    o.failures(root),
		Running:     running(root),
		Caveats:     caveats(root, detail),
		Warnings:    root.Warnings(),

		TimesUnreliable: root.Attrs.Bool(spans.KeyTimesUnreliable),
	}
	r.addTotals(root, o)
	n := newNetwork(root, detail, false)
	q := newSearch(n, o.Only)
	if r.TimesUnreliable {
		return r.untimed(root, (&findingSource{Report: r, words: q.words}).failure())
	}
	verdicts, walk := q.verdicts(), lastWalk(n.walks)
	r.RunPath, r.Causes = n.runPath(), q.causesAmong(verdicts)
	r.Breakdown = breakdownOf(root, detail)
	if walk != nil {
		r.Walk = &Walk{Phase: walk.phase, Duration: walk.duration, CriticalPath: walk.criticalPath()}
		r.Walk.Predictions, r.Walk.NoPrediction = walk.predict()
	}
	r.Findings = (&findingSource{r, q.words, verdicts, walk}).findings()
	return r
}

func providersOf(top *spans.Span) (list []spans.Service) {
	for s := range top.All() {
		if s.Kind == spans.Provider && !slices.Contains(list, s.Service) {
			list = append(list, s.Service)
		}
	}
	slices.SortFunc(list, func(a, b spans.Service) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
	})
	return list
}

// OutcomeOf returns how a run ended, without the cost of [Analyze]. A group has
// the worst outcome of its own and its runs'.
func OutcomeOf(trace *spans.Trace) Outcome {
	outcome := outcomeOf(trace.Root)
	for _, run := range trace.Runs() {
		outcome = worse(outcome, outcomeOf(run.Root))
	}
	return outcome
}

func outcomeOf(root *spans.Span) Outcome {
	switch {
	case root.Attrs.Bool(spans.KeyInterrupted):
		return Interrupted
	case root.Timing == spans.Unfinished && !root.Failed:
		return CutOff
	case root.Failed:
		return Failed
	}
	return Finished
}
