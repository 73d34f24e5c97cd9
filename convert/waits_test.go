package convert_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tfspan/tfspan/spans"
)

// timeline writes a DEBUG log. Each line of the script is a number of seconds and
// a message, which is the provider's if it starts with "> ".
func timeline(t *testing.T, script string) string {
	t.Helper()
	var log strings.Builder
	for line := range strings.Lines(strings.TrimSpace(script)) {
		seconds, message, _ := strings.Cut(strings.TrimSpace(line), " ")
		offset, err := time.ParseDuration(seconds + "s")
		if err != nil {
			t.Fatal(err)
		}
		if text, ok := strings.CutPrefix(message, "> "); ok {
			message = "provider.terraform-provider-acme_v1.0.0: " + text
		}
		fmt.Fprintf(&log, "%s [DEBUG] %s\n", time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC).Add(offset).Format("2006-01-02T15:04:05.000Z"), message)
	}
	return log.String()
}

// callsAndWaits lists them with their parents and their times.
func (tr tree) callsAndWaits() (lines []string) {
	for _, s := range tr.all {
		if s.Kind != spans.HTTP && s.Kind != spans.Wait {
			continue
		}
		seconds := func(at time.Time) float64 { return at.Sub(tr.all[0].Start).Round(time.Millisecond).Seconds() }
		line := fmt.Sprintf("%s: %s %v-%v", tr.parents[s].Name, strings.Fields(s.Name)[0], seconds(s.Start), seconds(s.End))
		if failure := s.Attrs.Str(spans.KeyErrorType); failure != "" {
			line += " " + failure
		}
		if s.Attrs.Bool(spans.KeyThrottled) {
			line += " throttled"
		}
		if s.Timing == spans.Unfinished {
			line += " unfinished"
		}
		lines = append(lines, line)
	}
	return lines
}

const (
	applyBegins = `0 Terraform version: 1.9.8
		0 CLI command args: []string{"apply", "next.tfplan"}
		0 backend/local: starting Apply operation
		0 backend/local: apply calling Apply
		0 Starting graph walk: walkApply
		0 provider: starting plugin: path=terraform-provider-acme_v1.0.0
		0 provider: plugin started: path=terraform-provider-acme_v1.0.0 pid=7
		1 Starting apply for acme_thing.a
		1 acme_thing.a: applying the planned Update change
		`
	applyEnds = `
		60 State storage *statemgr.Filesystem declined to persist a state snapshot
		60 provider: plugin process exited: plugin=terraform-provider-acme_v1.0.0 id=7`
	azureRequest = `1 > [DEBUG] AzureRM Request:
		1 > GET /things/a?token=CANARY HTTP/1.1
		1 > Host: example.com
		1 > [DEBUG] GET https://example.com/things/a?token=CANARY
		`
	planBegins = `0 Terraform version: 1.9.8
		0 CLI command args: []string{"plan", "-lock-timeout=5s"}
		0 backend/local: starting Plan operation
		`
	planEnds = `
		60 backend/local: plan calling Plan
		60 backend/local: plan operation completed`
)

// s3Call returns the lines of a call of the S3 backend's that takes a tenth of a second.
func s3Call(second int, operation, method, path string, status int) string {
	return fmt.Sprintf(`%[1]d backend-s3: HTTP Request Sent: rpc.method=%[2]s http.method=%[3]s http.url=https://example.com%[4]s
		%[1]d.1 backend-s3: HTTP Response Received: rpc.method=%[2]s http.status_code=%[5]d
		`, second, operation, method, path, status)
}

