package analysis

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/spans"
)

// A situation is what advice can depend on. In a [tip], an empty field matches
// anything, and the operation matches a part of the call's name.
type situation struct {
	code, provider, typeName, operation, method string
	// making restricts a tip to work that is not a deletion.
	making bool
}

// A tip is the advice for a situation.
type tip struct {
	situation
	advice string
}

// tips holds the advice that names a provider's own settings. The first that
// fits is given, and [narrator.generalAdvice] if none does.
var tips = []tip{
	{situation{provider: "proxmox", operation: "/agent/"},
		"The provider is waiting for the VM's QEMU guest agent: install and start qemu-guest-agent in the image or, in the agent block, set enabled = false or a shorter timeout."},
	{situation{operation: "EC2.GetPasswordData"},
		"get_password_data = true makes the provider wait until Windows has made its password: set it to false unless this run needs the password."},
	{situation{code: codeThrottling, provider: "aws"},
		`Set retry_mode = "adaptive" in the provider block, which paces the calls, or lower -parallelism. The limit is shared by all that uses the account.`},
	{situation{code: codeThrottling, provider: "google"},
		"Raise this API's quota for the project, or lower -parallelism. If the quota is that of the credentials' project, user_project_override and billing_project choose another."},
	{situation{code: codeThrottling, provider: "azurerm"},
		"Azure limits calls by subscription and principal: lower -parallelism, and keep other jobs off them meanwhile."},
	{situation{code: codeThrottling, provider: "github"},
		"The credentials' rate limit is spent: give this job credentials of its own, such as a GitHub App's in app_auth, or split the configuration. For a secondary limit, raise read_delay_ms and write_delay_ms."},
	{situation{code: codeNoResponse, provider: "aws"},
		"Check the route, proxy and DNS from this machine to the endpoint. A lower max_retries in the provider block makes such a run fail sooner."},
	{situation{code: codePolling, typeName: "aws_cloudfront_distribution", making: true},
		"If nothing in this run needs the distribution to be deployed, set wait_for_deployment = false."},
	{situation{code: codePolling, typeName: "aws_autoscaling_group", making: true},
		`If it is waiting for healthy instances that nothing in this run needs, set wait_for_capacity_timeout = "0".`},
	{situation{code: codePolling, typeName: "aws_ecs_service", making: true},
		"ECS is starting tasks. If wait_for_steady_state is true and nothing in this run needs them, set it to false."},
	{situation{code: codePolling, provider: "google", operation: "/operations/"},
		`The cloud is working, and by default the provider looks only every 10 s. In recent versions, poll_interval = "2s" in its block makes it look more often.`},
	{situation{code: codeSlowProvider, typeName: "time_sleep"},
		"It sleeps on purpose: shorten its create_duration or destroy_duration, or have less depend on it."},
	{situation{code: codeSlowProvider, typeName: "external"},
		"That is the time of the program that it runs: make the program quicker, or run it beforehand and pass its result as a variable."},
	{situation{code: codeSlowProvider, typeName: "helm_release", method: "ApplyResourceChange", making: true},
		"By default Helm waits until the release's resources are ready: see why they are slow, or set wait = false if nothing depends on them."},
	{situation{code: codeSlowProvider, provider: "azurerm", method: "ConfigureProvider"},
		"That is where it signs in. If it does so through the Azure CLI, which is slow, give it a service principal, OIDC or a managed identity."},
	{situation{code: codeSlowProvider, method: "ConfigureProvider"},
		"That is where a provider signs in: check how it gets its credentials, such as by running a command-line tool."},
	{situation{code: codeSlowAPI, provider: "azurerm", method: "ConfigureProvider"},
		`The provider lists Azure's resource providers as it starts. If yours are registered, set resource_provider_registrations = "none" (skip_provider_registration before version 4).`},
	{situation{code: codeProviderLock, typeName: "azurerm_subnet"},
		"The provider changes one subnet of a network at a time, whatever -parallelism is. Subnet blocks inside azurerm_virtual_network are made in one call, but cannot be mixed with azurerm_subnet."},
}

func (s situation) fits(actual situation) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	return is(s.code, actual.code) && is(s.provider, actual.provider) && is(s.typeName, actual.typeName) &&
		is(s.method, actual.method) && (actual.making || !s.making) && strings.Contains(actual.operation, s.operation)
}

