package record

import "strings"

// A Field is one key=value of a record.
type Field struct {
	Key string
	// Value has no outer quotes. Escapes and the "| " that starts each line of
	// a multi-line value are left in.
	Value string
}

// Fields is the fields of one record.
type Fields []Field

// Get returns the value of key, or "". Up to Terraform 1.5 a body can imitate a
// field, so a key that has two values is taken to have none.
func (f Fields) Get(key string) string {
	value, found := "", false
	for i := range f {
		if f[i].Key != key {
			continue
		}
		if found && f[i].Value != value {
			return ""
		}
		value, found = f[i].Value, true
	}
	return value
}

// IsMessage reports whether text is message, with or without fields after it.
func IsMessage(text, message string) bool {
	return strings.HasPrefix(text, message) && (len(text) == len(message) || text[len(message)] == ':')
}

// Message returns Text without the fields and what follows them.
func (r *Record) Message() string {
	if r.JSON != "" {
		return r.Text
	}
	fields := fieldText(r.Text)
	if fields == "" {
		return r.Text
	}
	return strings.TrimSuffix(strings.TrimRight(r.Text[:len(r.Text)-len(fields)], " \n"), ":")
}

// AppendFields parses the record's fields and appends them to fields.
func (r *Record) AppendFields(fields Fields) Fields {
	if r.JSON != "" {
		return appendJSONFields(fields, r.JSON)
	}
	for s := fieldText(r.Text); s != ""; {
		n := keyLength(s)
		if n == 0 {
			s = skipWord(s)
			continue
		}
		field := Field{Key: s[:n]}
		field.Value, s = cutValue(s[n+1:])
		if s != "" || !r.Cut || strings.HasSuffix(r.Text, `"`) {
			fields = append(fields, field)
		}
	}
	return fields
}

// fieldText returns text from its first field on. Fields follow the message
// after a colon, on its first line or, when it has several, on its last.
//
//	plugin started: path=terraform-provider-aws pid=7
//	-----------------------------------------------------: timestamp=2022-04-27T01:07:51.670Z
func fieldText(text string) string {
	head, rest, multiline := strings.Cut(text, "\n")
	if at := firstField(head); at >= 0 {
		return text[at:]
	}
	if !multiline {
		return ""
	}
	if next := skipSpaces(rest); strings.HasSuffix(head, ":") && keyLength(next) > 0 {
		return next
	}
	end := strings.LastIndex(text, " "+timestampKey)
	if end < 0 {
		return ""
	}
	last := text[strings.LastIndexByte(text[:end], '\n')+1:]
	if at := firstField(last); at >= 0 {
		return last[at:]
	}
	return text[end:]
}

func firstField(line string) int {
	for at := 0; ; {
		i := strings.Index(line[at:], ": ")
		if i < 0 {
			return -1
		}
		at += i + len(": ")
		if keyLength(line[at:]) > 0 {
			return at
		}
	}
}

var isKeyByte = func() (table [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@_.-" {
		table[c] = true
	}
	return table
}()

// keyLength returns the length of the key in an s that starts with "key=", or 0.
func keyLength(s string) int {
	for i := range len(s) {
		if !isKeyByte[s[i]] {
			if s[i] == '=' {
				return i
			}
			break
		}
	}
	return 0
}

// skipWord passes over a separator, or over text that is no field: the rest of
// a list, a stray line of a body, terminal output.
func skipWord(s string) string {
	switch s[0] {
	case ' ', '\n':
		return s[1:]
	case '|':
		return s[lineLength(s):]
	}
	return s[wordLength(s):]
}

func lineLength(s string) int {
	if n := strings.IndexByte(s, '\n'); n >= 0 {
		return n
	}
	return len(s)
}

func wordLength(s string) int {
	if n := strings.IndexByte(s, ' '); n >= 0 {
		s = s[:n]
	}
	return lineLength(s)
}

// cutValue splits what follows "key=" into the value and the rest.
func cutValue(s string) (value, rest string) {
	switch {
	case strings.HasPrefix(s, `"`):
		if end := closingQuote(s); end > 0 {
			return s[1:end], s[end+1:]
		}
		// The input was cut inside the value, so all that is left belongs to it.
		return "", ""
	case strings.HasPrefix(s, "\n"):
		//   http.response.body=
		//   | first line
		//    tf_req_id=…
		n := 0
		for n < len(s) && strings.HasPrefix(skipSpaces(s[n+1:]), "|") {
			n += 1 + lineLength(s[n+1:])
		}
		return s[:n], s[n:]
	}
	n := wordLength(s)
	return s[:n], s[n:]
}

// closingQuote returns the index of the quote that ends the value opened by
// s[0], or 0. Up to Terraform 1.5 inner quotes and newlines are not escaped,
// and no release escapes backslashes, so a quote closes the value only if a
// field or the end of the record comes next.
func closingQuote(s string) int {
	first := true
	for at := 1; ; at++ {
		i := strings.IndexByte(s[at:], '"')
		if i < 0 {
			return 0
		}
		at += i
		rest := s[at+1:]
		switch {
		case rest == "":
			return at
		case s[at-1] == '\\':
			continue
		case rest[0] == '\n' && first && lineLength(s) == at+1:
			return at // whatever comes next, which may be terminal output
		case (rest[0] == ' ' || rest[0] == '\n') && keyLength(skipSpaces(rest[1:])) > 0:
			return at
		}
		first = false
	}
}
