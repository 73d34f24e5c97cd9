package record

import (
	"hash/maphash"
	"slices"
	"time"
)

// repeats leaves out a stretch of a run that comes a second time, as when the
// pieces of a log overlap. It is found where time goes back to a line that has
// been seen, and the lines after it are the same too.
type repeats struct {
	seen   []uint32 // a hash of each line of the run
	latest []int64  // the latest time up to the end of each block of them
	last   [2]int64 // the time of the last header: a precise one, and a coarse one

	origins []int   // where in seen the stretch may have begun; empty outside one
	first   line    // of the stretch
	lines   int     // in it
	needed  int     // how many more headers make it sure
	held    []entry // its lines, until then
}

const (
	linesPerBlock = 256
	maxSeenLines  = 1 << 20
	maxSearched   = 1 << 16 // lines
	maxOrigins    = 64
	// maxLag is how late a line can be written, after others with later times.
	maxLag = int64(time.Second)
)

var lineSeed = maphash.MakeSeed()

// hashLine goes by a line's time, length and end, which is quicker than all of it.
func hashLine(e *entry) uint32 {
	hash := maphash.String(lineSeed, e.text[max(0, len(e.text)-128):]) + uint64(len(e.text))
	if e.isHeader {
		hash += uint64(e.header.Time)
	}
	return uint32(hash)
}

func (r repeats) clone() repeats {
	r.seen, r.latest, r.origins, r.held = slices.Clip(r.seen), slices.Clone(r.latest), slices.Clone(r.origins), slices.Clone(r.held)
	return r
}

func (r *repeats) add(p *pipeline, e *entry) {
	hash := hashLine(e)
	if len(r.origins) > 0 {
		differs := func(origin int) bool { return origin+r.lines == len(r.seen) || r.seen[origin+r.lines] != hash }
		if slices.IndexFunc(r.origins, func(origin int) bool { return !differs(origin) }) >= 0 {
			r.origins = slices.DeleteFunc(r.origins, differs)
			r.extend(e)
			return
		}
		r.flush(p)
	}
	if e.startsRun {
		*r = repeats{}
	}
	if e.isHeader && e.header.Time < *r.lastLike(e) {
		r.begin(e, hash)
	}
	if len(r.origins) == 0 {
		r.pass(p, e, hash)
	}
}

func (r *repeats) lastLike(e *entry) *int64 {
	if e.header.Coarse {
		return &r.last[1]
	}
	return &r.last[0]
}

// begin starts a stretch if the header has been seen.
func (r *repeats) begin(e *entry, hash uint32) {
	block, _ := slices.BinarySearch(r.latest, wallTime(&e.header))
	from := block * linesPerBlock
	for i := from; i < min(len(r.seen), from+maxSearched) && len(r.origins) < maxOrigins; i++ {
		if r.seen[i] == hash {
			r.origins = append(r.origins, i)
		}
	}
	if len(r.origins) == 0 {
		return
	}
	r.first, r.lines, r.needed = e.line, 0, minRepeatedHeaders
	if *r.lastLike(e)-e.header.Time > 2*maxLag {
		r.needed = 1
	}
	r.extend(e)
}

// wallTime puts precise and coarse times on one scale.
func wallTime(r *Record) int64 { return r.Time + int64(r.Zone)*int64(time.Second) }

func (r *repeats) extend(e *entry) {
	r.lines++
	if e.isHeader {
		r.needed--
	}
	if r.needed > 0 {
		r.held = append(r.held, *e)
	}
}

// flush ends the stretch.
func (r *repeats) flush(p *pipeline) {
	if len(r.origins) == 0 {
		return
	}
	if r.needed <= 0 {
		early := p.joiner.takeBack(r.linesBefore(r.origins[0]))
		r.seen = slices.Clip(r.seen[:len(r.seen)-early])
		p.note(&r.first, Repeated, early+r.lines)
	} else {
		for i := range r.held {
			r.pass(p, &r.held[i], hashLine(&r.held[i]))
		}
	}
	r.origins, r.held = r.origins[:0], r.held[:0]
}

// linesBefore returns how many of the last lines that were passed belong to the
// stretch, which can begin inside a record.
func (r *repeats) linesBefore(origin int) int {
	n := 0
	for n < origin && n < len(r.seen)-origin-r.lines && r.seen[origin-1-n] == r.seen[len(r.seen)-1-n] {
		n++
	}
	return n
}

func (r *repeats) pass(p *pipeline, e *entry, hash uint32) {
	r.see(e, hash)
	p.joiner.add(p, e)
}

func (r *repeats) see(e *entry, hash uint32) {
	if len(r.seen) == maxSeenLines {
		r.seen, r.latest = slices.Clone(r.seen[maxSeenLines/2:]), slices.Clone(r.latest[maxSeenLines/2/linesPerBlock:])
	}
	block := len(r.seen) / linesPerBlock
	if block == len(r.latest) {
		if len(r.seen)+linesPerBlock > cap(r.seen) {
			r.seen = slices.Grow(r.seen, max(linesPerBlock, len(r.seen))) // append would copy it five times over
		}
		r.latest = append(r.latest, 0)
		r.latest[block] = r.latest[max(0, block-1)]
	}
	r.seen = append(r.seen, hash)
	if e.isHeader {
		*r.lastLike(e), r.latest[block] = e.header.Time, max(r.latest[block], wallTime(&e.header))
	}
}
