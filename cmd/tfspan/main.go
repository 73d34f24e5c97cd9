// Tfspan turns a Terraform or OpenTofu debug log into an OpenTelemetry trace
// and says where the time went. Run "tfspan help" for its commands.
package main

import "os"

func main() {
	os.Exit(execute(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
