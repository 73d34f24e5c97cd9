package estate

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A queue is what Terragrunt prints of its units before it runs them.
type queue struct {
	root   string              // the folder that it ran in, if it said
	listed []string            // the labels of the units that it will run
	needs  map[string][]string // of each unit whose dependencies it printed

	inMessage bool     // the last line was Terragrunt's own, or went on with one
	tree      treeKind // of that message
	branch    []twig   // from the top of the tree to the last line
}

type treeKind uint8

const (
	noTree treeKind = iota
	dependenciesFirst
	dependentsFirst // as for a destroy
)

type twig struct {
	column int
	label  string
}

var (
	// - Unit network
	// - Module /live/network
	listEntry = regexp.MustCompile(`(?:^|\s)- (?:Unit|Module) (\S.*?)\s*$`)
	// => Unit app (excluded: false, dependencies: [iam, migrate])
	debugEntry = regexp.MustCompile(`=> (?:Unit|Module) (.+) \(excluded: .*dependencies: \[(.*)\]\)`)
	// │   ╰── migrate
	treeEntry = regexp.MustCompile(`^(.*)[├╰└]── (\S.*?)\s*$`)
	// Stack at /live:
	// The stack at /live will be processed in the following order for command apply:
	heading = regexp.MustCompile(`^(?:Stack at (.+):$|The (?:stack|runner) at (.+) will be processed |Unit queue will be processed )`)
)

// The following units will be run, starting with dependencies and then their dependents:
const treeHeading = "The following units will be run, starting with "

// opensQueue reports whether Terragrunt's own message is about its queue.
func opensQueue(text string) bool {
	text, _, _ = strings.Cut(text, "\n")
	return heading.MatchString(text) || strings.HasPrefix(text, treeHeading) || strings.HasPrefix(text, "- Unit ")
}

// read takes any line, and reports whether it may be part of the queue.
func (q *queue) read(l *line) bool {
	text := l.text
	if l.isMessage {
		text = l.Text
		q.inMessage, q.tree, q.branch = !l.Relayed && opensQueue(text), noTree, nil
	}
	if !q.inMessage {
		return false
	}
	for text := range strings.SplitSeq(text, "\n") {
		q.readEntry(text)
	}
	return true
}

func (q *queue) readEntry(text string) {
	if order, ok := strings.CutPrefix(text, treeHeading); ok {
		q.tree = dependenciesFirst
		if strings.HasPrefix(order, "dependents") {
			q.tree = dependentsFirst
		}
	} else if match := heading.FindStringSubmatch(text); match != nil {
		if root := labelOf(match[1] + match[2]); isAbsolute(root) {
			q.root = root
		}
	} else if match := debugEntry.FindStringSubmatch(text); match != nil {
		unit := labelOf(match[1])
		q.need(unit)
		for dependency := range strings.SplitSeq(match[2], ", ") {
			if dependency != "" {
				q.need(unit, labelOf(dependency))
			}
		}
	} else if match := listEntry.FindStringSubmatch(text); match != nil {
		q.listed = append(q.listed, labelOf(match[1]))
	} else if match := treeEntry.FindStringSubmatch(text); match != nil && q.tree != noTree {
		q.addTwig(twig{utf8.RuneCountInString(match[1]), labelOf(match[2])})
	}
}

// addTwig takes a line of the tree, in which a unit stands under each that it waits for.
func (q *queue) addTwig(t twig) {
	q.branch = slices.DeleteFunc(q.branch, func(above twig) bool { return above.column >= t.column })
	q.listed = append(q.listed, t.label)
	q.need(t.label)
	switch n := len(q.branch); {
	case n == 0:
	case q.tree == dependenciesFirst:
		q.need(t.label, q.branch[n-1].label)
	default:
		q.need(q.branch[n-1].label, t.label)
	}
	q.branch = append(q.branch, t)
}

func (q *queue) need(unit string, dependencies ...string) {
	if q.needs == nil {
		q.needs = map[string][]string{}
	}
	q.needs[unit] = append(q.needs[unit], dependencies...)
}
