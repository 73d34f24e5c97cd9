package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

// sharedTable returns the rows of a file of tab-separated values, by column.
func sharedTable(t *testing.T, name string) (rows []map[string]string) {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(readFile(t, sharedFile(t, name))), "\n")
	for _, line := range lines[1:] {
		row, cells := map[string]string{}, strings.Split(line, "\t")
		for i, column := range strings.Split(lines[0], "\t") {
			row[column] = cells[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func (r reportedRun) wantCause(t *testing.T, code, subject string) {
	t.Helper()
	if len(r.Causes) == 0 || !slices.Contains(strings.Split(code, "|"), r.Causes[0].Code) || !regexp.MustCompile(subject).MatchString(r.Causes[0].Subject) {
		t.Fatalf("got %+v, want %s of %s first", r.Causes, code, subject)
	}
}

func TestPlantedCauses(t *testing.T) {
	for _, row := range sharedTable(t, "logs/causes/causes.tsv") {
		base := sharedFile(t, "logs/causes/"+row["name"])
		for name, flags := range map[string][]string{"alone": nil, "with output": {"--ui", base + ".out"}} {
			t.Run(row["name"]+" "+name, func(t *testing.T) {
				run := parseReport(t, tfspan(append([]string{"report", base + ".log.gz", "--format", "json"}, flags...)...))[0]
				if row["code"] == "none" {
					for _, c := range run.Causes {
						if c.Code != "plugin_starts" {
							t.Errorf("a healthy run has the cause %+v", c)
						}
					}
					return
				}
				run.wantCause(t, row["code"], row["subject"])
				cost, err := strconv.ParseInt(row["cost_ms"], 10, 64)
				check(t, err)
				if got := run.Causes[0].MS; max(got-cost, cost-got) > max(cost/4, 1500) {
					t.Errorf("a saving of %dms where %dms was measured", got, cost)
				}
			})
		}
	}
}

func TestCausesOfReportedCases(t *testing.T) {
	for _, row := range sharedTable(t, "logs/cases/expected.tsv") {
		if row["cause"] != "-" {
			t.Run(row["file"], func(t *testing.T) {
				reportOf(t, sharedFile(t, "logs/cases/"+row["file"])).wantCause(t, row["cause"], row["subject"])
			})
		}
	}
}

func TestCausesInOtherPeoplesLogs(t *testing.T) {
	for log, want := range map[string][]string{
		"tf1.10-proxmox-transid-apply": {"retries", "proxmox_virtual_environment_vm", "returned 500 on 543 calls", "guest agent"},
		"tf0.12-aws2-apply-trace":      {"polling", "aws_instance", "EC2.GetPasswordData", "get_password_data"},
		"tf1.10-aws5-apply-retry":      {"polling", "aws_lb.app"},
		"tf0.9-aws-builtin-multirun":   {"slow_provisioner", "aws_spot_instance_request", "guess"},
	} {
		run := reportOf(t, sharedFile(t, "logs/public/"+log+".log.gz"))
		run.wantCause(t, want[0], want[1])
		wantPhrases(t, run.Causes[0].Message+run.Causes[0].Advice, want[2:]...)
	}
}

func TestEveryFormOpensWithTheFirstCause(t *testing.T) {
	cause := reportOf(t, sampleApply).Causes[0]
	for format, opening := range map[string]string{
		"text":     "terraform apply took 37.8s " + cause.Message,
		"markdown": "## terraform apply took 37.8s " + cause.Message,
	} {
		text := strings.NewReplacer("**", "", "`", "").Replace(tfspan("report", sampleApply, "--format", format).want(t, 0).stdout)
		if flat := strings.Join(strings.Fields(text), " "); !strings.HasPrefix(flat, opening) || !strings.Contains(flat, cause.Advice) {
			t.Errorf("the %s does not open with %q:\n%s", format, opening, text)
		}
	}
}

func TestANoteIsGivenOnce(t *testing.T) {
	trace := parseTraces(t, tfspan("convert", sampleApply).want(t, 0).stdout)[0]
	trace.Root.Warn(spans.Warning{Line: 7, Message: "the <clock> went back"})
	trace.Identify()
	later := parseTraces(t, readFile(t, savedFile(t, trace)))[0]
	later.Shift(trace.Root.Duration())
	markdown := tfspan("report", savedFile(t, trace, later), "--format", "markdown").want(t, 0).stdout
	for text, want := range map[string]int{"## Run ": 2, "log line 7: the &lt;clock&gt; went back.": 1, "Most resources' times are inferred": 1} {
		if got := strings.Count(markdown, text); got != want {
			t.Errorf("%q comes %d times in:\n%s", text, got, markdown)
		}
	}
}

func TestTheTraceCarriesTheAnswer(t *testing.T) {
	report := reportOf(t, sampleApply)
	root := parseTraces(t, tfspan("convert", sampleApply).want(t, 0).stdout)[0].Root
	cause := report.Causes[0]
	if root.Attrs.Str(spans.KeyCauseCode) != cause.Code || root.Attrs.Str(spans.KeyCauseSubject) != cause.Subject || root.Attrs.Int(spans.KeyCauseSavingMS) != cause.MS {
		t.Errorf("the run has %v for %+v", root.Attrs, cause)
	}
	var onPath, marked []string
	for _, step := range report.RunPath {
		onPath = append(onPath, step.SpanID)
	}
	for s := range root.All() {
		if s.Attrs.Bool(spans.KeyOnPath) {
			marked = append(marked, s.ID.String())
		}
	}
	slices.Sort(onPath)
	slices.Sort(marked)
	if !slices.Equal(slices.Compact(onPath), marked) {
		t.Errorf("the path is %v, and marked are %v", onPath, marked)
	}
}

func TestRedactionReachesTheCause(t *testing.T) {
	log := sharedFile(t, "logs/causes/throttled-create.log.gz")
	redacted := tfspan("convert", log, "--redact").want(t, 0).stdout
	subject := parseTraces(t, redacted)[0].Root.Attrs.Str(spans.KeyCauseSubject)
	if !strings.HasPrefix(subject, `google_pubsub_topic.events["#`) {
		t.Errorf("the subject is %s", subject)
	}
	saved := tfspan("convert", log).want(t, 0).stdout
	if tfspanWithInput(saved, "convert", "-", "--redact").want(t, 0).stdout != redacted {
		t.Error("redacting the saved trace gives another result")
	}
}

func TestEveryLogHasAWholeReport(t *testing.T) {
	logs, _ := filepath.Glob("../../testdata/*/*.log*")
	if len(logs) == 0 {
		t.Fatal("found no logs")
	}
	for _, log := range logs {
		fromLog := tfspan("report", log, "--format", "json")
		parseReport(t, fromLog)
		saved := tfspan("convert", log).want(t, 0).stdout
		if tfspanWithInput(saved, "report", "-", "--format", "json").want(t, 0).stdout != fromLog.stdout {
			t.Errorf("%s and its saved trace give different reports", log)
		}
		tfspanWithInput(saved, "report", "-").want(t, 0)
	}
}
