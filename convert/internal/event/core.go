package event

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/spans"
)

// A corePattern is the start of one of core's messages and what to do with the
// rest of it.
type corePattern struct {
	prefix string
	decode func(d *Decoder, rest string)
}

// corePatterns holds every pattern under its first byte.
var corePatterns [256][]corePattern

func init() {
	for _, table := range [][]corePattern{runPatterns, graphPatterns, markPatterns, workPatterns} {
		for _, p := range table {
			corePatterns[p.prefix[0]] = append(corePatterns[p.prefix[0]], p)
		}
	}
}

func (d *Decoder) coreLine() {
	text := d.rec.Head()
	if d.wantTick && !isCoreHTTP(text) {
		d.wantTick = false
		d.emit(&Milestone{Pos: d.pos, Kind: Tick})
	}
	if text == "" {
		return
	}
	for _, p := range corePatterns[text[0]] {
		if rest, ok := strings.CutPrefix(text, p.prefix); ok {
			p.decode(d, rest)
			return
		}
	}
	if d.rec.Level != record.Trace {
		d.unprefixedLine(text)
	}
}

// unprefixedLine handles the messages that start with a name. None is at TRACE.
func (d *Decoder) unprefixedLine(text string) {
	if path, ok := strings.CutSuffix(text, ": plugin process exited"); ok {
		d.oldPluginExit(path)
		return
	}
	if _, rest, ok := strings.Cut(text, "eval: "); ok {
		d.evalError(rest)
		return
	}
	d.applyingLine(text)
}

var runPatterns = []corePattern{
	// CLI command args: []string{"apply", "-parallelism=4"}
	{"CLI command args: ", (*Decoder).commandArgs},
	// backend/local: starting Apply operation
	{"backend/local: starting ", milestone(OperationStarted, "")},
	{"backend/local: plan calling ", (*Decoder).phaseCalled},
	{"backend/local: apply calling ", (*Decoder).phaseCalled},
	{"backend/local: plan operation completed", milestone(Completed, "")},
	{"statemgr.Filesystem: unlocking ", milestone(Completed, "")},
	{"statemgr.Filesystem: removing lock metadata", milestone(Completed, "")},
	{"waiting for all plugin processes to complete", milestone(Completed, "")},
	// LoadSchemas: retrieving schema for provider type "registry.terraform.io/hashicorp/aws"
	{"LoadSchemas: retrieving schema", milestone(LoadingSchemas, "")},
	// Building and walking plan graph for NormalMode
	{"Building and walking ", phaseMilestone(BuildingGraph)},
	// terraform: building graph: GraphTypePlanDestroy
	{"terraform: building graph: GraphType", phaseMilestone(BuildingGraph)},
	{"terraform: building graph: ", milestone(BuildingGraph, "")},
	// Starting graph walk: walkApply
	{"Starting graph walk: walk", phaseMilestone(WalkStarted)},
	{"building apply graph to check for errors", milestone(CheckingPlan, "")},
	{"no planned changes, skipping apply graph check", milestone(NothingToApply, "")},
	// command: asking for input: "\nDo you want to perform these actions?"
	{"command: asking for input: ", (*Decoder).prompt},
	{"terraform: Stop called", milestone(Interrupted, "")},
	{"tofu: Stop called", milestone(Interrupted, "")},
	// State storage *statemgr.Filesystem declined to persist a state snapshot
	{"State storage ", milestone(ChangeDone, "")},
	// Starting plugin: /usr/local/bin/terraform-provider-aws []string{"/usr/local/bin/terraform-provider-aws"}
	{"Starting plugin: ", (*Decoder).oldPluginStart},
}

func milestone(kind MilestoneKind, phase string) func(*Decoder, string) {
	return func(d *Decoder, _ string) { d.emit(&Milestone{Pos: d.pos, Kind: kind, Phase: phase}) }
}

func phaseMilestone(kind MilestoneKind) func(*Decoder, string) {
	return func(d *Decoder, rest string) { d.emit(&Milestone{Pos: d.pos, Kind: kind, Phase: phaseOf(rest)}) }
}

// backend/local: apply calling Refresh
func (d *Decoder) phaseCalled(rest string) {
	if phase := phaseOf(rest); phase != "" {
		d.emit(&Milestone{Pos: d.pos, Kind: PhaseCalled, Phase: phase})
	}
}

// phaseOf returns the phase of a graph or a walk, such as "PlanDestroy", or "".
func phaseOf(operation string) string {
	operation = strings.ToLower(operation[:min(len(operation), 16)])
	if strings.HasPrefix(operation, "destroy") {
		return spans.PhaseApply
	}
	for _, phase := range []string{
		spans.PhaseValidate, spans.PhasePlan, spans.PhaseApply, spans.PhaseRefresh,
		spans.PhaseImport, spans.PhaseEval, spans.PhaseInput, spans.PhaseInit,
	} {
		if strings.HasPrefix(operation, phase) {
			return phase
		}
	}
	return ""
}

// prompt notes a question about the plan. Other prompts ask for variables.
func (d *Decoder) prompt(question string) {
	if strings.Contains(question, "Do you ") || strings.Contains(question, "Would you ") {
		d.emit(&Milestone{Pos: d.pos, Kind: Prompted})
	}
}
