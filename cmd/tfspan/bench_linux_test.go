package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

// A workbench is a directory that holds the built programs and their input.
type workbench string

func newWorkbench(b *testing.B) workbench {
	dir := b.TempDir()
	if out, err := exec.Command("go", "build", "-o", dir, ".", "../../convert/internal/loggen/genlog").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return workbench(dir)
}

// A cost is what a command took.
type cost struct {
	wall, cpu time.Duration
	peakMB    float64 // resident; Linux never reports less than the benchmark's own
}

// run sends a command's output to a file, since grep stops early when it goes nowhere.
func (w workbench) run(b *testing.B, args ...string) cost {
	out, err := os.Create(filepath.Join(string(w), "output"))
	if err != nil {
		b.Fatal(err)
	}
	defer out.Close()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Env = string(w), out, append(os.Environ(), "LC_ALL=C")
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%v: %v", args, err)
	}
	state := cmd.ProcessState
	return cost{time.Since(start), state.UserTime() + state.SystemTime(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6}
}

// versus runs two commands in turn, so that both meet the same machine, and
// reports the median times and the peak memory of each.
func (w workbench) versus(b *testing.B, base, other []string) {
	var wall, cpu [2][]time.Duration
	var peak [2]float64
	for b.Loop() {
		for i, args := range [][]string{base, other} {
			took := w.run(b, args...)
			wall[i], cpu[i], peak[i] = append(wall[i], took.wall), append(cpu[i], took.cpu), max(peak[i], took.peakMB)
		}
	}
	median := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(wall[0]), "base-ms")
	b.ReportMetric(median(wall[1]), "ms")
	b.ReportMetric(median(wall[1])/median(wall[0]), "times-base")
	b.ReportMetric(median(cpu[1])/median(cpu[0]), "times-base-CPU")
	b.ReportMetric(peak[0], "base-MB")
	b.ReportMetric(peak[1], "MB")
}

func convertArgs(log string) []string { return []string{"./tfspan", "convert", log} }

func grepArgs(log string) []string { return []string{"grep", "-c", "tf_req_id=", log} }

func BenchmarkAgainstGrep(b *testing.B) {
	b.Run("recorded", func(b *testing.B) {
		packed, w := sharedFile(b, "logs/lab/large-apply.log.gz"), newWorkbench(b)
		packed, _ = filepath.Abs(packed) // it fails only without a working directory
		w.run(b, "sh", "-c", `gzip -dc "$0" > large.log`, packed)
		w.versus(b, grepArgs("large.log"), convertArgs("large.log"))
	})
	b.Run("20000-resources", func(b *testing.B) {
		w := newWorkbench(b)
		w.run(b, "./genlog", "-resources", "20000", "-o", "huge")
		w.versus(b, grepArgs("huge.log"), append(convertArgs("huge.log"), "--ui", "huge.out"))
	})
}

// BenchmarkGrowth compares a log with one that has ten times as much of something.
func BenchmarkGrowth(b *testing.B) {
	w := newWorkbench(b)
	for _, c := range []struct{ name, script string }{
		{"resources", "./genlog -o $0 -resources $((1000 * $0))"},
		{"calls-of-one-resource", "./genlog -o $0 -resources 10 -polls $((5000 * $0))"},
		{"calls-with-no-id", "./genlog -o $0 -rest -resources $((1000 * $0))"},
		{"calls-of-one-with-no-id", "./genlog -o $0 -rest -resources 10 -polls $((5000 * $0))"},
		{"runs", "./genlog -o run -resources 5 && yes run.log | head -n $((200 * $0)) | xargs cat > $0.log"},
	} {
		b.Run(c.name, func(b *testing.B) {
			w.run(b, "sh", "-c", c.script, "1")
			w.run(b, "sh", "-c", c.script, "10")
			for _, command := range []string{"convert", "report", "view", "scrub"} {
				b.Run(command, func(b *testing.B) {
					w.versus(b, []string{"./tfspan", command, "1.log", "-o", "result"}, []string{"./tfspan", command, "10.log", "-o", "result"})
				})
			}
		})
	}
}

// BenchmarkOtherCommands compares 10,000 resources with 1,000.
func BenchmarkOtherCommands(b *testing.B) {
	w := newWorkbench(b)
	for _, n := range []string{"1000", "10000"} {
		w.run(b, "./genlog", "-resources", n, "-o", n)
		w.run(b, "./genlog", "-resources", n, "-o", n+"-again", "-seed", "2")
	}
	collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // a failed send fails the command
		w.Header().Set("Content-Type", "application/x-protobuf")
	}))
	defer collector.Close()
	for _, c := range []struct{ name, line string }{
		{"convert-ui", "convert $0.log --ui $0.out"},
		{"export", "export $0.log --endpoint " + collector.URL},
		{"compare", "compare $0.log $0-again.log"},
	} {
		b.Run(c.name, func(b *testing.B) {
			line := "exec ./tfspan " + c.line
			w.versus(b, []string{"sh", "-c", line, "1000"}, []string{"sh", "-c", line, "10000"})
		})
	}
}

// BenchmarkVariants compares other logs of 1,000 resources with a plain one.
func BenchmarkVariants(b *testing.B) {
	w := newWorkbench(b)
	w.run(b, "./genlog", "-o", "plain")
	for _, c := range []struct{ name, script string }{
		{"json", "./genlog -o other -json"},
		{"gzip", "gzip -c plain.log > other.log"},
		{"large-bodies", "./genlog -o other -body 200000"},
		{"20-runs", "for run in $(seq 20); do cat plain.log; done > other.log"},
	} {
		b.Run(c.name, func(b *testing.B) {
			w.run(b, "sh", "-c", c.script)
			w.versus(b, convertArgs("plain.log"), convertArgs("other.log"))
			b.ReportMetric(w.size(b, "other.log")/w.size(b, "plain.log"), "times-bytes")
		})
	}
}

func (w workbench) size(b *testing.B, name string) float64 {
	info, err := os.Stat(filepath.Join(string(w), name))
	if err != nil {
		b.Fatal(err)
	}
	return float64(info.Size())
}
