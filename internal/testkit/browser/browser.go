// Package browser drives a real Chromium, for tests of pages.
package browser

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"moudserver/internal/testkit/harness"
)

// A Browser is a running Chromium. The end of its test closes it.
type Browser struct {
	t      testing.TB
	ctx    context.Context
	closed sync.Once
}

// Start runs Chromium with a new profile. The test is skipped under -short, or if
// Chromium is missing: see harness.Missing.
func Start(t testing.TB) *Browser {
	t.Helper()
	return StartIn(t, t.TempDir())
}

// StartIn is Start with the profile in a folder, which a later browser can open again.
func StartIn(t testing.TB, profile string) *Browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(find(t)),
		chromedp.UserDataDir(profile),
		chromedp.WindowSize(1280, 800),
		chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // the sandbox refuses to run as root
		// The browser reaches nothing but loopback. Pages on game.test are not a secure context.
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP game.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
	)
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	b := &Browser{t: t, ctx: ctx}
	t.Cleanup(func() {
		b.Close()
		cancel()
		release()
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start Chromium: %v", err)
	}
	return b
}

// Close quits the browser as a user would, so that its profile is saved.
func (b *Browser) Close() {
	b.closed.Do(func() {
		ctx, cancel := context.WithTimeout(b.ctx, harness.Timeout)
		defer cancel()
		_ = chromedp.Cancel(ctx) // if it will not quit, the end of the test kills it
	})
}

func find(t testing.TB) string {
	t.Helper()
	harness.Slow(t, "starts Chromium")
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	harness.Missing(t, "Chromium is not on PATH")
	return ""
}
