package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
)

func ZipOf(files map[string][]byte) ([]byte, error) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, content := range files {
		file, err := writer.Create(name)
		if err == nil {
			_, err = file.Write(content)
		}
		if err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return archive.Bytes(), err
}

func FolderOf(t testing.TB, files map[string][]byte) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testenv.Must(t, os.WriteFile(path, content, 0o600))
	}
	return folder
}

// AwkwardTitles must stay text everywhere.
var AwkwardTitles = []string{`<script>alert(1)</script><img src=x onerror=alert(1)>`, "=1+1", "two\nlines \x1b[2J"}

// GameFolder returns a folder for --games that holds one package.
func GameFolder(t *testing.T, game []byte) string {
	t.Helper()
	return FolderOf(t, map[string][]byte{"game.mrp": game})
}

// OneMemberPackage builds a package with a blank header and no index.
func OneMemberPackage(name string, contents []byte) []byte {
	const headerSize = 240
	le := binary.LittleEndian
	data := le.AppendUint32([]byte("MRPG"), headerSize-8)
	data = append(data, make([]byte, headerSize-len(data))...)
	data = append(le.AppendUint32(data, uint32(len(name)+1)), name+"\x00"...)
	return append(le.AppendUint32(data, uint32(len(contents))), contents...)
}

// FileWith writes a file into a new folder.
func FileWith[Content string | []byte](t testing.TB, name string, content Content) string {
	t.Helper()
	return filepath.Join(FolderOf(t, map[string][]byte{name: []byte(content)}), name)
}
