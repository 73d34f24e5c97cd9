package event

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/tfspan/tfspan/convert/internal/shape"
)

// names keeps one copy of each text, apart from the block of input that it came
// in. It only saves memory and time: what it returns never depends on what it
// was asked before. The zero value is ready.
type names struct {
	texts       map[string]string
	identifiers map[string]string
	shapes      map[shapedText]string
	nodes       *nodeTable
	requestIDs  [256]string // the last with each end
}

// A nodeTable gives each name one Node, so that later stages can compare pointers.
type nodeTable struct {
	mu     sync.Mutex
	byName map[string]*Node
}

func (n *names) nodeTable() *nodeTable {
	if n.nodes == nil {
		n.nodes = new(nodeTable)
	}
	return n.nodes
}

type shapedText struct {
	text  string
	shape *regexp.Regexp
}

func remember[K comparable, V any](table *map[K]V, key K, value V) V {
	if *table == nil {
		*table = map[K]V{}
	}
	(*table)[key] = value
	return value
}

// keep returns a copy of s, which must be known to be no secret.
func (n *names) keep(s string) string {
	if kept, ok := n.texts[s]; ok {
		return kept
	}
	s = strings.Clone(s)
	return remember(&n.texts, s, s)
}

// name returns s if it is shaped like an identifier, and otherwise "". Every
// field that is not the user's text goes through it or a stricter check.
func (n *names) name(s string) string {
	if kept, ok := n.identifiers[s]; ok || !shape.IsIdentifier(s) {
		return kept
	}
	s = strings.Clone(s)
	return remember(&n.identifiers, s, s)
}

// requestID is [names.name] for ids, of which a run has very many, each in use
// for a short time.
func (n *names) requestID(s string) string {
	if len(s) < 2 {
		return n.name(s)
	}
	kept := &n.requestIDs[s[len(s)-2]*17+s[len(s)-1]]
	if *kept != s {
		if !shape.IsIdentifier(s) {
			return ""
		}
		*kept = strings.Clone(s)
	}
	return *kept
}

// shaped returns s if it has a shape, and otherwise "".
func (n *names) shaped(s string, shape *regexp.Regexp) string {
	if kept, ok := n.shapes[shapedText{s, shape}]; ok || !shape.MatchString(s) {
		return kept
	}
	s = strings.Clone(s)
	return remember(&n.shapes, shapedText{s, shape}, s)
}

// node returns the node of a vertex's name.
func (n *names) node(name string) *Node {
	table := n.nodeTable()
	table.mu.Lock()
	defer table.mu.Unlock()
	if node := table.byName[name]; node != nil {
		return node
	}
	name = strings.Clone(name)
	return remember(&table.byName, name, parseNode(name))
}

// quotedNode reads a name that was written with %q from the start of text.
func (n *names) quotedNode(text string) (node *Node, rest string) {
	quoted, err := strconv.QuotedPrefix(text)
	if err != nil {
		return nil, text
	}
	name, err := strconv.Unquote(quoted)
	if err != nil {
		return nil, text
	}
	return n.node(name), text[len(quoted):]
}

// resource reads the address of a resource from the start of text.
func (n *names) resource(text string) (node *Node, rest string) {
	length := addressLength(text)
	if strings.IndexByte(text[:length], '.') < 0 {
		return nil, text
	}
	if node := n.node(text[:length]); node.Kind == ResourceNode {
		return node, text[length:]
	}
	return nil, text
}
