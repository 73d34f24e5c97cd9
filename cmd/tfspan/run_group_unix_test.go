//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

// withTerraform is inJob with fakeTerraform in PATH, and a folder for each unit.
// It returns the folder that it put in PATH.
func withTerraform(t *testing.T, units ...string) (bin string) {
	bin = t.TempDir()
	writeScript(t, filepath.Join(bin, "terraform"), fmt.Sprintf("exec %q %s \"$@\"", self(t), asTerraform))
	t.Setenv("PATH", bin+":/usr/bin:/bin")
	inJob(t)
	for _, unit := range units {
		check(t, os.MkdirAll(unit, 0o700))
	}
	return bin
}

func writeScript(t *testing.T, path, script string) {
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

func joinLine(flags, script string) []string {
	return append(strings.Fields("run --join deploy -o t.jsonl "+flags), "--", "sh", "-c", script)
}

// unitsOf describes each run of a group, in order of unit: its exit code, its
// resources with a ! if they failed, and what it depends on.
func unitsOf(group *spans.Span) string {
	var lines []string
	for _, run := range group.Children {
		line := fmt.Sprint(run.Attrs.Str(spans.KeyUnit), " ", run.Attrs.Get(spans.KeyExitCode))
		for s := range run.All() {
			if s.Kind == spans.Resource && s.Attrs.Str(spans.KeyPhase) == "apply" {
				line += " " + strings.TrimPrefix(s.Name, "null_resource.") + map[bool]string{true: "!"}[s.Failed]
			}
		}
		if run.Attrs.Bool(spans.KeyOrderKnown) {
			line += fmt.Sprint(" after ", strings.Fields(run.Attrs.Str(spans.KeyDependsOn)))
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func wantUnits(t *testing.T, want string) (group *spans.Span) {
	t.Helper()
	group = savedRoot(t, "t.jsonl")
	if got := unitsOf(group); group.Kind != spans.Group || got != want {
		t.Errorf("the %s holds %s, want %s", group.Kind, got, want)
	}
	return group
}

func TestJoinKeepsRunsApartWhereverTheLogGoes(t *testing.T) {
	const script = `(cd a; terraform apply meet=3 done) & (cd b; terraform apply meet=3 fail exit=1) & (cd c; terraform apply meet=3 done -detailed-exitcode exit=2) & wait`
	for _, place := range []string{"nowhere", "standard error", "one file", "a file each"} {
		t.Run(place, func(t *testing.T) {
			withTerraform(t, "a", "b", "c")
			one := tempFile(t, "all.log", "")
			switch place {
			case "standard error":
				t.Setenv("TF_LOG", "TRACE")
			case "one file":
				t.Setenv("TF_LOG_PATH", one)
			case "a file each":
				t.Setenv("TF_LOG_PATH", "own.log")
			}
			got := tfspan(joinLine("--strict", script)...).want(t, 0, "AccessDenied")
			group := wantUnits(t, "a 0 a; b 1 b!; c 2 c")
			failed := slices.DeleteFunc(slices.Clone(group.Children), func(run *spans.Span) bool { return !run.Failed })
			if group.Name != "deploy" || group.Failed || group.Timing != spans.Logged || len(failed) != 1 {
				t.Errorf("got:\n%s", (&spans.Trace{Root: group}).Dump())
			}
			each, _ := os.ReadFile("b/own.log")
			logs := fmt.Sprint(strings.Count(got.stderr, "CLI args"), strings.Count(readFile(t, one), "CLI args"), strings.Count(string(each), "CLI args"))
			if want := map[string]string{"nowhere": "0 0 0", "standard error": "3 0 0", "one file": "0 3 0", "a file each": "0 0 1"}[place]; logs != want {
				t.Errorf("the user's logs hold %s runs, want %s", logs, want)
			}
		})
	}
}

func TestJoinPassesValuesOnAndKeepsNone(t *testing.T) {
	withTerraform(t, "a")
	got := tfspan(joinLine("--keep-log", `v=$(terraform -chdir=a output say=CANARY-value); echo "${v#CANARY-}"; cd a; terraform apply done say=progress`)...).want(t, 0, "hold secrets")
	kept, _ := filepath.Glob(filepath.Join(os.TempDir(), "*", "00*"))
	var all strings.Builder
	for _, path := range kept {
		all.WriteString(filepath.Base(path) + "\n" + readFile(t, path))
	}
	if text := all.String(); got.stdout != "value\nprogress\n" || strings.Contains(text, "CANARY-value") || !strings.Contains(text, "002-a-apply.out\nprogress") {
		t.Fatalf("printed %q and kept:\n%s", got.stdout, text)
	}
	wantUnits(t, "a 0; a 0 a")
	check(t, os.RemoveAll(filepath.Dir(kept[0])))
}

func TestJoinSaysWhatItCouldNotStandInFor(t *testing.T) {
	script := `cd a; terraform apply done; "$REAL" apply done`
	t.Setenv("REAL", filepath.Join(withTerraform(t, "a"), "terraform"))
	tfspan(joinLine("--strict", script)...).want(t, 0, "could not stand in for Terraform in 1 run")
	wantUnits(t, "a 0 a; deploy <nil> a")

	tfspan(joinLine("--max-duration 1h", "cd a; terraform apply done; TF_LOG=off terraform apply")...).want(t, 1, "lacks 1 run that wrote no log", "cannot tell")
	t.Setenv("TF_LOG_PATH", tempFile(t, "all.log", ""))
	tfspan(joinLine("--strict", script)...).want(t, 1, "lacks 1 run in which")
	wantUnits(t, "a 0 a")
}

func TestJoinOfTerraformItself(t *testing.T) {
	withTerraform(t, "a")
	t.Chdir("a")
	tfspan("run", "--join", "deploy", "-o", "t.jsonl", "terraform", "apply", "done", "exit=3").want(t, 3)
	wantUnits(t, "a 3 a")
}

func TestAWrapperThatLooksForTerraformFindsTheRealOne(t *testing.T) {
	bin := withTerraform(t, "a")
	wrapper := t.TempDir()
	writeScript(t, filepath.Join(wrapper, "terraform"), `PATH=$(echo "$PATH" | sed "s|`+wrapper+`:||") exec terraform "$@"`)
	t.Setenv("PATH", wrapper+":"+bin+":/usr/bin:/bin")
	tfspan(joinLine("--strict", `cd a; env -i PATH="$PATH" terraform apply done`)...).want(t, 0)
	wantUnits(t, "a 0 a")
}

// fakeTerragrunt applies vpc and app at once with the program that it is told to use.
const fakeTerragrunt = `tool=${TG_TF_PATH:-$(command -v tofu >/dev/null && echo tofu || echo terraform)}
[ "$1" = --tf-path ] && tool=$2
basename "$tool"
"$tool" -version
for unit in vpc app; do (cd $unit; TRACEPARENT=$GIVES "$tool" apply meet=2 done) & done
wait; exit 4`

func withTerragrunt(t *testing.T) (bin string) {
	bin = withTerraform(t, "vpc", "app")
	writeScript(t, filepath.Join(bin, "terragrunt"), fakeTerragrunt)
	check(t, os.WriteFile("vpc/terragrunt.hcl", nil, 0o600))
	check(t, os.WriteFile("app/terragrunt.hcl", []byte(`dependency "vpc" { config_path = "../vpc" }`), 0o600))
	return bin
}

func TestTerragruntKeepsItsChoiceOfProgram(t *testing.T) {
	for _, way := range []string{"terraform", "flag", "variable"} {
		t.Run(way, func(t *testing.T) {
			bin, chosen := withTerragrunt(t), filepath.Join(t.TempDir(), way)
			writeScript(t, chosen, readFile(t, filepath.Join(bin, "terraform")))
			args := []string{"run", "-o", "t.jsonl", "terragrunt"}
			switch way {
			case "flag":
				args = append(args, "--tf-path", chosen)
			case "variable":
				t.Setenv("TG_TF_PATH", chosen)
			}
			got := tfspan(append(args, "run-all", "apply")...).want(t, 4)
			group := wantUnits(t, "app 0 app after [vpc]; vpc 0 vpc after []")
			if got.stdout != way+"\n" || group.Name != "terragrunt apply" || !group.Failed || group.Children[0].Attrs.Str(spans.KeyLauncher) != "terragrunt" {
				t.Errorf("it ran %s, and the trace is:\n%s", got.stdout, (&spans.Trace{Root: group}).Dump())
			}
		})
	}
}

func TestAScriptsTimeIsNotTerragrunts(t *testing.T) {
	writeScript(t, filepath.Join(withTerragrunt(t), "deploy"), "terragrunt run-all apply")
	tfspan("run", "--join", "deploy", "-o", "t.jsonl", "deploy").want(t, 4)
	wantUnits(t, "app 0 app after [vpc]; vpc 0 vpc after []")
	wantPhrases(t, tfspan("report", "t.jsonl").want(t, 0).stdout, "outside Terraform")
}

func TestRunSendsUnitsApartAndSavesThemWhole(t *testing.T) {
	withTerragrunt(t)
	url, requests := okBackend(t)
	got := tfspan("run", "--split-units", "--endpoint", url, "-o", "t.jsonl", "terragrunt", "run-all", "apply").want(t, 4)
	if !regexp.MustCompile(`sent 2 units.*\n.*sent \w{32}  terragrunt apply  \S+  3 spans`).MatchString(got.stderr) || requests.Load() != 3 {
		t.Errorf("after %d requests:\n%s", requests.Load(), got.stderr)
	}
	wantUnits(t, "app 0 app after [vpc]; vpc 0 vpc after []")
}

func TestAGroupHangsUnderTheOutermostTraceparent(t *testing.T) {
	const terragrunts = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	for outside, want := range map[string]string{"": terragrunts, traceparent: traceparent} {
		withTerragrunt(t)
		t.Setenv("TRACEPARENT", outside)
		t.Setenv("GIVES", terragrunts)
		tfspan("run", "--redact", "-o", "t.jsonl", "terragrunt", "apply").want(t, 4)
		saved := readFile(t, "t.jsonl")
		if got := parseTraces(t, saved)[0]; !strings.Contains(want, got.ID.String()+"-"+got.Parent.String()) || strings.Contains(saved, `"vpc"`) {
			t.Errorf("under %q the parent is %s-%s, or a unit's name is not redacted", outside, got.ID, got.Parent)
		}
	}
}

// The script passes signals on to the shim alone, as Terragrunt does.
func TestASignalReachesARunOfAGroupOnce(t *testing.T) {
	for name, test := range map[string]struct {
		script  string
		toGroup bool
	}{
		"to the process group": {`trap : TERM; cd a; terraform apply signal count exit=1`, true},
		"passed on":            {`cd a; terraform apply signal count exit=1 & trap 'kill $!; wait $!; exit $?' TERM; wait`, false},
	} {
		t.Run(name, func(t *testing.T) {
			withTerraform(t, "a")
			j := startJob(t, false, joinLine("--status 50ms", test.script)...)
			j.await(t, " ready")
			j.await(t, "tfspan: a: null_resource.a [")
			check(t, syscall.Kill(map[bool]int{true: -1, false: 1}[test.toGroup]*j.Process.Pid, syscall.SIGTERM))
			j.wantStatus(t, 1)
			group := savedRoot(t, "t.jsonl")
			if !strings.Contains(j.output(), "0 more signals") || !group.Attrs.Bool(spans.KeyInterrupted) || !group.Children[0].Attrs.Bool(spans.KeyInterrupted) {
				t.Errorf("got:\n%s", (&spans.Trace{Root: group}).Dump())
			}
		})
	}
}

func TestARunOfAGroupOnATerminal(t *testing.T) {
	withTerraform(t, "a")
	j := startJob(t, true, joinLine("", "cd a; terraform apply width ask done")...)
	j.await(t, "width 123\r\nEnter a value: ")
	j.press(t, "yes\n")
	j.await(t, `got "yes\n"`)
	j.wantStatus(t, 0)
	wantUnits(t, "a 0 a")
}

func TestAGroupOutlivesAKilledTfspan(t *testing.T) {
	withTerraform(t, "a")
	cmd := tfspanProcess(t, joinLine("", "cd a; terraform apply ask chatter; terraform apply chatter bytes")...)
	input, answer, err := os.Pipe()
	check(t, err)
	defer input.Close()
	defer answer.Close()
	cmd.Stdin = input
	j := startProcess(t, false, cmd)
	j.await(t, "Enter a value: ")
	eventually(t, "the trace so far", func() bool { return fileExists("t.jsonl") })
	check(t, j.Process.Kill())
	_ = j.Wait()
	_, err = answer.WriteString("yes\n")
	check(t, err)
	j.await(t, everyByte)
	if group := wantUnits(t, "a <nil> a"); group.Timing != spans.Unfinished || j.output() != "Enter a value: got \"yes\\n\"\n"+everyByte {
		t.Errorf("the group is %s, or the output differs", group.Timing)
	}
	awaitCleanUp(t, os.TempDir())
}
