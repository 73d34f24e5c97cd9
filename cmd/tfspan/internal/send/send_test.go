package send

import (
	"errors"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

func TestOnlyTheDefaultEndpointLinksToJaeger(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "")
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "")
	id := spans.TraceID{0xab}
	for _, test := range []struct{ endpoint, template, want string }{
		{"", "", "http://localhost:16686/trace/" + id.String()},
		{"otel.test:4317", "", ""},
		{"", "https://ui.test/", "https://ui.test/" + id.String()},
		{"", `https://ui.test/?q={"id":"{traceId}"}`, `https://ui.test/?q={"id":"` + id.String() + `"}`},
	} {
		s := New(Options{Endpoint: test.endpoint, TraceURL: test.template}, nil) // nothing is dialled before a send
		s.Close()
		if got := traceLink(s.options.TraceURL, id); got != test.want || s.Err() != nil {
			t.Errorf("got %q and %v, want %q", got, s.Err(), test.want)
		}
	}
}

func TestEachEndingIsNamedAndNeverSkipped(t *testing.T) {
	s := &Sender{options: Options{SlowerThan: time.Hour}}
	interrupted := spans.Attrs{{Key: spans.KeyInterrupted, Value: true}}
	for ending, root := range map[string]*spans.Span{
		"":              {},
		"  failed":      {Failed: true, Timing: spans.Unfinished},
		"  unfinished":  {Timing: spans.Unfinished},
		"  interrupted": {Failed: true, Attrs: interrupted},
	} {
		root.Name, root.End = "terraform plan", root.Start.Add(187654321*time.Microsecond)
		trace := &spans.Trace{Root: root}
		if got, want := sentLine(trace, 9326, ""), trace.ID.String()+"  terraform plan  3m7.654s  9326 spans"+ending; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if why := s.WhySkip(trace); (why != "") != (ending == "") {
			t.Errorf("for the ending %q, WhySkip says %q", ending, why)
		}
	}
}

func TestBadSettingsFailEverySend(t *testing.T) {
	s := New(Options{Endpoint: "ftp://h"}, nil)
	defer s.Close()
	if _, err := s.Send(t.Context(), nil, nil); s.Err() == nil || !errors.Is(err, s.Err()) || s.IsDefault() {
		t.Errorf("got %v for the settings' %v", err, s.Err())
	}
}

func TestHasTimeout(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "")
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_TIMEOUT", " ")
	unset, option := Options{}.HasTimeout(), Options{Timeout: time.Second}.HasTimeout()
	t.Setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "0")
	if variable := (Options{}).HasTimeout(); unset || !option || !variable {
		t.Errorf("got %t, %t and %t", unset, option, variable)
	}
}
