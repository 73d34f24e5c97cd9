package outline

import (
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
)

// MaxLockDelay is the longest that Terraform sleeps between tries for the state lock.
const MaxLockDelay = 16 * time.Second

// LockDelay returns how long Terraform sleeps after so many tries for the state lock.
func LockDelay(tries int) time.Duration { return min(time.Second<<min(tries-1, 8), MaxLockDelay) }

// findLockTries returns the requests with which Terraform asked for the state lock, in order.
func findLockTries(r *Run) (tries []*event.Request) {
	var previous *event.Request
	for _, e := range r.Facts.Requests {
		if !e.Core {
			continue
		}
		if asksForLock(r, e, previous) {
			tries = append(tries, e)
		}
		previous = e
	}
	return tries
}

func asksForLock(r *Run, e, previous *event.Request) bool {
	switch writes := e.Method == "POST" || e.Method == "PUT"; {
	case e.Name == "DynamoDB.PutItem":
		// The same table takes the state's digest, once that is saved.
		return previous == nil || previous.Name != "S3.PutObject" || IsLockFile(previous)
	case e.Unanswered && writes:
		// The HTTP backend can lock by any method, and writes nothing else before its first walk.
		return strings.HasSuffix(e.URL, "/lock") || r.Facts.Operations > 0 && r.PhaseAt(e.Line).Index == 0
	default:
		return e.Method == "LOCK" || writes && IsLockFile(e)
	}
}

// IsLockFile reports whether a request is for the object that the S3 backend locks with.
func IsLockFile(e *event.Request) bool { return strings.HasSuffix(e.URL, ".tflock") }

// lockRefusal returns the failure of a run that gave up on the state lock, or
// nil. Terraform logs no error then: it stops in the sleep that outlasts -lock-timeout.
func lockRefusal(r *Run) *event.Failure {
	run, tries := r.Facts, r.LockTries
	if len(tries) == 0 || len(r.Phases) > 1 || run.Command == nil || run.Interrupted || run.End.MidLine {
		return nil
	}
	last := tries[len(tries)-1]
	tried := time.Duration(last.Time - tries[0].Time)
	if tried+LockDelay(len(tries)) < run.Command.LockTimeout || !wasRefused(run, last, len(tries)) {
		return nil
	}
	return &event.Failure{Pos: run.End.Pos, Summary: "the state lock was held by another run"}
}

// wasRefused goes by the response to the last try. Where none is logged, a run
// that was kept waiting and logs no more was refused again.
func wasRefused(run *facts.Run, last *event.Request, tries int) bool {
	i := slices.IndexFunc(run.Responses, func(e *event.Response) bool { return e.Line > last.Line && e.Pairing == last.Pairing })
	if i < 0 {
		return last.Unanswered && tries > 1 && run.End.Line == last.Line
	}
	return slices.Contains([]int{400, 409, 412, 423}, run.Responses[i].Status) && !run.Responses[i].Throttled && !run.Responses[i].NotFound
}
