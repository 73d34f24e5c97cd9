package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// showsIn returns the commands that a report names.
func showsIn(report string) []string {
	return regexp.MustCompile(`tfspan show .*`).FindAllString(report, -1)
}

func TestEachCauseNamesItsShowCommand(t *testing.T) {
	log, ui, saved := readFile(t, sampleApply), readFile(t, "../../testdata/apply.out"), tfspan("convert", sampleApply).stdout
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{"it's.gz": log, "-a.gz": log, "a.out": ui, "a.jsonl": saved} {
		check(t, os.WriteFile(name, []byte(content), 0o600))
	}
	for want, args := range map[string][]string{
		`tfspan show 'it'\''s.gz' aws_dynamodb_table.orders --ui a.out --run last --timezone +07:00`: {"it's.gz", "--ui", "a.out", "--run", "last", "--timezone", "+07:00"},
		`tfspan show ./-a.gz aws_dynamodb_table.orders`:                                              {"--", "-a.gz"},
		`tfspan show 'it'\''s.gz' aws_dynamodb_table.orders`:                                         {"--join", "all", "it's.gz"},
	} {
		if got := showsIn(tfspan(append([]string{"report"}, args...)...).want(t, 0).stdout); !slices.Contains(got, want) {
			t.Errorf("got %q, want %s", got, want)
		}
	}
	if got := showsIn(tfspan("report", "it's.gz").stdout); len(got) != 3 || !strings.Contains(saved, `"spanId":"`+strings.Fields(got[0])[3]+`"`) {
		t.Errorf("the first of %q should name a span", got)
	}
	for _, args := range [][]string{{"a.jsonl"}, {"-"}, {"it's.gz", "--redact"}, {"a.jsonl", "--join", "all"}} {
		if got := showsIn(tfspanWithInput(log, append([]string{"report"}, args...)...).want(t, 0).stdout); got != nil {
			t.Errorf("%q names %q", args, got)
		}
	}
}

func TestJoiningKeepsEveryShowCommand(t *testing.T) {
	for _, log := range []string{sampleApply, recordedEstates + "eight-units.log.gz"} {
		want := showsIn(tfspan("report", log).want(t, 0).stdout)
		if got := showsIn(tfspan("report", "--join", "all", log).want(t, 0).stdout); len(got) < 3 || !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTimeBetweenJoinedCommandsIsNotTerragrunts(t *testing.T) {
	const own = "Terragrunt's own time"
	first := tfspan("convert", recordedEstates+"eight-units.log.gz").want(t, 0).stdout
	later := parseTraces(t, first)[0]
	later.Shift(3 * time.Minute)
	later.Identify()
	a, b := tempFile(t, "a.jsonl", first), savedFile(t, later)
	wantPhrases(t, tfspan("report", "--join", "all", a).want(t, 0).stdout, own)
	joined := tfspan("convert", "--join", "all", a, b).want(t, 0).stdout
	if got := tfspanWithInput(joined, "report", "-").want(t, 0).stdout; strings.Contains(got, own) || !strings.Contains(got, "outside Terraform") {
		t.Errorf("got:\n%s", got)
	}
}

func TestTheShowCommandsOfAReportWork(t *testing.T) {
	for _, line := range []string{sampleApply + " --ui ../../testdata/apply.out", recordedEstates + "eight-units.log.gz", "--join all " + sampleApply} {
		commands := showsIn(tfspan(append([]string{"report"}, strings.Fields(line)...)...).want(t, 0).stdout)
		if len(commands) == 0 {
			t.Errorf("report %s names no command", line)
		}
		for _, command := range commands[:min(2, len(commands))] {
			if tfspan(strings.Fields(command)[1:]...).want(t, 0).stdout == "" {
				t.Errorf("%s prints nothing", command)
			}
		}
	}
}

func TestAnAddressIsOneWordOfAShell(t *testing.T) {
	if got, want := shellQuoted(`a.b["$(it's)"]`), `'a.b["$(it'\''s)"]'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReportOfOneModule(t *testing.T) {
	got := tfspan("report", sampleApply, "--ui", "../../testdata/apply.out", "--only", "module.service[0]").want(t, 0).stdout
	if !strings.Contains(got, "module.service[0] was in progress for") || !strings.Contains(got, "IAM.CreateRole") || strings.Contains(got, "dynamodb") || strings.Contains(got, "service[1]") {
		t.Error(got)
	}
	if got := tfspan("report", sampleApply, "--only", "module.servic", "--format", "json").want(t, 1, "no resource is at or under"); got.stdout != "" {
		t.Error(got.stdout)
	}
}

func TestSeveralRunsOpenWithAnIndex(t *testing.T) {
	got := tfspan("report", tempFile(t, "two.log", readFile(t, sampleRuns+"init.log")+readFile(t, sampleRuns+"approval-and-lock.log"))).want(t, 0).stdout
	if !regexp.MustCompile(`^2 runs\n.*\n +1 .*init took 9.40s +slow_install.*\n +2 .*apply took 17.9s +lock_wait.*\n\nRun 1: `).MatchString(got) {
		t.Error(got)
	}
}

func TestReportOfAFolder(t *testing.T) {
	folder := t.TempDir()
	for name, log := range map[string]string{"first.log": sampleRuns + "init.log", "second.log.gz": sampleApply} {
		check(t, os.WriteFile(filepath.Join(folder, name), []byte(readFile(t, log)), 0o600))
	}
	var got struct {
		Runs  []struct{ Unit string }
		Group struct {
			Name     string
			Units    []struct{ Name string }
			Path     []struct{ Unit string } `json:"critical_path"`
			Inferred bool                    `json:"order_inferred"`
		}
	}
	check(t, json.Unmarshal([]byte(tfspan("report", "--join", "all", folder, "--format", "json").want(t, 0).stdout), &got))
	if g := got.Group; len(got.Runs) != 2 || g.Name != "all" || g.Units[0].Name != "second.log.gz" || g.Path[0].Unit != "first.log" || !g.Inferred {
		t.Errorf("got %+v", got)
	}
	if text := tfspan("report", "--join", "all", folder, "--unit", "first.log").want(t, 0).stdout; !strings.HasPrefix(text, "terraform init took 9.40s") {
		t.Error(text)
	}
	tfspan("report", "--join", "all", folder, "--unit", "third.log").want(t, 1, "there is no unit called third.log")
}
