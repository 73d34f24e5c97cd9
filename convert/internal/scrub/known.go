package scrub

// coreForms are the messages of Terraform's own that a trace is built from. Of
// those with the same first byte, the first that matches is taken.
var coreForms = newForms(
	// The start of a run.
	`Terraform version: |{version}`,
	`OpenTofu version: |{version}`,
	`Go runtime version: |{version}`,
	`OpenTelemetry: `,
	`Adding temp file log sink`,
	`CLI args: {program}`,
	`CLI command args: {args}`,
	`TF_CLI_ARGS value: {shell}`,
	`TF_CLI_ARGS_{word} value: {shell}`,

	// Its turns.
	`backend/local: starting |{word} operation`,
	`backend/local: plan calling {word}`,
	`backend/local: apply calling {word}`,
	`backend/local: plan operation completed`,
	`backend/remote: starting {word} operation`,
	`cloud: starting {word} operation`,
	`Service discovery for `,
	`statemgr.Filesystem: unlocking `,
	`statemgr.Filesystem: removing lock metadata`,
	`waiting for all plugin processes to complete`,
	`LoadSchemas: retrieving schema| for provider type "{source}"`,
	`Building and walking {word}| graph`,
	`terraform: building graph: |{word}`,
	`Starting graph walk: {word}`,
	`building apply graph to check for errors`,
	`no planned changes, skipping apply graph check`,
	`command: asking for input: {_}Do you `,
	`command: asking for input: {_}Would you `,
	`terraform: Stop called`,
	`tofu: Stop called`,
	`State storage |{gotype} declined to persist a state snapshot`,
	`Starting plugin: {binary} []string{{builtin}`,
	`Starting plugin: {binary}`,

	// The graph.
	`vertex {"node"}: starting visit| ({gotype})`,
	`vertex {"node"}: visit complete|, with errors`,
	`vertex {"node"}: expanding |dynamic subgraph`,
	`vertex {"node"} error: {error}`,
	`vertex {"node"}, waiting for: {"node"}`,
	`vertex {node}, got dep: {node}`,
	`vertex root.{rooted}: walking`,
	`vertex root.{rooted}: expanding`,
	`vertex 'root.{rooted}': walking`,
	`vertex 'root.{rooted}': expanding`,
	`dag/walk: vertex {"node"} is waiting for {"node"}`,
	`dag/walk: vertex {"node"}, waiting for: {"node"}`,
	`[{word}] Exiting eval tree: {node}`,
	`ProviderTransformer: {"node"} ({gotype}) needs exactly {node}`,
	`ProviderTransformer: {"node"} ({gotype}) needs {node}`,
	`ReferenceTransformer: {"node"} references: {nodes}`,
	`DestroyEdgeTransformer: {node} has stored dependency of {node}`,
	`DestroyEdgeTransformer{_}: {node} has stored dependency of {node}`,
	`BuiltinEvalContext: Initialized "{_}" provider for {node}`,

	// What an instance is doing.
	`Validating config for {address}`,
	`Resolving provider key for {address}`,
	`readResourceInstanceState: reading state for {address}`,
	`readResourceInstanceStateDeposed: reading state for {address}`,
	`EvalReadState: reading state for {address}`,
	`ephemeralResourceOpen: opening {address}`,
	`OpenEphemeralResourceInstance: Re-validating config for {address}`,
	`OpenEphemeralResourceInstance: {address}| configuration is complete, so calling the provider`,
	`openEphemeralResource: Re-validating config for {address}`,
	`openEphemeralResource: {address}`,
	`planDataSource: {address}| configuration is fully known, at least one dependency has changes pending`,
	`upgradeResourceState: schema version of {address}| is still {number}`,
	`UpgradeResourceState: schema version of {address}| is still {number}`,
	`transformResourceState: schema version of {address}| is still {number}`,
	`upgradeResourceState: upgrading state for {address}`,
	`UpgradeResourceState: upgrading state for {address}`,
	`transformResourceState: upgrading state for {address}`,
	`NodeAbstractResourceInstance.refresh for {address}`,
	`refresh: {address}|: no state, so not refreshing`,
	`Re-validating config for {address}`,
	`readDataSource: Re-validating config for {address}`,
	`EvalReadData: Re-validating config for {address}`,
	`readDataSource: {address}| configuration is complete, so reading from provider`,
	`EvalReadData: {address}| configuration is complete, so reading from provider`,
	`NodePlannableResourceInstance: listing resources for {address}`,
	`Starting apply for {address}`,
	`NodeAbstractResourceInstance.writeResourceInstanceState to {word} for {address}`,
	`EvalWriteState: writing current state object for {address}`,
	`EvalWriteState: removing state object for {address}`,
	`writeChange: recorded {word} change for {address}`,
	`writeChange: recorded {word} {_} for {address}`,
	`EvalWriteDiff: recorded {word} change for {address}`,
	`readDiff: Read {word} change from plan for {address}`,
	`EvalReadDiff: Read {word} change from plan for {address}`,
	`graphNodeImportState: import {address}`,
	`Provider "{source}" produced an invalid plan for {address}|, but we are tolerating it`,
	`Provider "{source}" produced an unexpected new value for {address}|, but we are tolerating it`,
	`applyProvisioners: provisioning {address} with "{word}"`,
	`EvalApplyProvisioners: provisioning {address} with "{word}"`,
	`apply: {address}: executing Apply`,

	// Terraform's own work.
	`backend/local: requesting state lock`,
	`backend/local: reading remote state`,
	`backend/local: populating `,
	`backend/local: retrieving local state snapshot`,
	`statemgr.Filesystem: writing snapshot at `,
	`states/remote: state read serial is|: {number}; serial is: {number}`,
	`Module installer: begin {module}`,
	`Module installer: {_}installed `,
	`providercache.Dir.InstallPackage: installing {source}| {version}`,
	`providercache.fillMetaCache: scanning`,
	`HTTP client {method} request to {url}`,
	`HTTP remote state request for {_} returned status code: {number}`,
)

