package saves

import (
	"archive/zip"
	"context"
	"crypto/cipher"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/zipfile"
)

const (
	// maxZipBytes has room for a phone's folder with its games in it.
	maxZipBytes = 64 << 20
	// These two are what the runtime lets a game write.
	maxImportBytes = 8 << 20
	maxImportFiles = 1024
)

func badZip(format string, args ...any) error {
	return api.BadZip.Errorf(format, args...)
}

func noSaves(format string, args ...any) error {
	return api.NoSavesInFile.Errorf(format, args...)
}

func (s *Store) importSaves(ctx context.Context, in *api.SavesPath) (api.ImportReport, error) {
	own, err := s.ownGame(ctx, in.Game)
	if err != nil {
		return api.ImportReport{}, err
	}
	w, r := httpapi.Exchange(ctx)
	upload, err := s.transfers.uploads.Receive(w, r, maxZipBytes, own.player, access.From(ctx).Network)
	if err != nil {
		return api.ImportReport{}, err
	}
	defer upload.Close()
	return s.importFile(ctx, own.key, upload.SectionReader)
}

func (s *Store) importFile(ctx context.Context, k key, upload *io.SectionReader) (api.ImportReport, error) {
	info, end, err := s.beginTransfer(ctx, k.game)
	if err != nil {
		return api.ImportReport{}, err
	}
	defer end()
	// An import is one way to get over damaged files.
	stored, err := s.readVersion(ctx, k, 0)
	if err != nil && !errors.Is(err, errNoFiles) && !api.DamagedSave.Is(err) {
		return api.ImportReport{}, err
	}
	in := newImporter(k.game, info, stored)
	buyer, err := s.buyerCipher(k)
	if err != nil {
		return api.ImportReport{}, err
	}
	if err := in.read(ctx, upload, buyer); err != nil {
		return api.ImportReport{}, err
	}
	// No player may bring these, and the game may count on having unpacked them.
	for name, content := range stored {
		if !in.has(name) && isProgram(name, content) {
			in.files[name] = content
		}
	}
	return in.report, s.replace(ctx, k, in.files, imported)
}

// importer gathers a game's files from an upload.
type importer struct {
	game string
	info catalog.SaveInfo
	// stored is what the player has now.
	stored map[string][]byte

	files  map[string][]byte
	bytes  int
	report api.ImportReport
	// spellings holds the names in files by their lower case.
	spellings map[string]string
	// used are the zip's entries that were taken.
	used map[*zip.File]bool
}

func newImporter(game string, info catalog.SaveInfo, stored map[string][]byte) *importer {
	return &importer{
		game: game, info: info, stored: stored, report: api.ImportReport{Taken: []api.TakenFile{}, Skipped: []string{}},
		files: map[string][]byte{}, spellings: map[string]string{}, used: map[*zip.File]bool{},
	}
}

func (in *importer) has(name string) bool { return in.spellings[strings.ToLower(name)] != "" }

func (in *importer) take(name string, content []byte) error {
	if twin, clash := in.spellings[strings.ToLower(name)]; clash {
		return badZip("%q and %q differ only in case, so the game would see just one", twin, name)
	}
	in.files[name], in.spellings[strings.ToLower(name)] = content, name
	in.bytes += len(content)
	in.report.Taken = append(in.report.Taken, api.TakenFile{Name: name, Bytes: len(content)})
	return checkImportSize(int64(in.bytes), len(in.files))
}

func (in *importer) skip(name string) {
	in.report.SkippedCount++
	if len(in.report.Skipped) < api.PageSize {
		in.report.Skipped = append(in.report.Skipped, name)
	}
}

func checkImportSize(bytes int64, files int) error {
	if bytes > maxImportBytes || files > maxImportFiles {
		return tooLarge("the game's saves in the zip are %d bytes in %d files, and the limit is %d MiB in %d",
			bytes, files, maxImportBytes>>20, maxImportFiles)
	}
	return nil
}

func (in *importer) read(ctx context.Context, upload *io.SectionReader, buyer cipher.AEAD) error {
	start, err := io.ReadAll(io.NewSectionReader(upload, 0, 8))
	if err != nil {
		return err
	}
	switch {
	case zipfile.Is(start):
	case in.info.Cartridge != nil:
		return in.readBareSave(upload)
	default:
		return badZip("the file is not a zip; send exported saves, or a zip of the phone's mythroad folder")
	}
	archive, err := zipfile.OpenAt(upload, upload.Size())
	if err != nil {
		return badZip("%v", err)
	}
	archive, err = openBought(archive, buyer)
	if err != nil {
		return err
	}
	if in.info.Cartridge != nil {
		err = in.readConsoleZip(archive)
	} else {
		err = in.readZip(ctx, archive)
	}
	if err != nil {
		return err
	}
	for _, entry := range archive.File {
		if !in.used[entry] && !isLitter(entry.Name) {
			in.skip(entry.Name)
		}
	}
	return checkFiles(in.files)
}

