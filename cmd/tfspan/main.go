// Tfspan turns a Terraform or OpenTofu debug log into an OpenTelemetry trace
// and says where the time went. Run "tfspan help" for its commands.
package main

import (
	"os"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
)

func main() {
	// The OTLP clients would print their own remarks on the OTEL_ variables,
	// some with the value, after package exporter has already judged them.
	otel.SetLogger(logr.Discard())
	os.Exit(execute(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
