package browser

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tilecast/tilecast/internal/testenv"
)

// Page is a browser's one tab.
type Page struct {
	t       testing.TB
	ctx     context.Context
	phone   bool
	inFrame bool
	fingers map[int]Point
}

// For returns the same tab, failing t in place of the test that opened it. Subtests share a browser so.
func (p *Page) For(t testing.TB) *Page {
	return &Page{t: t, ctx: p.ctx, phone: p.phone, inFrame: p.inFrame, fingers: p.fingers}
}

// Do runs chromedp actions, for whatever Page has no method.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	run(p, "browser action", chromedp.Steps(actions...))
}

// Navigate opens the URL and waits for its load event.
func (p *Page) Navigate(url string) {
	p.t.Helper()
	run(p, "open "+url, chromedp.Navigate(url))
}

// Leave runs a script that may leave the page, which can happen before it answers.
func (p *Page) Leave(script string) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, stepTimeout)
	defer cancel()
	if _, err := chromedp.Run(ctx, evaluate[chromedp.Void](p, script)); err != nil && !strings.Contains(err.Error(), "navigated or closed") {
		p.t.Fatalf("evaluate %s: %v", abridge(script), err)
	}
}

// Eval evaluates JavaScript, awaits it if it gives a promise, and decodes the
// value as JSON into result, unless that is nil. It is not a user's gesture.
func (p *Page) Eval(script string, result any) {
	p.t.Helper()
	what := "evaluate " + abridge(script)
	if result == nil {
		run(p, what, evaluate[chromedp.Void](p, script))
		return
	}
	value := run(p, what, evaluate[[]byte](p, script))
	if err := json.Unmarshal(value, result); err != nil {
		p.t.Fatalf("%s: got %q: %v", what, abridge(string(value)), err)
	}
}

// WaitFor waits until a JavaScript expression is truthy. One that throws, or that
// is cut short by a navigation, is tried again.
func (p *Page) WaitFor(condition string) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, stepTimeout)
	defer cancel()
	check := evaluate[bool](p, "(async () => Boolean(await ("+condition+")))()")
	for {
		met, err := chromedp.Run(ctx, check)
		if met {
			return
		}
		select {
		case <-ctx.Done():
			p.t.Fatalf("gave up waiting for %s (last error: %v); the page says %q", abridge(condition), err, p.text())
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// text is what the page shows, if it still answers.
func (p *Page) text() string {
	ctx, cancel := context.WithTimeout(p.ctx, 5*time.Second)
	defer cancel()
	text, _ := chromedp.Run(ctx, evaluate[string](p, `document.body.innerText.replace(/\s+/g, " ").slice(-1000)`))
	return text
}

// Screenshot writes the viewport to a PNG file.
func (p *Page) Screenshot(path string) {
	p.t.Helper()
	testenv.Must(p.t, os.WriteFile(path, run(p, "take a screenshot", chromedp.CaptureScreenshot()), 0o600))
}

func run[T any](p *Page, what string, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, stepTimeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		p.t.Fatalf("%s: %v", what, err)
	}
	return result
}

func abridge(text string) string {
	const limit = 200
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit]) + "..."
	}
	return text
}
