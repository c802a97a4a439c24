package main

import (
	"bytes"
	"errors"
	"image"
	"image/draw"
	"image/png"
	"testing"
	"time"
)

// viewer looks at the player's canvas, in any browser.
type viewer struct {
	t    *testing.T
	page interface {
		Eval(script string, result any)
	}
	server *testServer
}

func (p playerPage) viewer() viewer { return viewer{t: p.t, page: p.Page, server: p.server} }

func (v viewer) canvas() *image.RGBA {
	v.t.Helper()
	var file []byte
	v.page.Eval(`document.querySelector("canvas").toDataURL().split(",")[1]`, &file)
	return v.decodePNG(file)
}

func (v viewer) decodePNG(file []byte) *image.RGBA {
	v.t.Helper()
	decoded, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		v.t.Fatal(err)
	}
	picture := image.NewRGBA(decoded.Bounds())
	draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
	return picture
}

// await polls until check has no complaint.
func (v viewer) await(check func() error) {
	v.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			v.t.Fatal(err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// awaitExactStill waits for the game to stand still, with the canvas equal to the agent's frame.
func (v viewer) awaitExactStill() (still *image.RGBA) {
	v.t.Helper()
	v.await(func() error {
		still = v.canvas()
		for range 6 {
			time.Sleep(50 * time.Millisecond)
			if !sameImage(still, v.server.LastFrame().Image()) {
				return errors.New("the canvas is not the agent's last frame")
			}
		}
		return nil
	})
	return still
}

func (v viewer) awaitChange(from *image.RGBA) {
	v.t.Helper()
	v.await(func() error {
		if sameImage(v.canvas(), from) {
			return errors.New("the canvas did not change")
		}
		return nil
	})
}

func sameImage(a, b *image.RGBA) bool { return a.Rect == b.Rect && bytes.Equal(a.Pix, b.Pix) }
