package files

import (
	"compress/gzip"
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

func TestReadOnlyFileIsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a", []byte("kept"), 0o444); err != nil {
		t.Fatal(err)
	}
	for _, write := range []func(string, func(io.Writer) error) error{Outputs{}.Write, Outputs{}.Append} {
		if err := write("a", writing("x", nil)); err == nil || err.Error() != "a: the file is read-only" {
			t.Errorf("got %v", err)
		}
	}
	wantFiles(t, ".", "a=kept")
}

func TestFileBehindAPipeIsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	log := strings.Repeat("a line of the log\n", 5000)
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, log)
	w.Close()
	for name, test := range map[string]struct {
		file, piped, result string
		wantKept            bool
	}{
		"cat":                {log, log, "trace", true},
		"cat of gzip":        {packed.String(), packed.String(), "trace", true},
		"zcat":               {packed.String(), log, "trace", true},
		"another file":       {"old trace", log, "trace", false},
		"nothing":            {"", "", "trace", false},
		"a copy, made again": {log, log, log + "and more", false},
	} {
		out := Outputs{Streams: NewStreams(strings.NewReader(test.piped), nil, nil), Inputs: []string{"-"}}
		err := errors.Join(os.WriteFile("a", []byte(test.file), 0o600), out.Write("a", func(w io.Writer) error {
			in, _ := out.Open("-")
			_, err := io.Copy(io.Discard, in)
			return writing(test.result, err)(w)
		}))
		if (err != nil) != test.wantKept {
			t.Errorf("%s: got %v", name, err)
		}
		if test.wantKept {
			test.result = test.file
		}
		wantFiles(t, ".", "a="+test.result)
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
