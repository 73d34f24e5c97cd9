package loggen

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// chatterLines is how many idle lines the SDK writes in an RPC. It brings a
// resource to about the 60 kB that one takes in a real TRACE log.
const chatterLines = 10

// rpc simulates a request from core in which the provider makes some calls. The
// resource is nil for a request about the provider itself.
func (g *generator) rpc(r *resource, method string, operations []string, done func()) {
	fields := []string{"tf_req_id", g.uuid(), "tf_rpc", method, "tf_provider_addr", source, "tf_mux_provider", "*schema.GRPCProviderServer"}
	if r != nil {
		fields = append(fields, "tf_resource_type", r.resourceType)
	}
	sdk := func(message string) {
		g.plugin("TRACE", message, slices.Concat(fields, []string{"@module", "sdk.proto", "tf_proto_version", "5.11",
			"@caller", "github.com/hashicorp/terraform-plugin-go@v0.31.0/tfprotov5/internal/tf5serverlogging/downstream_request.go:22"})...)
	}
	g.core("TRACE", "GRPCProvider: %s", method)
	// Requests overtake each other on their way in and out.
	g.after(g.between(100*time.Microsecond, 4*time.Millisecond), func() {
		sdk("Received request")
		for range chatterLines {
			if !g.Quiet {
				sdk("Calling provider defined Type Validate")
			}
		}
		served := func() {
			sdk("Served request")
			g.after(g.between(100*time.Microsecond, 3*time.Millisecond), done)
		}
		if g.REST {
			g.restCalls(r, operations, served)
		} else {
			g.calls(r, fields, operations, 1, served)
		}
	})
}

// calls makes each call in turn. One in fifty is throttled and sent again.
func (g *generator) calls(r *resource, rpcFields, operations []string, attempt int, done func()) {
	if len(operations) == 0 {
		g.after(g.between(100*time.Microsecond, time.Millisecond), done)
		return
	}
	id, body := g.uuid(), "Action=GetCallerIdentity"
	if r != nil {
		g.truth[id], body = r.address, g.Request(r.id, r.parentID)
	}
	fields := slices.Concat(rpcFields, []string{"@module", "aws", "aws.region", "us-east-1", "rpc.method", operations[0], "tf_aws.sdk", "aws-sdk-go-v2",
		"@caller", "github.com/hashicorp/aws-sdk-go-base/v2@v2.0.0-beta.72/logging/tf_logger.go:45"})
	g.plugin("DEBUG", "HTTP Request Sent", slices.Concat(fields, []string{
		"http.method", "POST", "http.url", "https://ssm.us-east-1.amazonaws.com/", "http.request.body", body + "\n",
		"http.request.header.amz_sdk_request", fmt.Sprintf("attempt=%d; max=25", attempt),
		"http.request.header.authorization", "AWS4-HMAC-SHA256 Credential=CANARY-key/20260105/us-east-1/ssm/aws4_request, Signature=*****",
		"http.user_agent", "APN/1.0 HashiCorp/1.0 Terraform/1.15.5 (+https://www.terraform.io) aws-sdk-go-v2/1.41.7 ua/2.1 os/linux lang/go#1.26.3",
	})...)
	took := g.between(20*time.Millisecond, 120*time.Millisecond)
	status, answer := "200", `{"Value": "CANARY-value", "Padding": "`+strings.Repeat("x", g.BodyBytes)+`"}`
	throttled := g.random.IntN(50) == 0
	if throttled {
		status, answer = "400", `{"__type": "ThrottlingException", "message": "Rate exceeded"}`
	}
	g.after(took, func() {
		g.plugin("DEBUG", "HTTP Response Received", slices.Concat(fields, []string{
			"http.status_code", status, "http.duration", fmt.Sprint(took.Milliseconds()),
			"http.response.header.x_amzn_requestid", id, "http.response.body", answer + "\n",
		})...)
		if throttled {
			g.after(g.between(200*time.Millisecond, time.Second), func() { g.calls(r, rpcFields, operations, attempt+1, done) })
		} else {
			g.after(g.between(100*time.Microsecond, time.Millisecond), func() { g.calls(r, rpcFields, operations[1:], 1, done) })
		}
	})
}
