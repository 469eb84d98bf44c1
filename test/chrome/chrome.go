// Package chrome drives Chromium as an agent does, through the DevTools WebMCP
// domain, and as a person does, with the mouse and keyboard.
package chrome

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"

	"github.com/chromedp/chromedp"
)

// A Browser is one Chromium process, started at its first tab.
type Browser struct {
	// WebMCP switches the feature on.
	WebMCP bool

	once   sync.Once
	ctx    context.Context
	cancel context.CancelFunc
	err    error
}

func (b *Browser) start() {
	name := os.Getenv("CHROMIUM")
	if name == "" {
		name = "chromium"
	}
	path, err := exec.LookPath(name)
	if err != nil {
		b.err = fmt.Errorf("the browser suite needs Chromium; run make test, or set CHROMIUM: %w", err)
		return
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.WindowSize(1280, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium refuses to start as root otherwise
		// Only loopback resolves, so no test can reach another host.
		chromedp.Flag("host-resolver-rules", "MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
	}
	for _, flag := range []string{
		"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync", "disable-dev-shm-usage", "no-proxy-server",
		"disable-background-timer-throttling", "disable-renderer-backgrounding", "disable-backgrounding-occluded-windows", "disable-ipc-flooding-protection",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	if b.WebMCP {
		options = append(options, chromedp.Flag("enable-features", "WebMCP"))
	} else {
		options = append(options, chromedp.Flag("disable-features", "WebMCP"))
	}
	allocator, cancelAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	b.ctx, b.cancel = ctx, func() { cancel(); cancelAllocator() }
	b.err = chromedp.Do(ctx)
}

// Close ends the process.
func (b *Browser) Close() {
	if b.cancel != nil {
		b.cancel()
	}
}
