// Tfspan turns a Terraform or OpenTofu debug log into an OpenTelemetry trace
// and says where the time went. Run "tfspan help" for its commands.
package main

import (
	"io"
	"log"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
)

func main() {
	// This is never touched, so it is not resident, but the collector counts it and
	// does not run for every few megabytes of log while the heap is small. A higher
	// GOGC would do that too, and would multiply the peak of a large run.
	heapFloor := make([]byte, 16<<20)
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(70) // trades a little time for a lower peak on large runs
	}

	// The OTLP clients would print their own remarks on the OTEL_ variables, some
	// with the value, and net/http on a server's bytes. Package exporter reports both.
	otel.SetLogger(logr.Discard())
	log.SetOutput(io.Discard)
	status := execute(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	runtime.KeepAlive(heapFloor)
	os.Exit(status)
}
