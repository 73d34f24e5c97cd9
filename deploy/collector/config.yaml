# An OpenTelemetry Collector (contrib) that passes traces on to TRACES_BACKEND
# and serves latency histograms by provider, version and operation at /metrics.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:LISTEN_HOST:-127.0.0.1}:4317
      http:
        endpoint: ${env:LISTEN_HOST:-127.0.0.1}:4318

processors:
  # Drops what should not be measured: spans named after one instance, which
  # would each be a series, and spans whose length the log does not give.
  filter/operations:
    error_mode: ignore
    traces:
      span:
        - attributes["tfspan.kind"] != "rpc" and attributes["tfspan.kind"] != "http" and attributes["tfspan.kind"] != "plugin_start"
        - attributes["tfspan.timing"] != "logged"

connectors:
  spanmetrics:
    namespace: terraform
    metrics_flush_interval: 15s
    # Without this, each pipeline run's attributes would start new counters.
    resource_metrics_key_attributes: [service.name, service.version]
    dimensions:
      - name: service.version
      - name: tfspan.kind
      - name: tfspan.throttled
    histogram:
      unit: s
      explicit:
        buckets: [10ms, 25ms, 50ms, 100ms, 250ms, 500ms, 1s, 2500ms, 5s, 10s, 30s, 1m, 5m, 30m]

exporters:
  otlp:
    endpoint: ${env:TRACES_BACKEND} # for gRPC, such as jaeger:4317
    tls:
      insecure: ${env:TRACES_BACKEND_INSECURE:-false}
  prometheus:
    endpoint: ${env:LISTEN_HOST:-127.0.0.1}:8889
    metric_expiration: 24h # runs are hours apart

service:
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [otlp]
    traces/operations:
      receivers: [otlp]
      processors: [filter/operations]
      exporters: [spanmetrics]
    metrics:
      receivers: [spanmetrics]
      exporters: [prometheus]
  telemetry:
    metrics:
      level: none
