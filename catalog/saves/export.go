package saves

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/blob"
)

// exportMark is the comment of an exported zip. It says that every file in it is that game's.
func exportMark(game string) string { return "tilecast saves 1 " + game }

// isExport reports whether a zip is an export of any game.
func isExport(archive *zip.Reader) bool { return strings.HasPrefix(archive.Comment, exportMark("")) }

type exportRequest struct {
	api.SavesPath
	Version int64 `query:"version" minimum:"1" doc:"The default is the current one."`
}

func (s *Store) export(w http.ResponseWriter, r *http.Request, in *exportRequest) error {
	own, err := s.ownGame(r.Context(), in.Game)
	if err != nil {
		return err
	}
	archive, err := s.makeExport(r.Context(), own.key, in.Version)
	if err != nil {
		return err
	}
	writeDownload(w, "application/zip", plainFileName(own.shown.Title)+"-saves.zip", archive)
	return nil
}

func (s *Store) makeExport(ctx context.Context, k key, number int64) ([]byte, error) {
	info, end, err := s.beginTransfer(ctx, k.game)
	if err != nil {
		return nil, err
	}
	defer end()
	files, err := s.readVersion(ctx, k, number)
	if err != nil {
		return nil, err
	}
	if err := withholdAssets(ctx, files, info); err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errNoFiles
	}
	export, err := writeZip(files, exportMark(k.game), s.now())
	if err != nil {
		return nil, err
	}
	return s.bindToBuyer(ctx, k, export)
}

// withholdAssets takes the game's own content out of files, and puts in the sealed entry that stands for it.
func withholdAssets(ctx context.Context, files map[string][]byte, info catalog.SaveInfo) error {
	sealed := sealedFiles{Assets: map[string]string{}, Derived: map[string][]byte{}}
	for name, content := range files {
		switch digest := blob.Digest(content); {
		case info.Assets[digest]:
			sealed.Assets[name] = digest
		case name == sealedName:
			sealed.Derived[name] = content
		case !isProgram(name, content):
			continue
		}
		delete(files, name)
	}
	derived, err := info.Derived(ctx, files)
	if err != nil {
		return err
	}
	for _, name := range derived {
		sealed.Derived[name] = files[name]
		delete(files, name)
	}
	if len(sealed.Assets)+len(sealed.Derived) > 0 {
		files[sealedName], err = sealed.seal(info.ExportKeys[0])
	}
	return err
}

func writeZip(files map[string][]byte, comment string, modified time.Time) ([]byte, error) {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: modified})
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.SetComment(comment), archive.Close())
	return buffer.Bytes(), err
}

// plainFileName keeps only letters and digits, which no header, shell or file system misreads.
func plainFileName(title string) string {
	const most = 50
	words := strings.FieldsFunc(title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := []rune(strings.Join(words, "-"))
	if len(name) == 0 {
		return "game"
	}
	return string(name[:min(len(name), most)])
}
