package record

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Core reads a plugin's output 64 KiB at a time. It cannot parse a longer line,
// so it logs the pieces as they come, as raw JSON at DEBUG. The margin allows
// for what cleaning took out of a piece.
const minFragmentBytes = 60_000

// fragments joins those pieces again, for each logger.
type fragments struct {
	open    map[string]pieces
	tooLong bool
}

type pieces struct {
	first Record
	texts []string
	bytes int
}

func (f fragments) clone() fragments {
	f.open = maps.Clone(f.open)
	return f
}

// take reports whether r is a piece that must wait for more. If r is the last
// piece, take turns it into the whole record.
func (f *fragments) take(r *Record) (waiting bool) {
	if r.Logger == "" || len(f.open) == 0 && len(r.Text) < minFragmentBytes {
		return false
	}
	piece := r.Head()
	p, continues := f.open[r.Logger]
	if !continues {
		if len(piece) < minFragmentBytes || !strings.HasPrefix(piece, `{"@`) {
			return false
		}
		p.first = *r
	} else if _, structured := r.OwnTime(); r.Level != Debug || structured && !strings.HasSuffix(piece, "}") || structured && r.JSON != "" {
		return false // from another process of the same binary
	}
	p.texts, p.bytes = append(slices.Clip(p.texts), piece), p.bytes+len(piece)
	f.tooLong = f.tooLong || p.bytes > MaxRecordBytes
	if len(piece) >= minFragmentBytes && (!strings.HasSuffix(piece, "}") || !gjson.Valid(strings.Join(p.texts, ""))) {
		if f.open == nil {
			f.open = map[string]pieces{}
		}
		f.open[r.Logger] = p
		return true
	}
	delete(f.open, r.Logger)
	var whole Record
	if parseJSON(strings.Join(p.texts, ""), &whole) {
		whole.Line, whole.From, whole.To, whole.Logger = p.first.Line, p.first.From, r.To, p.first.Logger
		whole.Time = min(whole.Time-whole.Time%1e6, p.first.Time) // as the plugin's own time would have been logged
		*r = whole
	}
	return false
}
