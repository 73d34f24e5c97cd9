# An example for .github/workflows, with tfspan's source in tools/tfspan, as a
# submodule for instance.
name: plan
on: pull_request

permissions:
  contents: read

jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false # so that tfspan starts Terraform itself
      - run: terraform init -input=false

      - id: plan
        uses: ./tools/tfspan/deploy/github
        with:
          run: terraform plan -input=false
          endpoint: ${{ vars.OTLP_ENDPOINT }}
        env:
          OTEL_EXPORTER_OTLP_HEADERS: ${{ secrets.OTLP_HEADERS }}

      - uses: actions/upload-artifact@v4
        if: always() && steps.plan.outputs.trace
        with:
          name: trace
          path: |
            ${{ steps.plan.outputs.trace }}
            ${{ steps.plan.outputs.html }}
