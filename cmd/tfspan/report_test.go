package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/viewer"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

const sampleApply = "../../testdata/apply.log.gz"

// A reportedRun spells out the promised fields of report --format json.
type reportedRun struct {
	Command    string `json:"command"`
	DurationMS int64  `json:"duration_ms"`
	Breakdown  []reportedPart
	Path       []struct {
		Address   string
		MS        int64
		Breakdown []reportedPart
	} `json:"critical_path"`
	Throttled   int `json:"throttled_calls"`
	Parallelism []struct {
		Value  int
		WalkMS int64 `json:"walk_ms"`
	}
	Causes []struct {
		Code, Subject, Message, Advice string
		MS                             int64
	}
	RunPath []struct {
		Kind, Name string
		MS         int64
		SpanID     string `json:"span_id"`
	} `json:"run_path"`
	Findings []struct{ Code, Message string }
	Walk     struct{ MS int64 }
	Running  []struct{ Name, Doing string }
}

type reportedPart struct {
	Category string
	MS       int64
}

// parseReport also checks that every breakdown and path adds up.
func parseReport(t *testing.T, r result) []reportedRun {
	t.Helper()
	var report struct{ Runs []reportedRun }
	if err := json.Unmarshal([]byte(r.want(t, 0).stdout), &report); err != nil {
		t.Fatal(err)
	}
	for _, run := range report.Runs {
		var sum, path int64
		for _, part := range run.Breakdown {
			sum += part.MS
		}
		for _, step := range run.RunPath {
			path += step.MS
		}
		if sum != run.DurationMS || path != run.DurationMS || run.Causes == nil || run.Path == nil || run.Parallelism == nil || run.Findings == nil {
			t.Errorf("the breakdown sums to %d and the path to %d of %d, or a list is null: %+v", sum, path, run.DurationMS, run)
		}
	}
	return report.Runs
}

func reportOf(t *testing.T, log string) reportedRun {
	t.Helper()
	return parseReport(t, tfspan("report", log, "--format", "json"))[0]
}

func (r reportedRun) finding(code string) string {
	for _, f := range r.Findings {
		if f.Code == code {
			return f.Message
		}
	}
	return ""
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("missing %q in:\n%s", phrase, text)
		}
	}
}

func TestReportOnTheSample(t *testing.T) {
	run := reportOf(t, sampleApply)
	var path []string
	for _, step := range run.Path {
		path = append(path, step.Address)
	}
	want := []string{"aws_dynamodb_table.orders", "module.service[0].aws_iam_role.task", "module.service[0].aws_sns_topic.events"}
	if !slices.Equal(path, want) || run.Throttled != 4 || run.Command != "apply" || len(run.Parallelism) != 6 {
		t.Errorf("got %+v", run)
	}

	text := tfspan("report", sampleApply).want(t, 0).stdout
	wantPhrases(t, text, "terraform apply took 37.8s", "throttled 4 calls (IAM.CreateRole)", "inferred")
	wantPhrases(t, tfspan("report", sampleApply, "--top", "4").want(t, 0).stdout, "shared equally", "do not change with load", "Throttling and retries")
	if lines := strings.Count(text, "\n"); lines > 30 || strings.Contains(text, "\x1b") {
		t.Errorf("%d lines, or colour off a terminal:\n%s", lines, text)
	}
	saved := tfspan("convert", sampleApply).want(t, 0).stdout
	if again := tfspanWithInput(saved, "report", "-").want(t, 0).stdout; again != regexp.MustCompile(`.*tfspan show .*\n`).ReplaceAllString(text, "") {
		t.Errorf("the saved trace gives another report:\n%s", again)
	}
}

func TestReportOnAGrowingLog(t *testing.T) {
	log := gunzipFile(t, sampleApply)
	for cut := len(log) / 20; cut < len(log); cut += len(log) / 20 {
		parseReport(t, tfspanWithInput(log[:cut], "report", "-", "--format", "json"))
	}
	untilLastPoll := strings.Join(strings.SplitAfter(log, "\n")[:1300], "")
	run := parseReport(t, tfspanWithInput(untilLastPoll, "report", "-", "--format", "json"))[0]
	if fmt.Sprint(run.Running) != "[{aws_dynamodb_table.orders polling DynamoDB.DescribeTable}]" || len(run.Parallelism) > 0 {
		t.Errorf("running %v, predicted %v", run.Running, run.Parallelism)
	}
}

