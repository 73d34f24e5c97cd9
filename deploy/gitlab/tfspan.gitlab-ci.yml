# An example for .gitlab-ci.yml, with tfspan's source in tools/tfspan, as a
# submodule for instance. To send the trace as well as keep it, set
# OTEL_EXPORTER_OTLP_ENDPOINT and a masked OTEL_EXPORTER_OTLP_HEADERS.
build tfspan:
  stage: build
  image: golang:1.26
  variables:
    GIT_SUBMODULE_STRATEGY: normal
    CGO_ENABLED: "0"
  script:
    - go build -C tools/tfspan -o "$CI_PROJECT_DIR/bin/tfspan" ./cmd/tfspan
  artifacts:
    paths: [bin/tfspan]
    expire_in: 1 day

plan:
  stage: test
  needs: [build tfspan]
  image:
    name: hashicorp/terraform:1.15
    entrypoint: [""]
  script:
    - terraform init -input=false
    - bin/tfspan run -o trace.jsonl --html trace.html -- terraform plan -input=false
  artifacts:
    when: always
    paths: [trace.jsonl, trace.html]
