package event

import "strings"

// The lines by which core shows what a resource instance is doing. Each prefix
// is followed by the address.
var markPatterns = []corePattern{
	{"Validating config for ", mark(Planning)},
	{"Resolving provider key for ", mark(Working)},
	{"readResourceInstanceState: reading state for ", mark(Working)},
	{"readResourceInstanceStateDeposed: reading state for ", mark(Working)},
	{"EvalReadState: reading state for ", mark(Working)},
	{"ephemeralResourceOpen: opening ", mark(Working)},
	// planDataSource: data.aws_ami.base configuration is fully known, at least one dependency has changes pending
	{"planDataSource: ", mark(Working)},
	// upgradeResourceState: schema version of aws_iam_role.task is still 0; calling provider "aws" for any other minor fixups
	{"upgradeResourceState: schema version of ", mark(Upgrading)},
	{"UpgradeResourceState: schema version of ", mark(Upgrading)},
	{"upgradeResourceState: upgrading state for ", mark(Upgrading)},
	{"UpgradeResourceState: upgrading state for ", mark(Upgrading)},
	{"NodeAbstractResourceInstance.refresh for ", mark(Refreshing)},
	// refresh: aws_iam_role.task: no state, so not refreshing
	{"refresh: ", mark(NoRefresh)},
	{"Re-validating config for ", mark(Planning)},
	{"readDataSource: Re-validating config for ", mark(Planning)},
	{"EvalReadData: Re-validating config for ", mark(Planning)},
	// readDataSource: data.aws_ami.base configuration is complete, so reading from provider
	{"readDataSource: ", mark(Reading)},
	{"EvalReadData: ", mark(Reading)},
	{"Starting apply for ", mark(ApplyStarted)},
	{"NodeAbstractResourceInstance.writeResourceInstanceState to ", (*Decoder).stateWrittenLine},
	{"EvalWriteState: writing current state object for ", mark(Returned)},
	{"EvalWriteState: removing state object for ", mark(Returned)},
	// writeChange: recorded DeleteThenCreate change for aws_iam_role.task
	{"writeChange: recorded ", actionMark(Planned)},
	{"EvalWriteDiff: recorded ", actionMark(Planned)},
	// readDiff: Read Create change from plan for aws_iam_role.task
	{"readDiff: Read ", actionMark(Working)},
	{"EvalReadDiff: Read ", actionMark(Working)},
	{"graphNodeImportState: import ", (*Decoder).importedLine},
	{"Provider \"", (*Decoder).legacyWarningLine},
	{"applyProvisioners: provisioning ", (*Decoder).provisioningLine},
	{"EvalApplyProvisioners: provisioning ", (*Decoder).provisioningLine},
	{"apply: ", (*Decoder).oldApplyLine},
}

func mark(kind MarkKind) func(*Decoder, string) {
	return func(d *Decoder, rest string) { d.mark(kind, rest, "") }
}

func actionMark(kind MarkKind) func(*Decoder, string) {
	return func(d *Decoder, rest string) {
		action, rest, _ := strings.Cut(rest, " ")
		_, address, _ := strings.Cut(rest, " for ")
		d.mark(kind, address, actions[action])
	}
}

// actions maps the names in the log, and in -json output, to those in spans.
var actions = map[string]string{
	"Create": "create", "Read": "read", "Update": "update", "Delete": "delete", "NoOp": "no-op", "Forget": "forget",
	"DeleteThenCreate": "replace", "CreateThenDelete": "replace", "CreateThenForget": "replace", "ForgetThenCreate": "replace",
	"create": "create", "read": "read", "update": "update", "delete": "delete", "noop": "no-op", "remove": "forget",
	"replace": "replace", "import": "import",
}

// mark emits a mark for the address, quoted or not, at the start of text.
func (d *Decoder) mark(kind MarkKind, text, detail string) {
	read := d.resource
	if strings.HasPrefix(text, `"`) {
		read = d.quotedNode
	}
	node, rest := read(text)
	if node == nil || node.Kind != ResourceNode || d.endsInCut() && !strings.ContainsAny(rest[:min(1, len(rest))], " :,") {
		return
	}
	d.emit(&Mark{d.pos, node, kind, detail})
}

// workingState for aws_iam_role.task
func (d *Decoder) stateWrittenLine(text string) {
	_, address, _ := strings.Cut(text, " for ")
	d.mark(Returned, address, "")
}

// aws_sns_topic.events "arn:aws:sns:…" produced instance object of type aws_sns_topic
func (d *Decoder) importedLine(text string) { d.mark(Imported, text, "import") }

// aws_iam_role.task: applying the planned Create change
func (d *Decoder) applyingLine(text string) {
	if at := strings.LastIndex(text, ": applying the planned "); at > 0 {
		action, _, _ := strings.Cut(text[at+len(": applying the planned "):], " ")
		d.mark(Applying, text, actions[action])
	}
}

// apply: aws_iam_user.default: executing Apply
func (d *Decoder) oldApplyLine(text string) {
	if strings.HasSuffix(text, ": executing Apply") {
		d.mark(Applying, text, "")
	}
}

// These warnings are the only sign of an RPC's end that core logs at DEBUG.
//
//	Provider "aws" produced an invalid plan for aws_iam_role.task, but we are tolerating it …
//	Provider "aws" produced an unexpected new value for aws_iam_role.task, but we are tolerating it …
//	Provider "aws" produced an unexpected new value for aws_iam_role.task during refresh.
func (d *Decoder) legacyWarningLine(text string) {
	if _, address, ok := strings.Cut(text, " produced an invalid plan for "); ok {
		d.mark(PlanReturned, address, "")
	} else if _, address, ok := strings.Cut(text, " produced an unexpected new value for "); ok {
		d.mark(Returned, address, "")
	}
}

// terraform_data.hook with "local-exec"
func (d *Decoder) provisioningLine(text string) {
	if at := strings.LastIndex(text, ` with "`); at > 0 {
		d.mark(Provisioning, text, d.name(strings.TrimSuffix(text[at+len(` with "`):], `"`)))
	}
}
