package browsertest

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/net/websocket"
)

// firefox speaks WebDriver BiDi, which Firefox serves with no driver.
type firefox struct {
	conn    *websocket.Conn
	close   func()
	tab     string
	calls   int
	console []string
}

type object = map[string]any

// With no names to look up, Firefox's own services reach nothing.
const preferences = `user_pref("network.dns.disabled", true);
user_pref("dom.w3c_touch_events.enabled", 1);
`

// Firefox starts the program at a path, with its profile in an empty folder.
func Firefox(ctx context.Context, path, dir string) (Browser, error) {
	const origin = "http://127.0.0.1"
	if err := os.WriteFile(filepath.Join(dir, "user.js"), []byte(preferences), 0o600); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, path, "--headless", "--no-remote", "--profile", dir, "--remote-debugging-port=0", "--remote-allow-origins", origin)
	cmd.Env = append(os.Environ(), "HOME="+dir)
	f := &firefox{close: func() { stop(); _ = cmd.Wait() }}
	address, err := listenAddress(cmd)
	if err == nil {
		f.conn, err = websocket.Dial(address+"/session", "", origin)
	}
	if err == nil {
		err = f.startSession()
	}
	if err != nil {
		f.close()
		return nil, fmt.Errorf("start Firefox: %w", err)
	}
	return f, nil
}

// listenAddress starts Firefox and waits for it to say where it listens.
func listenAddress(cmd *exec.Cmd) (string, error) {
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	var said []string
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		// WebDriver BiDi listening on ws://127.0.0.1:40123
		if address, ok := strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on "); ok {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return address, nil
		}
		said = append(said, lines.Text())
	}
	return "", fmt.Errorf("it ended, saying %q", said)
}

func (f *firefox) startSession() error {
	var tab struct{ Context string }
	err := errors.Join(
		f.call("session.new", object{"capabilities": object{}}, nil),
		f.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil),
		f.call("browsingContext.create", object{"type": "tab"}, &tab),
	)
	f.tab = tab.Context
	return err
}

type message struct {
	ID                     int
	Method, Error, Message string
	Params                 struct{ Text string }
	Result                 json.RawMessage
}

func (f *firefox) receive() (m message, err error) {
	err = websocket.JSON.Receive(f.conn, &m)
	if m.Method == "log.entryAdded" {
		f.console = append(f.console, m.Params.Text)
	}
	return m, err
}

// call sends a command and decodes its result, unless that is nil.
func (f *firefox) call(method string, params object, result any) error {
	f.calls++
	if err := websocket.JSON.Send(f.conn, object{"id": f.calls, "method": method, "params": params}); err != nil {
		return err
	}
	for {
		switch m, err := f.receive(); {
		case err != nil:
			return err
		case m.ID != f.calls:
		case m.Error != "":
			return fmt.Errorf("%s: %s: %s", method, m.Error, m.Message)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(m.Result, result)
		}
	}
}

func (f *firefox) Close() {
	_ = f.conn.Close()
	f.close()
}

// leave sends a command that goes to another document, and waits for that to load.
// Firefox's own wait ends early if the old page writes to its history meanwhile.
func (f *firefox) leave(method string, params object) error {
	old, err := f.Eval(`String(performance.timeOrigin)`)
	if err == nil {
		err = f.call(method, params, nil)
	}
	if err != nil {
		return err
	}
	// A blank document can stand between the two.
	hasArrived := fmt.Sprintf(`String(performance.timeOrigin !== %s && document.readyState === 'complete' && (%t || location.href !== 'about:blank'))`,
		old, params["url"] == "about:blank")
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		// This fails while one document gives way to the next.
		if arrived, err := f.Eval(hasArrived); err == nil && arrived == "true" {
			return nil
		}
	}
	return fmt.Errorf("%s: no other document has loaded", method)
}

func (f *firefox) Open(url string) error {
	return f.leave("browsingContext.navigate", object{"context": f.tab, "url": url, "wait": "complete"})
}

func (f *firefox) Reload() error {
	return f.leave("browsingContext.reload", object{"context": f.tab, "wait": "complete"})
}

func (f *firefox) Back() error {
	return f.leave("browsingContext.traverseHistory", object{"context": f.tab, "delta": -1})
}

func (f *firefox) Resize(width, height int) error {
	return f.call("browsingContext.setViewport", object{"context": f.tab, "viewport": object{"width": width, "height": height}}, nil)
}

func (f *firefox) Eval(expression string) (string, error) {
	var outcome struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := f.call("script.evaluate", object{"expression": expression, "target": object{"context": f.tab}, "awaitPromise": true}, &outcome)
	if outcome.ExceptionDetails != nil {
		err = errors.New(outcome.ExceptionDetails.Text)
	}
	return outcome.Result.Value, err
}

func (f *firefox) perform(sources ...object) error {
	return f.call("input.performActions", object{"context": f.tab, "actions": sources}, nil)
}

// webDriverKeys spells keys as the WebDriver standard does.
var webDriverKeys = strings.NewReplacer(
	Enter, "\ue006", Escape, "\ue00c", PageUp, "\ue00e", PageDown, "\ue00f", End, "\ue010", Home, "\ue011",
	Up, "\ue013", Right, "\ue014", Down, "\ue015",
)

func (f *firefox) Press(keys string) error {
	var actions []object
	for _, key := range webDriverKeys.Replace(keys) {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	return f.perform(object{"type": "key", "id": "keyboard", "actions": actions})
}

// pointer returns a source that is pressed at the start of a path and let go at its end, some times over.
func pointer(kind string, id, times int, path ...Point) object {
	move := func(to Point) object {
		return object{"type": "pointerMove", "x": math.Round(to.X), "y": math.Round(to.Y)}
	}
	actions := []object{move(path[0])}
	for range times {
		actions = append(actions, object{"type": "pointerDown", "button": 0})
		for _, to := range path[1:] {
			actions = append(actions, move(to))
		}
		actions = append(actions, object{"type": "pointerUp", "button": 0})
	}
	return object{"type": "pointer", "id": fmt.Sprint(kind, id), "parameters": object{"pointerType": kind}, "actions": actions}
}

func (f *firefox) Click(at Point, times int) error { return f.perform(pointer("mouse", 0, times, at)) }

func (f *firefox) Drag(from, to Point) error { return f.perform(pointer("mouse", 0, 1, from, to)) }

func (f *firefox) Touch(paths ...[]Point) error {
	var fingers []object
	for i, path := range paths {
		fingers = append(fingers, pointer("touch", i, 1, path...))
	}
	return f.perform(fingers...)
}

func (f *firefox) Screenshot() ([]byte, error) {
	var shot struct{ Data []byte }
	err := f.call("browsingContext.captureScreenshot", object{"context": f.tab}, &shot)
	return shot.Data, err
}

func (f *firefox) Console() ([]string, error) {
	return readConsole(f, func() (string, error) {
		for len(f.console) == 0 {
			if _, err := f.receive(); err != nil {
				return "", err
			}
		}
		first := f.console[0]
		f.console = f.console[1:]
		return first, nil
	})
}
