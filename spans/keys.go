package spans

// The values of [KeyFormatVersion] in the traces that this release builds. Only
// a group needs the later one, so earlier releases can still open a single run.
const (
	FormatVersion      = 1
	GroupFormatVersion = 2
)

// The attributes that carry a Span's own fields in OTLP. They never appear in
// [Span.Attrs].
const (
	KeyKind   = "tfspan.kind"
	KeyTiming = "tfspan.timing"
	KeyMatch  = "tfspan.match"
	KeyLine   = "tfspan.log.line"
)

// Attributes of a run.
const (
	KeyCommand         = "terraform.command"       // "apply", "state list"; absent when the log does not say
	KeyCommandInferred = "tfspan.command.inferred" // true when the command is taken from what the run did
	KeyParallelism     = "terraform.parallelism"   // integer; on commands that walk a graph
	KeyLogLevel        = "tfspan.log.level"        // the most verbose level seen: "TRACE", "DEBUG", "INFO", "WARN" or "ERROR"
	KeyFormatVersion   = "tfspan.format.version"   // integer
	KeyPrunedSpans     = "tfspan.pruned_spans"     // integer; absent when nothing was pruned
	KeyInterrupted     = "tfspan.interrupted"      // true after Ctrl-C
	KeyExitCode        = "process.exit.code"       // integer; known only when tfspan ran the command
)

// Attributes of a run in a [Group].
const (
	KeyUnit       = "tfspan.unit"             // the path of its unit, or else the name of its log
	KeyDependsOn  = "tfspan.unit.depends_on"  // the units that its unit depends on, a line each
	KeyOrderKnown = "tfspan.unit.order_known" // true when [KeyDependsOn] has them all, else absent
	KeyLauncher   = "tfspan.launcher"         // "terragrunt" when that started the run
)

// KeyTimesUnreliable is true on a run whose log has a fault of time that could
// not be repaired, and otherwise absent. Nothing follows from its durations.
const KeyTimesUnreliable = "tfspan.times_unreliable"

// KeyInterleavedRuns is on a [Run] that stands for several, which wrote to one log
// at the same time, and is how many. Its children are the calls that have both
// their ends in the log. Whatever else those runs did is not known.
const KeyInterleavedRuns = "tfspan.interleaved_runs"

// KeyWarnings is on a run whose conversion had warnings. It has a line for each:
// the number of a log line, a colon, a space and the message. See [Span.Warnings].
const KeyWarnings = "tfspan.warnings"

// The attributes that say why a run was slow. They follow from the rest of the
// trace, so they have no part in its ids.
const (
	KeyCauseCode     = "tfspan.cause.code"      // on a run that has a cause: the first one's code
	KeyCauseSubject  = "tfspan.cause.subject"   // its subject
	KeyCauseSavingMS = "tfspan.cause.saving_ms" // integer: how much sooner the run would have ended without it
	KeyOnPath        = "tfspan.on_path"         // true on the spans that set the run's length, else absent
)

// Attributes of a provider process.
const (
	KeyPID             = "process.pid" // integer
	KeyProviderAddress = "terraform.provider.address"
	KeyProviderAlias   = "terraform.provider.alias"
)

// Attributes of resources and RPCs.
const (
	KeyPhase     = "terraform.phase"            // on both, and on phases: a phase's name
	KeyAddress   = "terraform.resource.address" // on a resource, whose name it also is
	KeyModule    = "terraform.resource.module"  // on a resource outside the root module: the start of its address, such as `module.app["blue"]`
	KeyType      = "terraform.resource.type"    // on both
	KeyAction    = "terraform.resource.action"  // on a resource: "create", "read", "update", "replace", "delete", "import", "forget", "invoke" or "no-op"
	KeyQueuedMS  = "tfspan.queued_ms"           // on a resource, integer: how long it was ready before it got a slot; absent when the log does not show it
	KeyRequestID = "terraform.request_id"       // on an RPC
	KeyRPCMethod = "rpc.method"                 // on an RPC: its protocol 6 name
)

// Attributes of an HTTP call.
const (
	KeyHTTPMethod    = "http.request.method"
	KeyHTTPStatus    = "http.response.status_code" // integer
	KeyResendCount   = "http.request.resend_count" // integer; 1 on the first retry, absent on a first attempt
	KeyServerAddress = "server.address"
	KeyURL           = "url.full"
	KeyRegion        = "cloud.region"
	KeyAWSRequestID  = "aws.request_id"
	KeyErrorType     = "error.type"
	KeyThrottled     = "tfspan.throttled"      // true, or absent
	KeyRetryAfterMS  = "tfspan.retry_after_ms" // integer; the wait that the response asked for
)

// Attributes that explain a [Match].
const (
	// KeyEvidence says what tied a call to its parent, or an RPC to its resource.
	KeyEvidence = "tfspan.match.evidence"
	// These are true or absent, and say what makes a call a [Guess].
	KeyParentGuessed   = "tfspan.match.parent_guessed"
	KeyResponseGuessed = "tfspan.match.response_guessed"
)

// The values of [KeyEvidence], from the strongest.
const (
	EvidenceRequestID   = "request_id"  // the call's lines carry the RPC's id
	EvidenceIdentity    = "identity"    // it concerns the resource's object
	EvidenceElimination = "elimination" // nothing else can have made it
	EvidenceFit         = "fit"         // its times, its kind of object or its name suit the resource best
)

// KeyOperation is on a call that has a part in a long-running operation.
const KeyOperation = "tfspan.operation"

// The values of [KeyOperation].
const (
	OperationStart = "start" // its response announced the operation
	OperationPoll  = "poll"  // it asks whether the operation is done
)

// KeyWaitReason is the attribute that says what a wait was for.
const KeyWaitReason = "tfspan.wait.reason"

// The values of [KeyWaitReason].
const (
	WaitBackoff      = "backoff"       // between a failed attempt and its retry
	WaitPoll         = "poll"          // between a waiter's calls
	WaitLock         = "lock"          // for the state lock
	WaitProviderLock = "provider_lock" // for a lock inside the provider, which another resource holds
	WaitApproval     = "approval"      // at the prompt
	WaitRemote       = "remote"        // for a plan or an apply that a backend runs on its own machines
	WaitDependency   = "dependency"    // for a provider or a value of which an excerpt shows no more
)

// KeyStep is the attribute that says what sort of work a step was.
const KeyStep = "tfspan.step"

// The values of [KeyStep].
const (
	StepBuildGraph      = "build_graph"
	StepReadState       = "read_state"
	StepSaveState       = "save_state"
	StepInstallProvider = "install_provider"
	StepInstallModule   = "install_module"
	StepProvisioner     = "provisioner"
	StepEvaluate        = "evaluate" // a slow variable, local or output
)

// The names of phases. A destroy is a plan and an apply.
const (
	PhaseStartUp     = "start up"
	PhaseLoadSchemas = "load schemas"
	PhaseInit        = "init"
	PhaseInput       = "input" // before 0.12
	PhaseValidate    = "validate"
	PhaseRefresh     = "refresh" // before 0.14, after which it is part of the plan
	PhasePlan        = "plan"
	PhaseApply       = "apply"
	PhaseImport      = "import"
	PhaseEval        = "eval"
)
