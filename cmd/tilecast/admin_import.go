package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/terminal"
	"github.com/tilecast/tilecast/internal/textfile"
)

type importGamesCommand struct {
	Paths []string `arg:"" name:"path" help:"Game files, zips of one game each, or folders to search for both."`
}

type importReport struct {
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

func (r *importReport) add(file importedFile) {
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
func (r importReport) String() string {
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

func (c importGamesCommand) Run(a *adminClient) error {
	paths, err := findFiles(a.con, c.Paths, findGamesAndZips)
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
	if !a.asJSON && len(paths) > 1 {
		fmt.Fprint(a.con.out, report)
	}
	return err
}

func importAll(a *adminClient, paths []string) (report importReport, err error) {
	bar := newProgressBar(a.con.err)
	defer bar.erase()
	for done, path := range paths {
		bar.show(done, len(paths))
		file, err := importFile(a, path)
		if err != nil {
			return report, fmt.Errorf("stopped after %d of %d files, and may be run again: %w", done, len(paths), err)
		}
		report.add(file)
	}
	return report, nil
}

// importFile returns an error only for what is not the file's fault.
func importFile(a *adminClient, path string) (importedFile, error) {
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
func packGame(path string) (upload, error) {
	if !gamepack.IsGame(gamepack.Host{}, filepath.ToSlash(path)) {
		return readUpload(path)
	}
	p, err := gamepack.Load(gamepack.Host{}, filepath.ToSlash(path))
	if err != nil {
		return upload{}, err
	}
	stem := gamepack.Stem(filepath.ToSlash(path))
	main := stem + strings.ToLower(filepath.Ext(path))
	if p.IsBare() {
		return upload{main, p.Main}, nil
	}
	parameters, err := json.Marshal(p.Parameters)
	if err != nil {
		return upload{}, err
	}
	files := map[string][]byte{main: p.Main, stem + ".json": parameters}
	for name, content := range p.Resources {
		files[stem+".files/"+name] = content
	}
	archive, err := zipOf(files)
	return upload{stem + ".zip", archive}, err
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

func readUpload(path string) (upload, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return upload{}, err
	case !info.Mode().IsRegular():
		return upload{}, fmt.Errorf("%s: not an ordinary file", path)
	case info.Size() > gamepack.MaxBytes:
		return upload{}, fmt.Errorf("%s: too large: the limit is %d MiB", path, gamepack.MaxBytes>>20)
	}
	data, err := os.ReadFile(path)
	return upload{textfile.DecodeName(filepath.Base(path)), data}, err
}
