package load

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/spans"
)

func TestUnitNames(t *testing.T) {
	const cache = "/.terragrunt-cache/c3nR/Umg-LA/"
	for _, test := range []struct{ folder, paths, want string }{
		{"", "/home/me/init.log /tmp/plan.log.gz -", "[init.log plan.log.gz standard input]"},
		{"", "/home/me/a/apply.log /home/me/b/apply.log /home/me/b/plan.log", "[a/apply.log b/apply.log plan.log]"},
		{"", "/me/prod/net/x.log /me/dev/net/x.log /me/dev/db/x.log", "[prod/net/x.log dev/net/x.log dev/db/x.log]"},
		{"", "/x.log /a/x.log", "[x.log a/x.log]"},
		{"", "/me/net" + cache + "plan.log /me/net" + cache + "apply.log /me/db" + cache + "plan.log", "[net net db]"},
		{"/me", "/me/a.log /me/prod/net/x.log /me/prod/db" + cache + "x.log", "[a.log prod/net/x.log prod/db]"},
	} {
		var entries []Entry
		for path := range strings.FieldsSeq(test.paths) {
			entries = append(entries, Entry{Path: path, Folder: test.folder})
		}
		if got := fmt.Sprint(unitNames(entries)); got != test.want {
			t.Errorf("%s: got %s, want %s", test.paths, got, test.want)
		}
	}
}

// folderOf makes a folder of copies of files in testdata, by their new names.
func folderOf(t *testing.T, copies map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, source := range copies {
		content, err := os.ReadFile(testdata + source)
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestJoinOfAFolder(t *testing.T) {
	folder := folderOf(t, map[string]string{
		"a/run.log": "runs/init.log", "b/run.log": "runs/core-only.log", "saved.jsonl": "saved-v1.jsonl", "apply.out": "apply.out",
		".hidden/run.log": "runs/init.log", "net/.terragrunt-cache/x/y/tf.log": "runs/init.log", "net/.terragrunt-cache/x/y/main.tf": "apply.out",
	})
	var notes strings.Builder
	loader := Loader{Join: "deploy", Console: console.New(&notes, 0)}
	group, err := loader.join([]string{folder, filepath.Join(folder, "a", "run.log")})
	if err != nil {
		t.Fatal(err)
	}
	if err := group.Trace.Validate(); err != nil || group.Trace.Root.Name != "deploy" {
		t.Errorf("the group is called %q and has the fault %v", group.Trace.Root.Name, err)
	}
	var units []string
	for _, run := range group.Trace.Root.Children {
		units = append(units, run.Attrs.Str(spans.KeyUnit))
	}
	slices.Sort(units)
	if got, want := fmt.Sprint(units), "[a/run.log b/run.log net saved.jsonl]"; got != want {
		t.Errorf("got the units %s, want %s", got, want)
	}
	for _, phrase := range []string{"passed over 1 file", "apply.out", "in the trace twice (1 duplicate"} {
		if !strings.Contains(notes.String(), phrase) {
			t.Errorf("the notes lack %q:\n%s", phrase, &notes)
		}
	}
}

func TestJoinRefusesWhatWouldLeaveARunOut(t *testing.T) {
	folder := folderOf(t, map[string]string{"init.log": "runs/init.log", "out/apply.out": "apply.out", "cut/saved.jsonl": "saved-v1.jsonl"})
	if err := os.Truncate(filepath.Join(folder, "cut/saved.jsonl"), 500); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	for logs, want := range map[string]string{
		"init.log out/apply.out": "debug log",
		"init.log cut":           "cut off",
		"out":                    "out: found no debug log",
	} {
		_, err := Loader{Join: "deploy", Console: console.New(new(strings.Builder), 0)}.join(strings.Fields(logs))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", logs, err, want)
		}
	}
}
