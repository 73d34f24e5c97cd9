package record

import (
	"strings"

	"github.com/tidwall/gjson"
)

// {"@level":"debug","@message":"plugin started","@module":"provider","@timestamp":"2024-01-15T09:52:18.086025Z","pid":7}
func parseJSON(line string, r *Record) bool {
	if !strings.Contains(line, `"@level"`) {
		return false
	}
	found := Record{JSON: line}
	hasMessage := false
	gjson.Parse(line).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "@level":
			found.Level = jsonLevel(value.Str)
		case "@message":
			found.Text, hasMessage = value.Str, true
		case "@module":
			found.Logger = value.Str
		case "@timestamp":
			stamp, _ := parseTime(value.Str)
			found.Time, found.Zone = stamp.nanos, stamp.offset
		}
		// Keys are sorted, so the fields come after these four.
		return found.Time == 0 || found.Level == NoLevel || !hasMessage
	})
	if found.Time == 0 || found.Level == NoLevel {
		return false
	}
	*r = found
	return true
}

func jsonLevel(name string) Level {
	for level := Trace; level > NoLevel; level-- {
		if strings.EqualFold(name, levelNames[level]) {
			return level
		}
	}
	return NoLevel
}

func appendJSONFields(fields Fields, object string) Fields {
	gjson.Parse(object).ForEach(func(key, value gjson.Result) bool {
		switch {
		case value.Type != gjson.String:
			fields = append(fields, Field{Key: key.Str, Value: value.Raw})
		case len(value.Raw) > 1 && strings.HasSuffix(value.Raw, `"`): // or the input was cut inside it
			fields = append(fields, Field{Key: key.Str, Value: value.Str})
		}
		return true
	})
	return fields
}

// cutJSONString decodes a string from after its opening quote, and returns what
// follows it. On a long one it is several times as quick as gjson, which goes byte by byte.
func cutJSONString(s string) (text, after string, ok bool) {
	var decoded strings.Builder
	decoded.Grow(len(s))
	for {
		plain, escaped, found := strings.Cut(s, `\`)
		if end := strings.IndexByte(plain, '"'); end >= 0 {
			decoded.WriteString(plain[:end])
			return decoded.String(), s[end+1:], true
		}
		if !found || escaped == "" {
			return "", "", false
		}
		decoded.WriteString(plain)
		if i := strings.IndexByte(`"\/bfnrt`, escaped[0]); i >= 0 {
			decoded.WriteByte("\"\\/\b\f\n\r\t"[i])
			s = escaped[1:]
			continue
		}
		// One character can take two of \uXXXX.
		s = s[len(plain):]
		n := 0
		for strings.HasPrefix(s[n:], `\u`) && len(s)-n >= len(`\u0000`) {
			n += len(`\u0000`)
		}
		if n == 0 {
			return "", "", false
		}
		decoded.WriteString(gjson.Parse(`"` + s[:n] + `"`).Str)
		s = s[n:]
	}
}
