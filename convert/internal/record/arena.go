package record

import "strings"

// An arena puts many texts in one allocation. The zero value is ready, and one
// that is in use must not be copied.
type arena struct {
	room strings.Builder
	last int // where in it the last text starts
}

const arenaBytes = 32 << 10

func (a *arena) copy(text string) string {
	a.begin(len(text))
	a.room.WriteString(text)
	return a.room.String()[a.last:]
}

// addLine returns text with one more line. If text is the last that the arena
// gave, it is seldom copied again.
func (a *arena) addLine(text, line string) string {
	if more := len("\n") + len(line); !a.has(more) || a.room.String()[a.last:] != text {
		a.begin(2*len(text) + more)
		a.room.WriteString(text)
	}
	a.room.WriteByte('\n')
	a.room.WriteString(line)
	return a.room.String()[a.last:]
}

func (a *arena) has(size int) bool { return a.room.Cap()-a.room.Len() >= size }

func (a *arena) begin(size int) {
	if !a.has(size) {
		a.room.Reset()
		a.room.Grow(max(arenaBytes, size))
	}
	a.last = a.room.Len()
}
