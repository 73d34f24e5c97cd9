package analysis

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

// tell returns what happened in a candidate, as a clause, and the sentences that back it.
func (n *narrator) tell(c candidate) (story string, evidence []string) {
	switch c.code {
	case codeThrottling, codeRetries, codeNoResponse, codeNotFound:
		story, evidence = c.tellFaults()
	case codeSlowAPI:
		story, evidence = c.tellSlowCalls(n.labels.usual)
	case codePolling:
		story, evidence = c.tellPolls()
	case codeHung:
		story, evidence = c.tellHang()
	case codeProviderLock:
		waits := c.spansOf(func(s *stretch) *spans.Span { return s.span })
		story = "its resources held slots together, but the provider served them one at a time"
		evidence = []string{fmt.Sprintf("They waited for the provider's lock %s, for up to %s.", times(len(waits)), words.Duration(longest(waits)))}
	case codeSlowProvider:
		story = c.tellSilence()
	case codeProvisioner:
		story = c.tellProvisioners()
	case codeLockWait:
		story, evidence = "Terraform waited for the state lock", []string{c.tellInnerCalls()}
	case codeSlowState:
		story, evidence = "Terraform waited for the state's backend"+c.tellSteps(), []string{c.tellInnerCalls()}
	case codeSlowInstall:
		story, evidence = "Terraform was downloading and unpacking"+c.tellSteps(), []string{c.tellInnerCalls()}
	case codePluginStarts:
		story = "Terraform was loading providers' schemas"
		if starts := len(c.spansOf(func(s *stretch) *spans.Span { return s.provider })); starts > 0 {
			story = "Terraform waited " + times(starts) + " for a provider to start and load its schemas"
		}
	case codeSlowStart:
		story = "the log is silent before Terraform starts a provider or builds a graph"
	case codeSlowCore:
		story = "Terraform itself was working, with no provider to wait for" + c.tellSteps()
	}
	return story, append(evidence, c.where())
}

func lengths(list []*spans.Span) (all []time.Duration) {
	for _, s := range list {
		all = append(all, s.Duration())
	}
	return all
}

func slowestOf(list []*spans.Span) *spans.Span {
	return slices.MaxFunc(list, func(a, b *spans.Span) int { return cmp.Compare(a.Duration(), b.Duration()) })
}

func longest(list []*spans.Span) time.Duration { return slowestOf(list).Duration() }

// eachOf returns "for 2.00s" or "twice, for up to 2.00s".
func eachOf(all []time.Duration) string {
	if len(all) == 1 {
		return "for " + words.Duration(all[0])
	}
	return times(len(all)) + ", for up to " + words.Duration(slices.Max(all))
}

// mainCalls returns the calls of the operation that took most time, and a
// sentence on the other operations.
func (c candidate) mainCalls() (main candidate, calls []*spans.Span, others string) {
	operations := rank(c.stretches, byOperation.key, costOf)
	if len(operations) == 0 {
		return c, nil, ""
	}
	main = c.only(byOperation, operations[0].key)
	if rest := operations[1:]; len(rest) > 0 {
		for i := range rest {
			rest[i].key = shortName(rest[i].key)
		}
		others = fmt.Sprintf("The same goes for %s (%s).", listOf(rest), words.Count(len(c.calls())-len(main.calls()), "call"))
	}
	return main, main.calls(), others
}

// fullName returns a call's operation with its host.
func fullName(call *spans.Span) string {
	if host := call.Attrs.Str(spans.KeyServerAddress); host != "" {
		return call.Name + " on " + host
	}
	return call.Name
}

// answerOf returns "429", "400 (ThrottlingException)", or "" for no answer.
func answerOf(call *spans.Span) string {
	status, kind := strconv.Itoa(statusOf(call)), call.Attrs.Str(spans.KeyErrorType)
	switch {
	case isUnanswered(call):
		return ""
	case statusOf(call) == 0:
		return kind
	case kind == status && call.Attrs.Bool(spans.KeyThrottled) && statusOf(call) != http.StatusTooManyRequests:
		return status + " (a rate limit)"
	case kind == "" || kind == status:
		return status
	}
	return status + " (" + kind + ")"
}

