package activity

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// patience is how long a call or a silence lasts before it is worth a remark.
const patience = 3 * time.Second

const guessMark = " (a guess)"

// Doing is the last thing that the log shows of a task.
type Doing struct {
	Category analysis.Category
	// Operation names the latest call, or else the RPC or the step.
	Operation string
	// Attempts counts those made at the latest call, and is 0 with no call.
	Attempts int
	// Trouble is set when it is throttled, failing or unanswered.
	Trouble bool
	// Guess is set when the work may be another resource's.
	Guess bool
	// Text says it in words, such as "throttled on IAM.CreateRole, attempt 9".
	Text string
	// Brief is Text without the operation, or "" if that would say too little.
	Brief string
}

func doingOf(task *spans.Span, now time.Time) Doing {
	holder, work := task, task.Children
	switch last := lastOf(work, func(*spans.Span) bool { return true }); {
	case task.Kind == spans.HTTP, task.Kind == spans.Wait && last == nil:
		return doingIn(task, []*spans.Span{task}, now)
	case task.Kind == spans.Resource && last != nil && last.Kind == spans.RPC:
		holder, work = last, last.Children
	}
	d := doingIn(holder, work, now)
	d.Guess = d.Guess || holder != task && holder.Match == spans.Guess
	if d.Guess {
		d.Text += guessMark
	}
	if d.Guess && d.Brief != "" {
		d.Brief += guessMark
	}
	return d
}

// doingIn takes the innermost span that holds a task's calls and waits, and those.
func doingIn(holder *spans.Span, work []*spans.Span, now time.Time) Doing {
	unfinished := func(s *spans.Span) bool { return s.Timing == spans.Unfinished }
	call := cmp.Or(
		lastOf(work, func(s *spans.Span) bool { return s.Kind == spans.HTTP && unfinished(s) }),
		lastOf(work, func(s *spans.Span) bool { return s.Kind == spans.HTTP }))
	open := lastOf(work, func(s *spans.Span) bool { return s.Kind != spans.HTTP && unfinished(s) })

	d := Doing{Category: cmp.Or(analysis.CategoryOf(holder), analysis.Unexplained)}
	if holder.Kind != spans.Resource {
		d.Operation = cmp.Or(holder.Attrs.Str(spans.KeyRPCMethod), holder.Name)
	}
	if call != nil {
		d.Operation, d.Attempts = call.Name, int(call.Attrs.Int(spans.KeyResendCount))+1
		d.Guess = holder != call && call.Attrs.Bool(spans.KeyParentGuessed)
	}
	switch {
	case holder.Kind == spans.RPC && holder.Timing == spans.Logged:
		d = Doing{Category: analysis.Core, Text: "in Terraform, after " + holder.Attrs.Str(spans.KeyRPCMethod)}
	case call != nil && unfinished(call) && (open == nil || !open.Start.After(call.Start)):
		d.inCall(call, work, now)
	case open != nil:
		d.inWaitOrStep(open, call, work, now)
	case call != nil:
		d.afterCall(call, work, now)
	case holder.Kind == spans.Resource:
		d.Text = "the log shows no request of it"
	case holder.Kind == spans.RPC:
		d.Text = "in " + cmp.Or(d.Operation, "the provider") + ", with no call logged"
	default:
		d.Text = "in progress"
	}
	return d
}

func (d *Doing) inCall(call *spans.Span, work []*spans.Span, now time.Time) {
	d.Category = analysis.API
	before := lastOf(work[:slices.Index(work, call)], func(s *spans.Span) bool { return s.Kind == spans.HTTP && s.Name == call.Name })
	switch waited := now.Sub(call.Start); {
	case waited >= patience:
		host := cmp.Or(call.Attrs.Str(spans.KeyServerAddress), "the server")
		silence := "no answer from " + host + " for " + Seconds(waited)
		d.Trouble, d.Text, d.Brief = true, silence+", to "+call.Name+d.attempt(), silence+d.attempt()
	case d.Attempts > 1 && before != nil && before.Attrs.Bool(spans.KeyThrottled):
		d.Trouble, d.Text = true, "throttled on "+call.Name+d.attempt()
	case d.Attempts > 1:
		d.Trouble, d.Text = true, "retrying "+call.Name+d.attempt()
	case isPoll(call, work):
		d.Text = polling(call, work)
	default:
		d.Text = "calling " + call.Name
	}
}

