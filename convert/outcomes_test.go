package convert_test

import (
	"slices"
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
		"an answer":           {[]string{sent, answered + "200"}, analysis.Finished},
		"a retry that worked": {[]string{sent, answered + "503", "3" + sent[1:], "4" + answered[1:] + "200"}, analysis.Finished},
		"retries used up":     {[]string{sent, answered + "503", "3 DEBUG giving up", "Error: Failed to get existing workspaces"}, analysis.Failed},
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
