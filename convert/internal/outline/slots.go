package outline

import (
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/spans"
)

// maxHandover is far longer than a ready resource takes to get a free slot and
// log its first step.
const maxHandover = int64(time.Second)

// slots is what the end of a log shows of the -parallelism slots.
type slots struct {
	free      int
	released  int64 // when one was last given up
	lastTaker int64 // when the last resource to get one had become ready
	// contended is set when resources that were ready before the log began got
	// theirs inside it.
	contended bool
	importing map[string]int // by type: the imports whose first step, which follows the RPC, is yet to come
}

func slotsAtEnd(p *Phase, run *facts.Run) slots {
	s := slots{free: run.Parallelism(), importing: map[string]int{}}
	for _, c := range run.RPCs {
		if c.Method == facts.ImportState && int(c.Phase) == p.Index {
			s.importing[c.Type]++
		}
	}
	for _, r := range p.Resources {
		if r.Has(event.Imported) {
			s.importing[r.Node.Type]--
		}
		s.released = max(s.released, r.Done.Time)
		if !r.showsSlot() {
			continue
		}
		s.lastTaker = max(s.lastTaker, r.Ready.Time)
		s.contended = s.contended || !r.Ready.Known() && r.FirstStep(event.Working) == 0
		if r.LacksEnd() {
			s.free--
		}
	}
	return s
}

// showsSlot reports whether it did something that takes a slot.
func (r *Resource) showsSlot() bool {
	return len(r.Steps) > 0 || r.Printed.Start.Known() || r.Failure != nil
}

// setAsideQueued takes out of a walk that the log ends in the resources that were
// ready but had no slot yet, and returns how many they are.
//
// A vertex is logged before it gets its slot, so one with no step has not begun.
// But some work logs no step, so those that have waited longest are taken to hold
// the slots that are left, unless their step is only about to come.
func (p *Phase) setAsideQueued(run *facts.Run) int {
	if !run.LogsEnds {
		return 0
	}
	s := slotsAtEnd(p, run)
	logsSteps := p.Name != spans.PhaseValidate && run.StepsSeen[event.Working]
	queued := map[*Resource]bool{}
	for _, r := range p.Resources {
		// Slots are given out in the order that they were asked for.
		overtaken := s.lastTaker-r.Ready.Time >= maxHandover
		idle := p.End.Time-max(r.Ready.Time, s.released) >= maxHandover && (run.Command != nil || s.free == run.Parallelism())
		switch {
		case r.showsSlot():
		case r.Holdup != nil:
			queued[r] = r.Holdup.Ongoing && s.contended && s.lastTaker == 0
		case !r.IsOpen():
		case s.free > 0 && (!logsSteps || r.Node.Action || overtaken || idle || s.importing[r.Node.Type] > 0):
			s.free--
			s.importing[r.Node.Type]--
		default:
			queued[r] = true
		}
	}
	before := len(p.Resources)
	p.drop(func(r *Resource) bool { return queued[r] })
	return before - len(p.Resources)
}

func (p *Phase) drop(unwanted func(*Resource) bool) {
	p.Resources = slices.DeleteFunc(p.Resources, unwanted)
	for address, visits := range p.byAddress {
		p.byAddress[address] = slices.DeleteFunc(visits, unwanted)
	}
}
