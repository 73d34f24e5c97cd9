package estate

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestNamesAreRelativeAndLeakNoHome(t *testing.T) {
	for _, c := range []struct{ root, labels, want string }{
		{"", "app /home/me/live/app prod/app /home/me/live/prod/app", "[app app prod/app prod/app]"},
		{"", "/home/me/live/a /home/me/live/b/c", "[a b/c]"},
		{"", "/home/me/live/a", "[a]"},
		{"", "/home/me/live/a /srv/shared/b", "[live/a shared/b]"},
		{"/home/me/live", "/home/me/live /home/me/shared/vpc ../x", "[. ../shared/vpc ../x]"},
		{"C:/work/live", "C:/work/live/a", "[a]"},
	} {
		labels := strings.Fields(c.labels)
		var names []string
		for _, label := range labels {
			names = append(names, newNamer(c.root, labels).name(label))
		}
		if got := fmt.Sprint(names); got != c.want {
			t.Errorf("%s: got %s, want %s", c.labels, got, c.want)
		}
	}
}

// A table keeps the last invocation.
type table struct{ last *Invocation }

func (*table) Open(*Log) io.Writer { return io.Discard }

func (*table) Idle(*Log) error { return nil }

func (t *table) Close(inv *Invocation, _ bool) error {
	t.last = inv
	return nil
}

func TestTheQueueOfAnOlderTerragrunt(t *testing.T) {
	const console = `10:00:00.000 DEBUG  Stack at /live:
  => Module /live/app (excluded: false, assume applied: false, dependencies: [/live/vpc, /live/db])
  => Module /live/vpc (excluded: false, assume applied: false, dependencies: [])
10:00:00.001 INFO   The stack at . will be processed in the following order for command apply:
Group 1
- Module ./vpc

Group 2
- Module ./app

10:00:01.000 STDOUT [app] terraform: - Unit of Terraform's output
`
	var got table
	if err := Deal(strings.NewReader(console), &got); err != nil {
		t.Fatal(err)
	}
	unit, _ := got.last.UnitOf(got.last.Logs[0], 1, 2)
	if text := fmt.Sprint(got.last.Listed(), unit); text != "[app vpc] {app [db vpc] true}" {
		t.Errorf("got %s", text)
	}
}

func TestAPlainLogIsKnownByItsFirstLines(t *testing.T) {
	const args = "2025-03-04T10:00:00.000Z [INFO]  CLI args: []string{\"tofu\", %q}\n"
	const queue = "10:00:00.000 INFO   - Unit a\n"
	if IsConsole(iotest.OneByteReader(strings.NewReader(fmt.Sprintf(args, "plan") + queue))) {
		t.Error("it read past a plan's first line")
	}
	if !IsConsole(strings.NewReader("Setting up the job\n" + fmt.Sprintf(args, "-version") + queue)) {
		t.Error("it stopped at the question for the version")
	}
}