var announcedWaits = map[string]struct{ script, want string }{
	"retries inside one dump": {applyBegins + azureRequest + `2 > [DEBUG] GET https://example.com/things/a?token=CANARY (status: 429): retrying in 20s (9 left)
		23 > [DEBUG] GET https://example.com/things/a?token=CANARY: retrying in 1.5s (8 left)
		25 > [DEBUG] AzureRM Response for https://example.com/things/a?token=CANARY:
		25 > HTTP/2.0 200 OK` + applyEnds, `
		acme_thing.a: GET 1-2 429 throttled
		acme_thing.a: backoff 2-22 throttled
		acme_thing.a: GET 22-23 no_response
		acme_thing.a: backoff 23-24.5
		acme_thing.a: GET 24.5-25`},
	"a log that ends in the sleep": {applyBegins + azureRequest + `2 > [DEBUG] GET https://example.com/things/a (status: 503): retrying in 20s (9 left)
		9 > [DEBUG] still here`, `
		acme_thing.a: GET 1-2 503
		acme_thing.a: backoff 2-9 unfinished`},
	"a client that logs only its retries": {applyBegins + `2 > retrying request: request="GET https://example.com/a (status: 502)" timeout="1e+09" remaining=2 timestamp=2026-01-05T09:00:02.000Z
		4 > [DEBUG] GET https://example.com/a (status: 502): retrying in 2s (1 left)` + applyEnds, `
		acme_thing.a: GET 2-2 502
		acme_thing.a: backoff 2-3
		acme_thing.a: GET 3-4 502
		acme_thing.a: backoff 4-6
		acme_thing.a: GET 6-6`},
	"a client that logs each attempt as well": {applyBegins + azureRequest + `2 > [DEBUG] AzureRM Response for https://example.com/things/a?token=CANARY:
		2 > HTTP/2.0 500 Internal Server Error
		2 > [DEBUG] GET https://example.com/things/a (status: 500): retrying in 3s (9 left)
		` + strings.ReplaceAll(azureRequest, "1 >", "5 >") + `6 > [DEBUG] AzureRM Response for https://example.com/things/a?token=CANARY:
		6 > HTTP/2.0 200 OK` + applyEnds, `
		acme_thing.a: GET 1-2 500
		acme_thing.a: backoff 2-5
		acme_thing.a: GET 5-6`},
	"a rate limit inside a call": {applyBegins + azureRequest + `2 > [WARN] Rate limit 5000 reached, sleeping for 40s (until 09:00:42) before retrying
		43 > [DEBUG] AzureRM Response for https://example.com/things/a?token=CANARY:
		43 > HTTP/2.0 200 OK` + applyEnds, `
		acme_thing.a: GET 1-2 rate_limited throttled
		acme_thing.a: backoff 2-42 throttled
		acme_thing.a: GET 42-43`},
	"sleeps with no call logged": {applyBegins + `2 > 2026/01/05 09:00:02 [DEBUG] Abuse detection mechanism triggered, sleeping for 30s before retrying
		33 > 2026/01/05 09:00:33 [DEBUG] Retry Transport: Waiting 500ms before trying request again
		34 > [DEBUG] Waiting for state to become: [ready]
		35 > 2026/01/05 09:00:35 [TRACE] Waiting 20s before next try` + applyEnds, `
		acme_thing.a: backoff 2-32 throttled
		acme_thing.a: backoff 33-33.5
		acme_thing.a: poll 35-55`},
	"a waiter whose sleeps are not logged": {applyBegins + `2 > [DEBUG] Waiting for state to become: [success]
		3 > [DEBUG] Waiting for state to become: [ready]` + applyEnds, `
		acme_thing.a: poll 3-60`},
	"a throttled read of the state": {planBegins + `1 GET https://example.com/state
		2 GET https://example.com/state request failed: EOF
		2 GET https://example.com/state: retrying in 1s (2 left)
		4 GET https://example.com/state (status: 429): retrying in 55s (1 left)` + planEnds, `
		start up: GET 1-2 no_response
		start up: backoff 2-3
		start up: GET 3-4 429 throttled
		start up: backoff 4-59 throttled
		start up: GET 59-60`},
	"a held state lock": {planBegins + `1 POST https://example.com/state?lock
		2.1 POST https://example.com/state?lock
		4.2 POST https://example.com/state?lock
		4.3 GET https://example.com/state` + planEnds, `
		start up: lock 1-4.3
		lock state: POST 1-1.1
		lock state: POST 2.1-2.2
		lock state: POST 4.2-4.3
		start up: GET 4.3-60`},
	"a held lock file": {planBegins + s3Call(1, "S3/PutObject", "PUT", "/a.tflock", 412) + s3Call(2, "S3/GetObject", "GET", "/a.tflock", 200) +
		s3Call(18, "S3/PutObject", "PUT", "/a.tflock", 200) + s3Call(19, "S3/GetObject", "GET", "/a", 200) + planEnds[1:], `
		start up: lock 1-18.1
		lock state: S3.PutObject 1-1.1 412
		lock state: S3.GetObject 2-2.1
		lock state: S3.PutObject 18-18.1
		read state: S3.GetObject 19-19.1`},
	"a module's download": {`0 Terraform version: 1.9.8
		0 CLI command args: []string{"init"}
		1 Module installer: begin net
		1 GET https://example.com/v1/modules/depot/net/aws/versions
		1.2 GET https://example.com/v1/modules/depot/net/aws/2.1.0/download
		60 Module installer: net installed at .terraform/modules/net`, `
		install module net: GET 1-1.2
		install module net: GET 1.2-1.4`},
}

func TestAnnouncedWaits(t *testing.T) {
	for name, c := range announcedWaits {
		t.Run(name, func(t *testing.T) {
			want := strings.Split(strings.TrimSpace(c.want), "\n\t\t")
			if diff := cmp.Diff(want, treeOf(convertOne(t, timeline(t, c.script), "")).callsAndWaits()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestAStateLockThatIsNeverGot(t *testing.T) {
	const (
		try  = "1 LOCK https://example.com/lock\n"
		more = "2 LOCK https://example.com/lock\n4 LOCK https://example.com/lock\n"
	)
	noTimeout := strings.Replace(planBegins, `, "-lock-timeout=5s"`, "", 1)
	for name, c := range map[string]struct {
		script string
		failed bool
	}{
		"until the timeout":         {planBegins + try + more, true},
		"with time left":            {strings.Replace(planBegins, "5s", "5m", 1) + try + more, false},
		"refused, with no timeout":  {noTimeout + try + `1 HTTP remote state request for "lock" returned status code: 423`, true},
		"refused by DynamoDB":       {noTimeout + s3Call(1, "DynamoDB/PutItem", "POST", "/", 400) + s3Call(2, "DynamoDB/GetItem", "POST", "/", 200), true},
		"granted":                   {noTimeout + try + `1 HTTP remote state request for "lock" returned status code: 200`, false},
		"with no sign of an answer": {noTimeout + try, false},
	} {
		root := convertOne(t, timeline(t, c.script), "").Trace.Root
		if root.Failed != c.failed || (root.Timing == spans.Unfinished) == c.failed {
			t.Errorf("%s: the run is %v, and failed is %v", name, root.Timing, root.Failed)
		}
	}
}

func TestTheOutputSaysWhenASilentReadBegan(t *testing.T) {
	const output = "data.external.lookup: Reading...\ndata.external.lookup: Read complete after 7s [id=-]\n"
	found := treeOf(convertOne(t, fixture(t, "runs/silent-read.log"), output)).find(spans.Resource, "data.external.lookup")
	if len(found) != 1 || found[0].Duration().Round(time.Second) != 7*time.Second || found[0].Timing != spans.Inferred {
		t.Errorf("got %+v", found)
	}
}
