package watch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/uniseg"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/activity"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/internal/words"
)

// A row is one line of the screen, in pieces of one style.
type (
	row   []piece
	piece struct {
		text  string
		style tcell.Style
	}
)

var (
	plain   = tcell.StyleDefault
	bold    = plain.Bold(true)
	faint   = plain.Dim(true)
	trouble = plain.Foreground(tcell.ColorOlive)
)

const (
	// leadWidth is that of a task's time and action, with their gaps.
	leadWidth = 17
	// Below wideScreen, what a task is doing has a line of its own.
	wideScreen = 150
	maxBar     = 40
)

// layOut returns at most height rows. The tasks that have run longest come first.
func layOut(s activity.Status, width, height int) []row {
	rows := []row{
		{{headline(s) + "  ", bold}, {slotBar(s), plain}},
		{{strings.Join(figures(s), " · "), plain}},
		{},
	}
	tasks, room := slices.Concat(s.Running, s.Other), max(1, height-len(rows))
	slices.SortStableFunc(tasks, func(a, b activity.Task) int { return cmp.Compare(b.Elapsed, a.Elapsed) })
	perTask := 1
	if width < wideScreen {
		perTask = 2
	}
	hidden := 0
	if len(tasks)*perTask > room {
		shown := (room - 1) / perTask
		tasks, hidden = tasks[:shown], len(tasks)-shown
	}
	nameWidth := 0
	for _, task := range tasks {
		nameWidth = max(nameWidth, min(widthOf(task.Name), (width-leadWidth)*2/5))
	}
	for _, task := range tasks {
		lead, doing := piece{fmt.Sprintf("%6s  %-7s  ", activity.Seconds(task.Elapsed), task.Action), plain}, piece{style: faint}
		if task.Trouble {
			doing.style = trouble
		}
		if perTask == 1 {
			name := shorten(task.Name, nameWidth)
			doing.text = fitDoing(task.Doing, width-leadWidth-nameWidth-2)
			rows = append(rows, row{lead, {name + strings.Repeat(" ", nameWidth-widthOf(name)+2), plain}, doing})
		} else {
			doing.text = "        " + fitDoing(task.Doing, width-8)
			rows = append(rows, row{lead, {shorten(task.Name, width-leadWidth), plain}}, row{doing})
		}
	}
	if hidden > 0 {
		rows = append(rows, row{{"        and " + words.Number(hidden) + " more", faint}})
	}
	return rows[:max(0, min(len(rows), height))]
}

func slotBar(s activity.Status) string {
	if s.Slots > maxBar {
		return ""
	}
	used := min(len(s.Running), s.Slots)
	return strings.Repeat("█", used) + strings.Repeat("░", s.Slots-used)
}

func widthOf(text string) int { return uniseg.StringWidth(render.Printable(text)) }

// fitDoing makes room by dropping the start of a call's path, which says least.
func fitDoing(d activity.Doing, width int) string {
	text := d.Text
	method, path, _ := strings.Cut(d.Operation, " /")
	for widthOf(text) > width && strings.Count(path, "/") > 1 {
		_, path, _ = strings.Cut(path, "/")
		text = strings.Replace(d.Text, d.Operation, method+" …/"+path, 1)
	}
	if widthOf(text) > width {
		text = cmp.Or(d.Brief, text)
	}
	return shorten(text, width)
}

// shorten drops the middle of a long text, since an address ends in its key and
// a remark in its count.
func shorten(text string, width int) string {
	text = render.Printable(text)
	if widthOf(text) <= width {
		return text
	}
	if width < 1 {
		return ""
	}
	head := cut(text, (width-1)/2)
	tail := uniseg.ReverseString(cut(uniseg.ReverseString(text), width-1-widthOf(head)))
	return head + "…" + tail
}

// cut returns the printable start of text that fits in width.
func cut(text string, width int) string {
	text = render.Printable(text)
	for clusters := uniseg.NewGraphemes(text); clusters.Next(); {
		width -= clusters.Width()
		if width < 0 {
			end, _ := clusters.Positions()
			return text[:end]
		}
	}
	return text
}
