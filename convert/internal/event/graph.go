package event

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/record"
)

var graphPatterns = []corePattern{
	{"vertex ", vertexLine},
	{"dag/walk: vertex ", waitingLine},
	{"[walk", evalTreeLine},
	{"ProviderTransformer: ", needsLine},
	{"ReferenceTransformer: skipping ", nil},
	{"ReferenceTransformer: ", referencesLine},
	{"DestroyEdgeTransformer", storedDependencyLine},
	{"BuiltinEvalContext: Initialized ", providerReadyLine},
}

// vertex "aws_sqs_queue.jobs[0]": starting visit (*terraform.NodeApplyableResourceInstance)
// vertex "aws_iam_role.task" error: creating IAM Role (task): …
func vertexLine(l *line, text string) Event {
	if !strings.HasPrefix(text, `"`) {
		return oldVertexLine(l, text)
	}
	node, rest := l.quotedNode(text)
	switch {
	case node == nil:
	case strings.HasPrefix(rest, ": starting visit"):
		// Up to 1.4 a resource has a vertex of its own, named like its only instance.
		holder := strings.HasSuffix(rest, "Resource)") && !strings.Contains(rest, "Validat")
		return &Vertex{Pos: l.Pos, Node: node, Stage: Ready, Holder: holder}
	case strings.HasPrefix(rest, ": visit complete"):
		return &Vertex{Pos: l.Pos, Node: node, Stage: Done}
	case strings.HasPrefix(rest, ": expanding "):
		return &Vertex{Pos: l.Pos, Node: node, Stage: Expanding}
	case strings.HasPrefix(rest, " error: "):
		return &Failure{Pos: l.Pos, Node: node, Summary: rest[len(" error: "):]}
	case strings.HasPrefix(rest, ", waiting for: "):
		return waitingLine(l, text)
	}
	return nil
}

// "root" is waiting for "aws_db_instance.main"
// "provider.aws (close)", waiting for: "aws_db_instance.main"
func waitingLine(l *line, text string) Event {
	node, rest := l.quotedNode(text)
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, " is waiting for "), ", waiting for: ")
	if on, _ := l.quotedNode(rest); node != nil && on != nil {
		return &Waiting{l.Pos, node, on}
	}
	return nil
}

// vertex root.aws_iam_user.default: walking
// vertex 'root.app.module.app.aws_instance.web[0]': expanding/walking dynamic subgraph
// vertex aws_iam_user_policy.any, got dep: aws_iam_user.default
func oldVertexLine(l *line, text string) Event {
	if name, dependency, ok := strings.Cut(text, ", got dep: "); ok {
		return &References{Pos: l.Pos, Node: l.node(name), On: []*Node{l.node(dependency)}}
	}
	name, what, _ := strings.Cut(text, ": ")
	name, rooted := strings.CutPrefix(strings.Trim(name, "'"), "root.")
	if at := strings.Index(name, ".module."); at > 0 && !strings.HasPrefix(name, "module.") {
		name = name[at+1:]
	}
	switch {
	case !rooted:
	case what == "walking":
		return &Vertex{Pos: l.Pos, Node: l.node(name), Stage: Ready}
	case strings.HasPrefix(what, "expanding"):
		return &Vertex{Pos: l.Pos, Node: l.node(name), Stage: Expanding}
	}
	return nil
}

// [walkApply] Exiting eval tree: aws_security_group.ssh
func evalTreeLine(l *line, text string) Event {
	if _, name, ok := strings.Cut(text, "] Exiting eval tree: "); ok {
		return &Vertex{Pos: l.Pos, Node: l.node(name), Stage: Evaluated}
	}
	return nil
}

// CutEvalError splits an error of a release before 0.14 around its ", err: ".
// Of a list of errors it gives the first. An early exit is no error.
//
//	<root>: eval: *terraform.EvalApplyPost, err: rpc error: code = Unavailable
func CutEvalError(rec *record.Record) (step, message string, ok bool) {
	if rec.Level != record.Error {
		return "", "", false
	}
	step, message, ok = strings.Cut(rec.Head(), ", err: ")
	if !ok || !strings.Contains(step, "eval: ") || message == "early exit" || strings.HasSuffix(message, "Errors: []") {
		return "", "", false
	}
	// 1 error(s) occurred:
	// * aws_instance.web: Error launching source instance
	if _, first, listed := strings.Cut(rec.Text, "\n* "); listed && strings.HasSuffix(message, "occurred:") {
		message, _, _ = strings.Cut(first, "\n")
	}
	return step, message, true
}

// evalError reads the message of such an error, which every enclosing
// evaluation step logs again.
func evalError(l *line, message string) Event {
	failure := &Failure{Pos: l.Pos, Precedes: true}
	if node, rest := l.resource(message); node != nil && strings.HasPrefix(rest, ": ") {
		failure.Node, message = node, rest[len(": "):]
	}
	failure.Summary = message
	return failure
}

// "aws_sqs_queue.jobs (expand)" (*terraform.nodeExpandApplyableResource) needs provider["registry.terraform.io/hashicorp/aws"].west
func needsLine(l *line, text string) Event {
	node, rest := l.quotedNode(text)
	_, name, ok := strings.Cut(rest, ") needs ")
	if node == nil || !ok || l.endsInCut() {
		return nil
	}
	if provider := l.node(strings.TrimPrefix(name, "exactly ")); provider.Kind == ProviderNode {
		return &Needs{l.Pos, node, provider}
	}
	return nil
}

// "module.app.var.after (expand)" references: [aws_dynamodb_table.orders (expand) var.salt]
func referencesLine(l *line, text string) Event {
	node, rest := l.quotedNode(text)
	list, ok := strings.CutPrefix(rest, " references: ")
	if node == nil || !ok {
		return nil
	}
	references := &References{Pos: l.Pos, Node: node}
	for list = strings.TrimPrefix(list, "["); ; {
		n := addressLength(list)
		if n == 0 {
			break
		}
		if strings.HasPrefix(list[n:], " (") {
			n += strings.IndexByte(list[n:], ')') + 1
		}
		// The same name often comes several times in a row.
		if on := l.node(list[:n]); len(references.On) == 0 || references.On[len(references.On)-1] != on {
			references.On = append(references.On, on)
		}
		list = strings.TrimLeft(list[n:], ", ")
	}
	return references
}

// DestroyEdgeTransformer: aws_dynamodb_table.orders (destroy) has stored dependency of aws_iam_role.task (destroy)
func storedDependencyLine(l *line, text string) Event {
	_, text, _ = strings.Cut(text, ": ")
	if name, on, ok := strings.Cut(text, " has stored dependency of "); ok {
		return &References{Pos: l.Pos, Node: l.node(name), On: []*Node{l.node(on)}, Stored: true}
	}
	return nil
}

// "aws" provider for provider["registry.terraform.io/hashicorp/aws"].west
func providerReadyLine(l *line, text string) Event {
	if _, name, ok := strings.Cut(text, `" provider for `); ok && !l.endsInCut() {
		if provider := l.node(name); provider.Kind == ProviderNode {
			return &ProviderReady{l.Pos, provider}
		}
	}
	return nil
}
