package event

import (
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/token"
)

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
	if _, _, ok := cutProgress(line); ok {
		return true
	}
	return strings.HasPrefix(line, "│") || strings.HasPrefix(line, "Error: ") || strings.HasPrefix(line, "panic: ") ||
		strings.HasPrefix(line, "with ") || isCrashBanner(line) || outcomeOf(line) >= 0
}

// appendOutput appends the events in lines of human output. Errors count only
// in trusted text, since a body that a plugin logged can hold such a line too.
func appendOutput(events []Event, l *line, text string, trusted bool) []Event {
	for text := range strings.SplitSeq(text, "\n") {
		var e Event
		if address, message, ok := cutProgress(text); ok {
			e = progressLine(l, address, message)
		} else if trusted {
			e = outcomeLine(l, text)
		}
		if e != nil {
			events = append(events, e)
		}
	}
	return events
}

type progressKind struct {
	prefix, action string
	end            bool
}

const stillPrefix = "Still "

// progressKinds lists what follows "ADDRESS: " in human output.
var progressKinds = []progressKind{
	{stillPrefix + "creating", "create", false},
	{stillPrefix + "modifying", "update", false},
	{stillPrefix + "destroying", "delete", false},
	{stillPrefix + "reading", "read", false},
	{stillPrefix, "", false},
	{"Provisioning with '", UIProvision, false},
	{"Refreshing state...", UIRefresh, false},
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
func cutProgress(line string) (address, message string, ok bool) {
	n := addressLength(line)
	rest := line[n:]
	if strings.HasPrefix(rest, " (deposed") {
		rest = rest[strings.IndexByte(rest, ')')+1:]
	}
	message, ok = strings.CutPrefix(rest, ": ")
	return line[:n], message, ok && strings.IndexByte(line[:n], '.') > 0 && progressKindOf(message) >= 0
}

func progressKindOf(message string) int {
	return slices.IndexFunc(progressKinds, func(kind progressKind) bool { return strings.HasPrefix(message, kind.prefix) })
}

// Creation complete after 1m2s [id=vpc-3706df79]
// Refreshing state... (ID: vpc-3706df79)
// Provisioning with 'local-exec'...
func progressLine(l *line, address, message string) Event {
	node, _ := l.resource(address)
	kind := progressKinds[progressKindOf(message)]
	if node == nil || kind.action == "" {
		return nil
	}
	e := &UILine{Pos: Pos{Line: l.Line}, Node: node, Action: kind.action, End: kind.end, Elapsed: -1}
	if l.Known() && l.Line != 0 && !l.Coarse {
		e.Pos, e.Follows = l.Pos, true
	}
	rest := strings.TrimRight(message[len(kind.prefix):], " ")
	e.Still = strings.HasPrefix(message, stillPrefix)
	if e.Still {
		return e
	}
	if kind.action == UIProvision {
		name, _, _ := strings.Cut(rest, "'")
		e.Provisioner = l.name(name)
		return e
	}
	if after, ok := strings.CutPrefix(rest, " after "); ok {
		word, _, _ := strings.Cut(after, " ")
		if elapsed, err := time.ParseDuration(word); err == nil {
			e.Elapsed = elapsed
		}
	}
	if _, id, ok := strings.Cut(rest, "(ID: "); ok && strings.HasSuffix(id, ")") {
		e.ID = token.NewID(id)
	} else if _, id, ok := strings.Cut(rest, "="); ok && strings.HasSuffix(id, "]") {
		e.ID = token.NewID(id)
	}
	return e
}

type outcome struct {
	prefix string
	kind   MilestoneKind
}

// outcomes lists the lines of human output that say how far a run got.
var outcomes = []outcome{
	// Apply complete! Resources: 3 added, 0 changed, 0 destroyed.
	{"Apply complete!", Completed},
	{"Destroy complete!", Completed},
	{"Apply cancelled.", Completed},
	{"Destroy cancelled.", Completed},
	// Plan: 3 to add, 0 to change, 0 to destroy.
	{"Plan: ", PlanShown},
	{"Changes to Outputs:", PlanShown},
	// No changes. Your infrastructure matches the configuration.
	{"No changes. ", NoChangeShown},
	// Running plan in HCP Terraform. Output will stream here. Pressing Ctrl-C
	{"Running plan in ", Streaming},
	{"Running apply in ", Streaming},
}

func outcomeOf(line string) int {
	return slices.IndexFunc(outcomes, func(o outcome) bool { return strings.HasPrefix(line, o.prefix) })
}

// !!!!!!!!!!!!!!!!!!!!!!!!!!! TERRAFORM CRASH !!!!!!!!!!!!!!!!!!!!!!!!!!!!
func isCrashBanner(line string) bool {
	return strings.HasPrefix(line, "!!!!!!") && strings.Contains(line, " CRASH !")
}

// │ Error: creating IAM Role (task): AccessDenied
// │   with module.app.aws_iam_role.task,
func outcomeLine(l *line, line string) Event {
	at := Pos{Line: l.Line}
	text := strings.TrimLeft(strings.TrimPrefix(line, "│"), " ")
	switch outcome := outcomeOf(line); {
	case outcome >= 0:
		return &Milestone{Pos: at, Kind: outcomes[outcome].kind}
	case isCrashBanner(line):
		return &Failure{Pos: at, Summary: "Terraform crashed", Crash: true}
	case strings.HasPrefix(line, "panic: "):
		return &Failure{Pos: at, Summary: line, Crash: true}
	case strings.HasPrefix(strings.TrimPrefix(line, "│ "), "Error: "):
		return &diagnosticStart{at, text[len("Error: "):]}
	case strings.HasPrefix(text, "Warning: "):
		return &diagnosticStart{Pos: at}
	case strings.HasPrefix(text, "with "):
		if node, rest := l.resource(text[len("with "):]); node != nil && rest == "," {
			return &diagnosticSubject{at, node}
		}
	}
	return nil
}

// A diagnosticStart is the first line of a printed error, or of a warning, which
// has no summary here.
type diagnosticStart struct {
	Pos
	summary string
}

// A diagnosticSubject is the later line that names its resource.
type diagnosticSubject struct {
	Pos
	node *Node
}
