# Jaeger for one person: docker compose up -d, then tfspan export LOG.
# Traces are kept in memory and end with the container.
services:
  jaeger:
    image: jaegertracing/jaeger:2.12.0
    command: [--config, /etc/jaeger/config.yaml]
    environment:
      LISTEN_HOST: 0.0.0.0 # inside the container
      OTEL_TRACES_SAMPLER: always_off # or traces of its own queries push yours out
    volumes:
      - ./config.yaml:/etc/jaeger/config.yaml:ro
    ports:
      - 127.0.0.1:4317:4317 # OTLP gRPC
      - 127.0.0.1:4318:4318 # OTLP HTTP
      - 127.0.0.1:16686:16686 # the web UI
