package edit

import (
	"context"
	"net/url"
	"os"
	"strings"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/trace"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
)

// The resource attributes that each span has of its own.
const serviceName, serviceVersion = "service.name", "service.version"

const ownServices = "Terraform and each provider have their own; service.namespace can group them"

// environmentAttrs reads OTEL_RESOURCE_ATTRIBUTES. It may hold secrets, so a bad
// entry is named by its number.
func environmentAttrs(con *console.Console) map[string]string {
	// The error says only that some entry is bad. The good ones come with it.
	found, _ := resource.New(context.Background(), resource.WithFromEnv())
	attrs := map[string]string{}
	for _, attr := range found.Attributes() {
		attrs[string(attr.Key)] = attr.Value.AsString()
	}
	if strings.TrimSpace(os.Getenv("OTEL_SERVICE_NAME")) != "" {
		con.Notef("ignoring OTEL_SERVICE_NAME: %s", ownServices)
		delete(attrs, serviceName)
	}
	for i, entry := range strings.Split(os.Getenv("OTEL_RESOURCE_ATTRIBUTES"), ",") {
		key, value, ok := cutPair(entry)
		if _, err := url.PathUnescape(value); ok && err == nil || strings.TrimSpace(entry) == "" {
			continue
		}
		con.Notef("ignoring entry %d of OTEL_RESOURCE_ATTRIBUTES: it is not a percent-encoded K=V", i+1)
		if attrs[key] == strings.TrimSpace(value) { // the SDK keeps what it cannot decode
			delete(attrs, key)
		}
	}
	return attrs
}

// cutPair splits K=V, and reports whether it has that form.
func cutPair(pair string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(pair, "=")
	key = strings.TrimSpace(key)
	return key, value, ok && key != ""
}

const traceparentForm = "00-<32 hex digits>-<16 hex digits>-01"

// environmentParent reads TRACEPARENT. The result is invalid if there is none.
func environmentParent(con *console.Console) trace.SpanContext {
	value := os.Getenv("TRACEPARENT")
	parent := parseTraceparent(value)
	if value != "" && !parent.IsValid() {
		con.Notef("ignoring TRACEPARENT: it is not of the form %s", traceparentForm)
	}
	return parent
}

func parseTraceparent(value string) trace.SpanContext {
	carrier := propagation.MapCarrier{"traceparent": strings.TrimSpace(value)}
	return trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier))
}
