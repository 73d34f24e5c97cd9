//go:build unix

package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
)

func manualPages(t *testing.T) []string {
	pages, err := filepath.Glob("../../docs/*.md")
	check(t, err)
	return append(pages, "../../README.md", "../../CONTRIBUTING.md")
}

var (
	shellBlock  = regexp.MustCompile("(?s)```sh\n(.*?)```")
	helpExample = regexp.MustCompile(`(?m)^ {4,}tfspan .*\n`)
)

// examples returns each block of commands that runs tfspan, from the manual and the help.
func examples(t *testing.T) map[string]string {
	all := map[string]string{}
	for _, page := range manualPages(t) {
		for i, m := range shellBlock.FindAllStringSubmatch(readFile(t, page), -1) {
			if strings.Contains(m[1], "tfspan ") && !strings.Contains(m[1], " -run ") {
				all[fmt.Sprintf("%s/%d", filepath.Base(page), i+1)] = m[1]
			}
		}
	}
	all["help/tfspan"] = strings.Join(helpExample.FindAllString(tfspan("--help").want(t, 0).stdout, -1), "")
	for _, cmd := range rootCommand(files.Streams{}, nil).Commands() {
		if cmd.Example == "" {
			t.Errorf("%s has no example", cmd.Name())
		}
		all["help/"+cmd.Name()] = cmd.Example
	}
	return all
}

// standIns are the programs that the examples call. The sample is what every
// run of Terraform logs and prints, and a budget or a gate may find fault with it.
var standIns = map[string]string{
	"tfspan":     `"$SELF" ` + asTfspan + ` "$@" || [ $? = 3 ]`,
	"go":         `[ "$1 $2" != "run ./cmd/tfspan" ] || { shift 2 && exec tfspan "$@"; }`,
	"terraform":  `[ -z "$TF_LOG$TF_LOG_PATH" ] || cat "$SAMPLE.log" >> "${TF_LOG_PATH:-/dev/stderr}"; cat "$SAMPLE.out"`,
	"tofu":       `exec terraform "$@"`,
	"terragrunt": `mkdir -p network && cd network && exec tofu apply`,
	"deploy.sh":  `exec terraform apply`,
	"openssl":    `echo 4f1c9a7be2d84c06a3b5f0e97d12c8b64f1c9a7be2d84c06a3b5f0e97d12c8b6`,
	"xdg-open":   `test -s "$1"`,
	"open":       `test -s "$1"`,
}

var (
	// apply.log, apply.log.gz, apply.out, baseline.jsonl, tfspan.key, traces/
	inputName = regexp.MustCompile(`(?m) ([\w-]+(?:\.log\.gz|\.log|\.out|\.jsonl|\.key|/))(?:\b|\s|$)`)
	endpoint  = regexp.MustCompile(`--endpoint[ =]\S+`)
)

func TestTheManualsExamplesRun(t *testing.T) {
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // a failed send fails the example
		w.Header().Set("Content-Type", "application/x-protobuf")
	}))
	t.Cleanup(backend.Close)
	testdata, err := filepath.Abs("../../testdata")
	check(t, err)
	packed := readFile(t, filepath.Join(testdata, "apply.log.gz"))
	unpacked, err := gzip.NewReader(strings.NewReader(packed))
	check(t, err)
	log, err := io.ReadAll(unpacked)
	check(t, err)
	samples := map[string]string{
		".log": string(log), ".gz": packed, ".out": readFile(t, filepath.Join(testdata, "apply.out")),
		".jsonl": tfspanWithInput(packed, "convert", "-", "--attr", "vcs.ref.head.revision=5f0c2a9").want(t, 0).stdout, ".key": strings.Repeat("key of the sample ", 4),
	}
	bin := t.TempDir()
	for name, script := range standIns {
		check(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	}
	for _, kind := range []string{".log", ".out"} {
		check(t, os.WriteFile(filepath.Join(bin, "sample"+kind), []byte(samples[kind]), 0o600))
	}

	for name, script := range examples(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			check(t, os.Symlink(testdata, filepath.Join(dir, "testdata")))
			check(t, os.Symlink(filepath.Join(bin, "deploy.sh"), filepath.Join(dir, "deploy.sh")))
			for _, m := range inputName.FindAllStringSubmatch(script, -1) {
				switch input := m[1]; {
				case input == "testdata/", strings.Contains(script, "TF_LOG_PATH="+input):
				case strings.HasSuffix(input, "/"):
					check(t, os.MkdirAll(filepath.Join(dir, input), 0o700))
					check(t, os.WriteFile(filepath.Join(dir, input, "apply.jsonl"), []byte(samples[".jsonl"]), 0o600))
				default:
					check(t, os.WriteFile(filepath.Join(dir, input), []byte(samples[filepath.Ext(input)]), 0o600))
				}
			}
			sh := exec.CommandContext(t.Context(), "sh", "-exc", endpoint.ReplaceAllLiteralString(script, "--endpoint "+backend.URL))
			sh.Dir, sh.Env = dir, append(os.Environ(),
				"PATH="+bin+":"+os.Getenv("PATH"), "SELF="+self(t), "SAMPLE="+filepath.Join(bin, "sample"), "TMPDIR="+dir,
				"OTEL_EXPORTER_OTLP_ENDPOINT="+backend.URL, "GITHUB_STEP_SUMMARY=summary.md")
			var stderr strings.Builder
			sh.Stderr = &stderr
			if err := sh.Run(); err != nil {
				t.Errorf("%v\n%s", err, &stderr)
			}
		})
	}
}

var (
	// [the report](report.md#budgets)
	link      = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInSlug = regexp.MustCompile(`[^\w -]`)
)

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for _, page := range manualPages(t) {
		for _, m := range link.FindAllStringSubmatch(readFile(t, page), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which is not there", page, m[1])
				continue
			}
			found := m[2] == ""
			if !found {
				for _, title := range heading.FindAllStringSubmatch(readFile(t, target), -1) {
					found = found || strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == m[2]
				}
			}
			if !found {
				t.Errorf("%s links to %s#%s, which is no heading", page, m[1], m[2])
			}
		}
	}
}

func TestTheReadmesAnswerIsWhatIsPrinted(t *testing.T) {
	t.Chdir("../..")
	_, answer, _ := strings.Cut(readFile(t, "README.md"), "```text\n")
	answer, _, _ = strings.Cut(answer, "```")
	if got := tfspan("report", "testdata/apply.log.gz").want(t, 0).stdout; answer == "" || !strings.HasPrefix(got, answer) {
		t.Errorf("the README has:\n%s\nand the command prints:\n%s", answer, got)
	}
}
