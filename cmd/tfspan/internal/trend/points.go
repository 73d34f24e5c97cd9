package trend

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-version"

	"github.com/tfspan/tfspan/internal/robust"
)

// The orders. Any other is the key of an attribute.
const (
	ByVersion = "version"
	ByTime    = "time"
)

// A Point is the runs that have one label.
type Point struct {
	Label string
	Runs  int
	// Start is its first run's. Wall is the median length, less the approval
	// prompt, of those that finished or, if none did, of all.
	Start time.Time
	Wall  time.Duration
}

// A place is where a run stands in the order.
type place struct {
	*Run
	label string
	rank  []*version.Version // nil where unknown, which comes first
}

// order returns the points, and the runs of each in turn with their point's
// index. It leaves out the runs that lack the attribute.
func order(runs []*Run, by string) (points []Point, ordered []*Run, pointOf []int) {
	var places []place
	switch by {
	case ByVersion:
		places = byVersion(runs)
	case ByTime:
		for _, r := range runs {
			places = append(places, place{Run: r, label: r.start.UTC().Format(time.RFC3339)})
		}
	default:
		places = byAttribute(runs, by)
	}
	slices.SortStableFunc(places, func(a, b place) int { return slices.CompareFunc(a.rank, b.rank, compareVersions) })
	var labels []string
	members := map[string][]*Run{}
	for _, p := range places {
		if members[p.label] == nil {
			labels = append(labels, p.label)
		}
		members[p.label] = append(members[p.label], p.Run)
	}
	for i, label := range labels {
		points = append(points, Point{label, len(members[label]), members[label][0].start, wallOf(members[label])})
		ordered = append(ordered, members[label]...)
		pointOf = append(pointOf, slices.Repeat([]int{i}, len(members[label]))...)
	}
	return points, ordered, pointOf
}

func wallOf(runs []*Run) time.Duration {
	anyDone := slices.ContainsFunc(runs, func(r *Run) bool { return r.isDone })
	var walls []float64
	for _, r := range runs {
		if r.isDone || !anyDone {
			walls = append(walls, float64(r.setup.Wall))
		}
	}
	return time.Duration(robust.Median(walls))
}

func compareVersions(a, b *version.Version) int {
	switch {
	case a == b:
		return 0
	case a == nil:
		return -1
	case b == nil:
		return 1
	}
	return a.Compare(b)
}

// parseVersion returns nil for text that is no version.
func parseVersion(text string) *version.Version {
	v, _ := version.NewSemver(text)
	return v
}

// byVersion labels runs with the versions that differ among them, or else with all.
func byVersion(runs []*Run) []place {
	const core = "\xff" // sorts after every provider
	type program struct{ label, version string }
	programs, seen := make([]map[string]program, len(runs)), map[string]map[string]bool{}
	for i, r := range runs {
		own := r.setup.Core[0]
		programs[i] = map[string]program{core: {own.Name, own.Version}}
		for _, p := range r.setup.Providers {
			if compareVersions(parseVersion(p.Version), parseVersion(programs[i][p.Name].version)) >= 0 {
				programs[i][p.Name] = program{strings.TrimPrefix(p.Name, "terraform-provider-"), p.Version}
			}
		}
		for name, p := range programs[i] {
			if seen[name] == nil {
				seen[name] = map[string]bool{}
			}
			seen[name][p.label+" "+p.version] = true
		}
	}
	names := slices.Sorted(maps.Keys(seen))
	if varying := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return len(seen[name]) == 1 }); len(varying) > 0 {
		names = varying
	}
	places := make([]place, len(runs))
	for i, r := range runs {
		var parts []string
		for _, name := range names {
			p, has := programs[i][name]
			places[i].rank = append(places[i].rank, parseVersion(p.version))
			if has {
				parts = append(parts, p.label+" "+cmp.Or(p.version, "of unknown version"))
			}
		}
		places[i].Run, places[i].label = r, cmp.Or(strings.Join(parts, ", "), "no such provider")
	}
	return places
}

// byAttribute ranks values that are all numbers or versions. Others, such as
// commits, stay in the order in which they were first seen.
func byAttribute(runs []*Run, key string) (places []place) {
	for _, r := range runs {
		if value := r.attrs.Get(key); value != nil {
			label := fmt.Sprint(value)
			places = append(places, place{r, label, []*version.Version{parseVersion(label)}})
		}
	}
	if slices.ContainsFunc(places, func(p place) bool { return p.rank[0] == nil }) {
		for i := range places {
			places[i].rank = nil
		}
	}
	return places
}
