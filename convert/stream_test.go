package convert_test

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/convert/internal/loggen"
	"github.com/tfspan/tfspan/spans"
)

// streamWithSnapshots writes a log in random pieces and takes snapshots between
// them. Each is checked against a conversion of the log so far, if check is set.
func streamWithSnapshots(t *testing.T, random *rand.Rand, log, output string, check bool) (runs []*convert.Run, snapshots int) {
	t.Helper()
	stream := convert.NewStream(convert.Options{UI: strings.NewReader(output)})
	for written := 0; written < len(log); {
		n := min(len(log)-written, 1+random.IntN(len(log)/6))
		if _, err := io.WriteString(stream, log[written:written+n]); err != nil {
			t.Fatal(err)
		}
		written += n
		runs = append(runs, stream.Ended()...)
		for range 1 + random.IntN(2) {
			printed := output[:random.IntN(len(output)+1)]
			got, err := stream.Snapshot(strings.NewReader(printed))
			if err != nil {
				t.Fatal(err)
			}
			if got == nil {
				continue
			}
			snapshots++
			if !check {
				continue
			}
			whole := log[:strings.LastIndexByte(log[:written], '\n')+1]
			want := convertAll(t, whole, convert.Options{Run: convert.LastRun, UI: strings.NewReader(printed)})
			if diff := cmp.Diff(dump(want), dump([]*convert.Run{got})); diff != "" || got.Number != want[0].Number {
				t.Fatalf("the snapshot of run %d at byte %d (-want +got):\n%s", got.Number, written, diff)
			}
		}
	}
	if err := stream.Close(); err != nil {
		t.Fatal(err)
	}
	return append(runs, stream.Ended()...), snapshots
}

func TestSnapshotsShowTheLogSoFarAndNeverAlterTheTrace(t *testing.T) {
	type sample struct {
		name, log, output string
		packed            bool // so that its bytes are not its lines
	}
	var samples []sample
	for _, name := range fixtures(t, "dialects", "runs") {
		log := fixture(t, name)
		samples = append(samples, sample{name: name, log: log}, sample{name: name + " twice, on GitLab", log: forms["gitlab"](log + log)},
			sample{name: name + " gzipped", log: gzipped(forms["utf-16le"](log)), packed: true})
	}
	for _, name := range fixtures(t, "recorded") {
		samples = append(samples, sample{name: name, log: fixture(t, name), output: fixture(t, stem(name)+".out.gz")})
	}
	for seed := range uint64(8) {
		log, output, _ := generate(t, loggen.Config{Seed: seed, Resources: 8, Quiet: true, Debug: seed&1 == 0, JSON: seed&2 == 0, JSONOutput: seed&4 == 0})
		samples = append(samples, sample{name: "generated", log: log, output: output})
	}
	total := 0
	for seed, s := range samples {
		want := convertAll(t, s.log, convert.Options{UI: strings.NewReader(s.output)})
		got, snapshots := streamWithSnapshots(t, rand.New(rand.NewPCG(uint64(seed), 0)), s.log, s.output, !s.packed)
		total += snapshots
		if !slices.EqualFunc(want, got, func(a, b *convert.Run) bool { return a.Trace.ID == b.Trace.ID && slices.Equal(a.Warnings, b.Warnings) }) {
			t.Errorf("seed %d, %s (-want +got):\n%s", seed, s.name, cmp.Diff(dump(want), dump(got)))
		}
	}
	if total < 5*len(samples) {
		t.Errorf("only %d snapshots had a run", total)
	}
}

