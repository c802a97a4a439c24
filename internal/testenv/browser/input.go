package browser

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// Point is a place in the viewport, in CSS pixels.
type Point struct{ X, Y float64 }

// Center waits for an element to be shown and not aria-disabled, scrolls it into view and returns its middle.
func (p *Page) Center(selector string) Point {
	p.t.Helper()
	element := fmt.Sprintf("document.querySelector(%q)", selector)
	p.WaitFor(element + ".getClientRects().length && " + element + `.ariaDisabled !== "true"`)
	var center Point
	p.Eval(`(element => {
		element.scrollIntoView({block: "nearest", inline: "nearest", behavior: "instant"});
		const box = element.getBoundingClientRect();
		return {x: box.x + box.width / 2, y: box.y + box.height / 2};
	})(`+element+`)`, &center)
	return center
}

// Click clicks the middle of an element with the mouse, once it is shown.
func (p *Page) Click(selector string) {
	p.t.Helper()
	p.hit(selector, func(at Point) { run(p, "click "+selector, chromedp.MouseClickXY(at.X, at.Y)) })
}

// Tap taps the middle of an element with a finger, once it is shown. Touch needs the Phone option.
func (p *Page) Tap(selector string) {
	p.t.Helper()
	p.hit(selector, func(at Point) {
		p.TouchDown(0, at)
		p.TouchUp(0)
	})
}

// catchMiss keeps the next press from the page if the element has by then moved from under it,
// and a click if the element moves or is replaced while the mouse is down.
const catchMiss = `(selector => {
	const marks = document.documentElement.dataset;
	const swallow = (event) => { event.preventDefault(); event.stopImmediatePropagation() };
	const miss = (event) => {
		marks.press = "missed";
		swallow(event);
		for (const type of ["touchstart", "pointerup", "touchend", "click"]) {
			addEventListener(type, (event) => marks.press === "missed" && swallow(event), {capture: true, passive: false});
		}
	};
	marks.press = "aimed";
	addEventListener("pointerdown", (event) => {
		if (marks.press !== "aimed") return;
		const {clientX: x, clientY: y, target} = event;
		const isUnder = () => {
			const box = document.querySelector(selector)?.getBoundingClientRect();
			return box && x >= box.left - 1 && x <= box.right + 1 && y >= box.top - 1 && y <= box.bottom + 1;
		};
		if (!isUnder()) return miss(event);
		if (event.pointerType !== "mouse") return;
		addEventListener("pointerup", (event) => {
			if (document.querySelector(selector) && !(target.isConnected && isUnder())) miss(event);
		}, {capture: true, once: true});
	}, {capture: true, once: true});
})(%q)`

// endPress tells whether it missed.
const endPress = `{ const marks = document.documentElement.dataset, missed = marks.press === "missed"; delete marks.press; missed }`

// hit presses an element, and aims again if it missed, as it may while a page fills in on a busy machine.
func (p *Page) hit(selector string, press func(at Point)) {
	p.t.Helper()
	const tries = 5
	for range tries {
		at := p.Center(selector)
		p.Eval(fmt.Sprintf(catchMiss, selector), nil)
		press(at)
		ctx, cancel := context.WithTimeout(p.ctx, stepTimeout)
		// An error means that the press has led to another page.
		missed, _ := chromedp.Run(ctx, evaluate[bool](p, endPress))
		cancel()
		if !missed {
			return
		}
	}
	p.t.Fatalf("%s keeps moving away", selector)
}

// TouchDown puts a finger on the screen. Fingers are told apart by any small number.
func (p *Page) TouchDown(finger int, at Point) {
	p.t.Helper()
	p.fingers[finger] = at
	p.touch(input.DispatchTouchEventTypeTouchStart, finger)
}

// TouchMove slides a finger that is down.
func (p *Page) TouchMove(finger int, to Point) {
	p.t.Helper()
	p.fingers[finger] = to
	p.touch(input.DispatchTouchEventTypeTouchMove, finger)
}

// TouchUp lifts one finger and leaves the others down.
func (p *Page) TouchUp(finger int) {
	p.t.Helper()
	p.touch(input.DispatchTouchEventTypeTouchEnd, finger)
}

func (p *Page) touch(kind input.DispatchTouchEventType, finger int) {
	p.t.Helper()
	at := p.fingers[finger]
	point := &input.TouchPoint{ID: new(float64(finger)), X: at.X, Y: at.Y}
	send(p, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: []*input.TouchPoint{point}})
}

// KeyDown presses a key of a US keyboard, named as in KeyboardEvent.key: "5", "*", "Enter", "ArrowUp".
func (p *Page) KeyDown(key string) {
	p.t.Helper()
	p.key(kb.KeyDown, key, false)
}

// KeyRepeat sends what a key that is held down does.
func (p *Page) KeyRepeat(key string) {
	p.t.Helper()
	p.key(kb.KeyDown, key, true)
}

// KeyUp releases a key.
func (p *Page) KeyUp(key string) {
	p.t.Helper()
	p.key(kb.KeyUp, key, false)
}

// Type enters text into the focused field, as an input method commits it.
func (p *Page) Type(text string) {
	p.t.Helper()
	send(p, input.InsertText, input.InsertTextParams{Text: text})
}

func (p *Page) key(kind input.DispatchKeyEventType, name string, repeat bool) {
	p.t.Helper()
	for _, r := range slices.Sorted(maps.Keys(kb.Keys)) {
		key := kb.Keys[r]
		if key.Key != name {
			continue
		}
		event := input.DispatchKeyEventParams{Type: kind, Key: key.Key, Code: key.Code, Text: key.Text, WindowsVirtualKeyCode: key.Windows}
		event.AutoRepeat = &repeat
		if key.Shift {
			event.Modifiers = int64(kb.ModifierShift)
		}
		send(p, input.DispatchKeyEvent, event)
		return
	}
	p.t.Fatalf("no key is named %q", name)
}

func send[P, R any](p *Page, command cdp.Command[P, R], params P) {
	p.t.Helper()
	run(p, command.Method, func(ctx context.Context, target *chromedp.Target) (R, error) {
		return cdp.Call(ctx, target, command, params)
	})
}
