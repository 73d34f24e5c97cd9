package exporter

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A plainSpan is a span as encoding/json reads it, with no help from Read.
type plainSpan struct {
	TraceID, SpanID, ParentSpanID, Name string
	Kind                                int
	StartTimeUnixNano, EndTimeUnixNano  string
	Attributes, Links                   []any
	Status                              struct {
		Code    int
		Message string
	}
	Resource any
}

// plainSpans returns the spans of a file by trace id and span id.
func plainSpans(file []byte) map[[2]string]plainSpan {
	all := map[[2]string]plainSpan{}
	for line := range bytes.Lines(file) {
		var data struct {
			ResourceSpans []struct {
				Resource   any
				ScopeSpans []struct{ Spans []plainSpan }
			}
		}
		must(0, json.Unmarshal(line, &data))
		for _, service := range data.ResourceSpans {
			for _, scope := range service.ScopeSpans {
				for _, span := range scope.Spans {
					span.Resource = service.Resource
					all[[2]string{span.TraceID, span.SpanID}] = span
				}
			}
		}
	}
	return all
}

func TestTracesSavedByTheReleaseOpenWhole(t *testing.T) {
	paths := must(filepath.Glob("../testdata/saved/*/*.jsonl*"))
	if len(paths) == 0 {
		t.Fatal("no saved traces")
	}
	for _, path := range append(paths, "../testdata/saved-v1.jsonl") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file := must(os.ReadFile(path))
			text := file
			if filepath.Ext(path) == ".gz" {
				text = must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(file)))))
			}
			want := plainSpans(text)
			if !IsSaved(file) {
				t.Error("IsSaved is false")
			}
			traces, err := load(string(file))
			if err != nil {
				t.Fatal(err)
			}

			count := 0
			for _, trace := range traces {
				for s := range trace.Root.All() {
					count++
					if name := want[[2]string{trace.ID.String(), s.ID.String()}].Name; name != s.Name {
						t.Errorf("span %s is %q, and %q in the file", s.ID, s.Name, name)
					}
				}
			}
			if count == 0 || count != len(want) {
				t.Errorf("read %d of %d spans", count, len(want))
			}
			if diff := cmp.Diff(want, plainSpans([]byte(save(traces...)))); diff != "" {
				t.Errorf("saving it again changes it (-file +again):\n%s", diff)
			}
		})
	}
}
