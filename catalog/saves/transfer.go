package saves

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tilecast/tilecast/catalog/internal/formfile"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/zipfile"
)

const (
	// maxZipBytes has room for a phone's folder with its games in it.
	maxZipBytes = 64 << 20
	// These two are what the runtime lets a game write.
	maxImportBytes = 8 << 20
	maxImportFiles = 1024

	// importsAtOnce bounds the memory that zips take.
	importsAtOnce = 8
)

// exportMark is the comment of an exported zip. It says that every file in it is that game's.
func exportMark(game string) string { return "tilecast saves 1 " + game }

// beginImport gives each player one turn at most, so that none can keep the others out.
func (s *Store) beginImport(w http.ResponseWriter, player string) (end func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.importing[player] || len(s.importing) >= importsAtOnce {
		w.Header().Set("Retry-After", "5")
		return nil, httpapi.Errorf(http.StatusTooManyRequests, "rate_limited", "other saves are being imported; try again in a moment")
	}
	s.importing[player] = true
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.importing, player)
	}, nil
}

func (s *Store) export(w http.ResponseWriter, r *http.Request) error {
	own, err := s.ownGame(r)
	if err != nil {
		return err
	}
	var number int64
	if text := r.URL.Query().Get("version"); text != "" {
		if number, err = strconv.ParseInt(text, 10, 64); err != nil || number < 1 {
			return httpapi.BadRequest("version must be a number from 1")
		}
	}
	files, err := s.readVersion(r.Context(), own.key, number)
	if err != nil {
		return err
	}
	if maps.DeleteFunc(files, isProgram); len(files) == 0 {
		return errNoFiles
	}
	archive, err := writeZip(files, exportMark(own.game), s.now())
	if err != nil {
		return err
	}
	name := plainFileName(own.shown.Title) + "-saves.zip"
	w.Header().Set("Content-Type", "application/zip")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	w.Header().Set("Content-Length", strconv.Itoa(len(archive)))
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = w.Write(archive)
	return nil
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

// importReport says what an import took.
type importReport struct {
	Taken []takenFile `json:"taken"`
	// Skipped names the first of the SkippedCount other files.
	Skipped      []string `json:"skipped"`
	SkippedCount int      `json:"skipped_count"`
}

type takenFile struct {
	Name  string `json:"name"`
	Bytes int    `json:"bytes"`
}

func badZip(format string, args ...any) error {
	return httpapi.Errorf(http.StatusUnprocessableEntity, "bad_zip", format, args...)
}

func (s *Store) importZip(w http.ResponseWriter, r *http.Request) error {
	own, err := s.ownGame(r)
	if err != nil {
		return err
	}
	end, err := s.beginImport(w, own.player)
	if err != nil {
		return err
	}
	defer end()
	_, data, err := formfile.Read(w, r, maxZipBytes)
	if err != nil {
		return err
	}
	stored, err := s.readVersion(r.Context(), own.key, 0)
	if err != nil && !errors.Is(err, errNoFiles) {
		return err
	}
	files, report, err := readSaves(data, own.game, slices.AppendSeq(own.saveNames, maps.Keys(stored)))
	if err != nil {
		return err
	}
	// An export leaves these out, and the game may count on having unpacked them.
	for name, content := range stored {
		if isProgram(name, content) {
			files[name] = content
		}
	}
	if err := s.replace(r.Context(), own.key, files, imported); err != nil {
		return err
	}
	httpapi.WriteJSON(w, http.StatusOK, report)
	return nil
}

// readSaves takes a game's files from a zip, given the names that the game is known to save under.
func readSaves(data []byte, game string, known []string) (map[string][]byte, importReport, error) {
	report := importReport{Taken: []takenFile{}, Skipped: []string{}}
	if !zipfile.Is(data) {
		return nil, report, badZip("the file is not a zip; send exported saves, or a zip of the phone's mythroad folder")
	}
	archive, err := zipfile.Open(data)
	if err != nil {
		return nil, report, badZip("%v", err)
	}
	chosen, err := choose(archive, game, known)
	if err != nil {
		return nil, report, err
	}
	if size := zipfile.Size(slices.Collect(maps.Values(chosen))); size > maxImportBytes || len(chosen) > maxImportFiles {
		return nil, report, tooLarge("the game's saves in the zip are %d bytes in %d files, and the limit is %d MiB in %d",
			size, len(chosen), maxImportBytes>>20, maxImportFiles)
	}
	files, taken, spellings := map[string][]byte{}, map[*zip.File]bool{}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		if twin, clash := spellings[strings.ToLower(name)]; clash {
			return nil, report, badZip("%q and %q differ only in case, so the game would see just one", twin, name)
		}
		spellings[strings.ToLower(name)] = name
		content, err := fs.ReadFile(archive, chosen[name].Name)
		if err != nil {
			return nil, report, badZip("%q in the zip is damaged: %v", chosen[name].Name, err)
		}
		if !isProgram(name, content) {
			files[name], taken[chosen[name]] = content, true
			report.Taken = append(report.Taken, takenFile{name, len(content)})
		}
	}
	if len(files) == 0 {
		return nil, report, errNothingToTake(known)
	}
	for _, entry := range archive.File {
		if taken[entry] || isLitter(entry.Name) {
			continue
		}
		if report.SkippedCount++; len(report.Skipped) < httpapi.PageSize {
			report.Skipped = append(report.Skipped, entry.Name)
		}
	}
	return files, report, checkFiles(files)
}