// readEntry returns at most limit bytes of an entry.
func readEntry(entry *zip.File, limit int64) (content []byte, err error) {
	file, err := entry.Open()
	if err == nil {
		defer file.Close()
		content, err = io.ReadAll(io.LimitReader(file, limit))
	}
	if err != nil {
		return nil, badZip("%q in the zip is damaged: %v", entry.Name, err)
	}
	return content, nil
}

// readZip takes an export of this game whole, and from any other zip what goes by the game's names.
func (in *importer) readZip(ctx context.Context, archive *zip.Reader) error {
	known := slices.AppendSeq(slices.Clone(in.info.Names), maps.Keys(in.stored))
	chosen, sealed, err := in.openExport(archive)
	if err != nil {
		return err
	}
	isOwnExport := chosen != nil
	if !isOwnExport {
		if chosen, err = choose(archive, known); err != nil {
			return err
		}
	}
	if err := checkImportSize(zipfile.Size(slices.Collect(maps.Values(chosen))), len(chosen)); err != nil {
		return err
	}
	hasSave := false
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		content, err := readEntry(chosen[name], maxImportBytes+1)
		if err != nil {
			return err
		}
		if isProgram(name, content) {
			continue
		}
		if err := in.take(name, content); err != nil {
			return err
		}
		in.used[chosen[name]] = true
		hasSave = hasSave || !isPicture(content) && !in.info.Assets[blob.Digest(content)]
	}
	if sealed != nil {
		if err := in.takeSealed(ctx, *sealed); err != nil {
			return err
		}
	}
	if len(in.files) == 0 || !isOwnExport && !hasSave {
		return errNothingToTake(archive, in.game, known)
	}
	return nil
}

// openExport returns the entries of an export of this game, and nil for any other zip. Its mark shows that,
// or its sealed entry, which still does on a server where the game has another id, or after it was zipped again.
func (in *importer) openExport(archive *zip.Reader) (entries map[string]*zip.File, sealed *sealedFiles, err error) {
	root, isMarked := "", archive.Comment == exportMark(in.game)
	i := slices.IndexFunc(archive.File, func(entry *zip.File) bool { return strings.HasSuffix("/"+entry.Name, "/"+sealedName) })
	if i >= 0 {
		entry, err := readEntry(archive.File[i], maxSealedBytes)
		if err != nil {
			return nil, nil, err
		}
		if sealed, err = unseal(entry, in.info.ExportKeys); err != nil {
			return nil, nil, err
		}
	}
	if sealed != nil {
		root, in.used[archive.File[i]] = strings.TrimSuffix(archive.File[i].Name, sealedName), true
	} else if !isMarked {
		return nil, nil, nil
	}
	entries = map[string]*zip.File{}
	for _, entry := range archive.File {
		if name, inside := strings.CutPrefix(entry.Name, root); inside && name != sealedName && (isMarked || !isLitter(name)) {
			entries[name] = entry
		}
	}
	return entries, sealed, nil
}

// takeSealed takes what an export withheld. An asset that this server does not know is left for the game to unpack.
func (in *importer) takeSealed(ctx context.Context, sealed sealedFiles) error {
	assets, err := in.info.ReadAssets(ctx, slices.Collect(maps.Values(sealed.Assets)))
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(sealed.Assets)) {
		if content, known := assets[sealed.Assets[name]]; !known || in.has(name) {
			in.skip(name)
		} else if err := in.take(name, content); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sealed.Derived)) {
		// Whoever has a copy of the game can make the key, and still may bring no program.
		if content := sealed.Derived[name]; isProgram(name, content) || in.has(name) {
			in.skip(name)
		} else if err := in.take(name, content); err != nil {
			return err
		}
	}
	return nil
}

// isPicture reports whether a file begins as a JPEG, PNG, GIF or HEIC picture does.
func isPicture(content []byte) bool {
	start := string(content[:min(len(content), 12)])
	marks := []string{"\xff\xd8\xff\xe0", "\xff\xd8\xff\xe1", "\xff\xd8\xff\xdb", "\x89PNG\r\n", "GIF89a"}
	return strings.HasSuffix(start, "ftypheic") || slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(start, mark) })
}
