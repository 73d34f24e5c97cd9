package analysis

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

func TestFindings(t *testing.T) {
	throttled := answered("X", 429, 0, 1)
	failed := resource("bad", 0, 0.1)
	failed.Failed, failed.Error = true, "denied"
	first := resource("a", 0, 0.3)
	for code, c := range map[string]struct {
		run             *spans.Span
		message, advice string // the start of the one, and a part of the other
	}{
		"failed":      {apply(10, 9, resource("slow", 0, 9), failed), "bad failed: denied", "Fix this first"},
		"interrupted": {with(apply(10, 9), spans.KeyInterrupted, true), "The run was interrupted after 9.00s.", "only the work that ran"},
		"cut_off": {
			unfinished(apply(10, 9, unfinished(resource("a", 0, 9, call("Get", 0, 1), wait(spans.WaitPoll, 1, 8), call("Get", 8, 9))))),
			"The log is cut off after 9.00s. Running longest was a, for 9.00s, polling Get.", "still running",
		},
		"throttling": {
			apply(10, 10, resource("a", 0, 10, throttled, wait(spans.WaitBackoff, 1, 9), call("X", 9, 10))),
			"The API throttled 1 call (X), and backing off took 8.00s (80%).", "higher rate limit",
		},
		"retries": {
			apply(10, 10, resource("a", 0, 10, answered("X", 503, 0, 1), wait(spans.WaitBackoff, 1, 9), call("X", 9, 10))),
			"Backing off after failed calls took 8.00s (80%). a cost 9.00s of 10.0s: X returned 503 once.", "server was failing",
		},
		"polling": {
			apply(10, 10, resource("a", 0, 10, wait(spans.WaitPoll, 0, 10)), resource("b", 0, 4)),
			"Sleeping between status checks took 10.0s (100%). a cost 6.00s", "To overlap",
		},
		"slow_api": {
			apply(10, 10, resource("a", 0, 10, call("Quick", 0, 1), call("Slow", 1, 4), call("Slow", 4, 9))),
			"Waiting for API responses took 9.00s (90%). a cost 9.00s", "another client",
		},
		"slow_provider": {
			apply(10, 10, provider(0, 10, rpc("ConfigureProvider", 0, 9))),
			"Provider work with no API call logged took 9.00s (90%). terraform-provider-p cost 9.00s of 10.0s: it worked in ConfigureProvider", "credentials",
		},
		"slow_provisioner": {
			apply(10, 4, resource("a", 0, 4, step(spans.StepProvisioner, 0, 4))),
			"Provisioners took 4.00s (100%). a cost", "holds its slot",
		},
		"slow_start": {
			run(10, span(spans.Phase, spans.PhaseStartUp, 0, 8), span(spans.Phase, spans.PhasePlan, 8, 10)),
			"Silence at start-up took 8.00s (80%).", "virus scanner",
		},
		"plugin_starts": {
			apply(10, 10, provider(0, 4, rpc("GetProviderSchema", 0, 4)), provider(4, 8, rpc("GetProviderSchema", 4, 8))),
			"Starting providers and loading schemas took 8.00s (80%).", "drop unused ones",
		},
		"slow_core": {
			apply(10, 4, step(spans.StepBuildGraph, 0, 3), resource("a", 3.5, 4)),
			"Terraform's own work took 3.50s (88%).", "split the configuration",
		},
		"slow_state": {
			apply(10, 4, step(spans.StepSaveState, 0, 3)),
			"Reading and saving state took 3.00s (75%). save_state cost", "Split the state",
		},
		"slow_install": {
			run(10, span(spans.Phase, spans.PhaseInit, 0, 10, step(spans.StepInstallModule, 0, 2), step(spans.StepInstallProvider, 2, 9))),
			"Installing providers and modules took 9.00s (90%). install_provider cost", "TF_PLUGIN_CACHE_DIR",
		},
		"lock_wait": {apply(10, 4, wait(spans.WaitLock, 0, 3)), "Getting the state lock took 3.00s (75%).", "Another run"},
		"approval_wait": {
			run(100, span(spans.Phase, spans.PhasePlan, 0, 10), wait(spans.WaitApproval, 10, 100)),
			"The run waited 1m30s (90%) for approval.", "saved plan",
		},
		"unexplained": {
			with(apply(10, 10, resource("a", 0, 2)), spans.KeyLogLevel, "DEBUG"),
			"The log does not show what happened for 8.00s (80%).", "TF_LOG=TRACE",
		},
		"raise_parallelism": {
			apply(1, 0.9, resource("a", 0, 0.3), resource("b", 0.3, 0.6), resource("c", 0.6, 0.9)),
			"Resources waited for a slot at -parallelism=1: at 5 the apply walk would take about 300ms instead of 900ms.", "Try -parallelism=5",
		},
		"parallelism_no_gain": {
			apply(10, 0.9, first, after(resource("b", 0.3, 0.9), first)),
			"More parallelism would not help: the apply walk would be no shorter at -parallelism=50.", "Leave it",
		},
	} {
		t.Run(code, func(t *testing.T) {
			findings := analyze(c.run).Findings
			if len(findings) == 0 || findings[0].Code != code || !strings.HasPrefix(findings[0].Message, c.message) || !strings.Contains(findings[0].Advice, c.advice) {
				t.Errorf("got %+v\nwant first: %s, with the advice %q", findings, c.message, c.advice)
			}
		})
	}
}

func TestAFindingTellsOfWhatOtherWorkHides(t *testing.T) {
	r := analyze(apply(10, 10, polled("a", 0, 10), retried("b", 503, spans.WaitBackoff, 0, 9.5)))
	if want := "a took 10.0s of the run's path, but would save only 500ms"; len(r.Causes) > 0 || !strings.Contains(r.Findings[0].Message, want) {
		t.Errorf("got %+v and %+v", r.Causes, r.Findings)
	}
}

func TestARemoteRunHasNoCause(t *testing.T) {
	r := analyze(run(10, phase(spans.PhaseStartUp, 0, 9), phase(spans.PhasePlan, 9, 10, wait(spans.WaitRemote, 9, 10))))
	if len(r.Causes) > 0 || len(r.Findings) != 1 || r.Findings[0].Code != "unexplained" || !strings.Contains(r.Findings[0].Message, "its own machines") {
		t.Errorf("got %+v and %+v", r.Causes, r.Findings)
	}
}

func TestAFindingNeedsASecondAndATenthOfTheRun(t *testing.T) {
	isReported := func(locked, length float64, rest ...*spans.Span) bool {
		root := run(length, append(rest, wait(spans.WaitLock, 0, locked))...)
		return slices.ContainsFunc(analyze(root).Findings, func(f Finding) bool { return f.Code == "lock_wait" })
	}
	if isReported(0.9, 2) || !isReported(1, 2) {
		t.Error("the least is not a second")
	}
	if isReported(9, 100) || !isReported(10, 100) {
		t.Error("the least is not a tenth")
	}
	if !isReported(9, 100, wait(spans.WaitApproval, 50, 100)) {
		t.Error("time at the prompt hid a finding")
	}
	if findings := analyze(apply(10, 0.5, resource("a", 0, 0.4))).Findings; len(findings) > 0 {
		t.Errorf("a quick run has the findings %v", findings)
	}
}