func TestSnapshotFromAnotherGoroutine(t *testing.T) {
	log := fixture(t, "dialects/aws-rpc-method.log")
	stream := convert.NewStream(convert.Options{})
	var watchers sync.WaitGroup
	for line := range strings.Lines(log) {
		watchers.Go(func() {
			if run, err := stream.Snapshot(nil); err != nil || run != nil && run.Trace.Validate() != nil {
				t.Errorf("got %+v, %v", run, err)
			}
		})
		_, _ = io.WriteString(stream, line) // Close reports it
	}
	watchers.Wait()
	if err := stream.Close(); err != nil || stream.Ended()[0].Trace.ID != convertOne(t, log, "").Trace.ID {
		t.Errorf("the trace differs, or %v", err)
	}
}

func TestStreamOfNoLog(t *testing.T) {
	stream := convert.NewStream(convert.Options{})
	_, _ = io.WriteString(stream, "It hangs after a while.\n") // Close reports it
	if run, err := stream.Snapshot(nil); run != nil || err != nil {
		t.Errorf("the snapshot is %v, %v", run, err)
	}
	if err := stream.Close(); !errors.Is(err, convert.ErrNotALog) {
		t.Errorf("Close gave %v", err)
	}
	if _, err := stream.Write([]byte("x")); err == nil {
		t.Error("a closed stream took more")
	}
}

// If Runs waited for more of the pipe, synctest would report a deadlock.
func TestRunOnAnOpenPipeComesWhenTheNextBegins(t *testing.T) {
	log := fixture(t, "dialects/azuread.log")
	banner, _, _ := strings.Cut(log, "\n")
	synctest.Test(t, func(t *testing.T) {
		pipe, writer := io.Pipe()
		go func() { _, _ = io.WriteString(writer, log+banner+"\n") }()
		runs := 0
		for run, err := range convert.Runs(pipe, convert.Options{Run: 1}) {
			if err != nil || run.Trace.ID != convertOne(t, log, "").Trace.ID {
				t.Errorf("got %+v, %v", run, err)
			}
			runs++
		}
		if runs != 1 {
			t.Errorf("got %d runs", runs)
		}
	})
}

func TestAGlanceShowsThePhaseInProgressAsASnapshotDoes(t *testing.T) {
	lastPhase := func(run *convert.Run, err error) string {
		if err != nil || run == nil {
			t.Fatalf("got %v and %v", run, err)
		}
		var phase *spans.Span
		for _, s := range run.Trace.Root.Children {
			if s.Kind == spans.Phase {
				phase = s
			}
		}
		// The first line has its start, which a span before it can move by a microsecond.
		_, tree, _ := strings.Cut((&spans.Trace{Root: phase}).Dump(), "\n")
		return tree
	}
	for _, name := range fixtures(t, "recorded") {
		log, stream := fixture(t, name), convert.NewStream(convert.Options{})
		for part := range slices.Chunk([]byte(log), len(log)/7+1) {
			if _, err := stream.Write(part); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(lastPhase(stream.Glance(nil)), lastPhase(stream.Snapshot(nil))); diff != "" {
				t.Errorf("%s (-glance +snapshot):\n%s", name, diff)
			}
		}
		if err := stream.Close(); err != nil || dump(stream.Ended()) != dump(convertAll(t, log, convert.Options{})) {
			t.Errorf("glances changed the trace of %s: %v", name, err)
		}
	}
}

// An unfinished run is held until a later one shows whether they were interleaved.
func TestSnapshotsTakeNothingFromARunThatIsHeld(t *testing.T) {
	first, _, _ := generate(t, loggen.Config{Resources: 2, Quiet: true})
	cut := strings.LastIndex(first, "Served request")
	log := first[:strings.LastIndexByte(first[:cut], '\n')+1] + readFile(t, "../testdata/runs/interleaved.log")
	stream := convert.NewStream(convert.Options{})
	for line := range strings.Lines(log) {
		if _, err := io.WriteString(stream, line); err != nil {
			t.Fatal(err)
		}
		if _, err := stream.Snapshot(nil); err != nil {
			t.Fatal(err)
		}
	}
	if err := stream.Close(); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(dump(convertAll(t, log, convert.Options{})), dump(stream.Ended())); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
