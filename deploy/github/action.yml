name: tfspan
description: Run Terraform or OpenTofu, trace it, and put a report in the job summary.

inputs:
  run:
    description: A command for bash, such as "terraform apply -auto-approve". Only a single command is stopped gracefully when the job is cancelled.
    required: true
  working-directory:
    description: Where to run it.
    default: .
  endpoint:
    description: An OTLP endpoint. With none here or in OTEL_EXPORTER_OTLP_ENDPOINT, the trace is only saved.
    default: ""
  slower-than:
    description: Send only a run that takes longer than this, such as 5m, or fails.
    default: 0s
  redact:
    description: Hash instance keys, and drop URLs and error summaries.
    default: "false"
  join:
    description: A name under which all of the command's runs make one trace. Terragrunt needs none.
    default: ""
  max-duration:
    description: Fail the step if the run takes longer than this, such as 20m.
    default: ""
  fail-on:
    description: Fail the step if the run has one of these causes or findings, such as throttling,retries.
    default: ""

outputs:
  trace:
    description: The path of the saved trace.
    value: ${{ steps.run.outputs.trace }}
  html:
    description: The path of a self-contained page that shows the trace.
    value: ${{ steps.run.outputs.html }}

runs:
  using: composite
  steps:
    - name: Build tfspan
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOTOOLCHAIN: auto # any Go from 1.21 fetches the one that go.mod asks for
      run: go build -C "$GITHUB_ACTION_PATH/../.." -o "$RUNNER_TEMP/tfspan-bin/" ./cmd/tfspan

    - name: Run the command
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        TFSPAN_COMMAND: ${{ inputs.run }}
        TFSPAN_ENDPOINT: ${{ inputs.endpoint }}
        TFSPAN_SLOWER_THAN: ${{ inputs.slower-than }}
        TFSPAN_REDACT: ${{ inputs.redact }}
        TFSPAN_JOIN: ${{ inputs.join }}
        TFSPAN_MAX_DURATION: ${{ inputs.max-duration }}
        TFSPAN_FAIL_ON: ${{ inputs.fail-on }}
      # The runner cancels a step by signalling its shell, which exec replaces.
      run: |
        dir=$(mktemp -d "$RUNNER_TEMP/tfspan-XXXXXX")
        printf 'trace=%s\nhtml=%s\n' "$dir/trace.jsonl" "$dir/trace.html" >> "$GITHUB_OUTPUT"
        exec "$RUNNER_TEMP/tfspan-bin/tfspan" run \
          --output "$dir/trace.jsonl" --html "$dir/trace.html" --summary "$GITHUB_STEP_SUMMARY" \
          --endpoint "$TFSPAN_ENDPOINT" --slower-than "$TFSPAN_SLOWER_THAN" --redact="$TFSPAN_REDACT" \
          ${TFSPAN_JOIN:+"--join=$TFSPAN_JOIN"} ${TFSPAN_FAIL_ON:+"--fail-on=$TFSPAN_FAIL_ON"} \
          ${TFSPAN_MAX_DURATION:+"--max-duration=$TFSPAN_MAX_DURATION"} \
          -- bash -eo pipefail -c "$TFSPAN_COMMAND"
