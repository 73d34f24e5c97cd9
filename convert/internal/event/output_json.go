package event

import (
	"strings"

	"github.com/tidwall/gjson"
)

// jsonOutput decodes a line of -json output.
//
//	{"@module":"terraform.ui",…,"hook":{"resource":{"addr":"aws_iam_role.task",…},"action":"create","id_value":"task"},"type":"apply_complete"}
func (d *Decoder) jsonOutput() {
	operation, stage, _ := strings.Cut(d.field("type"), "_")
	switch operation {
	case "apply", "refresh", "provision":
		d.jsonHook(operation, stage, gjson.Parse(d.field("hook")))
	case "diagnostic":
		if diagnostic := gjson.Parse(d.field("diagnostic")); diagnostic.Get("severity").Str == "error" {
			node, _ := d.resource(diagnostic.Get("address").Str)
			d.emit(&Failure{Pos: d.pos, Node: node, Summary: d.summary(diagnostic.Get("summary").Str), Printed: true})
		}
	case "change":
		if done := gjson.Get(d.field("changes"), "operation").Str; done == "apply" || done == "destroy" {
			d.emit(&Milestone{Pos: d.pos, Kind: Completed})
		}
	}
}

func (d *Decoder) jsonHook(operation, stage string, fields gjson.Result) {
	node, _ := d.resource(fields.Get("resource.addr").Str)
	if node == nil || stage != "start" && stage != "complete" && stage != "errored" {
		return
	}
	hook := &Hook{Pos: d.pos, Node: node, End: stage != "start", Elapsed: -1, ID: newID(fields.Get("id_value").Str)}
	switch operation {
	case "apply":
		hook.Action = actions[fields.Get("action").Str]
	case "refresh":
		hook.Action = HookRefresh
	default:
		hook.Action, hook.Provisioner = HookProvision, d.name(fields.Get("provisioner").Str)
	}
	d.emit(hook)
}
