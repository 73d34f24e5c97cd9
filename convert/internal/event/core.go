package event

import (
	"cmp"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/spans"
)

// A pattern reads the rest of a message whose start is known. It may return nil.
type pattern func(l *line, rest string) Event

// A corePattern is the start of one of core's messages and how to read the
// rest. One with no way to read it is an exception to a later, shorter one.
type corePattern struct {
	prefix string
	read   pattern
}

// corePatterns holds every pattern under its first byte.
var corePatterns [256][]corePattern

func init() {
	for _, table := range [][]corePattern{runPatterns, graphPatterns, stepPatterns, workPatterns} {
		for _, p := range table {
			corePatterns[p.prefix[0]] = append(corePatterns[p.prefix[0]], p)
		}
	}
}

// findCorePattern returns nil for a message that has none.
func findCorePattern(text string) (read pattern, rest string) {
	if text == "" {
		return nil, ""
	}
	for _, p := range corePatterns[text[0]] {
		if rest, ok := strings.CutPrefix(text, p.prefix); ok {
			return p.read, rest
		}
	}
	return nil, ""
}

func coreLine(l *line) Event {
	text := l.rec.Head()
	if read, rest := findCorePattern(text); read != nil {
		return read(l, rest)
	}
	if l.rec.Level == record.Trace {
		return nil
	}
	// The rest start with a name, and none is at TRACE.
	if path, ok := strings.CutSuffix(text, ": plugin process exited"); ok {
		return oldPluginExit(l, path)
	}
	if _, message, ok := CutEvalError(l.rec); ok {
		return evalError(l, message)
	}
	return applyingLine(l, text)
}

var runPatterns = []corePattern{
	// CLI args: []string{"tofu", "apply"}
	{"CLI args: ", argList(typedArgs)},
	// TF_CLI_ARGS_apply value: "-parallelism=4"
	{"TF_CLI_ARGS", argVariable},
	// CLI command args: []string{"apply", "-parallelism=4"}
	{"CLI command args: ", argList(mergedArgs)},
	// backend/local: starting Apply operation
	{"backend/local: starting ", milestone(OperationStarted, "")},
	// Service discovery for registry.terraform.io at https://registry.terraform.io/.well-known/terraform.json
	{"Service discovery for ", milestone(Unsettled, "")},
	// cloud: starting Plan operation
	{"cloud: starting ", remoteOperation},
	{"backend/remote: starting ", remoteOperation},
	{"backend/local: plan calling ", phaseCalled},
	{"backend/local: apply calling ", phaseCalled},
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
	{"command: asking for input: ", prompt},
	{"terraform: Stop called", milestone(Interrupted, "")},
	{"tofu: Stop called", milestone(Interrupted, "")},
	// State storage *statemgr.Filesystem declined to persist a state snapshot
	{"State storage ", milestone(ChangeDone, "")},
	// Starting plugin: /usr/local/bin/terraform-provider-aws []string{"/usr/local/bin/terraform-provider-aws"}
	{"Starting plugin: ", oldPluginStart},
}

func milestone(kind MilestoneKind, phase string) pattern {
	return func(l *line, _ string) Event { return &Milestone{Pos: l.Pos, Kind: kind, Phase: phase} }
}

func phaseMilestone(kind MilestoneKind) pattern {
	return func(l *line, rest string) Event { return &Milestone{Pos: l.Pos, Kind: kind, Phase: phaseOf(rest)} }
}

// backend/local: apply calling Refresh
func phaseCalled(l *line, rest string) Event {
	if phase := phaseOf(rest); phase != "" {
		return &Milestone{Pos: l.Pos, Kind: PhaseCalled, Phase: phase}
	}
	return nil
}

// Apply operation
// Query operation
func remoteOperation(l *line, rest string) Event {
	if !strings.HasSuffix(rest, " operation") {
		return nil
	}
	return &Milestone{Pos: l.Pos, Kind: SentAway, Phase: cmp.Or(phaseOf(rest), spans.PhasePlan)}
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
func prompt(l *line, question string) Event {
	if strings.Contains(question, "Do you ") || strings.Contains(question, "Would you ") {
		return &Milestone{Pos: l.Pos, Kind: Prompted}
	}
	return nil
}
