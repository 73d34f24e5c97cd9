package deliver

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/edit"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/send"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

// A growingJob has one run, which is as long as the job has been going.
type growingJob struct {
	start   time.Time
	signals chan struct{}
}

func (j growingJob) Runs() []*convert.Run       { return []*convert.Run{runOf(time.Since(j.start))} }
func (j growingJob) Signalled() <-chan struct{} { return j.signals }

// accompany is for a synctest bubble. Nothing is sent, as there is an Output and
// no endpoint.
func accompany(t *testing.T) (d *Delivery, job growingJob, end func()) {
	t.Chdir(t.TempDir())
	con := console.New(io.Discard, 0)
	editor, _ := edit.New(edit.Options{}, con)
	d = &Delivery{
		Console: con, Editor: editor, Sender: send.New(send.Options{}, con), Interim: Interim{Console: con},
		Output: "out", Summary: "summary", HTML: "page",
	}
	t.Cleanup(d.Sender.Close)
	job = growingJob{time.Now(), make(chan struct{})}
	ctx, cancel := context.WithCancel(t.Context())
	go d.Accompany(ctx, job)
	return d, job, func() {
		cancel()
		synctest.Wait()
	}
}

// pass lets the bubble's time go by.
func pass(length time.Duration) {
	<-time.After(length)
	synctest.Wait()
}

func content(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func deliverAll(t *testing.T, d *Delivery, runs ...*convert.Run) bool {
	return d.Deliver(t.Context(), func() ([]*convert.Run, error) { return runs, nil })
}

func TestTheOutputIsKeptUpToDate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, job, _ := accompany(t)
		for range 10 {
			pass(7 * time.Second)
			saved, err := time.ParseDuration(savedRuns(t, "out"))
			if err != nil || time.Since(job.start)-saved > minSaveInterval || content("summary")+content("page") != "" {
				t.Fatalf("after %s the file holds %s: %v", time.Since(job.start), saved, err)
			}
		}
	})
}

func TestASignalWritesEveryFileAndTheEndReplacesThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, job, end := accompany(t)
		if err := os.WriteFile("summary", []byte("earlier step"), 0o600); err != nil {
			t.Fatal(err)
		}
		want := func(name string) {
			t.Helper()
			summary := content("summary")
			if savedRuns(t, "out") != name || !strings.Contains(content("page"), name) ||
				!strings.HasPrefix(summary, "earlier step\n#") || !strings.Contains(summary, name+" took") || strings.Count(summary, " took") != 1 {
				t.Errorf("want %s, saved %s, and the summary is:\n%s", name, savedRuns(t, "out"), summary)
			}
		}
		for _, name := range []string{"500ms", "1s"} {
			job.signals <- struct{}{}
			pass(signalGrace)
			want(name)
		}
		end()
		deliverAll(t, d, runOf(time.Hour))
		want("1h0m0s")
	})
}

func TestASummaryToWhichOthersAddedIsNotCut(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("summary", []byte("ours theirs"), 0o600); err != nil {
		t.Fatal(err)
	}
	appended("ours").takeBack("summary")
	if got := content("summary"); got != "ours theirs" {
		t.Errorf("got %q", got)
	}
}

func TestNoSpanIsSentTwice(t *testing.T) {
	for name, test := range map[string]struct {
		firstStatus       int
		received, rescued string
	}{
		"accepted": {http.StatusOK, "1s 2s 3s", ""},
		"refused":  {http.StatusForbidden, "1s 3s", "1s"},
	} {
		t.Run(name, func(t *testing.T) {
			var (
				mu       sync.Mutex
				received []string
				spare    string
			)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				defer mu.Unlock()
				if len(received) == 0 {
					spare = savedRuns(t, "tfspan-*.jsonl")
					w.WriteHeader(test.firstStatus)
				}
				request := ptraceotlp.NewExportRequest()
				body, _ := io.ReadAll(r.Body)
				if err := request.UnmarshalProto(body); err != nil {
					t.Error(err)
					return
				}
				received = append(received, request.Traces().ResourceSpans().At(0).ScopeSpans().At(0).Spans().At(0).Name())
			}))
			defer server.Close()
			t.Setenv("OTEL_EXPORTER_OTLP_COMPRESSION", "none")
			d, _ := newDelivery(t, 0)
			d.Sender = send.New(send.Options{Endpoint: server.URL, Protocol: "http/protobuf"}, d.Console)
			d.Interim = Interim{Console: console.New(io.Discard, 0), Sender: d.Sender}
			d.Editor, _ = edit.New(edit.Options{Attrs: []string{"team=core"}}, d.Console)

			ended := runOf(time.Second)
			d.deliverSoFar(t.Context(), []*convert.Run{ended, runOf(2 * time.Second)})
			d.deliverSoFar(t.Context(), []*convert.Run{ended, runOf(2500 * time.Millisecond)})
			ok := deliverAll(t, d, ended, runOf(3*time.Second))

			mu.Lock()
			defer mu.Unlock()
			rescued := savedRuns(t, "tfspan-*.jsonl")
			if got := strings.Join(received, " "); got != test.received || spare != "1s 2s" || rescued != test.rescued || ok != (rescued == "") {
				t.Errorf("received %q, held %q meanwhile, rescued %q, ok: %v", got, spare, rescued, ok)
			}
		})
	}
}

func TestEditingACloneLeavesTheTrace(t *testing.T) {
	trace := runOf(time.Minute).Trace
	first, second := runOf(time.Millisecond).Trace.Root, runOf(time.Second).Trace.Root
	first.Kind, second.Kind, second.Links = spans.Resource, spans.Resource, []*spans.Span{first}
	trace.Root.Children = []*spans.Span{first, second}
	before, copied := trace.Dump(), clone(trace)
	if children := copied.Root.Children; copied.Dump() != before || children[1].Links[0] != children[0] {
		t.Errorf("the clone is:\n%s", copied.Dump())
	}
	if pruned := copied.Prune(time.Second); pruned != 1 || trace.Dump() != before {
		t.Errorf("pruned %d, leaving:\n%s", pruned, trace.Dump())
	}
}
