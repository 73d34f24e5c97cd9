package exporter

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"google.golang.org/grpc/codes"

	"github.com/tfspan/tfspan/spans"
)

// sampleGroup has three runs a minute apart, of the units network, app and
// network again. The second takes more than one request.
func sampleGroup() *spans.Trace {
	var runs []*spans.Trace
	for i, unit := range []string{"network", "app", "network"} {
		run := sampleTrace(1 + i%2*900)
		run.Root.Attrs.SetStr(spans.KeyUnit, unit)
		run.Root.Failed = i == 0
		run.Shift(time.Duration(i) * time.Minute)
		runs = append(runs, run)
	}
	return underParent(spans.Join("deploy", runs...))
}

func TestAGroupTravelsWhole(t *testing.T) {
	group, c := sampleGroup(), new(collector)
	must(export(t, loopback{}, Options{Endpoint: c.start(t, loopback{}, protocolGRPC, nil), Protocol: protocolGRPC}, group))
	if got := must(load(string(c.saved))); !reflect.DeepEqual(got, []*spans.Trace{group}) {
		t.Error("the server has another trace")
	}

	lines := slices.Collect(strings.Lines(save(group)))
	slices.Reverse(lines)
	if got := must(load(strings.Join(lines, ""))); !reflect.DeepEqual(got, []*spans.Trace{group}) {
		t.Error("with its lines reversed, the file holds another trace")
	}
	_, err := load(strings.Join(lines[1:], ""))
	wantError(t, err, "lost lines")

	memory := tracetest.NewInMemoryExporter()
	must(0, Replay(t.Context(), memory, group))
	parents := map[spans.SpanID]spans.SpanID{}
	for _, s := range memory.GetSpans() {
		parents[spans.SpanID(s.SpanContext.SpanID())] = spans.SpanID(s.Parent.SpanID())
	}
	for s, parent := range group.Root.All() {
		if parent != nil && parents[s.ID] != parent.ID {
			t.Fatalf("%s was not replayed under its parent", s.Name)
		}
	}
}

// received returns every span that a collector has.
func (c *collector) received() map[spanKey]ptrace.Span {
	all := map[spanKey]ptrace.Span{}
	for requests := json.NewDecoder(strings.NewReader(string(c.saved))); requests.More(); {
		var request json.RawMessage
		must(0, requests.Decode(&request))
		for _, service := range must(new(ptrace.JSONUnmarshaler).UnmarshalTraces(request)).ResourceSpans().All() {
			for _, s := range service.ScopeSpans().At(0).Spans().All() {
				all[spanKey{spans.TraceID(s.TraceID()), spans.SpanID(s.SpanID())}] = s
			}
		}
	}
	return all
}

func exportUnits(t *testing.T, c *collector, group *spans.Trace) (sent []*spans.Trace, err error) {
	e := exporterOn(t, loopback{}, Options{Endpoint: c.start(t, loopback{}, protocolGRPC, nil), Protocol: protocolGRPC})
	err = e.ExportUnits(t.Context(), group, func(trace *spans.Trace, _ Receipt) error {
		sent = append(sent, trace)
		return nil
	})
	return sent, err
}

func TestUnitsAreSentApartAndLinked(t *testing.T) {
	group, c := sampleGroup(), new(collector)
	sent := must(exportUnits(t, c, group))
	if len(sent) != 3 || !reflect.DeepEqual(group, sampleGroup()) {
		t.Fatalf("sent %d traces, or changed the group", len(sent))
	}
	network, app, overview := sent[0], sent[1], sent[2]
	must(0, network.Validate())
	must(0, app.Validate())
	if network.Root.Name != "deploy: network" || network.Root.Duration() != 3*time.Minute || !network.Root.Failed || app.Root.Failed || network.Parent != (spans.SpanID{}) {
		t.Errorf("the unit network is:\n%s", network.Dump())
	}
	if overview.ID != group.ID || overview.Parent != group.Parent || overview.Root.ID == group.Root.ID || overview.Len() != 4 {
		t.Errorf("the overview is %s under %s:\n%s", overview.ID, overview.Parent, overview.Dump())
	}

	received := c.received()
	wantLink := func(from, to spanKey) {
		t.Helper()
		links := received[from].Links()
		if links.Len() != 1 || (spanKey{spans.TraceID(links.At(0).TraceID()), spans.SpanID(links.At(0).SpanID())}) != to {
			t.Errorf("%s does not link to %s", received[from].Name(), received[to].Name())
		}
	}
	for i, unit := range []*spans.Trace{network, app, network} {
		run := group.Root.Children[i]
		wantLink(spanKey{overview.ID, overview.Root.Children[i].ID}, spanKey{unit.ID, run.ID})
		wantLink(spanKey{unit.ID, unit.Root.ID}, spanKey{overview.ID, overview.Root.ID})
		for s := range run.All() {
			got, ok := received[spanKey{unit.ID, s.ID}]
			if !ok || c.accepted[s.ID] != 1 || got.Links().Len() != len(s.Links) {
				t.Fatalf("%s is not once in its unit's trace, with its own links", s.Name)
			}
		}
	}
	if again := must(exportUnits(t, new(collector), group)); !reflect.DeepEqual(again, sent) {
		t.Error("sending again gives other traces")
	}
}

func TestUnitsThatFailHalfway(t *testing.T) {
	sent, err := exportUnits(t, &collector{replies: []reply{{}, {code: codes.Internal, message: "disk full"}}}, sampleGroup())
	wantError(t, err, "sent only 1 of the group's 3 traces", "disk full")
	if len(sent) != 1 {
		t.Errorf("%d traces were reported as sent", len(sent))
	}
}
