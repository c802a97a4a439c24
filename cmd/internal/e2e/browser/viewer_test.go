package browser

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
)

// viewer looks at the player's canvas, in any browser.
type viewer struct {
	t    *testing.T
	page interface {
		Eval(script string, result any)
	}
	server *e2e.WatchedServer
}

func (p playerPage) viewer() viewer { return viewer{t: p.t, page: p.Page, server: p.watched} }

func (v viewer) canvas() *image.RGBA {
	v.t.Helper()
	var file []byte
	v.page.Eval(`document.querySelector("canvas").toDataURL().split(",")[1]`, &file)
	return v.decodePNG(file)
}

func (v viewer) decodePNG(file []byte) *image.RGBA {
	v.t.Helper()
	decoded, err := png.Decode(bytes.NewReader(file))
	testenv.Must(v.t, err)
	picture := image.NewRGBA(decoded.Bounds())
	draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
	return picture
}

// awaitExactStill waits for the game to stand still, with the canvas equal to the agent's frame.
func (v viewer) awaitExactStill() (still *image.RGBA) {
	v.t.Helper()
	testenv.Eventually(v.t, func() error {
		still = v.canvas()
		if frame, stillFor := v.server.LastFrame(); stillFor < 300*time.Millisecond || !sameImage(still, frame.Image()) {
			return fmt.Errorf("the canvas is not the agent's last frame, or that has stood for only %v", stillFor)
		}
		return nil
	})
	return still
}

func (v viewer) awaitChange(from *image.RGBA) {
	v.t.Helper()
	testenv.Eventually(v.t, func() error {
		if sameImage(v.canvas(), from) {
			return errors.New("the canvas did not change")
		}
		return nil
	})
}

func sameImage(a, b *image.RGBA) bool { return a.Rect == b.Rect && bytes.Equal(a.Pix, b.Pix) }
