package scrub

import (
	"errors"
	"io"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/record"
)

// A lastRun is what is needed of a run to find its output.
type lastRun struct {
	first, last *Line
	level       record.Level
	operates    bool // it plans or applies
}

func (r *lastRun) see(l *Line) {
	switch {
	case l.Time == 0 || l.Logger == outputLogger:
		return
	case r.first == nil || l.Logger == "" && event.StartsRun(l.Message):
		*r = lastRun{first: l}
	}
	r.last, r.level = l, max(r.level, l.Level)
	r.operates = r.operates || strings.HasPrefix(l.Message, "backend/local: starting ")
}

// LastRun returns the times of the last run so far, and whether it plans or applies.
func (s *Scrubber) LastRun() (start, end time.Time, operates bool) {
	if s.run.first == nil {
		return start, end, false
	}
	return time.Unix(0, s.run.first.Time), time.Unix(0, s.run.last.Time), s.run.operates
}

// AddOutput takes the output of the last run so far, human or -json, from a file
// of its own. It comes after a line that makes it count as such. took is how long
// the output shows the run to have gone on, or 0.
func (s *Scrubber) AddOutput(output io.Reader, took time.Duration) error {
	s.Flush()
	last := s.run.last
	if last == nil {
		return nil
	}
	// Without DEBUG lines a log stops long before its run does.
	if end := s.run.first.Time + int64(took); s.run.level < record.Debug && end > last.Time {
		s.emit(&Line{Number: last.Number, Time: end, Level: record.Info, Logger: "provider", zone: last.zone, needed: true})
	}
	s.emit(&Line{Number: last.Number, Level: record.Info, Logger: outputLogger, Message: outputFollows, json: true, object: field("type", event.OutputFollowsType)})
	return Each(record.NewReader(output, nil), func(rec *record.Record) error {
		rec.Line, rec.Cut = last.Number, false
		if rec.JSON == "" {
			rec.Time = 0 // a log line is passed over, but not the output after it
		}
		if rec.JSON == "" || strings.HasSuffix(rec.Logger, ".ui") {
			s.Add(rec)
		}
		return nil
	})
}

// Each calls take with every record, until either of them fails.
func Each(records *record.Reader, take func(*record.Record) error) error {
	for rec := new(record.Record); ; {
		err := records.Read(rec)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = take(rec)
		}
		if err != nil {
			return err
		}
	}
}