// answers returns "returned 503 twice and got no answer once".
func answers(calls []*spans.Span) string {
	counts := map[string]int{}
	var order, clauses []string
	for _, call := range calls {
		answer := answerOf(call)
		if counts[answer] == 0 {
			order = append(order, answer)
		}
		counts[answer]++
	}
	slices.SortStableFunc(order, func(a, b string) int { return counts[b] - counts[a] })
	for _, answer := range order[:min(len(order), 3)] {
		switch count := counts[answer]; {
		case answer == "" && slices.ContainsFunc(calls, isUnanswered):
			clauses = append(clauses, "got no answer "+times(count))
		case answer == "":
			clauses = append(clauses, "was sent "+times(count)+" with no status logged")
		case count > 9:
			clauses = append(clauses, "returned "+answer+" on "+words.Count(count, "call"))
		default:
			clauses = append(clauses, "returned "+answer+" "+times(count))
		}
	}
	return andList(clauses)
}

func (c candidate) tellFaults() (string, []string) {
	main, calls, others := c.mainCalls()
	isAttempt := func(s *stretch) bool { return s.span.Kind == spans.HTTP }
	if len(calls) == 0 {
		waits := c.spansOf(func(s *stretch) *spans.Span { return s.span })
		why := "before a retry"
		if c.code == codeThrottling {
			why = "for a rate limit"
		}
		return fmt.Sprintf("it slept %s %s", eachOf(lengths(waits)), why), []string{"The log does not show which call was refused."}
	}
	asleep := main.total() - main.timeWhere(isAttempt)
	detail := fmt.Sprintf("%s: %s in attempts", fullName(calls[0]), words.Duration(main.timeWhere(isAttempt)))
	if asleep > 0 {
		detail += " and " + words.Duration(asleep) + " of waiting to try again"
	}
	if len(main.spansOf(func(s *stretch) *spans.Span { return s.resource() })) > 1 {
		detail += ", over all the resources"
	}
	var asked int64
	for _, call := range calls {
		asked = max(asked, call.Attrs.Int(spans.KeyRetryAfterMS))
	}
	if asked > 0 {
		detail += ". The API asked for waits of up to " + words.Duration(time.Duration(asked)*time.Millisecond)
	}
	return shortName(calls[0].Name) + " " + answers(calls), []string{detail + ".", others}
}

func (c candidate) tellSlowCalls(usual time.Duration) (string, []string) {
	_, calls, others := c.mainCalls()
	name := shortName(calls[0].Name)
	story := name + " took " + words.Duration(calls[0].Duration())
	switch all := c.calls(); {
	case len(calls) <= len(all)/2:
		story = fmt.Sprintf("%s were slow, with a median of %s; the longest, %s, took %s",
			words.Count(len(all), "call"), words.Duration(median(lengths(all))), shortName(slowestOf(all).Name), words.Duration(longest(all)))
	case len(calls) == 1 && calls[0].Timing == spans.Unfinished:
		story = name + " still had no answer after " + words.Duration(calls[0].Duration())
	case len(calls) > 1:
		story = fmt.Sprintf("%s was slow %s, with a median of %s and a longest of %s",
			name, times(len(calls)), words.Duration(median(lengths(calls))), words.Duration(longest(calls)))
	}
	detail := fullName(calls[0]) + " " + answers(calls)
	if usual > time.Millisecond {
		detail += ". The run's quick calls took a median of " + words.Duration(usual)
	}
	return story, []string{detail + ".", others}
}

