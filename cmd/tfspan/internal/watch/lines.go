package watch

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/activity"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/internal/words"
)

// longSilence is when a log's silence is worth a mention.
const longSilence = 5 * time.Second

// Lines is a display of plain text, for a pipe or a file.
type Lines struct {
	Out io.Writer
	// Waiting is called once, if there is no run to show at first.
	Waiting func()
}

// Wait implements [Display].
func (l *Lines) Wait() error {
	if l.Waiting != nil {
		l.Waiting()
		l.Waiting = nil
	}
	return nil
}

// Show implements [Display].
func (l *Lines) Show(s activity.Status) error {
	text := render.Printable(headline(s)+": "+strings.Join(figures(s), ", ")) + "\n"
	for _, task := range slices.Concat(s.Running, s.Other) {
		text += "  " + render.Printable(taskLine(task)) + "\n"
	}
	_, err := io.WriteString(l.Out, text)
	return err
}

func headline(s activity.Status) string { return s.Run + " at " + activity.Seconds(s.Elapsed) }

func figures(s activity.Status) []string {
	if s.IsMixed {
		return []string{"the log cannot show what each is doing", "start them under `tfspan run` to see that"}
	}
	slots := words.Count(len(s.Running), "resource") + " in progress"
	if s.Slots > 0 {
		slots = fmt.Sprintf("%d of %s in use", len(s.Running), words.Count(s.Slots, "slot"))
	}
	list := []string{cmp.Or(s.Phase, "unknown") + " phase", slots, words.Number(s.Done) + " done"}
	if s.IsGroup {
		list = list[1:]
	}
	if s.Failed > 0 {
		list = append(list, words.Number(s.Failed)+" failed")
	}
	if s.Silence >= longSilence {
		list = append(list, "log silent for "+activity.Seconds(s.Silence))
	}
	return list
}

func taskLine(task activity.Task) string {
	return fmt.Sprintf("%s [%s]: %s", task.Name, activity.Seconds(task.Elapsed), task.Text)
}