// nameFirstForms are core's messages that begin with a name. None is at TRACE.
var nameFirstForms = newForms(
	`{address}: applying the planned {word}| change`,
	`{node}: applying the planned {word}| change`,
	`{binary}: plugin process exited`,
)

// evalErrorForms are the errors of a release before 0.14.
var evalErrorForms = newForms(`{_}eval: {gotype}, err: {error}`)

// retryForms are the lines of go-retryablehttp.
var retryForms = newForms(
	`{method} {url} (status: {number}): retrying in {duration} ({number} left)`,
	`{method} {url} request failed: {error}`,
	`{method} {url}: retrying in {duration} ({number} left)`,
	`{method} {url}`,
)

var backendForms = newForms(
	`Attempting to lock| remote state`,
	`Locking remote state`,
	`Downloading remote state`,
	`Uploading remote state`,
)

// hostForms are what go-plugin says of a process. Their fields are in hostFields.
var hostForms = newForms(
	`configuring client automatic mTLS`,
	`starting plugin: {binary} []string{{builtin}`,
	`starting plugin`,
	`plugin started`,
	`using plugin`,
	`plugin process exited`,
	`{binary}: plugin process exited`,
)

// pluginForms are a provider's messages, but for those about calls.
var pluginForms = newForms(
	`Locking "{name}"`,
	`Locked "{name}"`,
	`Waiting for state to become: [success]`,
	`Waiting for state to become: `,
	`Waiting {duration} before next try`,
	`Retry Transport: Waiting {duration}| before trying request again`,
	`Rate limit {_} reached, sleeping for {duration}`,
	`Abuse detection mechanism triggered, sleeping for {duration}| before retrying`,
	`Sleeping {duration} between |operations`,
	`Sleeping {duration} before retry| attempt number {number}`,
	`Will retry {_} in {duration}, {_} rate limited`,
	`DEBUG {_} waiting {duration} before retrying operation`,
	`retrying request`,
	`panic: {error}`,
	`fatal error: {error}`,
	`Plugin address: `,
	`plugin: plugin address`,
	`plugin address`,
)

// outputForms are the lines of Terraform's output that say how a run went.
var outputForms = newForms(
	`Apply complete!| Resources: {number} added, {number} changed, {number} destroyed.`,
	`Destroy complete!| Resources: {number} destroyed.`,
	`Apply cancelled.`,
	`Destroy cancelled.`,
	`Plan: |{number} to add, {number} to change, {number} to destroy.`,
	`Changes to Outputs:`,
	`No changes. |Your infrastructure matches the configuration.`,
	`Running plan in `,
	`Running apply in `,
	`panic: {error}`,
	`Error: {error}`,
	`│ Error: {error}`,
)
