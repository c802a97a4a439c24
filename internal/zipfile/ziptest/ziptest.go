// Package ziptest makes zip files for tests, with whatever names they need.
package ziptest

import (
	"archive/zip"
	"bytes"
	"io"
	"slices"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
)

// Make takes a name and a content for each file.
func Make(t testing.TB, namesAndContents ...string) []byte {
	t.Helper()
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for pair := range slices.Chunk(namesAndContents, 2) {
		file, err := archive.Create(pair[0])
		if err == nil {
			_, err = io.WriteString(file, pair[1])
		}
		testenv.Must(t, err)
	}
	testenv.Must(t, archive.Close())
	return buffer.Bytes()
}

// Forge makes a zip of one entry, whose header is taken as it is, true or not.
func Forge(t testing.TB, header zip.FileHeader, stored string) []byte {
	t.Helper()
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	header.CompressedSize64 = uint64(len(stored))
	file, err := archive.CreateRaw(&header)
	if err == nil {
		_, err = io.WriteString(file, stored)
	}
	testenv.Must(t, err)
	testenv.Must(t, archive.Close())
	return buffer.Bytes()
}
