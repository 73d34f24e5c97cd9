package event

import (
	"reflect"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/secret"
)

// decode returns the events of core's lines, a millisecond apart, less the run's end.
func decode(lines ...string) (events []Event) {
	var parser Parser
	decoder := NewDecoder(nil)
	for i, text := range lines {
		parsed := parser.Parse(&record.Record{Line: i + 1, Time: int64(i+1) * 1e6, Level: record.Debug, Text: text})
		events = append(events, decoder.Decode(&parsed)...)
	}
	return events
}

func TestCoreLines(t *testing.T) {
	at, role := Pos{Time: 1e6, Line: 1}, parseNode(`aws_iam_role.task["a b"]`)
	ephemeral := parseNode("ephemeral.random_password.db")
	for text, want := range map[string]Event{
		"OpenTofu version: 1.10.6":                                                                              &RunStart{at, true, "1.10.6"},
		`CLI command args: []string{"state", "mv", "-parallelism", "4"}`:                                        &Command{at, "state mv", 4, 0},
		"Starting graph walk: walkPlanDestroy":                                                                  &Milestone{at, WalkStarted, "plan"},
		`vertex "aws_iam_role.task[\"a b\"]": visit complete`:                                                   &Vertex{Pos: at, Node: role, Stage: Done},
		`aws_iam_role.task["a b"]: applying the planned Delete change`:                                          &ResourceStep{at, role, Applying, "delete"},
		`transformResourceState: schema version of aws_iam_role.task["a b"] is still 0; calling provider "aws"`: &ResourceStep{at, role, Upgrading, ""},
		`OpenEphemeralResourceInstance: Re-validating config for ephemeral.random_password.db`:                  &ResourceStep{at, ephemeral, Working, ""},
		`OpenEphemeralResourceInstance: ephemeral.random_password.db configuration is complete`:                 &ResourceStep{at, ephemeral, Working, ""},
	} {
		if got := decode(text); len(got) != 1 || !reflect.DeepEqual(got[0], want) {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestRunsOwnValuesAreHiddenUntilItEnds(t *testing.T) {
	const failure = `vertex "aws_vpc.a" error: no such private gateway`
	events := decode(`CLI command args: []string{"apply", "-var", "x=private gateway"}`, failure, "Terraform version: 1.9.0", failure)
	if first, second := events[1].(*Failure), events[4].(*Failure); first.Summary != "no such REDACTED" || second.Summary != "no such private gateway" {
		t.Errorf("got %q and %q", first.Summary, second.Summary)
	}
}

func TestURLsLoseCredentials(t *testing.T) {
	var secrets secret.Scrubber
	secrets.Hide("my secret")
	for url, hidden := range map[string]string{
		"https://user:%@example.com/a":            "p@ssword",
		"https://example.com/a?x=%":               "plain",
		"https://example.com/a#%":                 "plain",
		"https://example.com/a;jsessionid=%":      "plain",
		"https://example.com/v1/auth/token/%":     "s.abc123",
		"https://example.com/services/T1/B2/%":    "Xk29dLq8Zp0vB7nM3sT6yWc4",
		"https://example.com/bot%/getMe":          "123456:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw",
		"https://example.com/v1/things/%/enabled": "my%20secret",
	} {
		r := new(describer).request(httplog.NewRequest("GET", "", strings.Replace(url, "%", hidden, 1), ""), &secrets)
		if text := r.Name + " " + r.URL; r.Host != "example.com" || strings.Contains(text, hidden[len(hidden)/2:]) {
			t.Errorf("got %q on %q", text, r.Host)
		}
	}
}
