package exporter_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/tfspan/tfspan/exporter"
	"github.com/tfspan/tfspan/spans"
)

// exampleTrace stands in for a trace from package convert.
func exampleTrace() *spans.Trace {
	start := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	trace := &spans.Trace{Root: &spans.Span{
		Name: "terraform plan", Kind: spans.Run, Service: spans.Service{Name: "terraform"},
		Start: start, End: start.Add(6 * time.Second), Timing: spans.Logged, Line: 1,
	}}
	trace.Identify()
	return trace
}

func ExampleExporter() {
	backend := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		fmt.Println(r.Method, r.URL.Path)
	}))
	defer backend.Close()

	e, err := exporter.New(exporter.Options{Endpoint: backend.URL})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer e.Close()
	receipt, err := e.Export(context.Background(), exampleTrace())
	fmt.Println(receipt.Spans, err)
	// Output:
	// POST /v1/traces
	// 1 <nil>
}

func ExampleReplay() {
	trace := exampleTrace()
	memory := tracetest.NewInMemoryExporter() // or any other sdktrace.SpanExporter
	if err := exporter.Replay(context.Background(), memory, trace); err != nil {
		log.Fatal(err)
	}
	for _, span := range memory.GetSpans() {
		fmt.Println(span.Name, "of", span.Resource)
		fmt.Println(span.StartTime.Format(time.TimeOnly), "to", span.EndTime.Format(time.TimeOnly))
		fmt.Println("same id:", span.SpanContext.SpanID().String() == trace.Root.ID.String())
	}
	// Output:
	// terraform plan of service.name=terraform
	// 12:00:00 to 12:00:06
	// same id: true
}

func ExampleRead() {
	var file bytes.Buffer
	if err := exporter.Write(&file, exampleTrace()); err != nil {
		log.Fatal(err)
	}
	for trace, err := range exporter.Read(&file) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(trace.Root.Name, trace.Root.Duration())
	}
	// Output: terraform plan 6s
}
