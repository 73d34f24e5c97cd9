// Tfspan turns a Terraform or OpenTofu debug log into an OpenTelemetry trace
// and says where the time went. Run "tfspan help" for its commands.
package main

import (
	"os"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
)

// heapFloor is never touched, so it takes no memory, but the collector counts it
// and does not run for every few megabytes of log while the heap is small. A
// higher GOGC would do that too, and would multiply the peak of a large run.
var heapFloor []byte

func main() {
	heapFloor = make([]byte, 16<<20)
	// The OTLP clients would print their own remarks on the OTEL_ variables,
	// some with the value, after package exporter has already judged them.
	otel.SetLogger(logr.Discard())
	os.Exit(execute(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
