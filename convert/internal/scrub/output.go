package scrub

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/token"
	"github.com/tfspan/tfspan/convert/internal/vocab"
)

// humanOutput appends what is kept of a line of Terraform's own output. Errors
// count only in trusted text, since a body that a plugin logged can hold such a line.
func (r *rewriter) humanOutput(kept []string, line string, trusted bool) []string {
	if address, verb, rest, ok := event.CutProgress(line); ok {
		return append(kept, r.node(address)+": "+verb+r.progress(verb, strings.TrimRight(rest, " ")))
	}
	if !trusted {
		return kept
	}
	if text, ok := r.rewrite(outputForms, line, false); ok {
		return append(kept, text)
	}
	text := strings.TrimLeft(strings.TrimPrefix(line, "│"), " ")
	address, isSubject := strings.CutPrefix(text, "with ")
	switch n := event.AddressLength(address); {
	case isSubject && address[n:] == "," && strings.Contains(address, "."):
		return append(kept, "│   with "+r.node(address[:n])+",")
	case strings.HasPrefix(text, "Warning: "):
		return append(kept, "│ Warning: "+omitted)
	case strings.HasPrefix(line, "!!!!!!") && strings.Contains(line, " CRASH !"):
		return append(kept, "!!!!!!!!!! TERRAFORM CRASH !!!!!!!!!!")
	}
	return kept
}

// progress rewrites what follows the verb.
//
//	Creation complete after 1m2s [id=vpc-3706df79]
//	Refreshing state... (ID: vpc-3706df79)
//	Provisioning with 'local-exec'...
func (r *rewriter) progress(verb, rest string) (kept string) {
	switch {
	case strings.HasPrefix(verb, "Still"):
		return omitted
	case strings.HasSuffix(verb, "'"):
		name, _, _ := wordSlot(r, rest, len(rest))
		return name + "'..."
	}
	if after, ok := strings.CutPrefix(rest, " after "); ok {
		if elapsed, _, ok := durationSlot(r, after, len(after)); ok {
			kept = " after " + elapsed
		}
	}
	if _, id, ok := strings.Cut(rest, "(ID: "); ok && strings.HasSuffix(id, ")") {
		return kept + " (ID: " + r.printedID(id) + ")"
	}
	if _, id, ok := strings.Cut(rest, "="); ok && strings.HasSuffix(id, "]") {
		return kept + " [id=" + r.printedID(id) + "]"
	}
	return kept
}

func (r *rewriter) printedID(id string) string {
	id = strings.TrimRight(id, "])")
	if id != "" && token.NewID(id).Weak {
		return token.WeakMark + r.ID(strings.TrimPrefix(id, token.WeakMark))
	}
	return r.ID(id)
}

// jsonOutput fills in a line of -json output, unless it says nothing of time or failure.
//
//	{"@module":"terraform.ui",…,"hook":{"resource":{"addr":"aws_iam_role.task",…},"action":"create","id_value":"task"},"type":"apply_complete"}
func (r *rewriter) jsonOutput(l *Line, object string) {
	get := gjson.Parse(object).Get
	fixed := func(path string) string {
		if word := get(path).Str; vocab.HasAll(word) {
			return word
		}
		return ""
	}
	kind := fixed("type")
	operation, _, _ := strings.Cut(kind, "_")
	var subject, body string
	switch operation {
	case "apply", "refresh", "provision":
		if strings.HasSuffix(kind, "_progress") {
			return
		}
		subject = r.node(get("hook.resource.addr").Str)
		body = member("hook", nested("resource", "addr", subject), field("action", fixed("hook.action")),
			field("id_value", r.printedID(get("hook.id_value").Str)), field("provisioner", fixed("hook.provisioner")))
	case "action":
		subject = r.node(get("hook.action.addr").Str)
		body = member("hook", nested("action", "addr", subject))
	case "list":
		subject = r.node(get(kind + ".address").Str)
		body = nested(kind, "address", subject)
	case "diagnostic":
		if get("diagnostic.severity").Str != "error" {
			return
		}
		subject = r.summary(get("diagnostic.summary").Str)
		body = member("diagnostic", field("severity", "error"), field("summary", subject), field("address", r.node(get("diagnostic.address").Str)))
	case "change":
		subject = fixed("changes.operation")
		body = nested("changes", "operation", subject)
	case event.OutputFollowsType:
		subject = outputFollows
	case event.FlawType:
		l.flaw(record.FlawKind(get("kind").Uint()))
		return
	default:
		return
	}
	l.Message, l.object = subject+": "+kind, body+field("type", kind)
}

const (
	outputLogger  = "terraform.ui"
	outputFollows = "Terraform's own output follows"
)

// flaw makes l say what Terragrunt did to the log, so that the trace says so too.
func (l *Line) flaw(kind record.FlawKind) {
	l.Time = 0
	if event.IsUnrepeatable(kind) {
		l.Level, l.Logger, l.json, l.flawed = record.Info, outputLogger, true, kind
		l.Message, l.object = "The log came through Terragrunt", field("kind", strconv.Itoa(int(kind)))+field("type", event.FlawType)
	}
}

// These build the members of a JSON object, each with a comma before it.

func field(key, value string) string {
	if value == "" {
		return ""
	}
	return `,"` + key + `":` + string(quoteJSON(value))
}

func member(key string, members ...string) string {
	return `,"` + key + `":{` + strings.TrimPrefix(strings.Join(members, ""), ",") + `}`
}

func nested(outer, key, value string) string { return member(outer, field(key, value)) }
