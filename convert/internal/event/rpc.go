package event

import "strings"

// rpcBoundary recognises the lines that terraform-plugin-go writes around a
// request.
//
//	Received request: tf_req_id=72dc68fc-… tf_rpc=ReadResource tf_resource_type=aws_iam_role
//	Response contains error diagnostic: diagnostic_summary="creating IAM Role …" tf_req_id=…
func rpcBoundary(text string) (RPCStage, bool) {
	switch {
	case isMessage(text, "Received request"):
		return RPCReceived, true
	case isMessage(text, "Served request"):
		return RPCServed, true
	case isMessage(text, "Response contains error diagnostic"), isMessage(text, "Error from downstream"):
		return RPCFailed, true
	}
	return RPCActive, false
}

// isMessage reports whether text is message, with or without fields after it.
func isMessage(text, message string) bool {
	return strings.HasPrefix(text, message) && (len(text) == len(message) || text[len(message)] == ':')
}

// protocol6Names has the RPCs that protocol 5 and its SDKs call otherwise.
var protocol6Names = map[string]string{
	"Configure":                  "ConfigureProvider",
	"GetSchema":                  "GetProviderSchema",
	"PrepareProviderConfig":      "ValidateProviderConfig",
	"Stop":                       "StopProvider",
	"ValidateDataSourceConfig":   "ValidateDataResourceConfig",
	"ValidateResourceTypeConfig": "ValidateResourceConfig",
}

var typeKeys = []string{"tf_resource_type", "tf_data_source_type", "tf_ephemeral_resource_type", "tf_list_resource_type", "tf_action_type"}

// rpcLine emits an RPC event if the current record belongs to a request, and
// completes origin from its fields.
func (d *Decoder) rpcLine(origin *Origin, stage RPCStage) {
	if origin.Plugin == "" {
		// The SDK's default, the bare word "provider", names nothing.
		address := d.field("tf_provider_addr")
		if slash := strings.LastIndexByte(address, '/'); slash >= 0 {
			origin.Plugin = d.name(providerPrefix + address[slash+1:])
		}
	}
	if origin.RequestID = d.name(d.field("tf_req_id")); origin.RequestID == "" {
		return
	}
	e := &RPC{Pos: d.pos, Origin: *origin, Stage: stage, Method: d.name(d.field("tf_rpc"))}
	if name, ok := protocol6Names[e.Method]; ok {
		e.Method = name
	}
	for _, key := range typeKeys {
		if e.Type = d.name(d.field(key)); e.Type != "" {
			break
		}
	}
	if stage == RPCFailed {
		e.Summary = d.summary(unescape(d.field("diagnostic_summary") + d.field("error")))
	}
	d.emit(e)
}

// unescape undoes hclog's quoting, as far as a summary's first line needs it.
func unescape(value string) string {
	return strings.ReplaceAll(strings.TrimPrefix(strings.TrimLeft(value, "\n "), "| "), `\"`, `"`)
}
