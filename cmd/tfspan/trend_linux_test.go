package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkTrend follows 1,000 saved traces of over 1,000 spans each.
func BenchmarkTrend(b *testing.B) {
	w := newWorkbench(b)
	w.run(b, "./genlog", "-resources", "76", "-o", "small")
	w.run(b, "./tfspan", "convert", "small.log", "-o", "small.jsonl")
	trace := parseTraces(b, readFile(b, filepath.Join(string(w), "small.jsonl")))[0]
	for run := range 1000 {
		for s := range trace.Root.All() {
			s.Start, s.End = s.Start.AddDate(0, 0, 1), s.End.AddDate(0, 0, 1)
		}
		path := filepath.Join(string(w), "traces", fmt.Sprint(run, ".jsonl"))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			b.Fatal(err)
		}
		if err := os.Rename(savedFile(b, trace), path); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		took := w.run(b, "./tfspan", "trend", "traces", "--by", "time")
		b.ReportMetric(took.peakMB, "MB")
		b.ReportMetric(took.cpu.Seconds(), "cpu-s")
	}
	b.ReportMetric(float64(trace.Len()), "spans/trace")
}
