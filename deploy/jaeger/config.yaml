# Also serves a Jaeger 2 binary: jaeger --config config.yaml
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:LISTEN_HOST:-127.0.0.1}:4317
      http:
        endpoint: ${env:LISTEN_HOST:-127.0.0.1}:4318

exporters:
  jaeger_storage_exporter:
    trace_storage: memory

extensions:
  jaeger_storage:
    backends:
      memory:
        memory:
          max_traces: 5000 # it forgets the oldest without a word, and --split-units sends one for each unit
  jaeger_query:
    storage:
      traces: memory
    http:
      endpoint: ${env:LISTEN_HOST:-127.0.0.1}:16686
    grpc:
      endpoint: 127.0.0.1:16685

service:
  extensions: [jaeger_storage, jaeger_query]
  pipelines:
    traces: # no batch processor, so a span is stored by the time it is accepted
      receivers: [otlp]
      exporters: [jaeger_storage_exporter]
  telemetry:
    metrics:
      level: none
