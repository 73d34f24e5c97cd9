package scrub

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/vocab"
)

// A form is a message that is known: fixed words with slots, such as {node}, that
// say what stands between them. The message must match up to the "|", if there is
// one. What follows is kept if it matches too, and is otherwise left out.
type form struct{ needed, optional []piece }

// A piece is fixed words or, if it has none, a slot.
type piece struct {
	words string
	slot  slot
}

// A slot reads the start of text, and returns what may be written in its place.
// It cannot reach past end, where the form's next words are.
type slot func(r *rewriter, text string, end int) (written string, length int, ok bool)

// omitted stands for the rest of a known message.
const omitted = "..."

// forms holds each under its first byte, or under 0 if it starts with a slot.
type forms [256][]form

func newForms(texts ...string) *forms {
	all := new(forms)
	for _, text := range texts {
		needed, optional, _ := strings.Cut(text, "|")
		first := text[0]
		if first == '{' {
			first = 0
		}
		all[first] = append(all[first], form{parsePieces(needed), parsePieces(optional)})
	}
	return all
}

var slotName = regexp.MustCompile(`\{[a-z_"]+\}`)

func parsePieces(text string) (pieces []piece) {
	for text != "" {
		at := slotName.FindStringIndex(text)
		switch {
		case at == nil:
			return append(pieces, piece{words: text})
		case at[0] > 0:
			pieces, text = append(pieces, piece{words: text[:at[0]]}), text[at[0]:]
		default:
			pieces, text = append(pieces, piece{slot: slots[text[:at[1]]]}), text[at[1]:]
		}
	}
	return pieces
}

// rewrite returns a message as its form has it. mayGoOn says that the log ends
// inside it, so that a name at its end may be only the start of one.
func (r *rewriter) rewrite(known *forms, text string, mayGoOn bool) (string, bool) {
	if text == "" {
		return "", false
	}
	for _, candidates := range [...][]form{known[text[0]], known[0]} {
		for _, f := range candidates {
			out, rest, ok := r.fill(f.needed, text)
			if !ok || mayGoOn && rest == "" && f.needed[len(f.needed)-1].slot != nil {
				continue
			}
			if more, after, ok := r.fill(f.optional, rest); ok {
				out, rest = out+more, after
			}
			if strings.TrimSpace(rest) != "" {
				out = strings.TrimSuffix(out, " ") + " " + omitted
			}
			return out, true
		}
	}
	return "", false
}

func (r *rewriter) fill(pieces []piece, text string) (out, rest string, ok bool) {
	if len(pieces) > 0 && !strings.HasPrefix(text, pieces[0].words) {
		return "", "", false // as for nearly every form
	}
	var b strings.Builder
	for i, p := range pieces {
		written, length := p.words, len(p.words)
		if p.slot == nil {
			ok = strings.HasPrefix(text, p.words)
		} else if end := slotEnd(text, pieces[i+1:]); end >= 0 {
			written, length, ok = p.slot(r, text, end)
		} else {
			ok = false
		}
		if !ok {
			return "", "", false
		}
		b.WriteString(written)
		text = text[length:]
	}
	return b.String(), text, true
}

func slotEnd(text string, next []piece) int {
	if len(next) == 0 {
		return len(text)
	}
	return strings.Index(text, next[0].words)
}

// whole makes a slot of a function that rewrites all up to the form's next words.
func whole(rewrite func(*rewriter, string) string) slot {
	return func(r *rewriter, text string, end int) (string, int, bool) { return rewrite(r, text[:end]), end, true }
}

// shaped makes a slot that keeps text of a shape.
func shaped(pattern string) slot {
	start := regexp.MustCompile(`^(?:` + pattern + `)`)
	return func(_ *rewriter, text string, end int) (string, int, bool) {
		found := start.FindString(text[:end])
		return found, len(found), found != ""
	}
}

// spaceless makes a slot of a function that rewrites a text with no space.
func spaceless(rewrite func(*rewriter, string) string) slot {
	return func(r *rewriter, text string, end int) (string, int, bool) {
		word, _, _ := strings.Cut(text[:end], " ")
		return rewrite(r, word), len(word), word != ""
	}
}

var slots = map[string]slot{
	"{_}":        whole(func(*rewriter, string) string { return omitted }),
	"{number}":   shaped(`\d{1,9}`),
	"{version}":  shaped(`(?:v|go)?` + versionPattern),
	"{gotype}":   shaped(`\*?(?:terraform|tofu|statemgr|remote|cloud|local|dag)\.[A-Za-z]+`),
	"{method}":   shaped(`GET|POST|PUT|PATCH|DELETE|HEAD|LOCK|UNLOCK`),
	"{duration}": durationSlot,
	"{word}":     wordSlot,
	"{address}":  addressSlot,
	`{"node"}`:   quotedNodeSlot,
	"{node}":     nodeSlot,
	"{nodes}":    whole((*rewriter).nodeList),
	"{rooted}":   whole((*rewriter).rootedNode),
	"{error}":    whole((*rewriter).summary),
	"{name}":     whole(func(r *rewriter, name string) string { return r.word(name) }),
	"{module}":   spaceless((*rewriter).moduleKey),
	"{source}":   spaceless((*rewriter).source),
	"{binary}":   whole((*rewriter).binaryPath),
	"{builtin}":  whole((*rewriter).builtInPlugin),
	"{url}":      spaceless((*rewriter).requestURL),
	"{program}":  whole((*rewriter).programArgs),
	"{args}":     whole((*rewriter).commandArgs),
	"{shell}":    whole((*rewriter).variableArgs),
}

func durationSlot(_ *rewriter, text string, end int) (string, int, bool) {
	word, _, _ := strings.Cut(text[:end], " ")
	word = strings.TrimRight(word, ",:")
	_, err := time.ParseDuration(word)
	return word, len(word), err == nil
}

// wordSlot is for one of the few words that Terraform has for that place.
func wordSlot(r *rewriter, text string, end int) (string, int, bool) {
	n := strings.IndexFunc(text[:end]+" ", shape.IsOutsideName)
	if !vocab.HasAll(text[:n]) {
		return r.word(text[:n]), n, n > 0
	}
	return text[:n], n, true
}

// addressSlot takes an address, quoted or not.
func addressSlot(r *rewriter, text string, end int) (string, int, bool) {
	if strings.HasPrefix(text, `"`) {
		return quotedNodeSlot(r, text, end)
	}
	n := event.AddressLength(text)
	return r.node(text[:n]), n, strings.Contains(text[:n], ".")
}

// nodeSlot takes an address with its role.
func nodeSlot(r *rewriter, text string, end int) (string, int, bool) {
	end = max(end, event.AddressLength(text))
	return r.node(text[:end]), end, end > 0
}

func quotedNodeSlot(r *rewriter, text string, _ int) (string, int, bool) {
	quoted, err := strconv.QuotedPrefix(text)
	if err != nil || text[0] != '"' {
		return "", 0, false
	}
	name, _ := strconv.Unquote(quoted)
	return strconv.Quote(r.node(name)), len(quoted), true
}
