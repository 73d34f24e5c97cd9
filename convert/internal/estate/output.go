package estate

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/record"
)

// maxPlainLines is how many lines that are not Terragrunt's can come before its first.
const maxPlainLines = 2000

// IsWrapped reports whether Terraform's output is inside Terragrunt's messages.
// It reads as far as the first that tells.
func IsWrapped(output io.Reader) bool {
	s := newScanner(output, maxSniffedBytes)
	for plain := 0; plain < maxPlainLines && s.bytes < maxSniffedBytes && s.scan(); {
		if !s.isMessage {
			plain++
		} else if s.Relayed {
			return true
		}
	}
	return false
}

// An Output is what Terraform printed under Terragrunt, by label.
type Output map[string][]printed

// printed is a line, or in JSON any piece of the output.
type printed struct {
	text    string
	clock   int64
	undated bool
}

// ReadOutput takes Terraform's output out of Terragrunt's messages.
func ReadOutput(file io.Reader) (Output, error) {
	output, size := Output{}, 0
	s := newScanner(file, record.MaxRecordBytes)
	for s.scan() {
		if !s.Relayed || !s.isMessage || s.IsLogged() {
			continue
		}
		text := s.Text
		if s.IsChunk && s.Level != "STDOUT" && s.Level != "STDERR" {
			continue // it is of an init that Terragrunt added
		}
		if !s.IsChunk {
			text += "\n"
		} else if _, isLog := record.FindHeader(text); isLog && s.Level == "STDERR" && !strings.Contains(text, "Error: ") {
			continue
		}
		size += len(text)
		if size > record.MaxRecordBytes {
			return nil, record.ErrRecordTooLong
		}
		label := labelOf(s.Unit)
		output[label] = append(output[label], printed{strings.Clone(text), s.Clock, s.Undated()})
	}
	return output, s.err
}

// lag is how far apart the times of a line can be in the log and in the output.
const lag = 2 * time.Second

// after returns how long after a time a line was printed. The zone of a time of
// day is not known, but every zone is a number of quarter hours from UTC.
func (p printed) after(at time.Time) time.Duration {
	const quarter = 15 * time.Minute
	switch late := time.Duration(p.clock - at.UnixNano()); {
	case p.undated:
		return (late%quarter+quarter+quarter/2)%quarter - quarter/2
	case p.clock == 0:
		return 0
	default:
		return late
	}
}

// conclusions are in the last lines that a plan or an apply prints.
var conclusions = []string{"Apply complete!", "Destroy complete!", "No changes.", "Error: "}

// Of returns the output of a unit's run that began at start, and how long after
// that its last line was printed, which is 0 if the times do not tell.
func (o Output) Of(label string, start time.Time) (string, time.Duration) {
	lines := o[label]
	// Only an earlier run prints in the minutes before the start.
	from := slices.IndexFunc(lines, func(p printed) bool { return p.after(start) >= -time.Second })
	if from < 0 {
		return "", 0
	}
	var (
		text  strings.Builder
		took  time.Duration
		ended bool
	)
	for i, p := range lines[from:] {
		if i == 0 {
			took = p.after(start)
		} else {
			step := time.Duration(p.clock - lines[from+i-1].clock)
			if p.undated {
				step = time.Duration(record.Nearest(int64(step), 0))
			}
			if ended && step > lag {
				break
			}
			took += step
		}
		text.WriteString(p.text)
		ended = ended || slices.ContainsFunc(conclusions, func(mark string) bool { return strings.Contains(p.text, mark) })
	}
	return text.String(), max(0, took)
}

// ErrWhichUnit is the error for output of many units, none of which is plainly the log's.
var ErrWhichUnit = errors.New("it holds several units, and neither the log's path nor its times say which is the log's; " +
	"keep that unit's lines alone, as with grep -F '[UNIT]'")

// Pick returns the label of the unit that wrote a log: the only one, the one in
// whose folder the log lies, or the one that last printed as its run ended.
func (o Output) Pick(logPath string, end time.Time) (string, error) {
	var (
		folder       = "/" + labelOf(logPath)
		named        string
		nearest      string
		precision    = 50 * time.Millisecond
		best, second = time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
	)
	for label, lines := range o {
		if strings.HasSuffix(folder, "/"+strings.TrimPrefix(label, "/")) && len(label) > len(named) {
			named = label
		}
		distance := time.Duration(math.MaxInt64 - 1)
		for _, p := range lines {
			distance = min(distance, p.after(end).Abs())
			if !p.undated {
				precision = time.Second
			}
		}
		if distance < best {
			nearest, best, second = label, distance, best
		} else {
			second = min(second, distance)
		}
	}
	switch {
	case named != "":
		return named, nil
	case second == math.MaxInt64, best < lag && second > 2*best+precision:
		return nearest, nil
	}
	return "", ErrWhichUnit
}
