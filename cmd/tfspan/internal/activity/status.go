// Package activity says what a run is doing now, from a snapshot of its trace.
package activity

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// A Status is a run at one moment.
type Status struct {
	Run     string // such as "terraform apply"
	Phase   string // or "approval"; "" if the log shows none
	Elapsed time.Duration
	Silence time.Duration // since the log's last line
	// Done counts the resources that have ended in this phase, and Failed those
	// of them that failed.
	Done, Failed int
	Slots        int // -parallelism, or 0
	// Running holds the resources in progress and Other the work that belongs to
	// none, each with the longest first.
	Running, Other []Task
	// IsGroup says that this is the sum of many runs, which has no phase or slots.
	IsGroup bool
	// IsMixed says that several runs wrote the log at once, so no task is known.
	IsMixed bool
}

// A Task is a piece of work in progress.
type Task struct {
	Name    string // a resource's address, after its unit if it has one
	Action  string // a resource's, or ""
	Elapsed time.Duration
	Doing
}

// At returns the status of a run whose log has had no more lines by now. A run
// that has ended stays as it was. The trace may be a group.
func At(t *spans.Trace, now time.Time) Status {
	root := t.Root
	if root.Timing != spans.Unfinished || now.Before(root.End) {
		now = root.End
	}
	s := Status{Run: root.Name, Elapsed: now.Sub(root.Start), Silence: now.Sub(root.End), Slots: int(root.Attrs.Int(spans.KeyParallelism))}
	if root.Kind == spans.Group {
		s.addGroup(t, now)
	} else {
		s.addRun(root, now)
	}
	for _, tasks := range [][]Task{s.Running, s.Other} {
		slices.SortFunc(tasks, func(a, b Task) int { return cmp.Or(cmp.Compare(b.Elapsed, a.Elapsed), cmp.Compare(a.Name, b.Name)) })
	}
	return s
}

// addGroup lists a run that is going by its unit, if the log shows no task of it.
func (s *Status) addGroup(group *spans.Trace, now time.Time) {
	s.IsGroup = true
	for _, run := range group.Runs() {
		part := At(run, now)
		if run.Root.Timing == spans.Unfinished && group.Root.Timing == spans.Unfinished {
			if len(part.Running)+len(part.Other) == 0 {
				doing := Doing{Category: analysis.Unexplained, Operation: part.Run, Text: "in " + part.Run}
				part.Other = []Task{{Name: run.Root.Attrs.Str(spans.KeyUnit), Elapsed: part.Elapsed, Doing: doing}}
			}
			s.Running, s.Other = append(s.Running, part.Running...), append(s.Other, part.Other...)
		}
		s.Done, s.Failed = s.Done+part.Done, s.Failed+part.Failed
	}
}

func (s *Status) addRun(root *spans.Span, now time.Time) {
	s.IsMixed = root.Attrs.Int(spans.KeyInterleavedRuns) > 0
	for _, child := range root.Children {
		if child.Kind == spans.Phase || child.Attrs.Str(spans.KeyWaitReason) == spans.WaitApproval {
			s.Phase = child.Name
		}
	}
	if root.Timing == spans.Unfinished {
		s.addTasks(root, root.End, now)
	}
	s.countDone(root)
	if unit := root.Attrs.Str(spans.KeyUnit); unit != "" {
		for _, tasks := range [][]Task{s.Running, s.Other} {
			for i := range tasks {
				tasks[i].Name = unit + ": " + tasks[i].Name
			}
		}
	}
}

func (s *Status) addTasks(parent *spans.Span, end, now time.Time) {
	for _, child := range parent.Children {
		switch {
		case child.Kind == spans.Phase, child.Kind == spans.Provider:
			s.addTasks(child, end, now)
		case !isOpen(child, end):
		case child.Kind == spans.Resource:
			s.Running = append(s.Running, Task{child.Name, child.Attrs.Str(spans.KeyAction), now.Sub(child.Start), doingOf(child, now)})
		case analysis.CategoryOf(child) == analysis.Provisioner: // its process, which lasts whether or not it is used
		case parent.Kind == spans.Provider:
			s.Other = append(s.Other, Task{Name: parent.Name, Elapsed: now.Sub(child.Start), Doing: doingOf(child, now)})
		default:
			s.Other = append(s.Other, Task{Name: child.Name, Elapsed: now.Sub(child.Start), Doing: doingOf(child, now)})
		}
	}
}

// countDone counts a replacement once, when both of its halves have ended.
func (s *Status) countDone(root *spans.Span) {
	failed := map[string]bool{}
	for r := range root.All() {
		if r.Kind == spans.Resource && r.Timing != spans.Unfinished && r.Attrs.Str(spans.KeyPhase) == s.Phase {
			failed[r.Name] = failed[r.Name] || r.Failed
		}
	}
	for _, task := range s.Running {
		delete(failed, task.Name)
	}
	s.Done = len(failed)
	for _, isFailed := range failed {
		if isFailed {
			s.Failed++
		}
	}
}

// isOpen tells what is still going at the log's end from what was abandoned
// earlier, as by a provider that crashed. A parent is widened a little to hold
// children that begin on the last line.
func isOpen(s *spans.Span, end time.Time) bool {
	return s.Timing == spans.Unfinished && end.Sub(s.End) < time.Millisecond
}
