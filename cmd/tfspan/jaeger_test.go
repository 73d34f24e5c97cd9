package main

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A jaeger is a real one, running deploy's configuration on free ports.
type jaeger struct{ grpc, http, query string }

func startJaeger(t *testing.T) jaeger {
	j := jaeger{freeAddress(t), freeAddress(t), freeAddress(t)}
	startPipeline(t, "jaeger", []string{j.grpc, j.http, j.query},
		"receivers.otlp.protocols.grpc.endpoint="+j.grpc, "receivers.otlp.protocols.http.endpoint="+j.http,
		"extensions.jaeger_query.http.endpoint="+j.query, "extensions.jaeger_query.grpc.endpoint="+freeAddress(t))
	return j
}

// startPipeline runs the Jaeger binary, which is also an OpenTelemetry
// Collector, and waits until it listens on addresses.
func startPipeline(t *testing.T, folder string, addresses []string, settings ...string) {
	cmd := exec.CommandContext(t.Context(), fromEnv(t, "TFSPAN_TEST_JAEGER"), "--config", "../../deploy/"+folder+"/config.yaml")
	for _, setting := range settings {
		cmd.Args = append(cmd.Args, "--set", setting)
	}
	// Jaeger traces its own queries, to localhost:4317 unless told otherwise.
	cmd.Env = append(os.Environ(), "OTEL_TRACES_SAMPLER=always_off", "OTEL_EXPORTER_OTLP_ENDPOINT=http://"+addresses[0])
	startServer(t, cmd, folder, addresses...)
}

// startServer takes a command that ends with the test, and waits until it listens.
func startServer(t *testing.T, cmd *exec.Cmd, name string, addresses ...string) {
	var log strings.Builder
	cmd.Stderr = &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Wait()
		if t.Failed() {
			t.Log(log.String())
		}
	})
	for _, address := range addresses {
		eventually(t, name+" at "+address, func() bool {
			conn, err := net.Dial("tcp", address)
			return err == nil && conn.Close() == nil
		})
	}
}

func httpGet(t *testing.T, address string) []byte {
	t.Helper()
	response, err := http.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return body
}

type jaegerSpan struct {
	SpanID, OperationName, ProcessID string
	StartTime, Duration              int64
	References                       []struct{ TraceID, SpanID string }
	Warnings                         []string
	service                          string
}

func (j jaeger) spans(t *testing.T, traceID string) map[string]jaegerSpan {
	t.Helper()
	var answer struct {
		Data []struct {
			Spans     []jaegerSpan
			Processes map[string]struct{ ServiceName string }
			Warnings  []string
		}
	}
	body := httpGet(t, "http://"+j.query+"/api/traces/"+traceID)
	if err := json.Unmarshal(body, &answer); err != nil || len(answer.Data) != 1 || len(answer.Data[0].Warnings) > 0 {
		t.Fatalf("Jaeger answered %.300s", body)
	}
	byID := map[string]jaegerSpan{}
	for _, s := range answer.Data[0].Spans {
		s.service = answer.Data[0].Processes[s.ProcessID].ServiceName
		byID[s.SpanID] = s
	}
	if len(byID) != len(answer.Data[0].Spans) {
		t.Errorf("Jaeger shows %d spans with %d ids", len(answer.Data[0].Spans), len(byID))
	}
	return byID
}

// wantTrace checks that Jaeger has every span as it is in the model.
func (j jaeger) wantTrace(t *testing.T, trace *spans.Trace) {
	t.Helper()
	stored := j.spans(t, trace.ID.String())
	if len(stored) != trace.Len() {
		t.Errorf("Jaeger has %d of %d spans", len(stored), trace.Len())
	}
	for s, parent := range trace.Root.All() {
		got := stored[s.ID.String()]
		if got.OperationName != s.Name || got.service != s.Service.Name || len(got.Warnings) > 0 ||
			got.StartTime != s.Start.UnixMicro() || got.Duration != s.Duration().Microseconds() ||
			parent != nil && (len(got.References) != 1+len(s.Links) || got.References[0].SpanID != parent.ID.String()) {
			t.Fatalf("%s span %q of line %d came back as %+v", s.Kind, s.Name, s.Line, got)
		}
	}
}

func TestJaegerReturnsEverySpan(t *testing.T) {
	j := startJaeger(t)
	for _, name := range []string{"tf1.15-aws6-denied-apply", "tf0.13-aws3-trace-plan", "large-apply"} {
		for protocol, endpoint := range map[string]string{"grpc": j.grpc, "http/protobuf": j.http} {
			t.Run(name+" by "+protocol, func(t *testing.T) {
				base := sharedFile(t, "logs/lab/"+name)
				input := []string{base + ".log.gz", "--ui", base + ".out", "--attr", "protocol=" + protocol}
				saved := tfspan(append([]string{"convert"}, input...)...).want(t, 0).stdout
				trace, to := parseTraces(t, saved)[0], []string{"export", "--endpoint", endpoint, "--protocol", protocol, "--timeout", "1m"}
				if got := tfspan(append(to, input...)...).want(t, 0).stdout; !strings.HasPrefix(got, trace.ID.String()) {
					t.Errorf("export printed %q for trace %s", got, trace.ID)
				}
				j.wantTrace(t, trace)

				tfspanWithInput(saved, append(to, "-")...).want(t, 0) // sending it again changes nothing
				j.wantTrace(t, trace)
			})
		}
	}
}

