package watch

import (
	"bufio"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sort"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/activity"
)

// A recording is an unpacked log, and where each of its milliseconds begins.
type recording struct {
	file    *os.File
	moments []moment
}

type moment struct {
	at     time.Duration // since the first line
	offset int64
}

// unpack adds padding to the log after each line that begins a millisecond.
func unpack(b *testing.B, padding string) recording {
	shared := os.Getenv("TFSPAN_TEST_SHARED")
	if shared == "" {
		b.Skip("TFSPAN_TEST_SHARED is not set")
	}
	packed, err := os.Open(filepath.Join(shared, "logs/lab/large-apply.log.gz"))
	check(b, err)
	defer packed.Close()
	text, err := gzip.NewReader(packed)
	check(b, err)
	file, err := os.Create(filepath.Join(b.TempDir(), "recorded.log"))
	check(b, err)
	b.Cleanup(func() { file.Close() })

	var (
		r           = recording{file: file}
		out         = bufio.NewWriter(file)
		first, last time.Time
		size        int64
	)
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, 1<<26)
	for lines.Scan() {
		line := lines.Text() + "\n"
		stamp, _, _ := strings.Cut(line, " ")
		if at, err := time.Parse(time.RFC3339, stamp); err == nil && at.After(last) {
			if first.IsZero() {
				first = at
			} else if padding != "" {
				line = stamp + padding + line
			}
			last, r.moments = at, append(r.moments, moment{at.Sub(first), size})
		}
		n, _ := out.WriteString(line)
		size += int64(n)
	}
	check(b, lines.Err())
	check(b, out.Flush())
	r.moments = append(r.moments, moment{last.Sub(first), size})
	return r
}

// play writes the log at its real pace, and returns the CPU time that took. It
// wakes seldom, since the scheduler's share of that would count as the watch's.
func (r recording) play(to io.Writer, start time.Time) time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before, buf := cpuTime(unix.RUSAGE_THREAD), make([]byte, 1<<20)
	ticker := time.NewTicker(30 * time.Millisecond)
	defer ticker.Stop()
	for written, last := 0, len(r.moments)-1; written < last; {
		<-ticker.C
		due := min(r.after(time.Since(start)), last)
		from, until := r.moments[written].offset, r.moments[due].offset
		_, _ = io.CopyBuffer(struct{ io.Writer }{to}, io.NewSectionReader(r.file, from, until-from), buf)
		written = due
	}
	return cpuTime(unix.RUSAGE_THREAD) - before
}

// after returns the index of the first moment after a time.
func (r recording) after(at time.Duration) int {
	return sort.Search(len(r.moments), func(i int) bool { return r.moments[i].at > at })
}

func cpuTime(who int) time.Duration {
	var usage unix.Rusage
	_ = unix.Getrusage(who, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// A timedScreen measures how long the oldest line that it lacks has been written.
type timedScreen struct {
	*Screen
	recording
	start        time.Time
	shown, worst time.Duration
}

func (s *timedScreen) Show(status activity.Status) error {
	err := s.Screen.Show(status)
	if next := s.after(s.shown); next < len(s.moments) {
		s.worst = max(s.worst, time.Since(s.start)-s.moments[next].at)
	}
	s.shown = status.Elapsed - status.Silence
	return err
}

// BenchmarkRealPace takes as long as the recorded run, which is about a minute.
func BenchmarkRealPace(b *testing.B) {
	recorded := unpack(b, "")
	for b.Loop() {
		file, err := os.Create(filepath.Join(b.TempDir(), "growing.log"))
		check(b, err)
		screen, _ := simulatedScreen(b, 200, 50, func() {})
		display := &timedScreen{Screen: screen, recording: recorded, start: time.Now()}
		log, before, writing := OpenLog(file.Name(), LogOptions{}), cpuTime(unix.RUSAGE_SELF), make(chan time.Duration)
		go func() { writing <- recorded.play(file, display.start) }()

		_, err = Watch{Log: log, Display: display}.Run(b.Context())
		check(b, err)
		spent := cpuTime(unix.RUSAGE_SELF) - before - <-writing
		b.ReportMetric(100*spent.Seconds()/time.Since(display.start).Seconds(), "%core")
		b.ReportMetric(display.worst.Seconds(), "worst-lag-s")
		log.Close()
		check(b, file.Close())
	}
}

// BenchmarkMemory shows what is held of a log, and of one with about the same
// spans in many more bytes.
func BenchmarkMemory(b *testing.B) {
	for name, padding := range map[string]string{"recorded": "", "padded": " [TRACE] " + strings.Repeat("padding ", 1500) + "\n"} {
		b.Run(name, func(b *testing.B) {
			recorded := unpack(b, padding)
			for b.Loop() {
				before, log := liveHeap(), OpenLog(recorded.file.Name(), LogOptions{})
				_, err := log.read(b.Context())
				check(b, err)
				latest, err := log.snapshot()
				check(b, err)
				b.ReportMetric((liveHeap()-before)/1e6, "held-MB")
				b.ReportMetric(float64(latest.Trace.Len()), "spans")
				b.ReportMetric(float64(recorded.moments[len(recorded.moments)-1].offset)/1e6, "log-MB")
				log.Close()
			}
		})
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
