package convert_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans/analysis"
)

func startOfRun(command string) []string {
	return []string{"0 INFO Terraform version: 1.11.4", `0 INFO CLI command args: []string{"` + command + `"}`}
}

func TestRunThatEndsInACallOfItsOwnIsCutOff(t *testing.T) {
	const (
		sent     = "1 DEBUG backend-s3: HTTP Request Sent: rpc.service=S3 rpc.method=ListObjectsV2 http.method=GET http.url=https://state.example.com/"
		get      = "GET https://state.example.com/core"
		answered = "2 DEBUG backend-s3: HTTP Response Received: rpc.service=S3 rpc.method=ListObjectsV2 http.status_code="
	)
	for name, c := range map[string]struct {
		lines []string
		want  analysis.Outcome
	}{
		"no answer yet":  {[]string{sent}, analysis.CutOff},
		"a server error": {[]string{sent, answered + "503", "2 DEBUG backend-s3: retrying request S3/ListObjectsV2, attempt 2"}, analysis.CutOff},
		"a timeout": {[]string{
			"1 DEBUG [aws-sdk-go] DEBUG: Request s3/ListObjects Details:", "GET /state HTTP/1.1", "Host: state.example.com",
			"31 DEBUG [aws-sdk-go] DEBUG: Send Request s3/ListObjects failed, attempt 0/5, error RequestError: send request failed",
		}, analysis.CutOff},
		"an announced retry":    {[]string{"1 DEBUG " + get, "2 DEBUG " + get + " (status: 503): retrying in 2s (1 left)"}, analysis.CutOff},
		"a failed request":      {[]string{"1 DEBUG " + get, "2 ERROR " + get + " request failed: i/o timeout"}, analysis.CutOff},
		"a discovery":           {[]string{"1 DEBUG Service discovery for example.com at https://example.com/.well-known/terraform.json"}, analysis.CutOff},
		"a line after the wait": {[]string{"1 DEBUG " + get, "2 DEBUG " + get + " (status: 503): retrying in 2s (1 left)", `5 DEBUG checking for provisioner in "."`}, analysis.Finished},
		"an answer":             {[]string{sent, answered + "200"}, analysis.Finished},
		"a retry that worked":   {[]string{sent, answered + "503", "3" + sent[1:], "4" + answered[1:] + "200"}, analysis.Finished},
		"retries used up":       {[]string{sent, answered + "503", "3 DEBUG giving up", "Error: Failed to get existing workspaces"}, analysis.Failed},
	} {
		for _, command := range []string{"init", "output", "plan"} {
			run := convertOne(t, madeUp(slices.Concat(startOfRun(command), c.lines)...), "")
			if got := analysis.OutcomeOf(run.Trace); got != c.want {
				t.Errorf("%s, %s: got %s:\n%s", command, name, got, dump([]*convert.Run{run}))
			}
		}
	}
}

func TestRemoteOperationEndsAsItsOutputSays(t *testing.T) {
	const (
		streaming = "Running plan in HCP Terraform. Output will stream here. Pressing Ctrl-C\n"
		planned   = streaming + "Plan: 1 to add, 0 to change, 0 to destroy.\n"
	)
	for name, c := range map[string]struct {
		command, line, output string
		want                  analysis.Outcome
	}{
		"no changes":         {"plan", "cloud: starting Plan", streaming + "No changes. Your infrastructure matches the configuration.\n", analysis.Finished},
		"changes":            {"plan", "backend/remote: starting Plan", planned, analysis.Finished},
		"still queued":       {"plan", "cloud: starting Plan", streaming + "Waiting for the plan to start...\n", analysis.CutOff},
		"an error":           {"plan", "cloud: starting Plan", streaming + "Error: Invalid reference\n", analysis.Failed},
		"an apply's plan":    {"apply", "cloud: starting Apply", planned, analysis.CutOff},
		"an apply":           {"apply", "cloud: starting Apply", planned + "Apply complete! Resources: 1 added, 0 changed, 0 destroyed.\n", analysis.Finished},
		"a failed apply":     {"apply", "backend/remote: starting Apply", planned + "Error: creating the bucket\n", analysis.Failed},
		"no output to go by": {"apply", "cloud: starting Apply", "", analysis.Finished},
	} {
		log := madeUp(append(startOfRun(c.command), "1 INFO "+c.line+" operation")...)
		for _, run := range []*convert.Run{convertOne(t, log+c.output, ""), convertOne(t, log, c.output)} {
			if got := analysis.OutcomeOf(run.Trace); got != c.want || warns(run, "remotely") != (c.output == "") {
				t.Errorf("%s: got %s:\n%s", name, got, dump([]*convert.Run{run}))
			}
		}
	}
}