func (n *narrator) advise(c candidate) string {
	main := c.main()
	actual := situation{
		code: c.code, typeName: main.typeName, operation: nameOf(main.call), method: attrOf(main.rpc, spans.KeyRPCMethod),
		provider: strings.TrimSuffix(strings.TrimPrefix(nameOf(main.provider), "terraform-provider-"), "-beta"),
		making:   !n.isDeleting(main),
	}
	if i := slices.IndexFunc(tips, func(t tip) bool { return t.fits(actual) }); i >= 0 {
		return tips[i].advice
	}
	switch {
	case c.code == codeThrottling && main.provider == nil && main.job.span.Kind != spans.Resource && main.call != nil:
		return "It is Terraform's own call that is limited, not a provider's: raise the limit at that server, or start fewer runs at once."
	case c.code == codeNotFound && main.stage.span.Name != spans.PhaseApply:
		return "The provider keeps asking for something that is not there: check its name and the credentials' scope or, if it has gone, remove it from the configuration and the state."
	case c.code == codeRetries && main.call == nil:
		return "Read why the attempt failed in the log, just before this line."
	case c.code == codeRetries && statusOf(main.call) == http.StatusConflict:
		return "409 is a conflict: the object exists already, and needs importing, or another change to it is under way."
	case c.code == codeRetries && statusOf(main.call)/100 == 4:
		return "The provider retries this refusal, often while a new role or permission takes effect: read the error in the log, at the first of these lines."
	case c.code == codeSlowAPI && len(rank(c.stretches, byOperation.key, costOf)) > 2 && median(lengths(c.calls())) > 4*slowCall:
		return "Many operations are slow alike, which points to the way there: check the proxy, the DNS and the distance to the region."
	case c.code == codeSlowAPI && callsProviders(main.stage.span.Name) && main.stage.span.Name != spans.PhaseApply && main.typeName != "" && !isData(main):
		return "The service is slow to answer this read. Where the state is known to be current, -refresh=false skips it."
	}
	return n.generalAdvice(c.code)
}

func isData(s *stretch) bool {
	return attrOf(s.rpc, spans.KeyRPCMethod) == "ReadDataSource" || attrOf(s.resource(), spans.KeyAction) == "read"
}

var generalAdvice = map[string]string{
	codeThrottling:   "Ask for a higher rate limit, lower -parallelism, or keep other jobs off the account meanwhile.",
	codeRetries:      "The server was failing: read its error in the log, and check the service's status for that time.",
	codeNoResponse:   "Check the route, proxy, firewall and DNS from this machine to that host.",
	codeNotFound:     "The provider waits for a new object to become visible. If that is always slow, check that it is read where it was made, and with the right to see it.",
	codeSlowAPI:      "The time passed at the service or on the way to it: see whether the same call is slow from another client.",
	codePolling:      "The provider waits until the cloud shows the change. To overlap that with other work, have it depend on little and little depend on it.",
	codeHung:         "If the run is over, this is where it stuck: look at the object in the cloud, and at the log from this line on.",
	codeProviderLock: "The provider locks what they share, so a higher -parallelism will not help: have fewer of them share it.",
	codeSlowProvider: "The provider was computing, sleeping or making calls that it does not log: read its own lines in the log, and see whether it has a setting that logs calls.",
	codeProvisioner:  "A provisioner holds its slot and blocks dependents: move the work into an image or a later job.",
	codeSlowCore:     "It grows with the graph and the state: split the configuration, and avoid depends_on between large modules.",
	codePluginStarts: "Every provider and alias starts again in each phase: drop unused ones, or give the machine more CPU.",
	codeSlowStart:    "Terraform logs nothing while it reads the configuration and checksums the providers: look at the disk, the CPU and any virus scanner.",
	codeSlowState:    "Split the state, or run closer to its backend.",
	codeSlowInstall:  "Keep .terraform between runs. For providers, TF_PLUGIN_CACHE_DIR with a committed lock file also saves the download.",
	codeLockWait:     "Another run probably held it: queue the runs that share a state, or split the state.",
	"approval_wait":  "That is not Terraform's time; applying a saved plan skips the prompt.",
	"unexplained":    "Record the run with TF_LOG=TRACE to see into it.",
}

func (n *narrator) generalAdvice(code string) string {
	has := func(phase string) bool {
		return slices.ContainsFunc(n.stages, func(st *stage) bool { return st.span.Kind == spans.Phase && (phase == "" || st.span.Name == phase) })
	}
	switch {
	case code == "unexplained" && isInterleaved(n.run):
		return "Several runs wrote to this log at once. Start the command with `tfspan run --`, or give each run its own TF_LOG_PATH and read them with --join."
	case code == "unexplained" && !has(""):
		return "Keep the whole log from its first line, and set TF_LOG=TRACE rather than TF_LOG_PROVIDER."
	case code == "unexplained" && n.detail.isTrace():
		return "Newer versions of Terraform log more."
	case code == codeSlowProvider && n.detail.isBelowDebug():
		return generalAdvice["unexplained"]
	case code == codeSlowCore && has(spans.PhaseInit):
		return "In init this includes reaching the backend and verifying providers: keep .terraform between runs."
	case code == codePluginStarts && has(spans.PhasePlan) && has(spans.PhaseApply):
		return "Every provider and alias starts again in each phase: drop unused ones, and apply a saved plan if you have one."
	}
	return generalAdvice[code]
}

func (n *narrator) slotAdvice(slots int) string {
	if len(n.stretches[codeThrottling]) > 0 {
		return fmt.Sprintf("The API is already throttling, so go towards -parallelism=%d in small steps: the gain may be less.", slots)
	}
	return fmt.Sprintf("Try -parallelism=%d, and watch for throttling.", slots)
}

// chainAdvice suspects depends_on only where like waits for like: a subnet does
// need its network.
func chainAdvice(chain []*job) string {
	types := map[string]bool{}
	for _, j := range chain {
		types[j.span.Attrs.Str(spans.KeyType)] = true
	}
	if len(types) <= len(chain)/2 {
		return "Resources of one type seldom need each other: look for a depends_on or a reference that only sets their order."
	}
	return "Each probably needs the one before. Move the first links, if they seldom change, to a configuration of their own."
}