func TestReportNumbersRunsOnlyWhenThereAreSeveral(t *testing.T) {
	one := shortLog("plan", logStart, time.Second)
	two := one + shortLog("apply", logStart.Add(time.Minute), 2*time.Second)
	if text := tfspanWithInput(one, "report", "-").want(t, 0).stdout; !strings.HasPrefix(text, "terraform plan ") {
		t.Errorf("one run:\n%s", text)
	}
	wantPhrases(t, tfspanWithInput(two, "report", "-").want(t, 0).stdout, "Run 1: terraform plan ", "\n\nRun 2: terraform apply ")
	if runs := parseReport(t, tfspanWithInput(two, "report", "-", "--format", "json")); len(runs) != 2 {
		t.Errorf("%d runs in JSON", len(runs))
	}
}

func TestReportRefusals(t *testing.T) {
	tfspan("report", sampleApply, "--format", "yaml").want(t, 2, "text, markdown or json")
	tfspan("report", sampleApply, "--top", "0").want(t, 2, "--top")
	for _, format := range []string{"text", "json"} {
		if r := tfspanWithInput("hello\n", "report", "-", "--format", format).want(t, 1, "not a Terraform"); r.stdout != "" {
			t.Errorf("%s wrote %q", format, r.stdout)
		}
	}
}

const hostileKey = "</script><img src=x onerror=\"window.ran=1\"><!--|`@all\x1b[2J\u202e"

// walkTrace is an apply of resources, ten at a time, each with a request that
// holds eight calls: ten spans to a resource.
func walkTrace(resources int, key string) *spans.Trace {
	span := func(kind spans.Kind, name string, startMS, ms int) *spans.Span {
		start := logStart.Add(time.Duration(startMS) * time.Millisecond)
		s := &spans.Span{
			Name: name, Kind: kind, Service: spans.Service{Name: "terraform"}, Timing: spans.Logged, Line: startMS + 1,
			Start: start, End: start.Add(time.Duration(ms) * time.Millisecond),
		}
		if kind != spans.Run && kind != spans.Phase {
			s.Match = spans.Certain
		}
		return s
	}
	length := (resources + 9) / 10 * 8000
	root, phase := span(spans.Run, "terraform apply", 0, length), span(spans.Phase, spans.PhaseApply, 0, length)
	root.Attrs.SetStr(spans.KeyLogLevel, "TRACE")
	root.Children = []*spans.Span{phase}
	for i := range resources {
		start := i / 10 * 8000
		resource := span(spans.Resource, fmt.Sprintf(`module.m["%s"].t.r[%d]`, key, i), start, 8000)
		resource.Attrs.SetStr(spans.KeyPhase, spans.PhaseApply)
		resource.Attrs.SetStr(spans.KeyAddress, resource.Name)
		rpc := span(spans.RPC, "ApplyResourceChange t", start, 8000)
		for j := range 8 {
			call := span(spans.HTTP, "GET /"+key, start+1000*j, 1000)
			call.Attrs.SetStr(spans.KeyAWSRequestID, fmt.Sprintf("request-%d-%d", i, j))
			rpc.Children = append(rpc.Children, call)
		}
		resource.Children, phase.Children = []*spans.Span{rpc}, append(phase.Children, resource)
	}
	trace := &spans.Trace{Root: root}
	trace.Identify()
	return trace
}

// hostileTrace has hostileKey wherever a log's text can reach.
func hostileTrace() *spans.Trace {
	trace := walkTrace(3, hostileKey)
	trace.Root.Name += hostileKey
	trace.Root.Service.Version = hostileKey
	for _, resource := range trace.Root.Children[0].Children {
		resource.Failed, resource.Error, resource.Timing = true, hostileKey, spans.Unfinished
		resource.Attrs.SetStr(spans.KeyType, hostileKey)
		resource.Children[0].Children[0].Attrs.SetBool(spans.KeyThrottled, true)
	}
	trace.Identify()
	return trace
}

