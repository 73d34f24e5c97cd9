package deliver

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/edit"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/send"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/exporter"
	"github.com/tfspan/tfspan/spans"
)

// runOf returns a run that is named for its length.
func runOf(length time.Duration) *convert.Run {
	start := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	trace := &spans.Trace{Root: &spans.Span{
		Name: length.String(), Kind: spans.Run, Service: spans.Service{Name: "terraform"}, Timing: spans.Logged, Start: start, End: start.Add(length),
	}}
	trace.Identify()
	return &convert.Run{Number: 1, Trace: trace}
}

// newDelivery works in an empty directory, and sends to a server that accepts
// so many requests and refuses the rest.
func newDelivery(t *testing.T, accepted int32) (*Delivery, *strings.Builder) {
	t.Chdir(t.TempDir())
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if n := requests.Add(1); n > accepted {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	t.Cleanup(server.Close)
	printed := new(strings.Builder)
	con := console.New(printed, 0)
	sender := send.New(send.Options{Endpoint: server.URL, Protocol: "http/protobuf"}, con)
	t.Cleanup(sender.Close)
	editor, err := edit.New(edit.Options{}, con)
	if err != nil {
		t.Fatal(err)
	}
	return &Delivery{Console: con, Editor: editor, Sender: sender}, printed
}

// savedRuns lists the runs in the working directory's files that match pattern.
func savedRuns(t *testing.T, pattern string) string {
	paths, _ := filepath.Glob(pattern)
	var names []string
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		for trace, err := range exporter.Read(bytes.NewReader(content)) {
			if err != nil {
				t.Fatal(err)
			}
			names = append(names, trace.Root.Name)
		}
	}
	return strings.Join(names, " ")
}

func TestNoTraceIsLost(t *testing.T) {
	for name, test := range map[string]struct {
		output         string
		accepted       int32
		readErr        error
		ok             bool
		saved, rescued string
	}{
		"all sent":           {accepted: 2, ok: true},
		"sent and saved":     {output: "out", accepted: 2, ok: true, saved: "1s 2s"},
		"one refused":        {accepted: 1, rescued: "2s"},
		"refused but saved":  {output: "out", saved: "1s 2s"},
		"sent but not saved": {output: "missing/out", accepted: 2, rescued: "1s 2s"},
		"read in part":       {output: "out", accepted: 2, readErr: errors.New("cut"), saved: "1s 2s"},
	} {
		t.Run(name, func(t *testing.T) {
			d, printed := newDelivery(t, test.accepted)
			d.Output = test.output
			ok := d.Deliver(t.Context(), func() ([]*convert.Run, error) {
				return []*convert.Run{runOf(time.Second), runOf(2 * time.Second)}, test.readErr
			})
			if saved, rescued := savedRuns(t, "out"), savedRuns(t, "tfspan-*.jsonl"); ok != test.ok || saved != test.saved || rescued != test.rescued {
				t.Errorf("ok: %v, saved %q, rescued %q, after:\n%s", ok, saved, rescued, printed)
			}
		})
	}
}

func TestAPanicIsOnlyAFailure(t *testing.T) {
	d, printed := newDelivery(t, 0)
	ok := d.Deliver(t.Context(), func() ([]*convert.Run, error) { panic("bug") })
	if ok || !strings.Contains(printed.String(), "internal error: bug") {
		t.Errorf("ok: %v, after %q", ok, printed)
	}
}

func TestGivingUp(t *testing.T) {
	const echoTime, limit = 200 * time.Millisecond, 30 * time.Second
	for _, test := range []struct {
		signalAt, endsAt time.Duration
		cause            string
	}{
		{echoTime - 1, limit, "gave up after 30.0s"},
		{echoTime, echoTime, "interrupted"},
	} {
		synctest.Test(t, func(t *testing.T) {
			signals, began := make(chan os.Signal), time.Now()
			ctx, cancel := context.WithCancelCause(t.Context())
			d := Delivery{Signals: signals, EchoTime: echoTime, SendLimit: limit}
			go d.giveUp(ctx, cancel)
			time.AfterFunc(test.signalAt, func() { signals <- os.Interrupt })
			<-ctx.Done()
			if took, cause := time.Since(began), context.Cause(ctx); took != test.endsAt || cause.Error() != test.cause {
				t.Errorf("with a signal at %s, it ended at %s: %v", test.signalAt, took, cause)
			}
		})
	}
}

func TestTheMainRunIsABadLastOneOrElseTheLongest(t *testing.T) {
	runs := []*convert.Run{runOf(time.Second), runOf(time.Hour), runOf(time.Minute)}
	if got := mainRun(runs); got != runs[1] {
		t.Errorf("got %s", got.Trace.Root.Name)
	}
	runs[2].Trace.Root.Failed = true
	if got := mainRun(runs); got != runs[2] {
		t.Errorf("after a failure got %s", got.Trace.Root.Name)
	}
}
