package catalog

import (
	"bytes"
	"image"
	"image/png"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/catalog/internal/pictures"
	"github.com/tilecast/tilecast/catalog/internal/routetest"
)

func TestCovers(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		id := s.addGame("A").ID
		path := adminGames + "/" + id + "/cover"
		address := func() string { return routetest.As[shown](s.Get(publicGames + "/" + id)).Cover }
		fromTrial := address()
		answer := s.Get(fromTrial).Is(http.StatusOK)
		equal(t, "caching", answer.Header().Get("Cache-Control"), "private, max-age=31536000, immutable")
		s.Do("GET "+fromTrial, nil, "If-None-Match", answer.Header().Get("ETag")).Is(http.StatusNotModified)

		s.Upload("PUT "+path, "a.png", append(picture(t, 1280, 960), "<script>"...)).Is(http.StatusOK)
		answer = s.Get(address()).Is(http.StatusOK)
		equal(t, "type", answer.Header().Get("Content-Type"), "image/png")
		equal(t, "what followed the picture is there", strings.Contains(answer.Body.String(), "<script>"), false)
		size, err := png.DecodeConfig(answer.Body)
		must(t, err)
		equal(t, "size", image.Pt(size.Width, size.Height), image.Pt(640, 480))
		equal(t, "caching at an old address", s.Get(fromTrial).Header().Get("Cache-Control"), "private, no-cache")

		uploaded := address()
		s.Upload("PUT "+path, "a.svg", []byte("<svg/>")).Fails(http.StatusUnprocessableEntity, "bad_cover", "PNG")
		s.Upload("PUT "+path, "a.png", picture(t, 99, 99)[:60]).Fails(http.StatusUnprocessableEntity, "bad_cover", "damaged")
		s.Upload("PUT "+path, "a.gif", []byte("GIF89a\xff\xff\xff\xff\x00\x00\x00")).Fails(http.StatusRequestEntityTooLarge, "too_large", "65535x65535")
		s.Upload("PUT "+path, "a.png", picture(t, 1, pictures.MaxSide+1)).Fails(http.StatusRequestEntityTooLarge, "too_large", "pixels a side")
		s.Upload("PUT "+path, "a.png", picture(t, pictures.MaxSide+1, 1)).Fails(http.StatusRequestEntityTooLarge, "too_large", "pixels a side")
		s.send(adminGames+"/"+id+"/versions", []byte("game A, improved"), http.StatusCreated)
		equal(t, "the cover after a new version", address(), uploaded)

		s.Do("DELETE "+path, nil).Is(http.StatusOK)
		s.Do("POST "+adminGames+"/"+id+"/rollback", nil).Is(http.StatusOK)
		equal(t, "the first version's cover", address(), fromTrial)
		s.Get(fromTrial).Is(http.StatusOK)
	})
}

func TestThumbnails(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		id := s.addGame("A").ID
		address := func() string { return routetest.As[shown](s.Get(publicGames + "/" + id)).Cover }
		small := func() *bytes.Buffer { return s.Get(address() + "&size=small").Is(http.StatusOK).Body }
		equal(t, "a cover that is small already", small().String(), s.Get(address()).Body.String())

		noise := image.NewGray(image.Rect(0, 0, 240, 320))
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
		var file bytes.Buffer
		must(t, png.Encode(&file, noise))
		s.Upload("PUT "+adminGames+"/"+id+"/cover", "a.png", file.Bytes()).Is(http.StatusOK)
		thumbnail := small()
		equal(t, "it is small enough", thumbnail.Len() <= maxThumbnailBytes, true)
		size, _, err := image.DecodeConfig(thumbnail)
		must(t, err)
		equal(t, "size", image.Pt(size.Width, size.Height), image.Pt(thumbnailWidth, thumbnailHeight))

		hidden := address()
		s.patch(id, `{"published": false}`)
		s.Get(hidden+"&size=small").Fails(http.StatusNotFound, "unknown_game", "")
	})
}

func TestAPhotographBecomesAJPEG(t *testing.T) {
	photograph := image.NewGray(image.Rect(0, 0, maxCoverSide, maxCoverSide))
	_, _ = rand.NewChaCha8([32]byte{}).Read(photograph.Pix)
	var file bytes.Buffer
	must(t, png.Encode(&file, photograph))
	cover, err := encodeCover(file.Bytes())
	must(t, err)
	equal(t, "type", http.DetectContentType(cover), "image/jpeg")
}

func TestShrinkingFillsTheCover(t *testing.T) {
	for _, bounds := range []image.Rectangle{image.Rect(7, 9, 1300, 1000), image.Rect(0, 0, 1, pictures.MaxSide)} {
		white := image.NewGray(bounds)
		copy(white.Pix, bytes.Repeat([]byte{0xff}, len(white.Pix)))
		small := pictures.Shrink(white, maxCoverSide).(*image.RGBA)
		equal(t, "white bytes", bytes.Count(small.Pix, []byte{0xff}), len(small.Pix))
	}
}
