package webclient

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const scriptType = "text/javascript; charset=utf-8"

// asset is a file held in memory, both plain and compressed.
type asset struct {
	contentType string
	plain       []byte
	gzipped     []byte
	digest      string
	immutable   bool
}

// newAsset is for a file below assetsPath.
func newAsset(contentType string, content []byte) *asset {
	a := newPlainAsset(contentType, content)
	a.gzipped, a.immutable = compress(content), true
	return a
}

// newPlainAsset is for what is made for one request, and is too small or too dense to gain from compression.
func newPlainAsset(contentType string, content []byte) *asset {
	sum := sha256.Sum256(content)
	return &asset{contentType: contentType, plain: content, digest: hex.EncodeToString(sum[:8])}
}

func compress(content []byte) []byte {
	// The level is valid and the writer is a buffer, so nothing here can fail.
	var out bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&out, gzip.BestCompression)
	_, _ = writer.Write(content)
	_ = writer.Close()
	return out.Bytes()
}

func (a *asset) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	content, tag := a.plain, a.digest
	if a.gzipped != nil && len(a.gzipped) < len(a.plain) && acceptsGzip(r) {
		content, tag = a.gzipped, a.digest+"-gzip"
		header.Set("Content-Encoding", "gzip")
	}
	header.Set("Content-Type", a.contentType)
	header.Set("ETag", `"`+tag+`"`)
	header.Set("Vary", "Accept-Encoding")
	if a.immutable {
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	} else {
		header.Set("Cache-Control", "no-cache")
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

func acceptsGzip(r *http.Request) bool {
	for offer := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		coding, weight, weighted := strings.Cut(strings.ReplaceAll(offer, " ", ""), ";q=")
		if strings.EqualFold(coding, "gzip") {
			quality, _ := strconv.ParseFloat(weight, 64)
			return !weighted || quality > 0
		}
	}
	return false
}
