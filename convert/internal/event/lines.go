package event

import "sort"

// A LineMap gives the file's line for that of a [Pos]. The two differ only where
// one line of the file holds several of the log, and the map is otherwise empty.
type LineMap []lineShift

type lineShift struct{ from, inserted int32 }

func (m *LineMap) add(line, inserted int32) {
	var last lineShift
	if n := len(*m); n > 0 {
		last = (*m)[n-1]
	}
	if inserted > last.inserted && line > last.from {
		*m = append(*m, lineShift{line, inserted})
	}
}

// InFile returns the line of the file on which a record starts.
func (m LineMap) InFile(line int) int {
	after := sort.Search(len(m), func(i int) bool { return int(m[i].from) > line })
	if after == 0 {
		return line
	}
	return line - int(m[after-1].inserted)
}
