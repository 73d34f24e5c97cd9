package analysis

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

func summaryOf(causes []Cause) string {
	var list []string
	for _, c := range causes {
		list = append(list, fmt.Sprintf("%s %s %s", c.Code, c.Subject, c.Saving))
	}
	return strings.Join(list, "; ")
}

func TestEachCause(t *testing.T) {
	unanswered := func(start, end float64) *spans.Span {
		return with(failedCall("Get", start, end), spans.KeyErrorType, "no_response")
	}
	for code, c := range map[string]struct {
		run             *spans.Span
		subject         string
		message, advice string // all of the one, and a part of the other
	}{
		"throttling": {
			apply(10, 10, retried("a", 429, spans.WaitBackoff, 0, 10)), "a",
			"a cost 9.90s of 10.0s: PUT …/topics/{name} returned 429 twice.", "higher rate limit",
		},
		"retries": {
			apply(10, 10, retried("a", 503, spans.WaitBackoff, 0, 10)), "a",
			"a cost 9.90s of 10.0s: PUT …/topics/{name} returned 503 twice.", "server was failing",
		},
		"not_found": {
			apply(10, 10, retried("a", 404, spans.WaitPoll, 0, 10)), "a",
			"a cost 9.90s of 10.0s: PUT …/topics/{name} returned 404 twice.", "become visible",
		},
		"no_response": {
			apply(10, 10, resource("a", 0, 10, unanswered(0, 4), unanswered(5, 9.9), call("Get", 9.9, 10))), "a",
			"a cost 9.90s of 10.0s: Get got no answer twice.", "DNS",
		},
		"slow_api": {
			apply(10, 10, resource("a", 0, 10, call("Quick", 0, 0.1), call("Slow", 0.1, 1.1), call("Slow", 1.1, 3), call("Slow", 3, 10))), "a",
			"a cost 9.60s of 10.0s: Slow was slow three times, with a median of 1.90s and a longest of 7.00s.", "another client",
		},
		"polling": {
			apply(10, 10, polled("a", 0, 10), quick("b", 0, 4)), "a",
			"a cost 6.00s of 10.0s: the provider polled Status for 10.0s.", "To overlap",
		},
		"hung": {
			unfinished(apply(10, 9, quick("b", 0, 1), unfinished(resource("a", 0, 9, unfinished(call("Put", 0, 9)))))), "a",
			"a cost 8.00s of 9.00s: the log ends 9.00s into it, waiting 9.00s for Put.", "where it stuck",
		},
		"provider_lock": {
			apply(10, 3, quick("a", 0, 1),
				resource("b", 0, 2, append(quick("", 1, 2).Children, wait(spans.WaitProviderLock, 0, 1))...),
				resource("c", 0, 3, append(quick("", 2, 3).Children, wait(spans.WaitProviderLock, 0, 2))...)), "t",
			"t cost 2.00s of 3.00s: its resources held slots together, but the provider served them one at a time.", "will not help",
		},
		"slow_provider": {
			apply(10, 10, provider(0, 10, resource("a", 0, 10, rpc("ApplyResourceChange t", 0, 10)))), "a",
			"a cost 10.0s of 10.0s: terraform-provider-p worked in ApplyResourceChange for 10.0s, with no API call logged.", "does not log",
		},
		"slow_provisioner": {
			apply(10, 4, resource("a", 0, 4, step(spans.StepProvisioner, 0, 4))), "a",
			"a cost 4.00s of 4.00s: its provisioner ran for 4.00s.", "holds its slot",
		},
		"dependency_chain": {
			apply(10, 4, inRow(quick("a", 0, 1), quick("b", 1, 2), quick("c", 2, 3), quick("d", 3, 4))...), "a → d",
			"a → d cost 3.00s of 4.00s: 4 resources ran one after another, each waiting for the one before.", "depends_on",
		},
		"raise_parallelism": {
			apply(1, 3, quick("a", 0, 1), quick("b", 1, 2), quick("c", 2, 3)), "5",
			"-parallelism=1 cost 2.00s of 3.00s: ready resources waited for a slot, and would wait less at -parallelism=5.", "Try -parallelism=5",
		},
		"slow_core": {
			apply(10, 4, step(spans.StepBuildGraph, 0, 3.5), quick("a", 3.5, 4)), "build_graph",
			"build_graph cost 3.50s of 4.00s: Terraform itself was working, with no provider to wait for.", "split the configuration",
		},
		"plugin_starts": {
			run(8, phase(spans.PhaseLoadSchemas, 0, 8, provider(0, 4, rpc("GetProviderSchema", 0, 4)), provider(4, 8, rpc("GetProviderSchema", 4, 8)))),
			"terraform-provider-p",
			"terraform-provider-p cost 8.00s of 8.00s: Terraform waited twice for a provider to start and load its schemas.", "drop unused ones",
		},
		"slow_start": {
			run(10, phase(spans.PhaseStartUp, 0, 8), phase(spans.PhasePlan, 8, 10)), "start up",
			"start up cost 8.00s of 10.0s: the log is silent before Terraform starts a provider or builds a graph.", "virus scanner",
		},
		"slow_state": {
			apply(10, 4, step(spans.StepSaveState, 0, 3.5)), "save_state",
			"save_state cost 3.50s of 4.00s: Terraform waited for the state's backend.", "Split the state",
		},
		"slow_install": {
			run(10, phase(spans.PhaseInit, 0, 10, step(spans.StepInstallModule, 0, 0.5), step(spans.StepInstallProvider, 0.5, 10))), "install_provider",
			"install_provider cost 9.50s of 10.0s: Terraform was downloading and unpacking.", "TF_PLUGIN_CACHE_DIR",
		},
		"lock_wait": {
			apply(10, 4, wait(spans.WaitLock, 0, 3.5)), "lock",
			"lock cost 3.50s of 4.00s: Terraform waited for the state lock.", "Another run",
		},
	} {
		t.Run(code, func(t *testing.T) {
			causes := analyze(c.run).Causes
			if len(causes) == 0 {
				t.Fatal("no cause")
			}
			got := causes[0]
			if got.Code != code || got.Subject != c.subject || got.Message != c.message || !strings.Contains(got.Advice, c.advice) || got.Span == (spans.SpanID{}) {
				t.Errorf("got %+v\nwant %s, with the advice %q", got, c.message, c.advice)
			}
		})
	}
}

