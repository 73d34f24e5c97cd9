package viewer

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// kindLane is that of the row which holds a unit's runs. No trace has it.
const kindLane spans.Kind = "unit"

// withLanes returns the tree that the page shows: a run as it is, or a group
// with its runs in a lane for each unit. The trace is not changed.
func withLanes(root *spans.Span) *spans.Span {
	if root.Kind != spans.Group {
		return root
	}
	group, lanes := *root, map[string]*spans.Span{}
	group.Children = nil
	for _, run := range root.Children {
		unit := run.Attrs.Str(spans.KeyUnit)
		if lanes[unit] == nil {
			lanes[unit] = &spans.Span{ID: laneID(unit), Name: unit, Kind: kindLane, Start: run.Start, Timing: spans.Logged}
			group.Children = append(group.Children, lanes[unit])
		}
		addToLane(lanes[unit], run)
	}
	for _, run := range root.Children {
		lane := lanes[run.Attrs.Str(spans.KeyUnit)]
		for unit := range strings.SplitSeq(run.Attrs.Str(spans.KeyDependsOn), "\n") {
			if lanes[unit] != nil && !slices.Contains(lane.Links, lanes[unit]) {
				lane.Links = append(lane.Links, lanes[unit])
			}
		}
	}
	return &group
}

// laneID follows from the unit's name alone, so a link to a lane holds for the next run's page too.
func laneID(unit string) spans.SpanID {
	sum := sha256.Sum256([]byte(unit))
	return spans.SpanID(sum[:len(spans.SpanID{})])
}

// addToLane lets a folded lane show the marks of its runs.
func addToLane(lane, run *spans.Span) {
	lane.Children = append(lane.Children, run)
	if run.End.After(lane.End) {
		lane.End = run.End
	}
	if run.Failed && !lane.Failed {
		lane.Failed, lane.Error = true, run.Error
	}
	if run.Timing != spans.Logged && lane.Timing != spans.Unfinished {
		lane.Timing = run.Timing
	}
	for _, key := range []string{spans.KeyInterrupted, spans.KeyTimesUnreliable} {
		if run.Attrs.Bool(key) {
			lane.Attrs.SetBool(key, true)
		}
	}
}

// pathOf returns a report's path. In a group, each run on it gives way to as
// much of the run's own path as lies in that step.
func pathOf(report *analysis.Report) (path []analysis.PathStep) {
	if report.Estate == nil {
		return report.RunPath
	}
	runs := map[spans.SpanID]*analysis.Report{}
	for _, run := range report.Estate.Runs {
		runs[run.Span] = run
	}
	for _, leg := range report.RunPath {
		run := runs[leg.Span]
		if run == nil {
			path = append(path, leg)
			continue
		}
		for _, step := range run.RunPath {
			start := run.Start.Sub(report.Start) + step.Start
			end := min(start+step.Duration, leg.Start+leg.Duration)
			step.Start = max(start, leg.Start)
			step.Duration = end - step.Start
			if step.Duration > 0 {
				path = append(path, step)
			}
		}
	}
	return path
}
