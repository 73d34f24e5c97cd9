package scrub

import (
	"regexp"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/secret"
	"github.com/tfspan/tfspan/convert/internal/shape"
)

// A rewriter fills the slots of forms.
type rewriter struct {
	*objects
	loggers cache
}

func newRewriter(n Naming) *rewriter {
	names := &addresses{pseudonyms: newPseudonyms(n), keep: n.keep, typeWords: map[string]bool{}}
	return &rewriter{objects: &objects{addresses: names, secrets: new(secret.Scrubber), apiWords: map[string]bool{}}}
}

// [aws_dynamodb_table.orders (expand) var.salt]
func (r *rewriter) nodeList(list string) string {
	const maxRoleBytes = 256
	var nodes []string
	for list = strings.TrimPrefix(list, "["); ; {
		n := event.AddressLength(list)
		if n == 0 {
			return "[" + strings.Join(nodes, " ") + "]"
		}
		if strings.HasPrefix(list[n:], " (") {
			n += strings.IndexByte(list[n:min(len(list), n+maxRoleBytes)], ')') + 1
		}
		if node := r.node(list[:n]); len(nodes) == 0 || nodes[len(nodes)-1] != node {
			nodes = append(nodes, node)
		}
		list = strings.TrimLeft(list[n:], ", ")
	}
}

// rootedNode drops the path of modules that releases before 0.11 put first.
//
//	app.module.app.aws_instance.web[0]
func (r *rewriter) rootedNode(name string) string {
	if at := strings.Index(name, ".module."); at > 0 && !strings.HasPrefix(name, "module.") {
		name = name[at+1:]
	}
	return r.node(name)
}

// network.subnets
func (r *rewriter) moduleKey(key string) string {
	if !shape.IsIdentifier(key) {
		return omitted
	}
	names := strings.Split(key, ".")
	for i, name := range names {
		names[i] = r.name(name)
	}
	return strings.Join(names, ".")
}

// "/usr/local/bin/terraform", "internal-plugin", "provider", "aws"}
func (r *rewriter) builtInPlugin(args string) string {
	_, builtIn, _ := strings.Cut(args, "internal-plugin")
	if words := strings.FieldsFunc(builtIn, shape.IsOutsideName); len(words) >= 2 && strings.HasPrefix(words[0], "provi") {
		return `"internal-plugin", "` + r.pluginName(words[0]) + `", "` + r.pluginName(words[1]) + `"}`
	}
	return omitted + "}"
}

// requestURL puts a digest in the place of the query, which tells two requests apart.
func (r *rewriter) requestURL(url string) string {
	request := httplog.NewRequest("", "", url, "")
	if request.Host == "" {
		return omitted
	}
	if request.Query != "" {
		return r.URL(request) + "?" + r.word(request.Query)
	}
	return r.URL(request)
}

// namelike matches the words of a summary that may be a name, although they are
// made of fixed words: aws_iam_role.task, app-server, 6b7457b5-1bb7-….
var namelike = regexp.MustCompile(`\b[0-9a-z]\w*([./-]\w+)+`)

// Terraform's and the clouds' own words of that shape.
var notNames = regexp.MustCompile(`^(i/o|(local|remote)-exec|non-exist[ea]nt|read-only|(identity|resource)-based|[45]\d\d-[A-Z]\w+|[a-z]+\.[A-Z]\w+Client|\d+\.\d+m?s)$`)

// summary is stricter than that of a trace, which shows addresses anyway.
func (r *rewriter) summary(text string) string {
	// aws_instance.web: Error launching source instance
	if n := event.AddressLength(text); strings.Contains(text[:n], ".") && strings.HasPrefix(text[n:], ": ") && r.isKnownType(typeIn(text[:n])) {
		return r.node(text[:n]) + ": " + r.summary(text[n+len(": "):])
	}
	return namelike.ReplaceAllStringFunc(r.secrets.Summary(text), func(word string) string {
		switch {
		case notNames.MatchString(word):
			return word
		case shape.IsUUID(word):
			return r.part(word)
		}
		return secret.Redacted
	})
}

// typeIn returns the last step but one of an address, less any index.
func typeIn(address string) string {
	steps := splitAddress(address)
	if shape.IsNumber(steps[len(steps)-1].name) {
		steps = steps[:len(steps)-1]
	}
	return steps[max(0, len(steps)-2)].name
}
