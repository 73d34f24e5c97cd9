package follow

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFileIsReadOnceWhateverBecomesOfIt(t *testing.T) {
	path, long := filepath.Join(t.TempDir(), "log"), strings.Repeat("0123456789", 500)
	file := FromStart(path)
	for _, step := range []struct {
		name, content, want string
		restarts            bool
	}{
		{name: "missing"},
		{name: "created", content: "one\ntw", want: "one\ntw"},
		{name: "unchanged", content: "one\ntw"},
		{name: "grown", content: "one\ntwo\n" + long, want: "o\n" + long},
		{name: "deleted"},
		{name: "shorter", content: "three\n", want: "three\n", restarts: true},
		{name: "emptied and grown past its old end", content: "four\nfive\n", want: "four\nfive\n", restarts: true},
	} {
		os.Remove(path)
		if step.content != "" {
			if err := os.WriteFile(path, []byte(step.content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		got, err := io.ReadAll(file)
		restarted := errors.Is(err, ErrRestarted)
		if restarted {
			got, err = io.ReadAll(file)
		}
		if string(got) != step.want || restarted != step.restarts || err != nil {
			t.Errorf("%s: got %.20q, restarted: %v, %v", step.name, got, restarted, err)
		}
	}
}

func TestFromEndSkipsWhatIsThere(t *testing.T) {
	for _, before := range []string{"", "old\n", strings.Repeat("old\n", 1000)} {
		path := filepath.Join(t.TempDir(), "log")
		err := os.WriteFile(path, []byte(before), 0o600)
		file, openErr := FromEnd(path)
		if err := errors.Join(err, openErr, os.WriteFile(path, []byte(before+"new\n"), 0o600)); err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(file); string(got) != "new\n" || err != nil {
			t.Errorf("after %d bytes: got %.20q, %v", len(before), got, err)
		}
	}
}
