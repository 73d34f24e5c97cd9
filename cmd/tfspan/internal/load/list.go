package load

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
)

// An Entry is a file that was named, or found in a folder that was.
type Entry struct {
	Path   string
	Folder string // in which it was found, or ""
	Err    error  // why it cannot be read
}

// terragruntCache holds a unit's working directory, where a relative TF_LOG_PATH lands.
const terragruntCache = ".terragrunt-cache"

// IsFolder reports whether a LOG stands for the files under it.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return path != "-" && err == nil && info.IsDir()
}

// List replaces each folder by the regular files under it that are not hidden,
// and those in Terragrunt's cache that are called *.log. It follows links to
// files, but not to folders. No path is listed twice.
func List(paths []string) (entries []Entry) {
	listed := map[string]bool{}
	add := func(e Entry) {
		if path := filepath.Clean(e.Path); !listed[path] {
			listed[path], entries = true, append(entries, e)
		}
	}
	for _, path := range paths {
		if IsFolder(path) {
			walk(path, add)
		} else {
			add(Entry{Path: path})
		}
	}
	return entries
}

func walk(root string, add func(Entry)) {
	folder := os.DirFS(root)
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error { // which fails only as this does
		if name != "." && strings.HasPrefix(entry.Name(), ".") && entry.Name() != terragruntCache {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		path := filepath.Join(root, name)
		isSource := strings.Contains(name, terragruntCache+"/") && filepath.Ext(name) != ".log"
		info, statErr := fs.Stat(folder, name)
		switch err := cmp.Or(err, statErr); {
		case isSource:
		case err != nil:
			add(Entry{path, root, files.Error(path, err)})
		case info.Mode().IsRegular():
			add(Entry{Path: path, Folder: root})
		}
		return nil
	})
}