func TestWhatIsBlamed(t *testing.T) {
	throttled := func(address string, start, end float64) *spans.Span {
		return retried(address, 429, spans.WaitBackoff, start, end)
	}
	provisioned := func(address string, end float64) *spans.Span {
		return resource(address, 0, end, step(spans.StepProvisioner, 0, end))
	}
	inferred := resource("early", 0, 10, answered("Quick", 200, 0, 0.1))
	inferred.Timing = spans.Inferred
	first, holder := polled("a", 0, 10), polled("holder", 0, 9)
	for name, c := range map[string]struct {
		run  *spans.Span
		want string
	}{
		"not quick calls, however many": {apply(10, 60, quick("a", 0, 60)), ""},
		"not work beside the path":      {apply(10, 10, polled("a", 0, 10), throttled("decoy", 0, 4)), "polling a 6s"},
		"not what other work hides":     {apply(10, 10, polled("a", 0, 10), throttled("b", 0, 9.5)), ""},
		"not a look before making": {
			apply(10, 3, resource("a", 0, 3, answered("Get", 404, 0, 0.1), answered("Put", 200, 0.1, 0.2), wait(spans.WaitPoll, 0.2, 2.9), answered("Get", 200, 2.9, 3))),
			"polling a 2.8s",
		},
		"only the looks after making": {
			apply(10, 3, resource("a", 0, 3, answered("Get", 404, 0, 0.4), answered("Put", 200, 0.4, 0.5),
				answered("Get", 404, 0.5, 0.6), wait(spans.WaitPoll, 0.6, 2.9), answered("Get", 200, 2.9, 3))),
			"not_found a 2.4s",
		},
		"an absence that a deletion waits for is polling": {
			apply(10, 10, with(retried("a", 404, spans.WaitPoll, 0, 10), spans.KeyAction, "delete")), "polling a 9.9s",
		},
		"what follows moves up": {apply(10, 12, first, after(quick("b", 10, 12), first)), "polling a 10s"},
		"every walk counts": {
			run(21, phase(spans.PhasePlan, 0, 10, throttled("a", 0, 10)), phase(spans.PhaseApply, 10, 21, throttled("a", 10, 20), quick("b", 10, 12), quick("c", 10, 11))),
			"throttling a 17.9s",
		},
		"several alike are their type": {apply(10, 10, throttled("a", 0, 10), throttled("b", 0, 9)), "throttling t 9.9s"},
		"several types are their operation": {
			apply(10, 10, throttled("a", 0, 10), typed("u", throttled("b", 0, 9))), "throttling PUT /v1/a/b/topics/{name} 9.9s",
		},
		"unlike waits side by side are named together": {
			apply(10, 10, polled("a", 0, 10), typed("u", polled("b", 0, 9.5)), typed("v", polled("c", 0, 0.5))), "polling t and u 9.5s",
		},
		"one that is unlike the rest is named": {
			apply(10, 6, provisioned("a[0]", 2), provisioned("a[1]", 6), provisioned("a[2]", 2)), "slow_provisioner a[1] 4s",
		},
		"the instances of a block": {apply(10, 6, provisioned("a[0]", 6), provisioned("a[1]", 6)), "slow_provisioner a 6s"},
		"a chain with one slow link is that link": {
			apply(10, 13, inRow(quick("a", 0, 1), polled("b", 1, 11), quick("c", 11, 12), quick("d", 12, 13))...), "polling b 10s",
		},
		"a chain whose link waited for a slot": {
			apply(2, 9, append(inRow(quick("a", 0, 1), quick("b", 2, 4), quick("c", 4, 6), quick("d", 6, 7.5), quick("e", 7.5, 9)), quick("x", 0, 2), quick("y", 1, 2))...),
			"dependency_chain a → e 3.5s; raise_parallelism 5 1s",
		},
		"the holder of a lock, not its queue": {
			apply(10, 10, holder, resource("b", 0, 10, append(quick("", 9, 10).Children, wait(spans.WaitProviderLock, 0, 9))...)),
			"polling holder 9s; provider_lock t 1s",
		},
		"a request with no resource explains a silent one": {
			apply(10, 6, provider(0, 6, resource("a", 0, 6), rpc("ReadResource t", 0, 6, call("Slow", 0, 6)))), "slow_api t 6s",
		},
		"calls with no resource follow one another": {
			apply(10, 10, provider(0, 10, throttled("", 0, 10).Children...)), "throttling PUT /v1/a/b/topics/{name} 9.9s",
		},
		"an end that is only a bound hides nothing": {apply(10, 10, provider(0, 10, inferred, polled("a", 0, 10))), "polling a 9.9s"},
		"a graph that waits for a schema": {
			run(4, phase(spans.PhaseValidate, 0, 4, step(spans.StepBuildGraph, 0, 4), provider(0.1, 3.9, rpc("GetProviderSchema", 0.1, 3.9)))),
			"plugin_starts terraform-provider-p 3.8s",
		},
		"not the prompt":                   {run(100, phase(spans.PhasePlan, 0, 2, polled("a", 0, 2)), wait(spans.WaitApproval, 2, 100)), "polling a 2s"},
		"not a run that is all start-up":   {run(5, phase(spans.PhaseStartUp, 0, 5)), ""},
		"not silence that the level hides": {with(apply(10, 9, resource("a", 0, 9)), spans.KeyLogLevel, "INFO"), ""},
	} {
		if got := summaryOf(analyze(c.run).Causes); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestACauseSaysWhatItGuesses(t *testing.T) {
	marked := func(key string) *spans.Span {
		s := retried("a", 503, spans.WaitBackoff, 0, 10)
		for _, child := range s.Children {
			with(child, key, true)
		}
		return s
	}
	silent := func() *spans.Span { return apply(10, 9, resource("a", 0, 9)) }
	for want, root := range map[string]*spans.Span{
		"That these calls were its own is a guess.":       apply(10, 10, marked(spans.KeyParentGuessed)),
		"Which response answered which call is a guess.":  apply(10, 10, marked(spans.KeyResponseGuessed)),
		"Which resource made which call is a guess.":      apply(10, 6, provider(0, 6, resource("a", 0, 6), rpc("ReadResource t", 0, 6, call("Slow", 0, 6)))),
		"so it may have made short calls.":                with(silent(), spans.KeyPrunedSpans, int64(5)),
		"a provisioner would look the same.":              with(silent(), spans.KeyLogLevel, "DEBUG"),
		"while a provisioner's process was alive.":        apply(10, 9, resource("a", 0, 9), step(spans.StepProvisioner, 0, 9)),
		"meanwhile that could not be tied to a resource.": apply(10, 9, provider(0, 9, resource("a", 0, 9), call("Quick", 0, 0.1))),
	} {
		if causes := analyze(root).Causes; len(causes) == 0 || !strings.HasSuffix(causes[0].Message, want) {
			t.Errorf("got %+v, want a message that ends %q", causes, want)
		}
	}
}

func TestEvidence(t *testing.T) {
	slow := retried("a", 429, spans.WaitBackoff, 0, 10)
	for i, s := range slow.Children {
		s.Line = 100 + i
		with(with(s, spans.KeyServerAddress, "api.example"), spans.KeyRetryAfterMS, int64(3000))
	}
	want := []string{
		"PUT /v1/a/b/topics/{name} on api.example: 200ms in attempts and 9.70s of waiting to try again. The API asked for waits of up to 3.00s.",
		"During apply; log lines 100 to 103.",
		"It took 9.90s in all, but without it the run would still wait for b.",
	}
	if got := analyze(apply(10, 10, slow, quick("b", 0, 4))).Causes[0].Evidence; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAdviceFitsTheProvider(t *testing.T) {
	under := func(name string, s *spans.Span) *spans.Span {
		return apply(10, 10, span(spans.Provider, "terraform-provider-"+name, 0, 10, s))
	}
	throttled := func() *spans.Span { return retried("a", 429, spans.WaitBackoff, 0, 10) }
	service := func() *spans.Span { return typed("aws_ecs_service", polled("a", 0, 10)) }
	for want, root := range map[string]*spans.Span{
		"retry_mode":            under("aws", throttled()),
		"quota":                 under("google-beta", throttled()),
		"create_duration":       under("time", typed("time_sleep", resource("a", 0, 10))),
		"wait_for_steady_state": under("aws", service()),
		"To overlap":            under("aws", with(service(), spans.KeyAction, "delete")),
		"needs importing":       under("p", retried("a", 409, spans.WaitBackoff, 0, 10)),
		"Each probably needs the one before": apply(10, 4,
			inRow(typed("vpc", quick("a", 0, 1)), typed("subnet", quick("b", 1, 2)), typed("lb", quick("c", 2, 3)), typed("listener", quick("d", 3, 4)))...),
	} {
		if got := analyze(root).Causes[0].Advice; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRunPath(t *testing.T) {
	a := quick("a", 5, 6)
	r := analyze(with(run(10,
		phase(spans.PhaseStartUp, 0, 1),
		phase(spans.PhasePlan, 1, 3, provider(1, 3, rpc("ConfigureProvider", 1.5, 2), quick("a", 2, 3), quick("beside", 2, 2.5))),
		wait(spans.WaitApproval, 3, 5),
		phase(spans.PhaseApply, 5, 10, a, quick("beside", 5, 7), after(quick("b", 6, 9), a), step(spans.StepSaveState, 9, 9.5)),
	), spans.KeyParallelism, int64(10)))
	var got []string
	for _, s := range r.RunPath {
		got = append(got, fmt.Sprint(s.Name, " ", s.Duration))
	}
	want := "start up 1s, terraform-provider-p 500ms, ConfigureProvider 500ms, a 1s, approval 2s, a 1s, b 3s, save_state 500ms, apply 500ms"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
}

func TestMark(t *testing.T) {
	a, beside := polled(`a["key"]`, 0, 10), quick("beside", 0, 4)
	trace := traceOf(apply(10, 10, a, beside))
	id := trace.ID
	Mark(trace)
	trace.Identify()
	attrs := trace.Root.Attrs
	if got := fmt.Sprint(attrs.Str(spans.KeyCauseCode), " ", attrs.Str(spans.KeyCauseSubject), " ", attrs.Int(spans.KeyCauseSavingMS)); got != `polling a["key"] 6000` {
		t.Errorf("the run has %s", got)
	}
	if !a.Attrs.Bool(spans.KeyOnPath) || beside.Attrs.Get(spans.KeyOnPath) != nil || trace.ID != id {
		t.Errorf("the marks are wrong, or changed the id:\n%s", trace.Dump())
	}
}
