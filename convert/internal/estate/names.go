package estate

import (
	"path"
	"slices"
	"strings"
)

// A namer gives a unit one name, although Terragrunt calls it by its absolute
// path at times: its path from the folder in which Terragrunt ran.
type namer struct{ root []string }

// newNamer takes the root if it is known, and every label. Without it, the root
// is the folder under which most of the relative labels are found.
func newNamer(root string, labels []string) namer {
	if root != "" {
		return namer{split(root)}
	}
	labels = slices.Compact(slices.Sorted(slices.Values(labels)))
	var (
		votes  = map[string]int{}
		common []string
	)
	for _, label := range labels {
		if !isAbsolute(label) {
			continue
		}
		parts := split(label)
		for i := range parts {
			if _, known := slices.BinarySearch(labels, path.Join(parts[i:]...)); known && i > 0 {
				folder := strings.Join(parts[:i], "/")
				votes[folder]++
				if votes[folder] > votes[root] {
					root = folder
				}
			}
		}
		if common == nil {
			common = parts[:len(parts)-1]
		}
		common = common[:min(shared(common, parts), len(parts)-1)]
	}
	if len(votes) > 0 {
		return namer{split(root)}
	}
	return namer{common}
}

func split(label string) []string { return strings.Split(strings.TrimSuffix(label, "/"), "/") }

func shared(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func (n namer) name(label string) string {
	if isAbsolute(label) {
		parts := split(label)
		if common := shared(n.root, parts); common > 1 {
			label = path.Clean(strings.Repeat("../", len(n.root)-common) + strings.Join(parts[common:], "/"))
		} else { // a path from the root would be the whole of it
			label = path.Join(parts[max(1, len(parts)-2):]...)
		}
	}
	return strings.ReplaceAll(strings.ToValidUTF8(path.Clean(label), "?"), "\n", " ")
}
