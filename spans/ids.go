package spans

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
)

// A TraceID identifies a trace in OpenTelemetry.
type TraceID [16]byte

// A SpanID identifies a span within its trace.
type SpanID [8]byte

func (id TraceID) String() string { return hex.EncodeToString(id[:]) }
func (id SpanID) String() string  { return hex.EncodeToString(id[:]) }

// Identify gives the trace and its spans ids that are a hash of their content,
// so a backend merges a trace that is sent twice and keeps a changed one
// apart. A trace with a Parent keeps its trace id. Warnings are about the
// reading and not the run, so they do not count.
//
// Call it after setting a field. [Trace.Shift], [Trace.Prune] and
// [Trace.Redact] call it themselves, and calling it again changes nothing.
func (t *Trace) Identify() { t.identify(t.digest()) }

func (t *Trace) identify(sum []byte) {
	if t.Parent == (SpanID{}) {
		copy(t.ID[:], sum)
	}
	n := binary.BigEndian.Uint64(sum[len(t.ID):])
	for s := range t.Root.All() {
		n++
		if n == 0 { // scatter keeps zero, which is not a valid id
			n++
		}
		binary.BigEndian.PutUint64(s.ID[:], scatter(n))
	}
}

// renewIDsAfter is called before an edit, and what it returns after it.
func (t *Trace) renewIDsAfter() (renew func()) {
	if t.Root.ID == (SpanID{}) { // Identify never gives that
		return func() {}
	}
	root := *t.Root
	root.Children = nil // only its own id is wanted
	probe := Trace{ID: t.ID, Parent: t.Parent, Root: &root}
	probe.identify(t.digest())
	if probe.ID != t.ID || root.ID != t.Root.ID {
		return func() {}
	}
	return t.Identify
}

// scatter is a bijection, so distinct counters give distinct ids.
func scatter(n uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	n = (n ^ n>>32) * odd
	return (n ^ n>>29) * odd
}

func (t *Trace) digest() []byte {
	hash := sha256.New()
	var buf []byte
	if t.Parent != (SpanID{}) {
		buf = append(append(buf, t.ID[:]...), t.Parent[:]...)
	}
	buf = appendAttrs(buf, t.Resource)
	for s := range t.Root.All() {
		for _, text := range [...]string{
			s.Name, string(s.Kind), s.Service.Name, s.Service.Version,
			string(s.Timing), string(s.Match), strconv.FormatBool(s.Failed), s.Error,
		} {
			buf = appendText(buf, text)
		}
		for _, n := range [...]int64{s.Start.UnixNano(), s.End.UnixNano(), int64(s.Line), int64(len(s.Children)), int64(len(s.Links))} {
			buf = binary.AppendVarint(buf, n)
		}
		for _, link := range s.Links {
			buf = binary.AppendVarint(appendText(buf, link.Name), link.Start.UnixNano())
		}
		buf = appendAttrs(buf, s.Attrs)
		if len(buf) > 4<<10 {
			hash.Write(buf)
			buf = buf[:0]
		}
	}
	hash.Write(buf)
	return hash.Sum(nil)
}

func appendText(buf []byte, text string) []byte {
	return append(binary.AppendVarint(buf, int64(len(text))), text...)
}

// isRemark reports whether an attribute only speaks of the rest of the trace.
func isRemark(attr Attr) bool {
	switch attr.Key {
	case KeyWarnings, KeyOnPath, KeyCauseCode, KeyCauseSubject, KeyCauseSavingMS:
		return true
	}
	return false
}

func appendAttrs(buf []byte, attrs Attrs) []byte {
	if slices.ContainsFunc(attrs, isRemark) {
		attrs = slices.DeleteFunc(slices.Clone(attrs), isRemark)
	}
	buf = binary.AppendVarint(buf, int64(len(attrs)))
	for _, attr := range attrs {
		buf = appendText(buf, attr.Key)
		switch v := attr.Value.(type) {
		case string:
			buf = appendText(append(buf, 's'), v)
		case int64:
			buf = binary.AppendVarint(append(buf, 'i'), v)
		case bool:
			buf = strconv.AppendBool(append(buf, 'b'), v)
		}
	}
	return buf
}
