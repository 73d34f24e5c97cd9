package exporter

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

func TestMain(m *testing.M) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "OTEL_") {
			os.Unsetenv(name)
		}
	}
	os.Exit(m.Run())
}

// sampleTrace has 2+3n spans and uses every field of the model.
func sampleTrace(n int) *spans.Trace {
	core, aws := spans.Service{Name: "terraform", Version: "1.15.0"}, spans.Service{Name: "terraform-provider-aws"}
	start, line := time.Date(2026, 3, 1, 12, 0, 0, 123456789, time.UTC), 0
	add := func(parent *spans.Span, kind spans.Kind, name string, service spans.Service, match spans.Match, attrs ...spans.Attr) *spans.Span {
		line++
		s := &spans.Span{Name: name, Kind: kind, Service: service, Start: start, End: start.Add(time.Minute), Timing: spans.Logged, Match: match, Line: line, Attrs: attrs}
		parent.Children = append(parent.Children, s)
		return s
	}
	attr := func(key string, value any) spans.Attr { return spans.Attr{Key: key, Value: value} }
	root := add(new(spans.Span), spans.Run, "terraform apply", core, "", attr(spans.KeyFormatVersion, int64(spans.FormatVersion)))
	root.Failed, root.Error = true, "creating \"r\": <denied>\n\\ \x1b[0m é \u2028"
	provider := add(root, spans.Provider, aws.Name, aws, "", attr(spans.KeyPID, int64(1)<<60))
	provider.Timing, provider.Failed = spans.Unfinished, true
	for i := range n {
		address := fmt.Sprintf(`aws_iam_role.task["%d"]`, i)
		resource := add(provider, spans.Resource, address, core, spans.Certain, attr(spans.KeyAddress, address))
		if i > 0 {
			resource.Links = []*spans.Span{provider.Children[i/2]}
		}
		rpc := add(resource, spans.RPC, "ApplyResourceChange aws_iam_role", aws, spans.Guess, attr(spans.KeyRequestID, "0a7c3b1e-77aa-4c1d-9b1f-6f1d2c3b4a59"))
		add(rpc, spans.HTTP, "IAM.CreateRole", aws, spans.Certain,
			attr(spans.KeyURL, "https://iam.amazonaws.com/"), attr(spans.KeyHTTPStatus, int64(400)), attr(spans.KeyThrottled, true))
	}
	t := &spans.Trace{Root: root, Resource: spans.Attrs{attr("team", "platform"), attr("shard", int64(-3))}}
	t.Identify()
	return t
}

// underParent hangs a trace under the one span of a made-up pipeline.
func underParent(t *spans.Trace) *spans.Trace {
	t.ID, t.Parent = spans.TraceID{1}, spans.SpanID{2}
	t.Identify()
	return t
}

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", phrases)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("error lacks %q:\n%v", phrase, err)
		}
	}
	if strings.Contains(err.Error(), "CANARY") {
		t.Errorf("error holds a secret:\n%v", err)
	}
}
