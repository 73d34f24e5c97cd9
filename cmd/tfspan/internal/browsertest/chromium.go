package browsertest

import (
	"context"
	"iter"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

type chromium struct {
	ctx     context.Context
	close   func()
	console func() (chromedp.ConsoleMessage, error, bool)
}

// Chromium starts the program at a path.
func Chromium(ctx context.Context, path string) (Browser, error) {
	ctx, stopProgram := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, // a GPU that is emulated costs more than the pages
		chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", false))...)
	ctx, closeTab := chromedp.NewContext(ctx)
	console, stopConsole := iter.Pull2(chromedp.Console(ctx))
	c := &chromium{ctx, func() { closeTab(); stopProgram(); stopConsole() }, console}
	if err := chromedp.Do(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *chromium) Close() { c.close() }

func (c *chromium) Open(url string) error { return chromedp.Do(c.ctx, chromedp.Navigate(url)) }

func (c *chromium) Reload() error { return chromedp.Do(c.ctx, chromedp.Reload()) }

func (c *chromium) Back() error { return chromedp.Do(c.ctx, chromedp.NavigateBack()) }

func (c *chromium) Resize(width, height int) error {
	return chromedp.Do(c.ctx, chromedp.EmulateViewport(int64(width), int64(height)))
}

func (c *chromium) Eval(expression string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
}

// Press sends a key's text with its press, as a keyboard does, so that a page
// can keep it from being typed. chromedp.KeyEvent sends it apart.
func (c *chromium) Press(keys string) error {
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := *events[0], *events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []input.DispatchKeyEventParams{down, up} {
			if _, err := chromedp.Call(c.ctx, input.DispatchKeyEvent, event); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *chromium) Click(at Point, times int) error {
	for i := range times {
		if err := chromedp.Do(c.ctx, chromedp.MouseClickXY(at.X, at.Y, chromedp.ClickCount(i+1))); err != nil {
			return err
		}
	}
	return nil
}

func (c *chromium) Drag(from, to Point) error {
	return chromedp.Do(c.ctx,
		chromedp.MouseEvent(chromedp.MousePressed, from.X, from.Y, chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseMoved, to.X, to.Y, chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseReleased, to.X, to.Y, chromedp.ButtonLeft),
	)
}

func (c *chromium) Touch(paths ...[]Point) error {
	for step := range len(paths[0]) + 1 {
		event := input.DispatchTouchEventParams{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}}
		if step < len(paths[0]) {
			event.Type = "touchMove"
			for finger, path := range paths {
				event.TouchPoints = append(event.TouchPoints, &input.TouchPoint{X: path[step].X, Y: path[step].Y, ID: new(float64(finger))})
			}
		}
		if step == 0 {
			event.Type = "touchStart"
		}
		if _, err := chromedp.Call(c.ctx, input.DispatchTouchEvent, event); err != nil {
			return err
		}
	}
	return nil
}

func (c *chromium) Screenshot() ([]byte, error) {
	return chromedp.Run(c.ctx, chromedp.CaptureScreenshot())
}

func (c *chromium) Console() ([]string, error) {
	return readConsole(c, func() (string, error) {
		message, err, more := c.console()
		if !more {
			err = context.Canceled
		}
		return message.Text, err
	})
}
