# Tempo and Grafana for one person: docker compose up -d, then
# tfspan export --shift-to-now LOG, and Explore at http://localhost:3000.
services:
  tempo:
    image: grafana/tempo:3.0.3
    command: [-config.file=/etc/tempo.yaml, -target=all]
    volumes:
      - ./tempo.yaml:/etc/tempo.yaml:ro
      - traces:/var/tempo
    ports:
      - 127.0.0.1:4317:4317 # OTLP gRPC
      - 127.0.0.1:4318:4318 # OTLP HTTP

  grafana:
    image: grafana/grafana:12.2.0
    depends_on: [tempo]
    environment: # no login, which is why the port stays on loopback
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Editor
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ./datasource.yaml:/etc/grafana/provisioning/datasources/tempo.yaml:ro
    ports:
      - 127.0.0.1:3000:3000

volumes:
  traces:
