package nodemgr

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/internal/testenv"
)

// cutWriter breaks the connection after some bytes of the body.
type cutWriter struct {
	http.ResponseWriter
	left int
}

func (c *cutWriter) Write(data []byte) (int, error) {
	if len(data) > c.left {
		_, _ = c.ResponseWriter.Write(data[:c.left])
		_ = http.NewResponseController(c.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	c.left -= len(data)
	return c.ResponseWriter.Write(data)
}

func TestADownloadEndsWholeFromAnyStart(t *testing.T) {
	whole := bytes.Repeat([]byte("0123456789"), 10_000)
	cutAfter := func(bytes int) func(http.ResponseWriter, *http.Request, []byte) {
		return func(w http.ResponseWriter, r *http.Request, data []byte) { serveRange(&cutWriter{w, bytes}, r, data) }
	}
	for name, test := range map[string]struct {
		partial, final []byte
		download       func(http.ResponseWriter, *http.Request, []byte)
		ranges         []string
		failure        string
	}{
		"cut twice":        {download: cutAfter(40_000), ranges: []string{"", "bytes=40000-", "bytes=80000-"}},
		"begun before":     {partial: whole[:70_000], ranges: []string{"bytes=70000-"}},
		"whole, unrenamed": {partial: whole, ranges: []string{"bytes=100000-"}},
		"begun wrong":      {partial: []byte("rubbish"), ranges: []string{"bytes=7-", ""}},
		"begun too long":   {partial: slices.Concat(whole, whole), ranges: []string{"bytes=200000-", ""}},
		"there already":    {final: whole},
		"damaged on disk":  {final: whole[1:], ranges: []string{""}},
		"range ignored": {
			partial: whole[:5], ranges: []string{"bytes=5-"},
			download: func(w http.ResponseWriter, _ *http.Request, data []byte) { _, _ = w.Write(data) },
		},
		"range ignored, and always cut": {
			ranges: []string{"", "bytes=9000-"}, failure: "unexpected EOF",
			download: func(w http.ResponseWriter, _ *http.Request, data []byte) { _, _ = (&cutWriter{w, 9000}).Write(data) },
		},
		"altered on the way": {
			ranges: []string{""}, failure: "does not match its digest",
			download: func(w http.ResponseWriter, _ *http.Request, data []byte) { _, _ = w.Write(data[1:]) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			server, folder := newFakeServer(), packageDir(t.TempDir())
			server.download = test.download
			digest, web := server.publishBytes("game", whole), httptest.NewServer(server)
			defer web.Close()
			for suffix, data := range map[string][]byte{partialSuffix: test.partial, "": test.final} {
				if data != nil {
					testenv.Must(t, os.WriteFile(folder.path(digest)+suffix, data, 0o600))
				}
			}

			data, err := folder.fetch(t.Context(), clientOf(t, web.URL, web.Client().Transport), digest)
			web.Close()
			if !slices.Equal(server.ranges, test.ranges) {
				t.Errorf("it asked for %q, want %q", server.ranges, test.ranges)
			}
			kept, _ := os.ReadFile(folder.path(digest))
			if test.failure != "" {
				if err == nil || !strings.Contains(err.Error(), test.failure) || kept != nil {
					t.Errorf("got %v and kept %d bytes, want %q and none", err, len(kept), test.failure)
				}
			} else if files, _ := os.ReadDir(string(folder)); err != nil || !bytes.Equal(data, whole) || !bytes.Equal(kept, whole) || len(files) != 1 {
				t.Errorf("got %d bytes (%v), and kept %d in %v", len(data), err, len(kept), files)
			}
		})
	}
}

// trickle sends a byte every ten seconds, ten times, and then nothing.
type trickle struct{ sent *int }

func (s trickle) RoundTrip(r *http.Request) (*http.Response, error) {
	body, server := io.Pipe()
	go func() {
		for ; *s.sent < 10; *s.sent++ {
			time.Sleep(10 * time.Second)
			_, _ = server.Write([]byte{1})
		}
		<-r.Context().Done()
		server.CloseWithError(r.Context().Err())
	}()
	return &http.Response{StatusCode: http.StatusPartialContent, Body: body}, nil
}

func TestASlowDownloadGoesOnAndAStalledOneIsKeptForLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder, digest := packageDir(t.TempDir()), strings.Repeat("0", 64)
		_, err := folder.fetch(t.Context(), clientOf(t, "control", trickle{new(int)}), digest)
		if kept := sizeOf(folder.path(digest) + partialSuffix); !errors.Is(err, errStalled) || kept != 10 {
			t.Errorf("got %v, with %d bytes kept", err, kept)
		}
	})
}
