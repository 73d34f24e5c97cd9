package convert_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

func eachLine(change func(n int, line string) string) func(string) string {
	return func(log string) string {
		var out strings.Builder
		for n, line := range strings.Split(strings.TrimSuffix(log, "\n"), "\n") {
			out.WriteString(change(n, line) + "\n")
		}
		return out.String()
	}
}

// prefixed puts a CI system's own time, which is not the log's, before each line.
func prefixed(format string) func(string) string {
	return eachLine(func(n int, line string) string { return fmt.Sprintf(format, n%60) + line })
}

func utf16(order unicode.Endianness) func(string) string {
	return func(log string) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(log, "\n", "\r\n"))
		return text
	}
}

var (
	levelTag    = regexp.MustCompile(`\[(TRACE|DEBUG|INFO|WARN|ERROR)\]`)
	recordStart = regexp.MustCompile(`^(20\d\d[-/]\d\d|\{"@(caller|level)")`)
	spaces      = regexp.MustCompile(` +`)
)

// forms are the ways in which users save a log.
var forms = map[string]func(log string) string{
	"crlf":            eachLine(func(_ int, line string) string { return line + "\r" }),
	"cr":              func(log string) string { return strings.ReplaceAll(strings.ReplaceAll(log, "\r", ""), "\n", "\r") },
	"padded":          eachLine(func(_ int, line string) string { return fmt.Sprintf("%-400s", line) }),
	"no-break-spaces": func(log string) string { return strings.ReplaceAll(log, " ", "\u00a0") },
	"utf-8":           func(log string) string { return "\ufeff" + log },
	"utf-16le":        utf16(unicode.LittleEndian),
	"utf-16be":        utf16(unicode.BigEndian),
	"colour": eachLine(func(_ int, line string) string {
		return "\x1b[0m" + levelTag.ReplaceAllString(line, "\x1b[1;33m$0\x1b[0m") + "\x1b[K"
	}),
	"github-actions": func(log string) string {
		return "\ufeff" + prefixed("2026-02-01T08:15:%02d.1234567Z ")("##[group]Run deploy --token CANARY-step\n##[endgroup]\n"+log+"Cleaning up orphan processes\n")
	},
	"github-cli": prefixed("deploy\tApply the plan\t2026-02-01T08:15:%02d.1234567Z "),
	"azure-pipelines": func(log string) string {
		return prefixed("2026-02-01T08:15:%02d.1234567Z ")("##[section]Starting: Apply\n" + log + "##[section]Finishing: Apply\n")
	},
	"gitlab": eachLine(func(n int, line string) string {
		stamp := fmt.Sprintf("2026-02-01T08:15:%02d.123456Z 01E", n%60)
		if len(line) > 150 && n%3 == 0 { // the runner flushed in the middle
			return stamp + " " + line[:150] + "\n" + stamp + "+" + line[150:]
		}
		return stamp + " " + line
	}),
	"jenkins":         prefixed("[2026-02-01T08:15:%02d.123Z] "),
	"jenkins-browser": prefixed("08:15:%02d  "),
	"markdown": func(log string) string {
		return "### Debug output\n\nSince 2025-03-01 this hangs. My password is CANARY-prose.\n\n```\n" + log + "```\n\n### Expected\n\nIt ends.\n"
	},
	"quoted":      eachLine(func(_ int, line string) string { return "> " + line }),
	"blank-lines": eachLine(func(_ int, line string) string { return line + "\n" }),
	"table-rows": func(log string) string {
		return "Show hidden characters\n" + eachLine(func(_ int, line string) string {
			return "| " + strings.TrimSpace(spaces.ReplaceAllString(line, " ")) + " | |"
		})(log) + "Sign in to comment\n"
	},
	"terminal-output": eachLine(func(n int, line string) string {
		if n%2 == 1 && recordStart.MatchString(line) {
			return "aws_instance.other: Still creating... [10s elapsed]\n  + password = \"CANARY-plan\"\n" + line
		}
		return line
	}),
	"stray-bytes": eachLine(func(n int, line string) string {
		return strings.Repeat("\x00", n%3) + line + strings.Repeat("\xff\xc3", n%2)
	}),
	"no-last-newline": func(log string) string { return strings.TrimSuffix(log, "\n") },
}

var lineNumber = regexp.MustCompile(`line \d+\)|log:\d+:`)

func withoutLines(dump string) string { return lineNumber.ReplaceAllString(dump, "") }

func checkForms(t *testing.T, name, log string) {
	want := withoutLines(dump(convertAll(t, log, convert.Options{})))
	for form, save := range forms {
		t.Run(name+"/"+form, func(t *testing.T) {
			if diff := cmp.Diff(want, withoutLines(dump(convertAll(t, save(log), convert.Options{})))); diff != "" {
				t.Errorf("(-clean +saved):\n%.3000s", diff)
			}
		})
	}
}

func TestSavedFormsGiveTheSameSpans(t *testing.T) {
	for _, name := range fixtures(t, "dialects", "runs") {
		checkForms(t, name, fixture(t, name))
	}
}

// The files in testdata/forms are one log in each form, as the bytes were saved.
func TestFormFixturesGiveTheGoldenTree(t *testing.T) {
	want := withoutLines(fixture(t, "runs/approval-and-lock.golden"))
	for _, name := range fixtures(t, "forms") {
		if diff := cmp.Diff(want, withoutLines(dump(convertAll(t, fixture(t, name), convert.Options{})))); diff != "" {
			t.Errorf("%s (-clean +saved):\n%s", name, diff)
		}
	}
}

func TestSavedFormsOfRealLogs(t *testing.T) {
	for _, name := range []string{"lab/tf1.15-aws6-debug-plan.log.gz", "public/tf1.12-aws4-plan.log.gz", "public/tf1.2-google4-apply-trace.log.gz", "public/tf1.12-transid-multirun-json.log.gz"} {
		checkForms(t, name, strings.ReplaceAll(readFile(t, shared(t, name)[0]), "\r", ""))
	}
}

// A cut gives a valid tree with no secret in it, keeps what had ended before
// it, and makes nothing up.
func TestCutAtAnyByte(t *testing.T) {
	for i, name := range fixtures(t, "dialects") {
		log := fixture(t, name)
		whole := map[string]bool{}
		for _, s := range treeOf(convertOne(t, log, "")).all {
			whole[s.Name] = true
		}
		answered := 0
		for cut := 200 + i; cut < len(log); cut += 1 + len(log)/400 {
			tr, logged := treeOf(convertOne(t, log[:cut], "")), 0
			for _, s := range tr.all {
				// A name can lack its end: a call's path, an RPC's type or a run's command.
				if s.Kind == spans.Resource && !whole[s.Name] || s.Kind == spans.HTTP && strings.Contains(s.Name, ".") && !strings.Contains(s.Name, " ") && !whole[s.Name] {
					t.Fatalf("%s cut at %d has the %s %q", name, cut, s.Kind, s.Name)
				}
				if s.Kind == spans.HTTP && s.Attrs.Int(spans.KeyHTTPStatus) != 0 {
					logged++
				}
			}
			if logged < answered {
				t.Fatalf("%s cut at %d has %d answered calls, and an earlier cut had %d", name, cut, logged, answered)
			}
			// A cut between two lines can leave the log of a walk with nothing to do.
			answered = logged
			if log[cut-1] != '\n' && cut < strings.Index(log, "plugin process exited") && tr.all[0].Timing != spans.Unfinished {
				t.Fatalf("%s cut at %d is %s: …%s", name, cut, tr.all[0].Timing, log[cut-150:cut])
			}
		}
	}
}
