package event

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/record"
)

var graphPatterns = []corePattern{
	{"vertex ", (*Decoder).vertexLine},
	{"[walk", (*Decoder).evalTreeLine},
	{"ProviderTransformer: ", (*Decoder).needsLine},
	{"ReferenceTransformer: ", (*Decoder).referencesLine},
	{"DestroyEdgeTransformer", (*Decoder).storedDependencyLine},
	{"BuiltinEvalContext: Initialized ", (*Decoder).providerReadyLine},
}

// vertex "aws_sqs_queue.jobs[0]": starting visit (*terraform.NodeApplyableResourceInstance)
// vertex "aws_iam_role.task" error: creating IAM Role (task): …
func (d *Decoder) vertexLine(text string) {
	if !strings.HasPrefix(text, `"`) {
		d.oldVertexLine(text)
		return
	}
	node, rest := d.quotedNode(text)
	switch {
	case node == nil:
	case strings.HasPrefix(rest, ": starting visit"):
		d.emit(&Vertex{d.pos, node, Ready})
		// Up to 1.4 a resource has a vertex of its own, named like its only instance.
		if strings.HasSuffix(rest, "Resource)") && !strings.Contains(rest, "Validat") {
			d.emit(&Vertex{d.pos, node, Expanding})
		}
	case strings.HasPrefix(rest, ": visit complete"):
		d.emit(&Vertex{d.pos, node, Done})
	case strings.HasPrefix(rest, ": expanding "):
		d.emit(&Vertex{d.pos, node, Expanding})
	case strings.HasPrefix(rest, " error: "):
		d.emit(&Failure{Pos: d.pos, Node: node, Summary: d.summary(rest[len(" error: "):])})
	}
}

// vertex root.aws_iam_user.default: walking
// vertex 'root.app.module.app.aws_instance.web[0]': expanding/walking dynamic subgraph
// vertex aws_iam_user_policy.any, got dep: aws_iam_user.default
func (d *Decoder) oldVertexLine(text string) {
	if name, dependency, ok := strings.Cut(text, ", got dep: "); ok {
		d.emit(&References{Pos: d.pos, Node: d.node(name), On: []*Node{d.node(dependency)}})
		return
	}
	name, what, _ := strings.Cut(text, ": ")
	name, rooted := strings.CutPrefix(strings.Trim(name, "'"), "root.")
	if at := strings.Index(name, ".module."); at > 0 && !strings.HasPrefix(name, "module.") {
		name = name[at+1:]
	}
	switch {
	case !rooted:
	case what == "walking":
		d.emit(&Vertex{d.pos, d.node(name), Ready})
	case strings.HasPrefix(what, "expanding"):
		d.emit(&Vertex{d.pos, d.node(name), Expanding})
	}
}

// [walkApply] Exiting eval tree: aws_security_group.ssh
func (d *Decoder) evalTreeLine(text string) {
	if _, name, ok := strings.Cut(text, "] Exiting eval tree: "); ok {
		d.emit(&Vertex{d.pos, d.node(name), Evaluated})
	}
}

// evalError reads an error of a release before 0.14, which every enclosing
// evaluation step logs again.
//
//	<root>: eval: *terraform.EvalApplyPost, err: rpc error: code = Unavailable
func (d *Decoder) evalError(text string) {
	_, message, ok := strings.Cut(text, ", err: ")
	if !ok || d.rec.Level != record.Error || message == "early exit" || strings.HasSuffix(message, "Errors: []") {
		return
	}
	// 1 error(s) occurred:
	// * aws_instance.web: Error launching source instance
	if _, first, listed := strings.Cut(d.rec.Text, "\n* "); listed && strings.HasSuffix(message, "occurred:") {
		message, _, _ = strings.Cut(first, "\n")
	}
	failure := &Failure{Pos: d.pos, Precedes: true}
	if node, rest := d.resource(message); node != nil && strings.HasPrefix(rest, ": ") {
		failure.Node, message = node, rest[len(": "):]
	}
	failure.Summary = d.summary(message)
	d.emit(failure)
}

// "aws_sqs_queue.jobs (expand)" (*terraform.nodeExpandApplyableResource) needs provider["registry.terraform.io/hashicorp/aws"].west
func (d *Decoder) needsLine(text string) {
	node, rest := d.quotedNode(text)
	_, name, ok := strings.Cut(rest, ") needs ")
	if node == nil || !ok || d.endsInCut() {
		return
	}
	if provider := d.node(strings.TrimPrefix(name, "exactly ")); provider.Kind == ProviderNode {
		d.emit(&Needs{d.pos, node, provider})
	}
}

// "module.app.var.after (expand)" references: [aws_dynamodb_table.orders (expand) var.salt]
func (d *Decoder) referencesLine(text string) {
	node, rest := d.quotedNode(text)
	list, ok := strings.CutPrefix(rest, " references: ")
	if node == nil || !ok {
		return
	}
	references := &References{Pos: d.pos, Node: node}
	for list = strings.TrimPrefix(list, "["); ; {
		n := addressLength(list)
		if n == 0 {
			break
		}
		if strings.HasPrefix(list[n:], " (") {
			n += strings.IndexByte(list[n:], ')') + 1
		}
		// The same name often comes several times in a row.
		if on := d.node(list[:n]); len(references.On) == 0 || references.On[len(references.On)-1] != on {
			references.On = append(references.On, on)
		}
		list = strings.TrimLeft(list[n:], ", ")
	}
	d.emit(references)
}

// DestroyEdgeTransformer: aws_dynamodb_table.orders (destroy) has stored dependency of aws_iam_role.task (destroy)
func (d *Decoder) storedDependencyLine(text string) {
	_, text, _ = strings.Cut(text, ": ")
	if name, on, ok := strings.Cut(text, " has stored dependency of "); ok {
		d.emit(&References{Pos: d.pos, Node: d.node(name), On: []*Node{d.node(on)}, Stored: true})
	}
}

// "aws" provider for provider["registry.terraform.io/hashicorp/aws"].west
func (d *Decoder) providerReadyLine(text string) {
	if _, name, ok := strings.Cut(text, `" provider for `); ok && !d.endsInCut() {
		if provider := d.node(name); provider.Kind == ProviderNode {
			d.emit(&ProviderReady{d.pos, provider})
		}
	}
}

// endsInCut reports whether a name at the end of the record's first line may be
// only the start of the name.
func (d *Decoder) endsInCut() bool {
	return d.rec.Cut && d.rec.JSON == "" && !strings.Contains(d.rec.Text, "\n")
}
