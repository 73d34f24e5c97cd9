version: 2
project_name: tfspan

builds:
  - main: ./cmd/tfspan
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, docs/*, deploy/*/*]

checksum:
  name_template: checksums.txt

release:
  draft: true
  github:
    owner: tfspan
    name: tfspan