// afterCall infers a wait that has no span until the next call ends it.
func (d *Doing) afterCall(call *spans.Span, work []*spans.Span, now time.Time) {
	status := call.Attrs.Int(spans.KeyHTTPStatus)
	switch {
	case call.Attrs.Bool(spans.KeyThrottled):
		d.Category, d.Trouble, d.Text = analysis.Backoff, true, "throttled on "+call.Name+d.attempt()
	case call.Failed && (status == 0 || status >= http.StatusInternalServerError || d.Attempts > 1):
		d.Category, d.Trouble, d.Text = analysis.Backoff, true, failure(call)+d.attempt()
	case isPoll(call, work):
		d.Category, d.Text = analysis.Poll, polling(call, work)
	case call.Attrs.Str(spans.KeyOperation) == spans.OperationStart:
		d.Category, d.Text = analysis.Poll, "waiting for the operation begun by "+call.Name
	case now.Sub(call.End) >= patience:
		d.Text = "silent for " + Seconds(now.Sub(call.End)) + " since " + call.Name
	default:
		d.Text = "just after " + call.Name
	}
}

var waitTexts = map[string]string{
	spans.WaitBackoff:      "waiting to retry",
	spans.WaitPoll:         "waiting for the cloud to finish",
	spans.WaitLock:         "waiting for the state lock",
	spans.WaitProviderLock: "waiting for a lock in the provider that another resource holds",
	spans.WaitApproval:     "waiting for an answer at the prompt",
	spans.WaitRemote:       "waiting for the backend, which runs it remotely",
	spans.WaitDependency:   "waiting for a dependency",
}

func (d *Doing) inWaitOrStep(open, call *spans.Span, work []*spans.Span, now time.Time) {
	d.Category, d.Guess = analysis.CategoryOf(open), d.Guess || open.Attrs.Bool(spans.KeyParentGuessed)
	d.Trouble = d.Category == analysis.Backoff
	throttled := open.Attrs.Bool(spans.KeyThrottled)
	switch {
	case open.Kind != spans.Wait:
		d.Operation, d.Attempts, d.Text = open.Name, 0, "in "+open.Name+" for "+Seconds(now.Sub(open.Start))
	case d.Category == analysis.Backoff && call != nil && (throttled || call.Attrs.Bool(spans.KeyThrottled)):
		d.Text = "throttled on " + call.Name + d.attempt()
	case throttled:
		d.Text = "sleeping for a rate limit"
	case d.Category == analysis.Backoff && call != nil && call.Failed:
		d.Text = failure(call) + d.attempt()
	case d.Category == analysis.Poll && call != nil && (isPoll(call, work) || isNotFound(call)):
		d.Text = polling(call, work)
	case d.Category == analysis.Poll && call != nil:
		d.Text = waitTexts[spans.WaitPoll] + " after " + call.Name
	default:
		d.Text = cmp.Or(waitTexts[open.Attrs.Str(spans.KeyWaitReason)], "waiting")
	}
}

func (d *Doing) attempt() string {
	if d.Attempts < 2 {
		return ""
	}
	return ", attempt " + strconv.Itoa(d.Attempts)
}

func failure(call *spans.Span) string {
	if status := call.Attrs.Int(spans.KeyHTTPStatus); status != 0 {
		return fmt.Sprintf("got %d from %s", status, call.Name)
	}
	return "got no answer to " + call.Name
}

// isPoll reports whether a call asks after an operation or follows a waiter's sleep.
func isPoll(call *spans.Span, work []*spans.Span) bool {
	i := slices.Index(work, call)
	return call.Attrs.Str(spans.KeyOperation) == spans.OperationPoll || i > 0 && work[i-1].Attrs.Str(spans.KeyWaitReason) == spans.WaitPoll
}

func polling(call *spans.Span, work []*spans.Span) string {
	times := 0
	for _, s := range work {
		if s.Kind == spans.HTTP && s.Name == call.Name {
			times++
		}
	}
	text := "polling " + call.Name + ", " + words.Count(times, "time") + " so far"
	if isNotFound(call) {
		text += ", not found"
	}
	return text
}

func isNotFound(call *spans.Span) bool {
	return call.Attrs.Int(spans.KeyHTTPStatus) == http.StatusNotFound
}

func lastOf(list []*spans.Span, matches func(*spans.Span) bool) *spans.Span {
	for _, s := range slices.Backward(list) {
		if matches(s) {
			return s
		}
	}
	return nil
}

// Seconds writes a time that is still growing: 40s, 14m20s, 1h02m.
func Seconds(d time.Duration) string {
	if d < time.Minute {
		return strconv.Itoa(int(d.Seconds())) + "s"
	}
	return words.Duration(d.Truncate(time.Second))
}
