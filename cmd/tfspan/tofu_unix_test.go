//go:build unix

package main

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

const randomStack = `
terraform {
  required_providers {
    random = { source = "registry.terraform.io/hashicorp/random" }
  }
}
resource "random_pet" "name" { count = 2 }
resource "random_password" "db" {
  length  = 16
  keepers = { name = random_pet.name[0].id }
}
output "note" { value = "CANARY-output" }
`

// initTofu makes the working directory an initialised configuration, and returns
// the path of a real OpenTofu that needs no network.
func initTofu(t *testing.T, config string) string {
	tofu, plugins := fromEnv(t, "TFSPAN_TEST_TOFU"), fromEnv(t, "TFSPAN_TEST_PLUGINS")
	t.Setenv("TF_CLI_CONFIG_FILE", tempFile(t, "tofurc", ""))
	t.Setenv("CHECKPOINT_DISABLE", "1")
	temp := inJob(t)
	t.Setenv("PLUGIN_UNIX_SOCKET_DIR", temp)
	check(t, os.WriteFile("main.tf", []byte(config), 0o600))
	if out, err := exec.Command(tofu, "init", "-plugin-dir", plugins).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return tofu
}

func findSpan(root *spans.Span, match func(*spans.Span) bool) *spans.Span {
	for s := range root.All() {
		if match(s) {
			return s
		}
	}
	return nil
}

func TestTofuIntoJaeger(t *testing.T) {
	j := startJaeger(t)
	tofu := initTofu(t, randomStack)
	t.Setenv("TRACEPARENT", traceparent)
	tfspan("run", "--strict", "--endpoint", j.grpc, "--protocol", "grpc", "-o", "t.jsonl", "--", tofu, "apply", "-auto-approve").want(t, 0, "sent "+parentTraceID)
	if strings.Contains(readFile(t, "t.jsonl"), "CANARY") {
		t.Error("the trace holds an output's value")
	}

	stored, underPipeline := j.spans(t, parentTraceID), map[string]bool{}
	for _, s := range stored {
		top := s
		for stored[top.References[0].SpanID].SpanID != "" {
			top = stored[top.References[0].SpanID]
		}
		underPipeline[s.OperationName] = top.References[0].SpanID == parentSpanID && strings.HasSuffix(top.OperationName, " apply")
	}
	for _, name := range []string{"random_pet.name[0]", "random_pet.name[1]", "random_password.db", "ApplyResourceChange random_password"} {
		if !underPipeline[name] {
			t.Errorf("Jaeger has no %s under the pipeline's span", name)
		}
	}
}

func TestTofuPrintsWhatItWouldAlone(t *testing.T) {
	tofu := initTofu(t, randomStack)
	alone, _ := exec.Command(tofu, "plan", "-detailed-exitcode").Output()
	if got := tfspan("run", "-o", "t.jsonl", tofu, "plan", "-detailed-exitcode").want(t, 2); got.stdout != string(alone) || savedRoot(t, "t.jsonl").Failed {
		t.Errorf("got:\n%s\nwant:\n%s", got.stdout, alone)
	}
}

func TestTofuApproval(t *testing.T) {
	j := startJob(t, true, "run", "-o", "t.jsonl", initTofu(t, randomStack), "apply", "-no-color")
	j.await(t, "Enter a value:")
	j.press(t, "yes\n")
	j.wantStatus(t, 0)
	j.await(t, "3 added")
	if findSpan(savedRoot(t, "t.jsonl"), func(s *spans.Span) bool { return s.Attrs.Str(spans.KeyWaitReason) == spans.WaitApproval }) == nil {
		t.Error("the trace has no approval")
	}
}

func provisioned(command string) string {
	return "resource \"terraform_data\" \"job\" {\n provisioner \"local-exec\" { command = \"" + command + "\" }\n}\n"
}

func TestTofuFailingApply(t *testing.T) {
	tfspan("run", "-o", "t.jsonl", initTofu(t, provisioned("exit 9")), "apply", "-auto-approve").want(t, 1, "exit status 9")
	root := savedRoot(t, "t.jsonl")
	if !root.Failed || findSpan(root, func(s *spans.Span) bool { return s.Name == "terraform_data.job" && s.Failed }) == nil {
		t.Errorf("the run or its resource did not fail:\n%s", (&spans.Trace{Root: root}).Dump())
	}
}

func TestTofuInterrupt(t *testing.T) {
	for name, onTerminal := range map[string]bool{"Ctrl-C": true, "runner": false} {
		t.Run(name, func(t *testing.T) {
			j := startJob(t, onTerminal, "run", "-o", "t.jsonl", initTofu(t, provisioned("echo $((6*7)) begun; exec sleep 60")), "apply", "-auto-approve", "-no-color")
			j.await(t, "42 begun")
			if onTerminal {
				j.press(t, "\x03")
			} else {
				check(t, j.Process.Signal(syscall.SIGINT))
			}
			j.wantStatus(t, 1)
			j.await(t, "Interrupt received")
			if strings.Contains(j.output(), "Two interrupts") || !strings.Contains(readFile(t, "terraform.tfstate"), "tainted") || !savedRoot(t, "t.jsonl").Attrs.Bool(spans.KeyInterrupted) {
				t.Error("OpenTofu did not stop gracefully, or the trace does not say that it was interrupted")
			}
		})
	}
}

func TestTofuInAScriptIsBlamedOnlyForItsOwnErrors(t *testing.T) {
	const fails, succeeds = `"$0" plan -var undeclared=1`, `"$0" validate`
	tofu := initTofu(t, randomStack)
	for _, test := range []struct {
		script string
		status int
		want   string
	}{
		{fails + "; " + succeeds, 0, " took "},
		{succeeds + "; " + fails, 1, "tfspan: tofu plan failed"},
	} {
		tfspan("run", "-o", "t.jsonl", "sh", "-c", test.script, tofu).want(t, test.status, test.want)
		traces := parseTraces(t, readFile(t, "t.jsonl"))
		if len(traces) != 2 || traces[1].Root.Failed != (test.status != 0) || traces[1].Root.Start.Before(traces[0].Root.End) {
			t.Errorf("%s gives %s, the last being:\n%s", test.script, rootNames(traces), traces[len(traces)-1].Dump())
		}
	}
}