func (c candidate) tellPolls() (string, []string) {
	main, calls, others := c.mainCalls()
	sleeps := main.spansOf(func(s *stretch) *spans.Span { return s.span })
	sleeps = slices.DeleteFunc(sleeps, func(s *spans.Span) bool { return s.Kind != spans.Wait })
	if len(calls) == 0 {
		return "the provider slept " + eachOf(lengths(sleeps)) + " while it waited for the cloud", nil
	}
	length := words.Duration(main.total())
	if each := rank(main.stretches, func(s *stretch) string { return s.job.span.ID.String() }, costOf); len(each) > 1 && main.main().job.span.Kind == spans.Resource {
		length = "up to " + words.Duration(each[0].time) + " each"
	}
	detail := fullName(calls[0]) + " " + answers(calls)
	switch {
	case len(sleeps) == 1:
		detail += " after a sleep of " + words.Duration(sleeps[0].Duration())
	case len(sleeps) > 1:
		detail += " after sleeps of up to " + words.Duration(longest(sleeps))
	}
	return fmt.Sprintf("the provider polled %s for %s", shortName(calls[0].Name), length), []string{detail + ".", others}
}

func (c candidate) tellHang() (string, []string) {
	hung := c.main().job.span
	story := "the log ends " + words.Duration(hung.Duration()) + " into it"
	if last := doing(hung); last != "" {
		story += ", " + last
	}
	if others := len(c.spansOf(func(s *stretch) *spans.Span { return s.job.span })) - 1; others > 0 {
		return story, []string{fmt.Sprintf("Another %s had not ended either; the figure is for all of them.", words.Number(others))}
	}
	return story, nil
}

func (c candidate) tellProvisioners() string {
	switch steps := c.spansOf(func(s *stretch) *spans.Span { return s.step }); len(steps) {
	case 0:
		return "a provisioner ran for " + words.Duration(c.main().length())
	case 1:
		return fmt.Sprintf("its %s ran for %s", steps[0].Name, words.Duration(steps[0].Duration()))
	default:
		return fmt.Sprintf("%s ran for up to %s each", words.Count(len(steps), "provisioner"), words.Duration(longest(steps)))
	}
}

func (c candidate) tellSilence() string {
	main := c.main()
	who, during := "its provider", ""
	if main.provider != nil {
		who = main.provider.Name
	}
	if c.scope == byRequest {
		who = "it"
	}
	if method := attrOf(main.rpc, spans.KeyRPCMethod); method != "" {
		during = " in " + method
	}
	var silences []time.Duration
	for _, s := range c.stretches {
		silences = append(silences, s.length())
	}
	return fmt.Sprintf("%s worked%s %s, with no API call logged", who, during, eachOf(silences))
}

// tellSteps names the longest step, where the subject does not.
func (c candidate) tellSteps() string {
	steps := c.spansOf(func(s *stretch) *spans.Span { return s.step })
	switch {
	case len(steps) == 0, c.scope == byStep && len(steps) == 1, c.scope != byStep && longest(steps) < c.total()/5:
		return ""
	case c.scope == byStep:
		return ", " + eachOf(lengths(steps))
	}
	slowest := slowestOf(steps)
	return fmt.Sprintf("; the longest step was %s, at %s", slowest.Name, words.Duration(slowest.Duration()))
}

// tellInnerCalls returns a sentence on the calls inside steps, or "".
func (c candidate) tellInnerCalls() string {
	var all []*spans.Span
	byName := map[string][]*spans.Span{}
	for _, step := range c.spansOf(func(s *stretch) *spans.Span { return s.step }) {
		for s := range step.All() {
			if s.Kind == spans.HTTP {
				all, byName[s.Name] = append(all, s), append(byName[s.Name], s)
			}
		}
	}
	if len(all) == 0 {
		return ""
	}
	commonest := byName[slices.MaxFunc(all, func(a, b *spans.Span) int { return len(byName[a.Name]) - len(byName[b.Name]) }).Name]
	switch slowest := slowestOf(all); {
	case c.code == codeLockWait:
		return fullName(commonest[0]) + " " + answers(commonest) + "."
	case slowest.Duration() >= c.total()/4:
		return fmt.Sprintf("The longest of %s was %s, at %s.", words.Count(len(all), "call"), fullName(slowest), words.Duration(slowest.Duration()))
	}
	return ""
}
