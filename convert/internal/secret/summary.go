package secret

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/vocab"
)

// Summary returns the first line of an error, fit for a span. It keeps the
// operation, the status and the error code, and the fixed words of package vocab
// where they are prose. What is quoted, in brackets, assigned or part of a
// command line is a value, whatever it is made of. A summary is its own summary.
func (s *Scrubber) Summary(text string) string {
	if text == "" {
		return ""
	}
	text, _, _ = strings.Cut(text, "\n")
	text = strings.Join(strings.FieldsFunc(s.withoutHidden(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	var w summaryWriter
	for text != "" && w.out.Len() < maxTextBytes {
		text = strings.TrimPrefix(w.take(text), " ")
	}
	summary := w.out.String()
	if len(summary) > maxTextBytes {
		summary = summary[:max(0, strings.LastIndexByte(summary[:maxTextBytes], ' '))]
	}
	return summary
}

// outcome is how a process ended, which alone is kept after a command line.
var outcome = regexp.MustCompile(`^(?:exit (?:status|code):? \d{1,3}|exited with (?:status|code):? \d{1,3}|signal: (?:killed|terminated|interrupt|aborted|segmentation fault))\b[.,:]?`)

// labelled matches the values that a label shows to be safe. Its groups are a
// code, an operation or a state, and must be mostly fixed words.
var labelled = regexp.MustCompile(`^\(?(?:` + strings.Join([]string{
	// operation error IAM: CreateRole
	`operation error [A-Z][A-Za-z0-9 ]{1,40}: [A-Z][A-Za-z0-9]+\b`,
	// RequestID: 6b7457b5-1bb7-4ad4-a7c6-634ae20f15f7
	`(?:RequestID|request id): [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`,
	// compute.DisksClient#Delete   not authorized to perform: iam:PassRole
	`([a-z]+)\.([A-Za-z]+Client)#([A-Za-z]+)`, `perform: ([a-z0-9]+):([A-Z][A-Za-z]+)`,
	// StatusCode=409   (status: 429)   googleapi: Error 403   (409 Conflict)
	`(?:[sS]tatus(?:Code)?|[cC]ode|HTTP|googleapi: Error)[=: ] ?(?:[1-5]\d\d|0)\b`, `[45]\d\d ([A-Z][a-z]+)(?: [A-Z][a-z]+){0,3}\)`,
	// api error AccessDenied   Code="ResourceGroupNotFound"   code = Unavailable
	`(?:api error |Code=|code = )(?:"([A-Za-z][\w.]+)"|([A-Za-z][\w.]+)\b(?: desc =)?)`,
	// 404-NotAuthorizedOrNotFound   AADSTS700016   -- Original Error: Code=…
	`[45]\d\d-([A-Z][A-Za-z]+)`, `AADSTS\d{5,7}`, `-- Original Error`,
	// InvalidAMIID.Malformed: …
	`([A-Z][A-Za-z.]+(?:Exception|Fault|Error|NotFound|Malformed|Exceeded|Denied)):`,
	// to become 'available' (last state: 'creating', timeout: 40m0s)
	`(?:become|wanted target|(?:last )?state:?) '([A-Za-z_-]+)'`, `timeout: (?:\d{1,3}[hms]){1,3}\b`,
}, "|") + `)\)?[.,:;]?`)

// 3, 429, 1m30s, 1.5s
var smallFigure = regexp.MustCompile(`^(?:\d{1,3}|(?:\d{1,3}(?:\.\d{1,3})?(?:h|ms?|s)){1,3})$`)

// A summaryWriter takes an error's text from left to right.
type summaryWriter struct {
	out       strings.Builder
	gap       bool // out ends in a bare Redacted, which can stand for more
	inCommand bool // a command line has begun, and nothing marks its end
	due       due
}

// due says what the last word leads one to expect.
type due uint8

const (
	prose      due = iota
	maybeValue     // "invalid password …"
	value          // "password: …"
)

// take writes the start of text, and returns the rest.
func (w *summaryWriter) take(text string) string {
	if n := w.safeLength(text); n > 0 {
		w.write(text[:n])
		w.due = prose
		return text[n:]
	}
	n := strings.IndexByte(text+" ", ' ')
	if !w.inCommand {
		n = wordLength(text)
	}
	word := strings.TrimRight(text[:n], ".,:;!?")
	stop := text[len(word):min(n, len(word)+1)]
	name, _, assigns := strings.Cut(word, "=")
	isFlag := len(word) > 1 && word[0] == '-' && !shape.IsNumber(word[1:])
	switch {
	case w.inCommand || isFlag:
		w.inCommand = true
		w.omit("")
	case w.isProse(word):
		w.write(word + stop)
	case assigns && w.isProse(name):
		w.write(name + "=" + Redacted + stop)
	case strings.HasPrefix(word, "(") && strings.HasSuffix(word, ")"):
		w.write("(" + Redacted + ")" + stop)
	default:
		w.omit(stop)
	}
	w.expect(word, stop, text[n:])
	return text[n:]
}

// safeLength returns the length of the labelled value at the start of text, or 0.
func (w *summaryWriter) safeLength(text string) int {
	m := outcome.FindStringSubmatch(text)
	if m == nil && !w.inCommand {
		m = labelled.FindStringSubmatch(text)
	}
	if m == nil || len(m[0]) < len(text) && text[len(m[0])] != ' ' {
		return 0
	}
	if known, all := vocab.Count(strings.Join(m[1:], ".")); 2*known < all {
		return 0
	}
	return len(m[0])
}

func (w *summaryWriter) isProse(word string) bool {
	if w.due != prose {
		return w.due == maybeValue && vocab.Has(word) && !credentialName.MatchString(word)
	}
	return word == "{}" || word == "-" || word == "=" || smallFigure.MatchString(word) || word != "" && shape.IsAlnum(word[0]) && vocab.HasAll(word)
}

// expect notes what a word says of the text after it.
func (w *summaryWriter) expect(word, stop, rest string) {
	switch lower := strings.ToLower(word); {
	// Error running command 'curl -u …': exit status 7. Output: …
	case lower == "command" || lower == "executing" || lower == "running" || lower == "output" || lower == "script":
		w.inCommand = w.inCommand || stop == ":" || strings.IndexAny(rest, "\"'`[(") == 1 || strings.HasPrefix(rest, " "+Redacted)
		w.due = prose
	case word == "=" || stop == ":" && (credentialName.MatchString(word) || lower == "authorization"):
		w.due = value
	case stop == "" && credentialName.MatchString(word), w.due == maybeValue && (lower == "is" || lower == "was"):
		w.due = maybeValue
	default:
		w.due = prose
	}
}

func (w *summaryWriter) write(text string) {
	if w.gap && strings.HasPrefix(text, Redacted) {
		w.out.WriteString(text[len(Redacted):])
	} else {
		if w.out.Len() > 0 {
			w.out.WriteByte(' ')
		}
		w.out.WriteString(text)
	}
	w.gap = text == Redacted
}

func (w *summaryWriter) omit(stop string) { w.write(Redacted + stop) }

// wordLength returns the length of text up to the first space outside quotes and
// brackets. What is never closed goes on to the end.
func wordLength(text string) int {
	var (
		quote   byte
		escaped bool // the opening quote was, so the closing one is too
		depth   int
	)
	for i := range len(text) {
		afterBackslash := i > 0 && text[i-1] == '\\'
		switch c := text[i]; {
		case quote != 0:
			if c == quote && afterBackslash == escaped && (i+1 == len(text) || !shape.IsAlnum(text[i+1])) {
				quote = 0
			}
		case c == '"' || c == '`' || c == '\'' && (i == 0 || !shape.IsAlnum(text[i-1])):
			quote, escaped = c, afterBackslash
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth = max(0, depth-1)
		case c == ' ' && depth == 0:
			return i
		}
	}
	return len(text)
}
