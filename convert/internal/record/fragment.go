package record

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Core reads a plugin's output 64 KiB at a time. It cannot parse a longer line,
// so it logs the pieces as they come, as raw JSON at DEBUG. The margin allows
// for what cleaning took out of a piece.
const minFragmentBytes = 60_000

// fragments joins those pieces again, for each logger.
type fragments struct {
	open map[string]*partial
}

type partial struct {
	first Record
	json  strings.Builder
}

// take reports whether r is a piece that must wait for more. If r is the last
// piece, take turns it into the whole record.
func (f *fragments) take(r *Record) (waiting bool, err error) {
	if r.Logger == "" || len(f.open) == 0 && len(r.Text) < minFragmentBytes {
		return false, nil
	}
	piece, p := r.Head(), f.open[r.Logger]
	if p == nil {
		if len(piece) < minFragmentBytes || !strings.HasPrefix(piece, `{"@`) {
			return false, nil
		}
		if f.open == nil {
			f.open = map[string]*partial{}
		}
		p = &partial{first: *r}
		f.open[r.Logger] = p
	} else if _, structured := r.OwnTime(); r.Level != Debug || structured && !strings.HasSuffix(piece, "}") || structured && r.JSON != "" {
		return false, nil // from another process of the same binary
	}
	if p.json.WriteString(piece); p.json.Len() > MaxRecordBytes {
		return false, ErrRecordTooLong
	}
	if len(piece) >= minFragmentBytes && (!strings.HasSuffix(piece, "}") || !gjson.Valid(p.json.String())) {
		return true, nil
	}
	delete(f.open, r.Logger)
	if parseJSON(p.json.String(), r) {
		r.Line, r.Logger = p.first.Line, p.first.Logger
		r.Time = min(r.Time-r.Time%1e6, p.first.Time) // as the plugin's own time would have been logged
	}
	return false, nil
}
