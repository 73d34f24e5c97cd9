// Tfspan turns a Terraform or OpenTofu debug log into an OpenTelemetry trace
// and says where the time went. Run "tfspan help" for its commands.
package main

import (
	"io"
	"log"
	"os"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/memory"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/shim"
)

func main() {
	shim.ActIfShim()
	memory.Pace()

	// The OTLP clients would print their own remarks on the OTEL_ variables, some
	// with the value, and net/http on a server's bytes. Package exporter reports both.
	otel.SetLogger(logr.Discard())
	log.SetOutput(io.Discard)
	os.Exit(execute(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