func TestOutcomesOfCases(t *testing.T) {
	for name, want := range map[string]analysis.Outcome{
		"excerpt-of-waiting-lines-only": analysis.CutOff, "s3-backend-unreachable-init": analysis.CutOff, "hcp-remote-plan": analysis.Finished,
	} {
		if runs := sharedRuns(t, "cases/"+name+".log"); len(runs) != 1 || analysis.OutcomeOf(runs[0].Trace) != want {
			t.Errorf("%s: want %s:\n%s", name, want, dump(runs))
		}
	}
}

func TestProvidersDeathExplainsTheErrorsThatItCaused(t *testing.T) {
	const (
		panicked = "3 DEBUG provider.terraform-provider-lab: panic: no such bucket, token=CANARY-panic"
		silence  = `3 ERROR vertex "lab_thing.db" error: Plugin did not respond`
		exited   = "3 DEBUG provider: plugin process exited: path=terraform-provider-lab pid=7 error="
		crashed  = "the provider crashed: panic: no such bucket, token=REDACTED"
	)
	for name, c := range map[string]struct {
		lines        []string
		output, want string
	}{
		"a panic":              {[]string{panicked, exited + `"exit status 2"`, silence}, "", crashed},
		"relayed late":         {[]string{silence, panicked, exited + `"exit status 2"`}, "", crashed},
		"only in the output":   {[]string{exited + `"exit status 2"`, silence}, "Error: Plugin did not respond\n\npanic: no such bucket, token=CANARY-panic\n", crashed},
		"killed":               {[]string{exited + `"signal: killed"`, silence}, "", "the provider died: signal: killed"},
		"killed as it stopped": {[]string{silence, "5" + exited[1:] + `"signal: killed"`}, "", "Plugin did not respond"},
		"an error of its own":  {[]string{`2 ERROR vertex "lab_thing.db" error: AccessDenied`, panicked, exited + `"exit status 2"`}, "", "AccessDenied"},
	} {
		run := convertOne(t, madeUp(slices.Concat(startOfRun("apply"), []string{
			"1 DEBUG Starting graph walk: walkApply", "1 DEBUG provider: plugin started: path=terraform-provider-lab pid=7",
			"2 DEBUG lab_thing.db: applying the planned Create change",
		}, c.lines)...), c.output)
		failures := analysis.Analyze(run.Trace).Failures
		if len(failures) != 1 || failures[0].Error != c.want || !strings.HasSuffix(c.want, run.Trace.Root.Error) {
			t.Errorf("%s: got:\n%s", name, dump([]*convert.Run{run}))
		}
	}
}

func TestPublicPanicIsTheReportedFailure(t *testing.T) {
	failures := analysis.Analyze(sharedRuns(t, "public/tf0.12-aws3-apply-panic.log.gz")[0].Trace).Failures
	if len(failures) != 2 || slices.ContainsFunc(failures, func(f analysis.Failure) bool { return !strings.Contains(f.Error, "crashed: panic: interface") }) {
		t.Errorf("got %+v", failures)
	}
}
