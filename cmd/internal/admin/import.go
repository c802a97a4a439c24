package admin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/terminal"
	"github.com/tilecast/tilecast/internal/textfile"
	"github.com/tilecast/tilecast/proto/api"
)

type importGamesCommand struct {
	Paths  []string `arg:"" name:"path" help:"Game files, zips of one game each, or folders to search for both."`
	Hidden bool     `help:"Keep new games from players, to look at them first."`
	harmFlag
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
	if _, err := a.call(http.MethodGet, "/games?ids=", nil); err != nil {
		return err
	}
	query := c.query()
	if c.Hidden {
		query.Set("hidden", "true")
	}
	report, err := importAll(a, paths, query)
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

func importAll(a *Client, paths []string, query url.Values) (report ImportReport, err error) {
	bar := terminal.NewProgressBar(a.Err)
	defer bar.Erase()
	for done, path := range paths {
		bar.Show(done, len(paths))
		file, err := importFile(a, path, query)
		if err != nil {
			return report, fmt.Errorf("stopped after %d of %d files, and may be run again: %w", done, len(paths), err)
		}
		report.add(file)
	}
	return report, nil
}

// importFile returns an error only for what is not the file's fault.
func importFile(a *Client, path string, query url.Values) (importedFile, error) {
	refused := func(cause error) (importedFile, error) {
		return importedFile{Path: path, Outcome: "refused", Reason: strings.TrimPrefix(cause.Error(), filepath.ToSlash(path)+": ")}, nil
	}
	game, err := readGame(path)
	if err != nil {
		return refused(err)
	}
	answer, err := a.call(http.MethodPost, "/games?"+query.Encode(), game)
	if api.BadRequest.Is(err) || api.BadPackage.Is(err) || api.HarmfulVersion.Is(err) || isTooLarge(err) {
		return refused(inFlags(err))
	}
	if err != nil {
		return importedFile{}, err
	}
	var taken api.UploadedGame
	err = json.Unmarshal(answer, &taken)
	file := importedFile{Path: path, Outcome: "added", ID: taken.ID, Title: taken.Title, Verdict: taken.Verdict, Reason: taken.Reason}
	file.Notes = slices.Concat(runtimes.Formats().NameNotes(filepath.Base(path)), taken.Notes)
	if taken.Duplicate {
		file.Outcome = "known"
	}
	return file, err
}

// isTooLarge goes by the status, since the refusal may be a proxy's.
func isTooLarge(err error) bool {
	refusal, ok := errors.AsType[*api.Error](err)
	return ok && refusal.Status == api.TooLarge.Status
}

func findGamesAndZips(root string) ([]string, error) {
	return runtimes.Formats().FindWithZips(gamepack.Host{}, filepath.ToSlash(root))
}

// readGame returns a game's main file, and then its parameters and resources if it has any.
func readGame(path string) (apiclient.Files, error) {
	name := filepath.ToSlash(path)
	if !runtimes.Formats().IsGame(gamepack.Host{}, name) {
		file, err := readUpload(path)
		return apiclient.Files{file}, err
	}
	p, err := gamepack.Load(gamepack.Host{}, name)
	files := apiclient.Files{{Name: textfile.DecodeName(filepath.Base(path)), Data: p.Main}}
	if err != nil || p.IsBare() {
		return files, err
	}
	stem := gamepack.Stem(name)
	parameters, err := json.Marshal(p.Parameters)
	files = append(files, apiclient.File{Name: stem + ".json", Data: parameters})
	for name, content := range p.Resources {
		files = append(files, apiclient.File{Name: stem + ".files/" + name, Data: content})
	}
	return files, err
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
