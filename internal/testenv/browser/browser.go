// Package browser drives a headless Chromium from Go tests. Any failure ends the test, so
// use a Page from the goroutine of the test that opened it. Call testenv.Isolated first,
// to keep the browser off the real network.
package browser

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/device"

	"github.com/tilecast/tilecast/internal/testenv"
)

// stepTimeout bounds each step. It is long because a busy machine must not fail a test.
const stepTimeout = 2 * time.Minute

// Option changes how Open starts the browser.
type Option func(*settings)

type settings struct {
	flags []string
	phone bool
}

// Flags adds command-line flags, each as "--name" or "--name=value".
func Flags(flags ...string) Option {
	return func(s *settings) { s.flags = append(s.flags, flags...) }
}

// Phone gives the page the viewport, touch screen and user agent of an iPhone 13.
func Phone() Option {
	return func(s *settings) { s.phone = true }
}

// Open starts a browser with a fresh profile and one blank page, or skips the test when none is
// installed. The browser ends with the test, which fails if the page had an uncaught exception.
func Open(t testing.TB, options ...Option) *Page {
	t.Helper()
	chosen := settings{flags: []string{
		"--disable-gpu",
		"--disable-quic",
		"--disable-component-update",
		"--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter,Translate",
		"--no-proxy-server",
	}}
	if os.Geteuid() == 0 {
		chosen.flags = append(chosen.flags, "--no-sandbox")
	}
	for _, option := range options {
		option(&chosen)
	}

	// Not t.Context, which ends before the cleanup can close the browser in good order.
	allocator, kill := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), launchOptions(t, chosen.flags)...)
	log := new(pageLog)
	ctx, cancel := chromedp.NewContext(allocator, chromedp.WithListener(log.record))
	t.Cleanup(func() {
		defer kill()
		defer cancel()
		log.report(t)
		closing, stop := context.WithTimeout(ctx, 20*time.Second)
		defer stop()
		_ = chromedp.Cancel(closing) // A browser that will not close is killed.
	})

	// The browser lives as long as the context of the first action, so that one has no deadline.
	watchdog := time.AfterFunc(stepTimeout, kill)
	defer watchdog.Stop()
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start Chromium: %v", err)
	}
	return newPage(t, ctx, chosen.phone)
}

// NewTab opens a blank page in the same browser, for as long as t lasts. It shares cookies and storage, and nothing else.
func (p *Page) NewTab(t testing.TB) *Page {
	t.Helper()
	log := new(pageLog)
	ctx, closeTab := chromedp.NewContext(p.ctx, chromedp.WithListener(log.record))
	t.Cleanup(func() {
		log.report(t)
		closeTab()
	})
	watchdog := time.AfterFunc(stepTimeout, closeTab)
	defer watchdog.Stop()
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("open a tab: %v", err)
	}
	return newPage(t, ctx, p.phone)
}

func newPage(t testing.TB, ctx context.Context, phone bool) *Page {
	page := &Page{t: t, ctx: ctx, phone: phone, fingers: map[int]Point{}}
	if phone {
		page.Do(chromedp.Emulate(device.IPhone13))
	}
	return page
}

func launchOptions(t testing.TB, flags []string) []chromedp.ExecAllocatorOption {
	t.Helper()
	path := testenv.Tool(t, "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WSURLReadTimeout(stepTimeout))
	for _, flag := range flags {
		if name, value, ok := strings.Cut(strings.TrimPrefix(flag, "--"), "="); ok {
			options = append(options, chromedp.Flag(name, value))
		} else {
			options = append(options, chromedp.Flag(name, true))
		}
	}
	return options
}

// pageLog holds what the page said until the test ends.
type pageLog struct {
	mu         sync.Mutex
	console    []string
	exceptions []string
}

func (l *pageLog) record(event any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		l.exceptions = append(l.exceptions, event.ExceptionDetails.Text+" "+describe(event.ExceptionDetails.Exception))
	case *runtime.EventConsoleAPICalled:
		words := []string{"console." + string(event.Type) + ":"}
		for _, arg := range event.Args {
			words = append(words, describe(arg))
		}
		l.console = append(l.console, strings.Join(words, " "))
	}
}

func (l *pageLog) report(t testing.TB) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, line := range l.console {
		t.Log(line)
	}
	for _, exception := range l.exceptions {
		t.Errorf("in the page: %s", exception)
	}
}

func describe(object *runtime.RemoteObject) string {
	switch {
	case object == nil:
		return ""
	case object.Description != "":
		return object.Description
	default:
		return string(object.Value)
	}
}
