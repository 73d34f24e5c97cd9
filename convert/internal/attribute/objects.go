package attribute

import (
	"slices"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/httplog"
)

// An Operation is a call's part in work that a cloud goes on with after it has
// answered.
type Operation uint8

// The parts.
const (
	NoOperation     Operation = iota
	StartsOperation           // its response announced one
	PollsOperation            // it asks whether one is done
)

// A subject is the object that a call concerns, which its own request need not name.
type subject struct {
	*httplog.Object
	key       uint64
	operation Operation
}

// ownObject returns the key of the object that a request names. A POST adds to
// the collection at its path, so each is about an object of its own.
func ownObject(r *event.Request) uint64 {
	if o := &r.Object; len(o.Path) > 0 && (r.Method != "POST" || o.Service != 0 || o.IsPolicy || o.IsOperation) {
		return o.Key()
	}
	return r.Fingerprint
}

// A sighting is the first request for an object, and whether others followed.
type sighting struct {
	request *event.Request
	reused  bool
}

// findSubjects returns the subject of each call. A call that creates an object
// concerns that object, and a poll concerns whatever began its operation.
func findSubjects(calls []*Call) []subject {
	byKey, byName := map[uint64]*sighting{}, map[uint64][]*sighting{}
	for _, c := range calls {
		key := ownObject(c.Request)
		if s := byKey[key]; s != nil {
			s.reused = s.reused || s.request.Fingerprint != c.Request.Fingerprint
		} else if key != c.Request.Fingerprint && !c.Request.Object.IsOperation {
			name := c.Request.Object.Path.Last()
			byKey[key] = &sighting{request: c.Request}
			byName[name] = append(byName[name], byKey[key])
		}
	}
	subjects := make([]subject, len(calls))
	created := map[uint64]*httplog.Object{} // by the fingerprint of the request that is tried next
	for i, c := range slices.Backward(calls) {
		r := c.Request
		if c.Response != nil && c.Response.ErrorType == "" && !r.Reads && !r.Object.IsPolicy {
			created[r.Fingerprint] = createdObject(c, byKey[ownObject(r)], byName)
		}
		subjects[i] = subject{Object: &r.Object, key: ownObject(r)}
		if o := created[r.Fingerprint]; o != nil {
			subjects[i] = subject{Object: o, key: o.Key()}
		}
	}
	began := map[uint64]subject{}
	for i, c := range calls {
		s := &subjects[i]
		if first, ok := began[c.Request.Object.Path.Last()]; ok && (c.Request.Reads || c.Request.Object.IsOperation) {
			*s = subject{first.Object, first.key, PollsOperation}
		} else if c.Request.Object.IsOperation {
			s.operation = PollsOperation
		}
		// An answer to a poll can move the operation to another URL.
		if e := c.Response; e != nil && e.Starts != 0 && e.Starts != c.Request.Object.Path.Last() {
			s.operation = max(s.operation, StartsOperation)
			began[e.Starts] = *s
		}
	}
	return subjects
}

// createdObject returns the object that a call's response introduces, or nil.
// own is the sighting of the one that its request names, if any.
func createdObject(c *Call, own *sighting, byName map[uint64][]*sighting) *httplog.Object {
	r, e := c.Request, c.Response
	if r.Object.Service != 0 {
		if own != nil && own.request.Fingerprint == r.Fingerprint && own.reused {
			return nil // it chose the name itself
		}
		// AWS answers in many shapes, so any word will do that is asked for only later.
		var first *event.Request
		for _, word := range e.Tokens.Hashes {
			if seen := byName[word]; len(seen) == 1 && seen[0].request.Line > e.Line && (first == nil || seen[0].request.Line < first.Line) {
				first = seen[0].request
			}
		}
		if first == nil || first.Object.Service != r.Object.Service {
			return nil
		}
		return &first.Object
	}
	for _, name := range e.Names {
		seen := byName[name.Last()]
		for _, s := range seen[:min(len(seen), maxRivals)] {
			if o := &s.request.Object; o.Path.SameEnd(name) && o.Path.IsUnder(r.Object.Path) {
				return o
			}
		}
	}
	return nil
}

// A thread is calls on one object, in order. One resource makes its calls one
// after another, so they are most likely one resource's.
type thread []*Call

func threadsOf(calls []*Call) []thread {
	var threads []thread
	index := map[uint64]int{}
	for _, c := range calls {
		i, ok := index[c.subject.key]
		if !ok || c.Request.Fingerprint == 0 {
			i, threads = len(threads), append(threads, nil)
			index[c.subject.key] = i
		}
		threads[i] = append(threads[i], c)
	}
	return threads
}
