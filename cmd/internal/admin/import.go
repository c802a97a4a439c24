package admin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/terminal"
	"github.com/tilecast/tilecast/proto/api"
)

type importGamesCommand struct {
	Paths  []string `arg:"" name:"path" help:"Game files, zip or 7z archives, or folders to search for both."`
	Hidden bool     `help:"Keep new games from players, to look at them first."`
	harmFlag
}

type ImportReport struct {
	Added   int                `json:"added"`
	Known   int                `json:"known"`
	Refused int                `json:"refused"`
	Files   []api.ImportedFile `json:"files"`
}

func (r *ImportReport) add(file api.ImportedFile) {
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
	sources, err := FindGames(a.Err, c.Paths)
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
	report, err := importAll(a, sources, query)
	if err == nil && report.Refused == len(report.Files) {
		err = fmt.Errorf("no game was taken: %s", terminal.Printable(report.Files[0].Path+": "+report.Files[0].Reason))
	}
	if err == nil {
		return a.print(report, report.String())
	}
	if !a.JSON && len(sources) > 1 {
		fmt.Fprint(a.Out, report)
	}
	return err
}

func importAll(a *Client, sources []gamepack.Source, query url.Values) (report ImportReport, err error) {
	bar := terminal.NewProgressBar(a.Err)
	defer bar.Erase()
	for done, source := range sources {
		bar.Show(done, len(sources))
		files, err := importSource(a, source, maps.Clone(query))
		if err != nil {
			return report, fmt.Errorf("stopped after %d of %d files, and may be run again: %w", done, len(sources), err)
		}
		for _, file := range files {
			report.add(file)
		}
	}
	return report, nil
}

// importSource returns an error only for what is not the file's fault.
func importSource(a *Client, source gamepack.Source, query url.Values) ([]api.ImportedFile, error) {
	path := filepath.FromSlash(strings.TrimSuffix(source.Path+"/"+source.Member, "/"))
	refused := func(cause error) ([]api.ImportedFile, error) {
		file := api.RefusedFile(path, cause)
		file.Reason = strings.TrimPrefix(file.Reason, source.Path+": ")
		return []api.ImportedFile{file}, nil
	}
	form, err := formOf(source, query)
	if err != nil {
		return refused(err)
	}
	answer, err := a.call(http.MethodPost, "/games?"+query.Encode(), form)
	if api.BadRequest.Is(err) || api.BadPackage.Is(err) || api.HarmfulVersion.Is(err) || isTooLarge(err) {
		return refused(inFlags(err))
	}
	if err != nil {
		return nil, err
	}
	var taken api.UploadedGame
	err = json.Unmarshal(answer, &taken)
	if taken.Files == nil {
		taken.Notes = slices.Concat(runtimes.Formats().NameNotes(source.Path), source.Remarks(), taken.Notes)
		return []api.ImportedFile{taken.AsFile(path)}, err
	}
	for i, file := range taken.Files {
		taken.Files[i].Path = filepath.FromSlash(source.Path + strings.TrimPrefix(file.Path, form[0].Name))
	}
	return taken.Files, err
}

// isTooLarge goes by the status, since the refusal may be a proxy's.
func isTooLarge(err error) bool {
	refusal, ok := errors.AsType[*api.Error](err)
	return ok && refusal.Status == api.TooLarge.Status
}

// formOf returns a source's files with its own first, and adds to the query which of an archive's games is wanted.
func formOf(source gamepack.Source, query url.Values) (apiclient.Files, error) {
	main, files, err := source.Post()
	form := apiclient.Files{{Name: main, Data: files[main]}}
	for name, data := range files {
		if name != main {
			form = append(form, apiclient.File{Name: name, Data: data})
		}
	}
	if source.Member != "" {
		query.Set("member", source.Member)
	}
	return form, err
}

// FindGames lists each file that looks like a game once. It warns of a folder that it can read only in part.
func FindGames(warnings io.Writer, roots []string) (sources []gamepack.Source, err error) {
	finder, listed := runtimes.Finder(), map[string]bool{}
	for _, root := range roots {
		found, err := finder.Find(filepath.ToSlash(root))
		if err != nil && len(found) == 0 {
			return nil, err
		}
		if err != nil {
			fmt.Fprintln(warnings, terminal.Printable(fmt.Sprintf("tilecast: left out part of %s: %s", root, strings.ReplaceAll(err.Error(), "\n", "; "))))
		}
		for _, source := range found {
			if clean := filepath.Join(source.Path, source.Member); !listed[clean] {
				listed[clean] = true
				sources = append(sources, source)
			}
		}
	}
	if len(sources) == 0 {
		return nil, fmt.Errorf("no .mrp file in %s, and no ROM, APK or archive; name a folder of games, or the files", strings.Join(roots, ", "))
	}
	return sources, nil
}
