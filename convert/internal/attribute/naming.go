package attribute

import (
	"slices"

	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/convert/internal/token"
	"github.com/tfspan/tfspan/spans"
)

// A naming is a sign, in what calls say, that they are a resource's.
type naming struct {
	resource *outline.Resource
	basis    basis
	weight   float64 // against the costs of a fit
}

type basis uint8

const (
	byKey       basis = iota // the object's name holds the instance's key
	byOtherWalk              // calls on the object were the resource's in another walk
	byRelatedID              // the resource's id is in the request, or is above or below the object
	byID                     // the object has the resource's id
)

// The weights, in squared milliseconds as the costs of a fit are.
const (
	weightKeyPart    = 40 * 40
	weightWholeKey   = 300 * 300
	weightRelatedID  = 1e10
	weightPerSegment = 1e7 // so that a child's id wins over its parent's
	weightID         = 1e12
)

// A directory finds the resources of a phase that calls name.
type directory struct {
	phase     *outline.Phase
	votes     map[uint64][]vote
	words     idIndex
	byLast    map[uint64][]*outline.Resource // by the last segment of the id
	byInner   map[uint64][]*outline.Resource // by each two segments before it
	byKeyPart map[uint64][]keyed             // by the first part of each key
}

type keyed struct {
	resource *outline.Resource
	key      token.Path
}

func newDirectory(p *outline.Phase, votes map[uint64][]vote) *directory {
	d := &directory{
		phase: p, votes: votes,
		byLast: map[uint64][]*outline.Resource{}, byInner: map[uint64][]*outline.Resource{}, byKeyPart: map[uint64][]keyed{},
	}
	ids := make([]token.ID, len(p.Resources))
	for i, r := range p.Resources {
		id := r.Printed.ID
		if !id.Weak {
			ids[i] = id
		}
		if id.Path != nil {
			d.byLast[id.Path.Last()] = append(d.byLast[id.Path.Last()], r)
		}
		for end := 2; end < len(id.Path); end++ {
			inner := id.Path[end-2 : end].Hash()
			d.byInner[inner] = append(d.byInner[inner], r)
		}
		// An index is left out: a name's number is often not it.
		for _, key := range r.Node.Keys() {
			if parts := token.Parts(key); parts != nil {
				d.byKeyPart[parts[0]] = append(d.byKeyPart[parts[0]], keyed{r, parts})
			}
		}
	}
	d.words = newIDIndex(ids)
	return d
}

// few returns nothing for what so many share that it says nothing.
func few[T any](all []T) []T {
	if len(all) > maxRivals {
		return nil
	}
	return all
}

// namedBy returns the resources that a call's object or request names.
func (d *directory) namedBy(c *Call) []naming {
	found := d.namedByID(c)
	for _, v := range d.votes[c.subject.key] {
		if v.phase != d.phase {
			for _, r := range d.phase.VisitsTo(v.address) {
				found = append(found, naming{r, byOtherWalk, v.weight})
			}
		}
	}
	name := c.subject.Name
	for _, part := range name {
		for _, k := range few(d.byKeyPart[part]) {
			if slices.Equal(name, k.key) {
				found = append(found, naming{k.resource, byKey, weightWholeKey})
			} else if name.Holds(k.key) {
				found = append(found, naming{k.resource, byKey, weightKeyPart * float64(len(k.key)) / float64(len(name))})
			}
		}
	}
	return found
}

func (d *directory) namedByID(c *Call) (found []naming) {
	related := func(r *outline.Resource, segments int) {
		found = append(found, naming{r, byRelatedID, weightRelatedID + weightPerSegment*float64(segments)})
	}
	path := c.subject.Path
	for end := len(path); end > 0; end-- {
		for _, r := range few(d.byLast[path[end-1]]) {
			switch id := r.Printed.ID; {
			case !path[:end].SameEnd(id.Path):
			case end == len(path):
				found = append(found, naming{r, byID, weightID})
			case !id.Weak:
				related(r, end)
			}
		}
	}
	if c.subject.IsPolicy {
		path = path[:len(path)-1]
	}
	if len(path) >= 2 {
		for _, r := range few(d.byInner[path[len(path)-2:].Hash()]) {
			if r.Printed.ID.Path.IsUnder(path) {
				related(r, len(path))
			}
		}
	}
	// An id that is no path, such as "network/subnet", is looked for word by word.
	inWords, _ := d.words.named(c.Request.Tokens)
	for _, i := range inWords {
		if r := d.phase.Resources[i]; len(r.Printed.ID.Path) < 4 || c.subject.Service != 0 {
			related(r, len(r.Printed.ID.Words)-1)
		}
	}
	return found
}

// weigh returns how strongly a resource is named, and on what basis at best.
func weigh(namings []naming, r *outline.Resource) (weight float64, best basis) {
	var strongest [byID + 1]float64
	for _, n := range namings {
		if n.resource == r {
			strongest[n.basis], best = max(strongest[n.basis], n.weight), max(best, n.basis)
		}
	}
	return strongest[byKey] + strongest[byOtherWalk] + max(strongest[byRelatedID], strongest[byID]), best
}

// evidence returns what a match on this basis rests on.
func (b basis) evidence() string {
	if b == byKey {
		return spans.EvidenceFit
	}
	return spans.EvidenceIdentity
}
