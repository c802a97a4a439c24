package admin

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/terminal"
	"github.com/tilecast/tilecast/internal/textfile"
	"github.com/tilecast/tilecast/proto/api"
)

type importGamesCommand struct {
	Paths []string `arg:"" name:"path" help:"Game files, zips of one game each, or folders to search for both."`
}

type ImportReport struct {
	Added   int            `json:"added"`
	Known   int            `json:"known"`
	Refused int            `json:"refused"`
	Files   []importedFile `json:"files"`
}

type importedFile struct {
	Path string `json:"path"`
	// Outcome is "added", "known" or "refused".
	Outcome string `json:"outcome"`
	ID      string `json:"id,omitempty"`
	Title   string `json:"title,omitempty"`
	Verdict string `json:"verdict,omitempty"`
	// Reason is that of the verdict, or of the refusal.
	Reason string   `json:"reason,omitempty"`
	Notes  []string `json:"notes,omitempty"`
}

func (r *ImportReport) add(file importedFile) {
	switch file.Outcome {
	case "added":
		r.Added++
	case "known":
		r.Known++
	default:
		r.Refused++
	}
	r.Files = append(r.Files, file)
}

// String lists the games, and below them what needs the operator's eye.
func (r ImportReport) String() string {
	games := [][]string{{"FILE", "OUTCOME", "ID", "TITLE", "VERDICT"}}
	var remarks [][]string
	for _, file := range r.Files {
		if file.Outcome == "refused" {
			remarks = append(remarks, []string{"refused", file.Path + ": " + file.Reason})
			continue
		}
		games = append(games, []string{file.Path, file.Outcome, file.ID, file.Title, cmp.Or(file.Verdict, "-")})
		for _, note := range file.Notes {
			remarks = append(remarks, []string{"note", file.Path + ": " + note})
		}
	}
	if len(games) == 1 {
		games = nil
	}
	return terminal.Table(games) + terminal.Table(remarks) + fmt.Sprintf("%d added, %d known, %d refused\n", r.Added, r.Known, r.Refused)
}

func (c importGamesCommand) Run(a *Client) error {
	paths, err := FindFiles(a.Err, c.Paths, findGamesAndZips)
	if err != nil {
		return err
	}
	// A server that refuses the token hangs up on a large upload before it can be told why.
	if _, err := a.call(http.MethodGet, "/nodes", nil); err != nil {
		return err
	}
	report, err := importAll(a, paths)
	if err == nil && report.Refused == len(paths) {
		err = fmt.Errorf("no game was taken: %s", terminal.Printable(paths[0]+": "+report.Files[0].Reason))
	}
	if err == nil {
		return a.print(report, report.String())
	}
	if !a.JSON && len(paths) > 1 {
		fmt.Fprint(a.Out, report)
	}
	return err
}

func importAll(a *Client, paths []string) (report ImportReport, err error) {
	bar := terminal.NewProgressBar(a.Err)
	defer bar.Erase()
	for done, path := range paths {
		bar.Show(done, len(paths))
		file, err := importFile(a, path)
		if err != nil {
			return report, fmt.Errorf("stopped after %d of %d files, and may be run again: %w", done, len(paths), err)
		}
		report.add(file)
	}
	return report, nil
}

// importFile returns an error only for what is not the file's fault.
func importFile(a *Client, path string) (importedFile, error) {
	refused := func(cause error) (importedFile, error) {
		return importedFile{Path: path, Outcome: "refused", Reason: strings.TrimPrefix(cause.Error(), filepath.ToSlash(path)+": ")}, nil
	}
	game, err := packGame(path)
	if err != nil {
		return refused(err)
	}
	answer, err := a.call(http.MethodPost, "/games", game)
	faultsOfFiles := []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}
	if refusal, ok := errors.AsType[*api.Error](err); ok && slices.Contains(faultsOfFiles, refusal.Status) {
		return refused(refusal)
	}
	if err != nil {
		return importedFile{}, err
	}
	taken := struct {
		importedFile
		Duplicate bool
	}{importedFile: importedFile{Path: path, Outcome: "added"}}
	err = json.Unmarshal(answer, &taken)
	if taken.Duplicate {
		taken.Outcome = "known"
	}
	return taken.importedFile, err
}

// findGamesAndZips leaves out those in a folder that is named after a game, which are its resources.
func findGamesAndZips(root string) ([]string, error) {
	names, err := gamepack.FindWithZips(gamepack.Host{}, filepath.ToSlash(root))
	isGame := map[string]bool{}
	for _, name := range names {
		if !strings.EqualFold(filepath.Ext(name), ".zip") {
			isGame[strings.ToLower(strings.TrimSuffix(name, filepath.Ext(name)))] = true
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		name = strings.ToLower(name)
		for i, r := range name {
			if r == '/' && isGame[name[:i]] {
				return true
			}
		}
		return false
	}), err
}

// packGame zips a game together with its parameters and resources, if any lie beside it.
func packGame(path string) (apiclient.File, error) {
	if !gamepack.IsGame(gamepack.Host{}, filepath.ToSlash(path)) {
		return readUpload(path)
	}
	p, err := gamepack.Load(gamepack.Host{}, filepath.ToSlash(path))
	if err != nil {
		return apiclient.File{}, err
	}
	stem := gamepack.Stem(filepath.ToSlash(path))
	main := stem + strings.ToLower(filepath.Ext(path))
	if p.IsBare() {
		return apiclient.File{Name: main, Data: p.Main}, nil
	}
	parameters, err := json.Marshal(p.Parameters)
	if err != nil {
		return apiclient.File{}, err
	}
	files := map[string][]byte{main: p.Main, stem + ".json": parameters}
	for name, content := range p.Resources {
		files[stem+".files/"+name] = content
	}
	archive, err := zipOf(files)
	return apiclient.File{Name: stem + ".zip", Data: archive}, err
}

func zipOf(files map[string][]byte) ([]byte, error) {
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

func readUpload(path string) (apiclient.File, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return apiclient.File{}, err
	case !info.Mode().IsRegular():
		return apiclient.File{}, fmt.Errorf("%s: not an ordinary file", path)
	case info.Size() > gamepack.MaxBytes:
		return apiclient.File{}, fmt.Errorf("%s: too large: the limit is %d MiB", path, gamepack.MaxBytes>>20)
	}
	data, err := os.ReadFile(path)
	return apiclient.File{Name: textfile.DecodeName(filepath.Base(path)), Data: data}, err
}

// FindFiles lists each file once. It warns of a folder that it can read only in part.
func FindFiles(warnings io.Writer, roots []string, find func(root string) ([]string, error)) ([]string, error) {
	var paths []string
	listed := map[string]bool{}
	for _, root := range roots {
		found, err := find(root)
		if err != nil && len(found) == 0 {
			return nil, err
		}
		if err != nil {
			fmt.Fprintln(warnings, terminal.Printable(fmt.Sprintf("tilecast: left out part of %s: %s", root, strings.ReplaceAll(err.Error(), "\n", "; "))))
		}
		for _, path := range found {
			if clean := filepath.Clean(path); !listed[clean] {
				listed[clean] = true
				paths = append(paths, path)
			}
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no .mrp file in %s, and no ROM or APK; name a folder of games, or the files", strings.Join(roots, ", "))
	}
	return paths, nil
}
