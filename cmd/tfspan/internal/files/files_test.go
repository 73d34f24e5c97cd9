package files

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writing(text string, result error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, result)
	}
}

// wantFiles checks all that a directory holds, given as name=content.
func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, _ := os.ReadDir(dir)
	var got []string
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		got = append(got, entry.Name()+"="+string(content))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the directory holds %q, want %q", got, want)
	}
}

func TestOutputs(t *testing.T) {
	t.Chdir(t.TempDir())
	var stdout strings.Builder
	plain, guarded := Outputs{Streams: Streams{Out: &stdout}}, Outputs{Inputs: []string{"./a"}}
	broken := errors.New("broken")
	for _, step := range []struct {
		write          func(string, func(io.Writer) error) error
		path, text     string
		result         error
		wantErr, wantA string
	}{
		{plain.Write, "a", "one", nil, "", "one"},
		{plain.Write, "a", "half", broken, "broken", "one"},
		{plain.Write, "b", "half", broken, "broken", "one"},
		{plain.Write, "a", "two", nil, "", "two"},
		{plain.Append, "a", "+", nil, "", "two+"},
		{plain.Write, "-", "shown", nil, "", "two+"},
		{plain.Write, "missing/a", "x", nil, "missing/a: ", "two+"},
		{guarded.Write, "a", "x", nil, "will not overwrite", "two+"},
		{guarded.Append, "a", "x", nil, "will not overwrite", "two+"},
	} {
		err := step.write(step.path, writing(step.text, step.result))
		if (err == nil) != (step.wantErr == "") || err != nil && !strings.HasPrefix(err.Error(), step.wantErr) {
			t.Errorf("writing %q to %s: got %v, want %q", step.text, step.path, err, step.wantErr)
		}
		wantFiles(t, ".", "a="+step.wantA)
	}
	if stdout.String() != "shown" {
		t.Errorf("standard output has %q", &stdout)
	}
}

func TestWriteTempKeepsOnlyAWholeFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
	if _, err := WriteTemp("page-*", writing("half", errors.New("broken"))); err == nil {
		t.Error("the error was lost")
	}
	path, err := WriteTemp("page-*", writing("whole", nil))
	if err != nil {
		t.Fatal(err)
	}
	wantFiles(t, dir, filepath.Base(path)+"=whole")
}
