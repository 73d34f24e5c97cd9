package event

import (
	"reflect"
	"slices"
	"time"
)

// A clock puts the coarse times of Terraform 0.14 and older on the same line
// as the precise ones that plugins have beside them. The zone comes from the
// first precise time, so events are held back until then.
type clock struct {
	fallback *time.Location // the user's zone, or nil

	offset  int64 // of the last precise time, in nanoseconds
	known   bool  // offset comes from this run
	earlier bool  // it comes from this run or one before
	precise int64 // the last precise time
	held    []Event
}

// see notes a precise time and its zone, and appends any events it releases.
func (c *clock) see(queue []Event, precise int64, zone int32) []Event {
	c.offset = int64(zone) * int64(time.Second)
	if !c.known {
		c.known, c.earlier = true, true
		queue = c.release(queue)
	}
	c.precise = precise
	return queue
}

// pass appends e to queue, or holds it.
func (c *clock) pass(queue []Event, e Event) []Event {
	if !c.known {
		c.held = append(c.held, e)
		return queue
	}
	*e.At() = c.place(*e.At())
	return append(queue, e)
}

// place returns the true time of p once the zone is known.
func (c *clock) place(p Pos) Pos {
	if !p.Coarse || !c.known {
		return p
	}
	p.Time -= c.offset
	if c.precise > p.Time && c.precise <= p.Latest() {
		p.Time = c.precise
	}
	return p
}

func (c *clock) release(queue []Event) []Event {
	for _, e := range c.held {
		if at := e.At(); at.Coarse {
			at.Time -= c.offset
		}
	}
	queue = append(queue, c.held...)
	c.held = nil
	return queue
}

// finish appends the held events and end, and gets ready for the next run.
func (c *clock) finish(queue []Event, end *RunEnd) []Event {
	if !c.known {
		switch {
		case c.earlier:
		case c.fallback != nil:
			u := time.Unix(0, end.First.Time).UTC()
			_, seconds := time.Date(u.Year(), u.Month(), u.Day(), u.Hour(), u.Minute(), u.Second(), 0, c.fallback).Zone()
			c.offset = int64(seconds) * int64(time.Second)
		default:
			end.ZoneAssumed = true
		}
		queue = c.release(queue)
		end.Time -= c.offset
	}
	if end.First.Coarse {
		end.First.Time -= c.offset
	}
	c.known, c.precise = false, 0
	return append(queue, end)
}

// clone copies the held events, whose times are changed when they are released.
func (c clock) clone() clock {
	c.held = slices.Clone(c.held)
	for i, e := range c.held {
		copied := reflect.New(reflect.TypeOf(e).Elem())
		copied.Elem().Set(reflect.ValueOf(e).Elem())
		c.held[i] = copied.Interface().(Event)
	}
	return c
}
