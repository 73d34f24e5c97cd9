package trend

import (
	"cmp"
	"slices"
	"strings"
	"unique"

	"github.com/tfspan/tfspan/spans"
)

// A Series is runs that did the same work, and so can be set side by side.
type Series struct {
	Command, LogLevel string
	// Place is the Terragrunt unit or else the repository, if the traces name one.
	Place string
	// Example is a block of the configuration, if possible one that no other series has.
	Example string
	Runs    []*Run // oldest first

	stacks map[unique.Handle[string]][]string // the distinct blocks of its runs
}

// Separate divides runs by command, log level and stack, the longest series
// first. A run is of a stack when over half of its blocks, or of an earlier
// run's, are in both, so a stack can grow and change over the months.
func Separate(runs []*Run) []*Series {
	var all []*Series
	for _, r := range slices.SortedStableFunc(slices.Values(runs), func(a, b *Run) int { return a.start.Compare(b.start) }) {
		own := &Series{
			Command: strings.Join(r.setup.Commands, ""), LogLevel: strings.Join(r.setup.LogLevels, ""),
			Place:  cmp.Or(r.attrs.Str(spans.KeyUnit), r.attrs.Str("vcs.repository.url.full")),
			stacks: map[unique.Handle[string]][]string{},
		}
		blocks := strings.Split(r.blocks.Value(), "\n")
		i := slices.IndexFunc(all, func(s *Series) bool {
			return s.Command == own.Command && s.LogLevel == own.LogLevel && s.Place == own.Place && s.resembles(r, blocks)
		})
		if i < 0 {
			i, all = len(all), append(all, own)
		}
		all[i].Runs, all[i].stacks[r.blocks] = append(all[i].Runs, r), blocks
	}
	slices.SortStableFunc(all, func(a, b *Series) int { return len(b.Runs) - len(a.Runs) })
	giveExamples(all)
	return all
}

func (s *Series) resembles(r *Run, blocks []string) bool {
	if s.stacks[r.blocks] != nil {
		return true
	}
	for _, earlier := range s.stacks {
		shared := 0
		for _, block := range blocks {
			if _, found := slices.BinarySearch(earlier, block); found {
				shared++
			}
		}
		if 2*shared > min(len(blocks), len(earlier)) {
			return true
		}
	}
	return false
}

func giveExamples(all []*Series) {
	latest := func(s *Series) []string { return s.stacks[s.Runs[len(s.Runs)-1].blocks] }
	holders := map[string]int{}
	for _, s := range all {
		for _, block := range latest(s) {
			holders[block]++
		}
	}
	for _, s := range all {
		s.Example = slices.MinFunc(latest(s), func(a, b string) int { return holders[a] - holders[b] })
	}
}
