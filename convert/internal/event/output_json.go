package event

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/token"
)

// The types of the lines that only a scrubbed log has.
const (
	OutputFollowsType = "appendix" // it stands for [OutputFollows]
	FlawType          = "flaw"     // it stands for a [Flaw] of the log that was scrubbed
)

// IsUnrepeatable reports whether a flaw bears on the trace, and cannot be found
// again in a scrubbed log. Those are what Terragrunt did.
func IsUnrepeatable(kind record.FlawKind) bool {
	return kind >= record.Console && kind <= record.Superseded
}

// jsonOutput reads a line of -json output.
//
//	{"@module":"terraform.ui",…,"hook":{"resource":{"addr":"aws_iam_role.task",…},"action":"create","id_value":"task"},"type":"apply_complete"}
func jsonOutput(l *line) Event {
	operation, stage, _ := strings.Cut(l.field("type"), "_")
	switch operation {
	case "apply", "refresh", "provision":
		return jsonProgress(l, operation, stage, gjson.Parse(l.field("hook")))
	// {…,"hook":{"action":{"addr":"action.aws_lambda_invoke.migrate",…},…},"type":"action_start"}
	case "action":
		return jsonTurn(l, l.node(gjson.Get(l.field("hook"), "action.addr").Str+invocationRole), stage, Invoke)
	// {…,"list_start":{"address":"list.aws_instance.all",…},"type":"list_start"}
	case "list":
		return jsonTurn(l, l.node(gjson.Get(l.field("list_"+stage), "address").Str), stage, "read")
	case "diagnostic":
		if diagnostic := gjson.Parse(l.field("diagnostic")); diagnostic.Get("severity").Str == "error" {
			node, _ := l.resource(diagnostic.Get("address").Str)
			return &Failure{Pos: l.Pos, Node: node, Summary: diagnostic.Get("summary").Str, Printed: true}
		}
	case OutputFollowsType:
		return &Milestone{Pos: Pos{Line: l.Line}, Kind: OutputFollows}
	case FlawType:
		if kind := record.FlawKind(shape.Number(l.field("kind"))); IsUnrepeatable(kind) {
			return &Flaw{Pos{Line: l.Line}, record.Flaw{Kind: kind, Size: 1}}
		}
	case "change":
		switch gjson.Get(l.field("changes"), "operation").Str {
		case "apply", "destroy":
			return &Milestone{Pos: l.Pos, Kind: Completed}
		case "plan":
			return &Milestone{Pos: l.Pos, Kind: PlanShown}
		}
	}
	return nil
}

func jsonProgress(l *line, operation, stage string, hook gjson.Result) Event {
	node, _ := l.resource(hook.Get("resource.addr").Str)
	if node == nil || !isStartOrEnd(stage) {
		return nil
	}
	e := &UILine{Pos: l.Pos, Node: node, End: stage != "start", Elapsed: -1, ID: token.NewID(hook.Get("id_value").Str)}
	switch operation {
	case "apply":
		e.Action = actions[hook.Get("action").Str]
	case "refresh":
		e.Action = UIRefresh
	default:
		e.Action, e.Provisioner = UIProvision, l.name(hook.Get("provisioner").Str)
	}
	return e
}

// jsonTurn reads the start or the end of what has no id.
func jsonTurn(l *line, node *Node, stage, action string) Event {
	if !node.IsInstance() || !isStartOrEnd(stage) {
		return nil
	}
	return &UILine{Pos: l.Pos, Node: node, Action: action, End: stage != "start", Elapsed: -1}
}

func isStartOrEnd(stage string) bool {
	return stage == "start" || stage == "complete" || stage == "errored"
}
