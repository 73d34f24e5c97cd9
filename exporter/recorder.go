package exporter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
)

// A faultRecorder sees each attempt that a client makes at one batch, as a gRPC
// interceptor or an HTTP transport. It keeps what the client's own error buries
// or loses to the timeout, and ends the retries when they cannot help.
type faultRecorder struct {
	config  *config
	started time.Time
	failing time.Time // since the first attempt that failed
	stop    context.CancelFunc
	fault   string                                 // of the last attempt that failed
	partial *collectorpb.ExportTracePartialSuccess // nil unless the server answered with one
}

func (r *faultRecorder) begin(stop context.CancelFunc) {
	r.started, r.stop, r.fault, r.partial = time.Now(), stop, "", nil
}

func (r *faultRecorder) failed(fault string) {
	if r.fault == "" {
		r.failing = time.Now()
	}
	r.fault = fault
	cause := findCause(fault)
	if cause != nil && cause.patience < 1 && time.Since(r.failing).Seconds() >= cause.patience*r.config.patience.Seconds() {
		r.stop()
	}
}

// explain turns the client's error into one for people.
func (r *faultRecorder) explain(err error) error {
	fault := r.fault
	if fault == "" && r.config.timeout > 0 && time.Since(r.started) >= r.config.timeout*9/10 { // a gRPC server may be the first to notice
		return fmt.Errorf("no answer in %s\nCheck the host and any firewall or proxy, or raise the timeout", r.config.timeout)
	}
	fault = cmp.Or(fault, err.Error())
	cause := findCause(fault)
	if cause == nil {
		return errors.New(r.config.quote(fault))
	}
	return fmt.Errorf("%s\n%s", r.config.quote(fault), cause.advice(r.config))
}
