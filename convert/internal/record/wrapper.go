package record

import "strings"

// A wrapper removes what was put around each line after Terraform wrote it.
// It knows the time stamps of the common CI systems, and learns any other
// prefix from the last line that had a header behind one.
type wrapper struct {
	prefix string // a sample of the learned prefix; its numbers vary
	table  bool   // lines are table rows, and end in cell borders too
	plain  bool   // the last header had no learned prefix
}

// maxPrefix is how far into a line a header is looked for.
const maxPrefix = 256

// unwrap returns the line as it was written. If it starts a record, unwrap
// fills r and returns true.
func (w *wrapper) unwrap(line string, r *Record) (string, bool) {
	if !w.table && parseHeader(line, r) {
		w.prefix, w.plain = "", true
		return line, true
	}
	line = stripCIStamp(line)
	if inner, ok := w.strip(line); ok {
		return inner, parseHeader(inner, r)
	}
	if at := w.findHeader(line, r); at >= 0 {
		prefix := line[:at]
		*w = wrapper{plain: true}
		if prefix != "" && !strings.Contains(prefix, prompt) {
			*w = wrapper{prefix: strings.Clone(prefix), table: isTableRow(line)}
			line, _ = w.strip(line)
			return line, parseHeader(line, r)
		}
		return line[at:], true
	}
	return line, false
}

// prompt ends without a newline, so the next record lands on its line.
const prompt = "Enter a value: "

// findHeader returns where in line a header starts, or -1. Once lines are
// known to be plain it looks only behind indentation, quoting, a table border
// or a prompt, because bodies and provisioner output can hold log lines too.
func (w *wrapper) findHeader(line string, r *Record) int {
	if w.plain && !isTableRow(line) && !strings.HasPrefix(skipSpaces(line), prompt) {
		if inner := strings.TrimLeft(line, " \t>`\ufeff"); parseHeader(inner, r) {
			return len(line) - len(inner)
		}
		return -1
	}
	for at := range min(len(line), maxPrefix) {
		if (line[at] == '2' || line[at] == '{') && parseHeader(line[at:], r) {
			// A date alone is not enough: old plugins write one inside their messages.
			if r.Level != NoLevel || w.prefix == "" && at == 0 {
				return at
			}
		}
	}
	return -1
}

// | 2024-02-13T02:52:18.733Z [INFO] Terraform version: 1.7.3 | |
func isTableRow(line string) bool {
	return strings.HasPrefix(line, "|") && strings.HasSuffix(line, "|")
}

// strip removes the learned prefix, and reports whether line had it.
func (w *wrapper) strip(line string) (string, bool) {
	if w.prefix == "" {
		return line, false
	}
	for prefix := w.prefix; prefix != ""; {
		switch {
		case line == "":
			return "", skipSpaces(prefix) == ""
		case isDigit(prefix[0]) && isDigit(line[0]):
			prefix, line = skipDigits(prefix), skipDigits(line)
		case prefix[0] == line[0]:
			prefix, line = prefix[1:], line[1:]
		default:
			return "", false
		}
	}
	if w.table {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "|"), "| ")
		line = strings.ReplaceAll(strings.TrimSuffix(line, " "), `\|`, "|")
	}
	return line, true
}

func skipDigits(s string) string { return strings.TrimLeft(s, "0123456789") }

// stripCIStamp removes the time that a CI system put before a line.
//
//	2024-02-13T02:52:18.7331234Z text        GitHub Actions, Azure Pipelines
//	2024-02-13T02:52:18.733123Z 01E text     GitLab
//	[2024-02-13T02:52:18.733Z] text          Jenkins
//	02:52:18  text                           Jenkins, as shown in a browser
func stripCIStamp(line string) string {
	const clock = len("15:04:05")
	if len(line) < clock {
		return line
	}
	if line[2] == ':' && line[5] == ':' && (len(line) == clock || line[clock] == ' ') && twoDigits(line, 0) < 24 {
		return strings.TrimPrefix(strings.TrimPrefix(line[clock:], " "), " ")
	}
	unbracketed, bracketed := strings.CutPrefix(line, "[")
	stamp, n := parseTime(unbracketed)
	if n == 0 || n < len(unbracketed) && unbracketed[n] != ' ' && unbracketed[n] != ']' {
		return line
	}
	rest := unbracketed[n:]
	if bracketed {
		rest = strings.TrimPrefix(rest, "]")
	} else if level, _ := cutLevel(rest); level != NoLevel && stamp.digits == 3 {
		return line // Terraform's own header
	}
	rest = strings.TrimPrefix(rest, " ")
	if len(rest) >= 3 && twoDigits(rest, 0) < 100 && (rest[2] == 'O' || rest[2] == 'E') {
		return rest[min(len(rest), len("01E ")):]
	}
	return rest
}
