// Package exporter turns traces into OTLP. An [Exporter] sends them to a
// backend, [Replay] hands them to any span exporter of the OpenTelemetry SDK,
// [Write] saves them as OTLP/JSON Lines and [Read] loads them again.
//
// The SDK's sampler, queue and limits are not involved, so a span is either
// delivered or reported in an error.
package exporter
