package event

import (
	"errors"
	"io"
	"strings"
	"time"
)

// Output reads Terraform's own output, human or -json, for the run that ended
// last. Any log lines in it are passed over.
func (d *Decoder) Output(output io.Reader) ([]Event, error) {
	out := NewDecoder(output, nil)
	defer out.Close()
	out.scrubber, out.clock.known = d.ended, true
	for {
		err := out.records.Read(&out.rec)
		if errors.Is(err, io.EOF) {
			out.flushPrinted()
			return out.queue, nil
		}
		if err != nil {
			return nil, err
		}
		out.fields, out.pos = out.fields[:0], Pos{Time: out.rec.Time}
		if strings.HasSuffix(out.rec.Logger, ".ui") {
			out.jsonOutput()
		} else if out.rec.JSON == "" {
			out.takeOutput(out.rec.Text, true)
		}
	}
}

// splitOutput takes the lines that may be Terraform's output out of the lines
// after a record's first.
func splitOutput(text string) (kept string, output []string) {
	head, rest, multiline := strings.Cut(text, "\n")
	if !multiline {
		return text, nil
	}
	for line := range strings.SplitSeq(rest, "\n") {
		if isOutput(line) {
			output = append(output, line)
		}
	}
	if output == nil {
		return text, nil
	}
	lines := []string{head}
	for line := range strings.SplitSeq(rest, "\n") {
		if !isOutput(line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n"), output
}

func isOutput(line string) bool {
	if line == "" || line[0] == ' ' || line[0] == '|' {
		return strings.HasPrefix(line, "  with ")
	}
	if _, _, ok := cutHook(line); ok {
		return true
	}
	return strings.HasPrefix(line, "│") || strings.HasPrefix(line, "Error: ") || strings.HasPrefix(line, "panic: ") ||
		strings.HasPrefix(line, "with ") || isCrashBanner(line) || isOutcome(line)
}

// takeOutput decodes lines of human output. Errors count only in trusted
// text, since a body that a plugin logged can hold such a line too.
func (d *Decoder) takeOutput(text string, trusted bool) {
	for line := range strings.SplitSeq(text, "\n") {
		d.noticeTerragrunt(line)
		if address, message, ok := cutHook(line); ok {
			d.humanHook(address, message)
		} else if trusted {
			d.outcomeLine(line)
		}
	}
}

// humanHooks lists what follows "ADDRESS: " in human output.
var humanHooks = []struct {
	prefix, action string
	end            bool
}{
	{"Still ", "", false},
	{"Refreshing state...", HookRefresh, false},
	{"Creating...", "create", false},
	{"Modifying...", "update", false},
	{"Destroying...", "delete", false},
	{"Reading...", "read", false},
	{"Preparing import...", "import", false},
	{"Importing", "import", false},
	{"Creation complete", "create", true},
	{"Modifications complete", "update", true},
	{"Destruction complete", "delete", true},
	{"Read complete", "read", true},
}

// aws_iam_role.task (deposed object d9a5e4b3): Destroying... [id=task]
func cutHook(line string) (address, message string, ok bool) {
	n := addressLength(line)
	rest := line[n:]
	if strings.HasPrefix(rest, " (deposed") {
		rest = rest[strings.IndexByte(rest, ')')+1:]
	}
	if message, ok = strings.CutPrefix(rest, ": "); ok && strings.IndexByte(line[:n], '.') > 0 {
		for _, hook := range humanHooks {
			if strings.HasPrefix(message, hook.prefix) {
				return line[:n], message, true
			}
		}
	}
	return "", "", false
}

// Creation complete after 1m2s [id=vpc-3706df79]
// Refreshing state... (ID: vpc-3706df79)
func (d *Decoder) humanHook(address, message string) {
	node, _ := d.resource(address)
	for _, kind := range humanHooks {
		rest, ok := strings.CutPrefix(message, kind.prefix)
		if !ok || node == nil || kind.action == "" {
			continue
		}
		hook := &Hook{Pos: Pos{Line: d.pos.Line}, Node: node, Action: kind.action, End: kind.end, Elapsed: -1}
		if after, ok := strings.CutPrefix(rest, " after "); ok {
			word, _, _ := strings.Cut(after, " ")
			if elapsed, err := time.ParseDuration(word); err == nil {
				hook.Elapsed = elapsed
			}
		}
		rest = strings.TrimRight(rest, " ")
		if _, id, ok := strings.Cut(rest, "(ID: "); ok && strings.HasSuffix(id, ")") {
			hook.ID = newID(id)
		} else if _, id, ok := strings.Cut(rest, "="); ok && strings.HasSuffix(id, "]") {
			hook.ID = newID(id)
		}
		d.emit(hook)
	}
}

func isOutcome(line string) bool {
	return strings.HasPrefix(line, "Apply complete!") || strings.HasPrefix(line, "Destroy complete!") ||
		strings.HasPrefix(line, "Apply cancelled.") || strings.HasPrefix(line, "Destroy cancelled.")
}

// !!!!!!!!!!!!!!!!!!!!!!!!!!! TERRAFORM CRASH !!!!!!!!!!!!!!!!!!!!!!!!!!!!
func isCrashBanner(line string) bool {
	return strings.HasPrefix(line, "!!!!!!") && strings.Contains(line, " CRASH !")
}

// │ Error: creating IAM Role (task): AccessDenied
// │   with module.app.aws_iam_role.task,
func (d *Decoder) outcomeLine(line string) {
	at := Pos{Line: d.pos.Line}
	text := strings.TrimLeft(strings.TrimPrefix(line, "│"), " ")
	switch {
	case isOutcome(line):
		d.emit(&Milestone{Pos: at, Kind: Completed})
	case isCrashBanner(line):
		d.emit(&Failure{Pos: at, Summary: "Terraform crashed", Crash: true})
	case strings.HasPrefix(line, "panic: "):
		d.emit(&Failure{Pos: at, Summary: d.summary(line), Crash: true})
	case strings.HasPrefix(strings.TrimPrefix(line, "│ "), "Error: "):
		d.flushPrinted()
		d.printed = d.summary(text[len("Error: "):])
	case strings.HasPrefix(text, "Warning: "):
		d.flushPrinted()
	case d.printed != "" && strings.HasPrefix(text, "with "):
		if node, rest := d.resource(text[len("with "):]); node != nil && rest == "," {
			d.emit(&Failure{Pos: at, Node: node, Summary: d.printed, Printed: true})
			d.printed = ""
		}
	}
}

// flushPrinted emits the last printed error, which named no resource.
func (d *Decoder) flushPrinted() {
	if d.printed != "" {
		d.emit(&Failure{Pos: Pos{Line: d.pos.Line}, Summary: d.printed, Printed: true})
		d.printed = ""
	}
}
