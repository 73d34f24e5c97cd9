package event

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/record"
)

// rpcBoundary recognises the lines that terraform-plugin-go writes around a
// request.
//
//	Received request: tf_req_id=72dc68fc-… tf_rpc=ReadResource tf_resource_type=aws_iam_role
//	Response contains error diagnostic: diagnostic_summary="creating IAM Role …" tf_req_id=…
func rpcBoundary(text string) (RPCStage, bool) {
	switch {
	case record.IsMessage(text, "Received request"):
		return RPCReceived, true
	case record.IsMessage(text, "Served request"):
		return RPCServed, true
	case record.IsMessage(text, "Response contains error diagnostic"), record.IsMessage(text, "Error from downstream"):
		return RPCFailed, true
	}
	return RPCActive, false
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

// originOf reads a structured line's origin. The plugin is empty in JSON logs.
func originOf(l *line, plugin string) Origin {
	if plugin == "" {
		// The SDK's default, the bare word "provider", names nothing.
		address := l.field("tf_provider_addr")
		if slash := strings.LastIndexByte(address, '/'); slash >= 0 {
			plugin = l.name(providerPrefix + address[slash+1:])
		}
	}
	return Origin{Plugin: plugin, RequestID: l.requestID(l.field("tf_req_id"))}
}

// rpcLine reads a line that belongs to a request.
func rpcLine(l *line, origin Origin, stage RPCStage) *RPC {
	e := &RPC{Pos: l.Pos, Origin: origin, Stage: stage, Method: l.name(l.field("tf_rpc"))}
	if name, ok := protocol6Names[e.Method]; ok {
		e.Method = name
	}
	for i := 0; i < len(typeKeys) && e.Type == ""; i++ {
		e.Type = l.name(l.field(typeKeys[i]))
	}
	if stage == RPCFailed {
		e.Summary = unescape(l.field("diagnostic_summary") + l.field("error"))
	}
	return e
}

// unescape undoes hclog's quoting, as far as a summary's first line needs it.
func unescape(value string) string {
	return strings.ReplaceAll(strings.TrimPrefix(strings.TrimLeft(value, "\n "), "| "), `\"`, `"`)
}
