package watch

import (
	"io"
	"os"
	"slices"

	"github.com/gdamore/tcell/v2"
	"golang.org/x/term"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/activity"
)

// A Screen is a display that takes over the terminal until it is closed.
type Screen struct {
	terminal tcell.Screen
	path     string

	// What was last drawn, which is most often still right.
	rows          []row
	width, height int
}

// OpenScreen returns nil if out is no terminal that can show one. Ctrl-C, q and
// Esc call quit.
func OpenScreen(out io.Writer, path string, quit func()) *Screen {
	file, ok := out.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	terminal, err := tcell.NewScreen()
	if err != nil {
		return nil
	}
	if err := terminal.Init(); err != nil {
		return nil
	}
	return newScreen(terminal, path, quit)
}

func newScreen(terminal tcell.Screen, path string, quit func()) *Screen {
	s := &Screen{terminal: terminal, path: path}
	go s.handleEvents(quit)
	return s
}

func (s *Screen) handleEvents(quit func()) {
	for {
		switch e := s.terminal.PollEvent().(type) {
		case nil:
			return
		case *tcell.EventKey:
			if e.Key() == tcell.KeyCtrlC || e.Key() == tcell.KeyEscape || e.Rune() == 'q' {
				quit()
			}
		}
	}
}

// Close gives the terminal back as it was.
func (s *Screen) Close() { s.terminal.Fini() }

// Wait implements [Display].
func (s *Screen) Wait() error {
	s.draw(func(int, int) []row { return []row{{{"Waiting for a run in " + s.path, plain}}} })
	return nil
}

// Show implements [Display].
func (s *Screen) Show(status activity.Status) error {
	s.draw(func(width, height int) []row { return layOut(status, width, height) })
	return nil
}

func (s *Screen) draw(lay func(width, height int) []row) {
	width, height := s.terminal.Size()
	rows := lay(width, height-1)
	if width == s.width && height == s.height && slices.EqualFunc(rows, s.rows, slices.Equal) {
		return
	}
	s.rows, s.width, s.height = rows, width, height
	s.terminal.Clear()
	for y, r := range rows {
		s.drawRow(y, r, width)
	}
	s.drawRow(height-1, row{{"q or Ctrl-C stops watching and prints the report; the run goes on", faint}}, width)
	s.terminal.Show()
}

func (s *Screen) drawRow(y int, r row, width int) {
	x := 0
	for _, c := range r {
		text := cut(c.text, width-x)
		s.terminal.PutStrStyled(x, y, text, c.style)
		x += widthOf(text)
	}
}