func TestReportKeepsLogTextAsText(t *testing.T) {
	log := savedFile(t, hostileTrace())
	text := tfspan("report", log).want(t, 0).stdout
	markdown := tfspan("report", log, "--format", "markdown").want(t, 0).stdout
	wantPhrases(t, text, "<!--|`@all\\x1b[2J\\u202e")
	wantPhrases(t, markdown, "&lt;/script&gt;&lt;img", "\\|\\`@&#8288;all")
	for _, raw := range []string{"\x1b", "\u202e"} {
		if strings.Contains(text+markdown, raw) {
			t.Errorf("%q got through", raw)
		}
	}
	for _, raw := range []string{"<img", "<!--", "--|`", "@all"} {
		if strings.Contains(markdown, raw) {
			t.Errorf("%q got into the Markdown", raw)
		}
	}
}

func TestReportOnRecordings(t *testing.T) {
	lab := func(name string) reportedRun { return reportOf(t, sharedFile(t, "logs/lab/"+name+".log.gz")) }
	seed := func(pattern string) reportedRun {
		files, _ := filepath.Glob(sharedFile(t, "logs/seeds/"+pattern))
		if len(files) != 1 {
			t.Fatalf("%s matches %v", pattern, files)
		}
		return reportOf(t, files[0])
	}

	queue := lab("tf1.15-aws6-trace-apply")
	if len(queue.Path) != 1 || queue.Path[0].Address != "aws_sqs_queue.jobs[0]" || queue.Path[0].Breakdown[0].Category != "poll" || queue.Findings[0].Code != "polling" {
		t.Errorf("the queue's polling is not the answer: %+v", queue)
	}
	if first := lab("tf1.15-aws6-denied-apply").Findings[0]; !strings.HasPrefix(first.Message, "module.service[1].aws_iam_role.task failed") {
		t.Errorf("denied starts with %+v", first)
	}
	slowStart := seed("tf1.7*")
	wantPhrases(t, slowStart.finding("slow_start"), "Silence at start-up took 1.66s")
	wantPhrases(t, slowStart.finding("plugin_starts"), "terraform-provider-aws and terraform-provider-awscc")
	wantPhrases(t, slowStart.finding("parallelism_no_gain"), "would not help")
	wantPhrases(t, seed("tf0.15*").finding("cut_off"), "cut off")

	two, ten := lab("parallel-2-apply"), lab("parallel-10-apply")
	for _, pair := range [][2]int64{{two.Parallelism[3].WalkMS, ten.Walk.MS}, {ten.Parallelism[1].WalkMS, two.Walk.MS}} {
		if predicted, measured := pair[0], pair[1]; max(predicted-measured, measured-predicted) > measured*15/100 {
			t.Errorf("predicted %dms for a walk of %dms", predicted, measured)
		}
	}
}

func TestReportAddsUpOnOtherPeoplesLogs(t *testing.T) {
	logs, _ := filepath.Glob(sharedFile(t, "logs/public/*.gz"))
	if len(logs) == 0 {
		t.Fatal("found no logs")
	}
	for _, log := range logs {
		parseReport(t, tfspan("report", log, "--format", "json"))
	}
}

func BenchmarkReportAndView(b *testing.B) {
	for _, resources := range []int{1000, 10000} {
		run := &convert.Run{Number: 1, Trace: walkTrace(resources, "k")}
		runs := func(yield func(*convert.Run, error) bool) { yield(run, nil) }
		for name, write := range map[string]func() error{
			"report": func() error { return render.WriteReports(io.Discard, render.Text, render.DefaultTop, runs) },
			"view":   func() error { return viewer.Write(io.Discard, runs) },
		} {
			b.Run(fmt.Sprintf("%s/%d", name, resources), func(b *testing.B) {
				for b.Loop() {
					if err := write(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func gunzipFile(t *testing.T, path string) string {
	t.Helper()
	reader, err := gzip.NewReader(strings.NewReader(readFile(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	content, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
