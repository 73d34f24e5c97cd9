package main

import (
	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/edit"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/send"
)

// addEditFlags adds the flags that change a trace before it is saved or sent.
func addEditFlags(cmd *cobra.Command, o *edit.Options) {
	flags := cmd.Flags()
	flags.StringArrayVar(&o.Attrs, "attr", nil, "add the resource attribute `K=V`; may be repeated (also OTEL_RESOURCE_ATTRIBUTES)")
	flags.StringVar(&o.Traceparent, "traceparent", "", "hang each run under the span that this W3C `VALUE` names (also TRACEPARENT)")
	flags.DurationVar(&o.MinDuration, "min-duration", 0, "prune spans shorter than `DURATION`, such as 10ms")
}

// addRedactFlags adds --redact and --key-file, which implies it.
func addRedactFlags(cmd *cobra.Command, r *edit.Redaction) {
	cmd.Flags().BoolVar(&r.On, "redact", false, "hash instance keys and units, and drop URLs and error summaries")
	cmd.Flags().Func("key-file", "redact with the secret key in `FILE`, so that a guess cannot confirm a hash", r.SetKeyFile)
}

func addShiftFlag(cmd *cobra.Command, o *edit.Options) {
	cmd.Flags().BoolVar(&o.ShiftToNow, "shift-to-now", false, "move each run so that it ends now, where a backend's search finds it")
}

// addSendFlags adds the flags that say where traces go, and which.
func addSendFlags(cmd *cobra.Command, o *send.Options) {
	flags := cmd.Flags()
	flags.StringVar(&o.Endpoint, "endpoint", "", "OTLP endpoint, as a `URL` or host:port (default localhost:4317)")
	flags.StringVar(&o.Protocol, "protocol", "", "`NAME` of the protocol: grpc, http/protobuf or http/json (default grpc on port 4317, else http/protobuf)")
	flags.StringArrayVar(&o.Headers, "header", nil, "send the header `K=V`; may be repeated")
	flags.DurationVar(&o.Timeout, "timeout", 0, "give up on a batch after `DURATION` (default 10s)")
	flags.StringVar(&o.TraceURL, "trace-url", "", "print a link made from `TEMPLATE`, in which {trace_id} stands for the id")
	flags.DurationVar(&o.SlowerThan, "slower-than", 0, "send only runs that took longer than `DURATION` or did not succeed")
	flags.BoolVar(&o.SplitUnits, "split-units", false, "send each unit of a group as a trace of its own, to stay under a backend's limit")
	_ = cmd.RegisterFlagCompletionFunc("protocol", // fails only for a flag that does not exist
		cobra.FixedCompletions([]string{"grpc", "http/protobuf", "http/json"}, cobra.ShellCompDirectiveNoFileComp))
}
