package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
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
		before := childrenCPU(b)
		_, memory := w.run(b, "./tfspan", "trend", "traces", "--by", "time")
		b.ReportMetric(memory, "MB")
		b.ReportMetric((childrenCPU(b) - before).Seconds(), "cpu-s")
	}
	b.ReportMetric(float64(trace.Len()), "spans/trace")
}

// childrenCPU returns the processor time of the commands run so far, which a busy
// machine stretches less than their wall time.
func childrenCPU(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
