// Package browsertest drives headless Chromium and Firefox through one small
// interface, so that a test of a page runs in both.
package browsertest

import "github.com/chromedp/chromedp/kb"

// A Browser has one tab. It lasts until the context that started it is done, or until Close.
type Browser interface {
	// Open goes to the address of another document and waits for it to load.
	Open(url string) error
	Reload() error
	// Back returns to the page before, which must be another document.
	Back() error
	// Resize sets the size of the page's window, in CSS pixels.
	Resize(width, height int) error
	// Eval returns the string that an expression gives or promises.
	Eval(expression string) (string, error)
	// Press presses and lets go of each key in turn: a character, or one of the constants here.
	Press(keys string) error
	// Click clicks the left button several times in quick succession.
	Click(at Point, times int) error
	Drag(from, to Point) error
	// Touch puts fingers down together, moves each along its path, and lifts
	// them. The paths have one length.
	Touch(paths ...[]Point) error
	// Screenshot returns a PNG of the window.
	Screenshot() ([]byte, error)
	// Console returns what pages have logged or thrown since it was last called.
	Console() ([]string, error)
	Close()
}

// A Point is a place in the window, in CSS pixels.
type Point struct{ X, Y float64 }

// The keys that are no characters.
const (
	Enter    = kb.Enter
	Escape   = kb.Escape
	Up       = kb.ArrowUp
	Down     = kb.ArrowDown
	Right    = kb.ArrowRight
	Home     = kb.Home
	End      = kb.End
	PageUp   = kb.PageUp
	PageDown = kb.PageDown
)

// endOfConsole is logged to know when all that came before it has arrived.
const endOfConsole = "end of the console"

func readConsole(b Browser, next func() (string, error)) (messages []string, err error) {
	if _, err := b.Eval(`console.log('` + endOfConsole + `') ?? ''`); err != nil {
		return nil, err
	}
	for {
		message, err := next()
		if err != nil || message == endOfConsole {
			return messages, err
		}
		messages = append(messages, message)
	}
}
