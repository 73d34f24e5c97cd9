package load

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
)

// A tail is the last parts of a path.
type tail struct {
	parts   []string // of the whole path
	shown   int
	clashes bool // with that of another path
}

func (t tail) String() string {
	return strings.Join(t.parts[max(0, len(t.parts)-t.shown):], "/")
}

// unitNames returns what to call the runs of each file: its name, or its path
// in the folder in which it was found. Names that would be the same take as many
// of the folders above them as tell them apart, and no more, so that a trace
// does not show where the files were kept.
func unitNames(entries []Entry) []string {
	tails, alike := make([]tail, len(entries)), map[string][]*tail{}
	for i, e := range entries {
		tails[i] = tailOf(e)
		name := tails[i].String()
		alike[name] = append(alike[name], &tails[i])
	}
	for settled := false; !settled; {
		settled = true
		seen := map[string]*tail{}
		for i := range tails {
			name := tails[i].String()
			if other := seen[name]; other != nil && !slices.Equal(other.parts, tails[i].parts) {
				settled = false
				tails[i].clashes, other.clashes = true, true
			}
			seen[name] = &tails[i]
		}
		for _, set := range alike {
			grow := slices.ContainsFunc(set, func(t *tail) bool { return t.clashes })
			for _, t := range set {
				t.clashes = false
				if grow {
					t.shown++
				}
			}
		}
	}
	names := make([]string, len(tails))
	for i, t := range tails {
		names[i] = t.String()
	}
	return names
}

// tailOf names a log in Terragrunt's cache for the unit whose cache that is.
func tailOf(e Entry) tail {
	if e.Path == "-" {
		return tail{parts: []string{files.Name(e.Path)}, shown: 1}
	}
	t := tail{parts: split(e.Path), shown: 1}
	if at := slices.Index(t.parts, terragruntCache); at > 0 {
		t.parts = t.parts[:at]
	}
	if e.Folder != "" {
		t.shown = max(1, len(t.parts)-len(split(e.Folder)))
	}
	return t
}

func split(path string) []string {
	path, _ = filepath.Abs(path) // it fails only without a working directory
	return strings.FieldsFunc(strings.ToValidUTF8(filepath.ToSlash(path), "?"), func(r rune) bool { return r == '/' })
}
