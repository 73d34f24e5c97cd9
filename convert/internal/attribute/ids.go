package attribute

import (
	"slices"

	"github.com/tfspan/tfspan/convert/internal/token"
)

// An idIndex finds the ids that a request names, by the rarest word of each.
type idIndex struct {
	ids    []token.ID
	byWord map[uint64][]int
}

func newIDIndex(ids []token.ID) idIndex {
	frequency := map[uint64]int{}
	for _, id := range ids {
		for _, word := range id.Words {
			frequency[word]++
		}
	}
	index := idIndex{ids, map[uint64][]int{}}
	for i, id := range ids {
		if len(id.Words) > 0 {
			// Ties may fall either way, since the ids found are the same.
			rarest := slices.MinFunc(id.Words, func(a, b uint64) int { return frequency[a] - frequency[b] })
			index.byWord[rarest] = append(index.byWord[rarest], i)
		}
	}
	return index
}

// named returns the indexes of the ids in tokens, in order, and whether that is
// all of them. An id that very many share says nothing, and is passed over.
func (x idIndex) named(tokens token.Set) (found []int, all bool) {
	if len(x.byWord) == 0 {
		return nil, true
	}
	all = true
	for _, word := range tokens.Hashes {
		sharers := x.byWord[word]
		if len(sharers) > maxRivals {
			all = false
			continue
		}
		for _, i := range sharers {
			if x.ids[i].In(tokens) {
				found = append(found, i)
			}
		}
	}
	slices.Sort(found)
	return found, all
}
