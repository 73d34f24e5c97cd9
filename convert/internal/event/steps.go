package event

import "strings"

// The lines by which core shows what a resource instance is doing. Each prefix
// is followed by the address.
var stepPatterns = []corePattern{
	{"Validating config for ", step(Planning)},
	{"Resolving provider key for ", step(Working)},
	{"readResourceInstanceState: reading state for ", step(Working)},
	{"readResourceInstanceStateDeposed: reading state for ", step(Working)},
	{"EvalReadState: reading state for ", step(Working)},
	{"ephemeralResourceOpen: opening ", step(Working)},
	// OpenEphemeralResourceInstance: Re-validating config for ephemeral.random_password.db
	{"OpenEphemeralResourceInstance: Re-validating config for ", step(Working)},
	// OpenEphemeralResourceInstance: ephemeral.random_password.db configuration is complete, so calling the provider
	{"OpenEphemeralResourceInstance: ", step(Working)},
	{"openEphemeralResource: Re-validating config for ", step(Working)},
	{"openEphemeralResource: ", step(Working)},
	// planDataSource: data.aws_ami.base configuration is fully known, at least one dependency has changes pending
	{"planDataSource: ", step(Working)},
	// upgradeResourceState: schema version of aws_iam_role.task is still 0; calling provider "aws" for any other minor fixups
	{"upgradeResourceState: schema version of ", step(Upgrading)},
	{"UpgradeResourceState: schema version of ", step(Upgrading)},
	{"upgradeResourceState: upgrading state for ", step(Upgrading)},
	{"UpgradeResourceState: upgrading state for ", step(Upgrading)},
	{"transformResourceState: schema version of ", step(Upgrading)},
	{"transformResourceState: upgrading state for ", step(Upgrading)},
	{"NodeAbstractResourceInstance.refresh for ", step(Refreshing)},
	// refresh: aws_iam_role.task: no state, so not refreshing
	{"refresh: ", step(NoRefresh)},
	{"Re-validating config for ", step(Planning)},
	{"readDataSource: Re-validating config for ", step(Planning)},
	{"EvalReadData: Re-validating config for ", step(Planning)},
	// readDataSource: data.aws_ami.base configuration is complete, so reading from provider
	{"readDataSource: ", step(Reading)},
	{"EvalReadData: ", step(Reading)},
	// NodePlannableResourceInstance: listing resources for list.aws_instance.all
	{"NodePlannableResourceInstance: listing resources for ", step(Working)},
	{"Starting apply for ", step(ApplyStarted)},
	{"NodeAbstractResourceInstance.writeResourceInstanceState to ", stateWrittenLine},
	{"EvalWriteState: writing current state object for ", step(Returned)},
	{"EvalWriteState: removing state object for ", step(Returned)},
	// writeChange: recorded DeleteThenCreate change for aws_iam_role.task
	{"writeChange: recorded ", actionStep(Planned)},
	{"EvalWriteDiff: recorded ", actionStep(Planned)},
	// readDiff: Read Create change from plan for aws_iam_role.task
	{"readDiff: Read ", actionStep(Working)},
	{"EvalReadDiff: Read ", actionStep(Working)},
	{"graphNodeImportState: import ", importedLine},
	{"Provider \"", legacyWarningLine},
	{"applyProvisioners: provisioning ", provisioningLine},
	{"EvalApplyProvisioners: provisioning ", provisioningLine},
	{"apply: ", oldApplyLine},
}

func step(kind StepKind) pattern {
	return func(l *line, rest string) Event { return l.step(kind, rest, "") }
}

func actionStep(kind StepKind) pattern {
	return func(l *line, rest string) Event {
		action, rest, _ := strings.Cut(rest, " ")
		_, address, _ := strings.Cut(rest, " for ")
		return l.step(kind, address, actions[action])
	}
}

// actions maps the names in the log, and in -json output, to those in spans.
var actions = map[string]string{
	"Create": "create", "Read": "read", "Update": "update", "Delete": "delete", "NoOp": "no-op", "Forget": "forget",
	"DeleteThenCreate": "replace", "CreateThenDelete": "replace", "CreateThenForget": "replace", "ForgetThenCreate": "replace",
	"create": "create", "read": "read", "update": "update", "delete": "delete", "noop": "no-op", "remove": "forget",
	"replace": "replace", "import": "import",
}

// step returns a step of the address, quoted or not, at the start of text.
func (l *line) step(kind StepKind, text, detail string) Event {
	read := l.resource
	if strings.HasPrefix(text, `"`) {
		read = l.quotedNode
	}
	node, rest := read(text)
	if node == nil || node.Kind != ResourceNode || l.endsInCut() && !strings.ContainsAny(rest[:min(1, len(rest))], " :,") {
		return nil
	}
	return &ResourceStep{l.Pos, node, kind, detail}
}

// workingState for aws_iam_role.task
func stateWrittenLine(l *line, text string) Event {
	_, address, _ := strings.Cut(text, " for ")
	return l.step(Returned, address, "")
}

// aws_sns_topic.events "arn:aws:sns:…" produced instance object of type aws_sns_topic
func importedLine(l *line, text string) Event { return l.step(Imported, text, "import") }

// aws_iam_role.task: applying the planned Create change
func applyingLine(l *line, text string) Event {
	if at := strings.LastIndex(text, ": applying the planned "); at > 0 {
		action, _, _ := strings.Cut(text[at+len(": applying the planned "):], " ")
		return l.step(Applying, text, actions[action])
	}
	return nil
}

// apply: aws_iam_user.default: executing Apply
func oldApplyLine(l *line, text string) Event {
	if strings.HasSuffix(text, ": executing Apply") {
		return l.step(Applying, text, "")
	}
	return nil
}

// These warnings are the only sign of an RPC's end that core logs at DEBUG.
//
//	Provider "aws" produced an invalid plan for aws_iam_role.task, but we are tolerating it …
//	Provider "aws" produced an unexpected new value for aws_iam_role.task, but we are tolerating it …
//	Provider "aws" produced an unexpected new value for aws_iam_role.task during refresh.
func legacyWarningLine(l *line, text string) Event {
	if _, address, ok := strings.Cut(text, " produced an invalid plan for "); ok {
		return l.step(PlanReturned, address, "")
	}
	if _, address, ok := strings.Cut(text, " produced an unexpected new value for "); ok {
		return l.step(Returned, address, "")
	}
	return nil
}

// terraform_data.hook with "local-exec"
func provisioningLine(l *line, text string) Event {
	if at := strings.LastIndex(text, ` with "`); at > 0 {
		return l.step(Provisioning, text, l.name(strings.TrimSuffix(text[at+len(` with "`):], `"`)))
	}
	return nil
}
