package record

import (
	"strings"
	"time"
)

// What follows is for a caller that sorts the lines of a console before a
// [Reader] gets them.

// Clean returns a line as a [Reader] sees it. Colour, of which a console has
// some on every line, is taken out the quick way.
func Clean(text string) string {
	if strings.Contains(text, "\x1b[") {
		text = withoutColour(text)
	}
	if isDirty(text) {
		return clean(text)
	}
	return text
}

// ESC[0;38;5;66m
func withoutColour(text string) string {
	var plain strings.Builder
	plain.Grow(len(text))
	for {
		before, sequence, _ := strings.Cut(text, "\x1b[")
		n := 0
		for n < len(sequence) && (isDigit(sequence[n]) || sequence[n] == ';') {
			n++
		}
		rest, isColour := strings.CutPrefix(sequence[n:], "m")
		if !isColour || strings.HasPrefix(sequence, "8m") { // which hides Jenkins's notes
			plain.WriteString(text)
			return plain.String()
		}
		plain.WriteString(before)
		text = rest
	}
}

// FindHeader reads the header of a line that starts a record, behind any prefix.
func FindHeader(text string) (header Record, ok bool) {
	ok = new(wrapper).findHeader(text, &header) >= 0
	return header, ok
}

// IsSequel reports whether GitLab saved a line as the rest of the one before.
func IsSequel(text string) bool {
	_, _, isSequel := cutGitLabStamp(text)
	return isSequel
}

// Midnight returns when the day began for a console whose clock, counted from
// then, showed a time as the text was written. It returns false for text that
// has no whole time in it.
func Midnight(text string, clock int64) (int64, bool) {
	if header, ok := FindHeader(text); ok && !header.Coarse {
		return instant{nanos: header.Time, offset: header.Zone}.midnight(clock), true
	}
	stamp, ok := wholeTimeIn(text)
	return stamp.midnight(clock), ok
}

func (t instant) midnight(clock int64) int64 {
	return Nearest(clock-int64(t.offset)*int64(time.Second), t.nanos) - clock
}