func TestJaegerReturnsAGroupWholeOrByUnit(t *testing.T) {
	j := startJaeger(t)
	input := []string{sampleApply, sharedFile(t, "logs/lab/tf1.15-aws6-denied-apply.log.gz"), "--join", "deploy"}
	group := parseTraces(t, tfspan(append([]string{"convert"}, input...)...).want(t, 0).stdout)[0]
	export := append([]string{"export", "--endpoint", j.http, "--timeout", "1m"}, input...)
	tfspan(export...).want(t, 0)
	j.wantTrace(t, group)

	lines := slices.Collect(strings.Lines(tfspan(append(export, "--split-units")...).want(t, 0).stdout))
	overviewID, reached := lines[len(lines)-1][:32], 0
	for _, link := range j.spans(t, overviewID) {
		if len(link.References) == 0 {
			continue // the group's own span
		}
		target := link.References[len(link.References)-1]
		unit := j.spans(t, target.TraceID)
		run := group.Root.Children[slices.IndexFunc(group.Root.Children, func(s *spans.Span) bool { return s.ID.String() == target.SpanID })]
		for s := range run.All() {
			if got := unit[s.ID.String()]; got.OperationName != s.Name || len(got.Warnings) > 0 {
				t.Fatalf("%q came back as %+v", s.Name, got)
			}
			reached++
		}
		if root := unit[unit[target.SpanID].References[0].SpanID]; len(root.References) != 1 || root.References[0].TraceID != overviewID || len(root.Warnings) > 0 {
			t.Errorf("the unit's root does not lead back: %+v", root)
		}
	}
	if reached != group.Len()-1 || len(lines) != 3 {
		t.Errorf("the links reach %d of %d spans, in:\n%s", reached, group.Len()-1, lines)
	}
}

func TestJaegerKeepsEveryUnitOfAnEstate(t *testing.T) {
	j := startJaeger(t)
	var units []*spans.Trace
	for i := range 400 {
		units = append(units, keyedTrace("apply", time.Second))
		units[i].Root.Attrs.SetStr(spans.KeyUnit, strconv.Itoa(i))
	}
	printed := tfspan("export", savedFile(t, spans.Join("estate", units...)), "--split-units", "--endpoint", j.http, "--timeout", "1m").want(t, 0).stdout
	if first := j.spans(t, printed[:32]); len(first) != 3 {
		t.Errorf("the first unit has %d spans", len(first))
	}
}

func TestJaegerFindsARunByItsCause(t *testing.T) {
	j := startJaeger(t)
	id := tfspan("export", sampleApply, "--endpoint", j.http, "--shift-to-now").want(t, 0).stdout[:32]
	finds := func(tags string) bool {
		query := url.Values{"service": {"terraform"}, "tags": {tags}}
		return strings.Contains(string(httpGet(t, "http://"+j.query+"/api/traces?"+query.Encode())), id)
	}
	for tags, want := range map[string]bool{
		`{"tfspan.cause.code":"plugin_starts"}`: true, `{"tfspan.on_path":"true"}`: true, `{"tfspan.cause.code":"throttling"}`: false,
	} {
		if finds(tags) != want {
			t.Errorf("a search for %s finds the run: %t", tags, !want)
		}
	}
}

func TestJaegersPortsMixedUp(t *testing.T) {
	j, saved := startJaeger(t), savedFile(t, keyedTrace("a", time.Second))
	tfspan("export", saved, "--timeout", "2s", "--endpoint", j.grpc).want(t, 1, j.grpc, "gRPC port")
	tfspan("export", saved, "--timeout", "2s", "--endpoint", j.http, "--protocol", "grpc").want(t, 1, j.http, "HTTP port")
	tfspan("export", saved, "--timeout", "2s", "--endpoint", j.query).want(t, 1, j.query, "web UI")
}

// startCollector runs deploy's, which takes OTLP over HTTP at in and passes it on to j.
func startCollector(t *testing.T) (j jaeger, in, metrics string) {
	j, in, metrics = startJaeger(t), freeAddress(t), freeAddress(t)
	t.Setenv("TRACES_BACKEND", j.grpc)
	t.Setenv("TRACES_BACKEND_INSECURE", "true")
	startPipeline(t, "collector", []string{in, metrics},
		"receivers.otlp.protocols.grpc.endpoint="+freeAddress(t), "receivers.otlp.protocols.http.endpoint="+in,
		"exporters.prometheus.endpoint="+metrics, "connectors.spanmetrics.metrics_flush_interval=100ms")
	return j, in, metrics
}

func TestCollectorDerivesLatencyByVersion(t *testing.T) {
	j, in, metrics := startCollector(t)
	printed := tfspan("export", "--endpoint", in,
		sharedFile(t, "logs/lab/tf1.15-aws5-trace-plan.log.gz"), sharedFile(t, "logs/lab/tf1.15-aws6-trace-plan.log.gz")).want(t, 0).stdout

	var page []byte
	for _, version := range []string{"5.100.0", "6.46.0"} {
		series := regexp.MustCompile(`terraform_duration_seconds_count\{.*service_version="` + version + `".*span_name="SSM.GetParameter".*\} 12\n`)
		eventually(t, series.String(), func() bool {
			page = httpGet(t, "http://"+metrics+"/metrics")
			return series.Match(page)
		})
	}
	if strings.Contains(string(page), `tfspan_kind="resource"`) {
		t.Error("resources have series")
	}
	eventually(t, "the trace in Jaeger", func() bool {
		return strings.Contains(string(httpGet(t, "http://"+j.query+"/api/traces/"+printed[:32])), "SSM.GetParameter")
	})
}
