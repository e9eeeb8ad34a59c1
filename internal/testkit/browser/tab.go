package browser

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"moudserver/internal/testkit/harness"
)

// A Tab is one page. Its methods fail the test on any error, and an uncaught
// exception or a breach of the content policy in the page does too.
type Tab struct {
	t     testing.TB
	ctx   context.Context
	close func()
}

// Open shows url in a new tab of desktop size.
func (b *Browser) Open(url string) *Tab {
	b.t.Helper()
	return b.open(url, chromedp.EmulateViewport(1280, 760))
}

// OpenPhone shows url in a new tab with the screen of a phone.
func (b *Browser) OpenPhone(url string) *Tab {
	b.t.Helper()
	return b.open(url, chromedp.EmulateViewport(390, 760, chromedp.EmulateScale(2), chromedp.EmulateMobile, chromedp.EmulateTouch))
}

func (b *Browser) open(url string, screen chromedp.Action[chromedp.Void]) *Tab {
	b.t.Helper()
	ctx, cancel := chromedp.NewContext(b.ctx)
	var watching sync.WaitGroup
	tab := &Tab{b.t, ctx, func() { cancel(); watching.Wait() }}
	b.t.Cleanup(tab.close)
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Type == chromedp.ConsoleException || strings.Contains(message.Text, "Content Security Policy") {
				b.t.Errorf("in the page, at %s:%d: %s", message.URL, message.Line+1, message.Text)
			}
		}
	})
	tab.Do(screen, chromedp.Navigate(url))
	return tab
}

// Close closes the tab.
func (tab *Tab) Close() { tab.close() }

// Do runs chromedp actions.
func (tab *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	run(tab, chromedp.Steps(steps...))
}

func run[T any](tab *Tab, action chromedp.Action[T]) T {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, harness.Timeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	harness.Check(tab.t, err)
	return result
}

// Eval returns the value of a JavaScript expression, or of the promise that it gives, as text.
func (tab *Tab) Eval(expression string) string {
	tab.t.Helper()
	return run(tab, chromedp.Evaluate[string]("Promise.resolve("+expression+").then(String)", chromedp.EvalAwaitPromise))
}

// Await waits until a JavaScript expression is truthy. One that throws counts as false.
func (tab *Tab) Await(expression string) {
	tab.t.Helper()
	const poll = `new Promise((done) => {
		const until = Date.now() + %d;
		(function look() {
			try { if (%s) return done(""); } catch {}
			Date.now() > until ? done("the page shows:\n" + document.body.innerText) : setTimeout(look, 20);
		})();
	})`
	if failure := tab.Eval(fmt.Sprintf(poll, harness.Timeout/2/time.Millisecond, expression)); failure != "" {
		tab.t.Fatalf("never true: %s\n%s", expression, failure)
	}
}

// AwaitText waits until the page shows some text.
func (tab *Tab) AwaitText(text string) {
	tab.t.Helper()
	tab.Await(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

// Click waits for what a CSS selector matches, and clicks it with the mouse.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Type clicks a field, and types in it. "\r" is the Enter key.
func (tab *Tab) Type(selector, keys string) {
	tab.t.Helper()
	tab.Click(selector)
	tab.Do(chromedp.KeyEvent(keys))
}

// Hold presses the key with a code, such as "KeyD", until release is called.
func (tab *Tab) Hold(code string) (release func()) {
	tab.t.Helper()
	key := func(event input.DispatchKeyEventType) {
		tab.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
			_, err := chromedp.Call(ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: event, Code: code})
			return err
		}))
	}
	key(input.DispatchKeyEventTypeKeyDown)
	return func() { key(input.DispatchKeyEventTypeKeyUp) }
}

// Drag puts a finger down at x, y and moves it by dx, dy, until release is called.
func (tab *Tab) Drag(x, y, dx, dy float64) (release func()) {
	tab.t.Helper()
	touch := func(event input.DispatchTouchEventType, fingers ...*input.TouchPoint) {
		tab.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
			params := input.DispatchTouchEventParams{Type: event, TouchPoints: append([]*input.TouchPoint{}, fingers...)}
			_, err := chromedp.Call(ctx, input.DispatchTouchEvent, params)
			return err
		}))
	}
	touch(input.DispatchTouchEventTypeTouchStart, &input.TouchPoint{X: x, Y: y})
	touch(input.DispatchTouchEventTypeTouchMove, &input.TouchPoint{X: x + dx, Y: y + dy})
	return func() { touch(input.DispatchTouchEventTypeTouchEnd) }
}

// Screenshot saves the tab as name.png in the folder that MOUD_SCREENSHOTS names, if it is set.
func (tab *Tab) Screenshot(name string) {
	tab.t.Helper()
	if dir := os.Getenv("MOUD_SCREENSHOTS"); dir != "" {
		harness.Check(tab.t, os.WriteFile(filepath.Join(dir, name+".png"), run(tab, chromedp.CaptureScreenshot()), 0o644))
	}
}
