package watch

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/google/go-cmp/cmp"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/activity"
)

func simulatedScreen(t testing.TB, width, height int, quit func()) (*Screen, tcell.SimulationScreen) {
	terminal := tcell.NewSimulationScreen("UTF-8")
	check(t, terminal.Init())
	terminal.SetSize(width, height)
	screen := newScreen(terminal, "apply.log", quit)
	t.Cleanup(screen.Close)
	return screen, terminal
}

// shown returns the screen's lines but the last, which is always the same.
func shown(t *testing.T, status activity.Status, width, height int) string {
	screen, terminal := simulatedScreen(t, width, height, func() {})
	check(t, screen.Show(status))
	var text string
	for y := range height - 1 {
		line := ""
		for x := 0; x < width; {
			cell, _, cellWidth := terminal.Get(x, y)
			line, x = line+cell, x+max(1, cellWidth)
		}
		text += strings.TrimRight(line, " ") + "\n"
	}
	return strings.TrimRight(text, "\n")
}

func busyStatus(resources int) activity.Status {
	s := activity.Status{Run: "tofu apply", Phase: "apply", Elapsed: 15 * time.Minute, Silence: 40 * time.Second, Slots: 10, Done: 1200, Failed: 1}
	for i := range resources {
		s.Running = append(s.Running, activity.Task{
			Name: fmt.Sprintf("module.platform.module.identity.aws_iam_role.task[\"日本\x1b[2J-%d\"]", i), Action: "create", Elapsed: time.Duration(860-i) * time.Second,
			Doing: activity.Doing{Text: "throttled on IAM.CreateRole, attempt 9"},
		})
	}
	return s
}

func TestTheScreenFitsItsTerminal(t *testing.T) {
	for _, test := range []struct {
		width, height, resources int
		want                     string
	}{
		{200, 24, 1, `
tofu apply at 15m00s  █░░░░░░░░░
apply phase · 1 of 10 slots in use · 1,200 done · 1 failed · log silent for 40s

14m20s  create   module.platform.module.identity.aws_iam_role.task["日本\x1b[2J-0"]  throttled on IAM.CreateRole, attempt 9`},
		{60, 8, 3, `
tofu apply at 15m00s  ███░░░░░░░
apply phase · 3 of 10 slots in use · 1,200 done · 1 failed ·

14m20s  create   module.platform.modul…task["日本\x1b[2J-0"]
        throttled on IAM.CreateRole, attempt 9
        and 2 more`},
		{10, 2, 3, "\ntofu apply"},
	} {
		if diff := cmp.Diff(test.want[1:], shown(t, busyStatus(test.resources), test.width, test.height)); diff != "" {
			t.Errorf("at %d columns (-want +got):\n%s", test.width, diff)
		}
	}
}

func TestALongPathGivesWayToTheFigures(t *testing.T) {
	const call = "PUT /v1/projects/{name}/topics/{name}"
	const brief = "no answer from pubsub.googleapis.com for 20s"
	doing := activity.Doing{Operation: call, Text: brief + ", to " + call, Brief: brief}
	for width, want := range map[int]string{100: doing.Text, 72: brief + ", to PUT …/topics/{name}", 50: brief} {
		if got := fitDoing(doing, width); got != want {
			t.Errorf("in %d columns: %q", width, got)
		}
	}
}

func TestKeysThatQuit(t *testing.T) {
	quits := make(chan bool)
	_, terminal := simulatedScreen(t, 80, 24, func() { quits <- true })
	for key, char := range map[tcell.Key]rune{tcell.KeyCtrlC: 0, tcell.KeyEscape: 0, tcell.KeyRune: 'q'} {
		terminal.InjectKey(key, char, tcell.ModNone)
		<-quits
	}
}

func TestLinesKeepTextAsText(t *testing.T) {
	var out strings.Builder
	check(t, (&Lines{Out: &out}).Show(busyStatus(1)))
	want := `tofu apply at 15m00s: apply phase, 1 of 10 slots in use, 1,200 done, 1 failed, log silent for 40s
  module.platform.module.identity.aws_iam_role.task["日本\x1b[2J-0"] [14m20s]: throttled on IAM.CreateRole, attempt 9
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}
