package gamepack

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/tilecast/tilecast/internal/textfile"
)

// A gamelist.xml is how EmulationStation and the scrapers for it describe the games in a folder and below.
const (
	gamelistName     = "gamelist.xml"
	maxGamelistBytes = 32 << 20
)

func isGamelistName(name string) bool { return strings.EqualFold(path.Base(name), gamelistName) }

type gamelist struct {
	path string
	// entries go by the game's path below the list's folder, in lower case.
	entries map[string]*gamelistEntry
	err     error
}

type gamelistEntry struct {
	Listing
	list    *gamelist
	written writtenGame
	image   string
	stamp   [sha256.Size]byte
}

type writtenGame struct {
	Path        string `xml:"path"`
	Name        text   `xml:"name,omitempty"`
	Description text   `xml:"desc,omitempty"`
	Image       string `xml:"image,omitempty"`
	Thumbnail   string `xml:"thumbnail,omitempty"`
	Publisher   string `xml:"publisher,omitempty"`
	Developer   string `xml:"developer,omitempty"`
	Genre       string `xml:"genre,omitempty"`
	Hidden      string `xml:"hidden,omitempty"`
}

// text is all the text in an element. Scraped ones may hold HTML, at which a plain string would end.
type text string

func (t *text) UnmarshalXML(decoder *xml.Decoder, _ xml.StartElement) error {
	var all strings.Builder
	for depth := 1; depth > 0; {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.CharData:
			all.Write(token)
		case xml.StartElement:
			if depth++; slices.Contains([]string{"br", "p"}, strings.ToLower(token.Name.Local)) {
				all.WriteByte('\n')
			}
		case xml.EndElement:
			depth--
		}
	}
	*t = text(strings.ReplaceAll(all.String(), "\r\n", "\n"))
	return nil
}

func readGamelist(fsys fs.FS, name string) *gamelist {
	list := &gamelist{path: name, entries: map[string]*gamelistEntry{}}
	data, err := ReadUpTo(fsys, name, maxGamelistBytes)
	if err != nil {
		list.err = err
		return list
	}
	games, err := parseGamelist(data)
	if err != nil {
		list.err = fmt.Errorf("%s was not used: %w", gamelistName, err)
	}
	for _, game := range games {
		entry := game.entry(list)
		// Of a path from another machine, any tail may be the one below this folder. The shortest path is the likeliest.
		for _, tail := range tailsOf(game.Path) {
			key := lowerName(tail)
			if other := list.entries[key]; other == nil || depth(slashed(game.Path)) <= depth(slashed(other.written.Path)) {
				list.entries[key] = entry
			}
		}
	}
	return list
}

// controls are the characters that XML forbids, as they are and as numbers.
var controls = regexp.MustCompile(`[\x01-\x08\v\f\x0e-\x1f]|&#0*(?:[0-8]|1[124-9]|2\d|3[01]);|(?i:&#x0*(?:[0-8bcef]|1[\da-f]);)`)

// parseGamelist is as lenient as EmulationStation, which takes a bare &, control characters and several roots.
func parseGamelist(data []byte) (games []writtenGame, err error) {
	// Editors change a file's encoding and leave its declaration, so that counts only for what is not Unicode.
	decoded, notUnicode := textfile.Decode(data)
	if notUnicode == nil {
		data = []byte(decoded)
	}
	decoder := xml.NewDecoder(bytes.NewReader(controls.ReplaceAll(data, []byte(" "))))
	decoder.Strict, decoder.Entity = false, xml.HTMLEntity
	decoder.CharsetReader = func(name string, input io.Reader) (io.Reader, error) {
		if notUnicode == nil {
			return input, nil
		}
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	for isList := false; ; {
		token, err := decoder.Token()
		switch start, _ := token.(xml.StartElement); {
		case strings.EqualFold(start.Name.Local, "gameList"):
			isList = true
		case start.Name.Local == "game" && isList:
			games = append(games, writtenGame{})
			err = decoder.DecodeElement(&games[len(games)-1], &start)
		}
		switch {
		case errors.Is(err, io.EOF) && isList:
			return games, nil
		case errors.Is(err, io.EOF):
			return nil, cmp.Or(notUnicode, errors.New("it has no <gameList>"))
		case err != nil:
			return nil, cmp.Or(notUnicode, err)
		}
	}
}

func (w writtenGame) entry(list *gamelist) *gamelistEntry {
	hidden := strings.ToLower(tidy(w.Hidden))
	return &gamelistEntry{
		list: list, written: w, image: cmp.Or(tidy(w.Image), tidy(w.Thumbnail)), stamp: sha256.Sum256(fmt.Appendf(nil, "%q", w)),
		Listing: Listing{
			Title: strings.Join(strings.Fields(string(w.Name)), " "), Vendor: cmp.Or(tidy(w.Publisher), tidy(w.Developer)),
			Description: tidy(string(w.Description)), Hidden: hidden == "true" || hidden == "1",
			Tags: tidyTags(textfile.SplitList(strings.ReplaceAll(w.Genre, " / ", ","))),
		},
	}
}

func slashed(written string) string { return path.Clean(strings.ReplaceAll(tidy(written), `\`, "/")) }

// tailsOf returns what a written path may be below the list's folder, the longest first. None leads out of that.
func tailsOf(written string) (tails []string) {
	name := slashed(written)
	if fs.ValidPath(name) && !strings.HasPrefix(name, "~/") && !strings.Contains(name, ":/") {
		return []string{name}
	}
	for _, rest, more := strings.Cut(name, "/"); more; _, rest, more = strings.Cut(rest, "/") {
		if fs.ValidPath(rest) {
			tails = append(tails, rest)
		}
	}
	return tails
}

// below returns a path from the list's folder on.
func (l *gamelist) below(name string) string {
	dir, _ := path.Split(l.path)
	return strings.TrimPrefix(path.Clean(name), dir)
}

// entryOf returns nil for a game that is not listed, or if there is no list.
func (l *gamelist) entryOf(name string) *gamelistEntry {
	if l == nil {
		return nil
	}
	return l.entries[lowerName(l.below(name))]
}

// findImage returns the path of the entry's picture, or "" if there is none.
func (e *gamelistEntry) findImage(fsys fs.FS) string {
	for _, tail := range tailsOf(e.image) {
		name := path.Join(path.Dir(e.list.path), tail)
		if info, err := fs.Stat(fsys, name); err == nil && info.Mode().IsRegular() {
			return name
		}
	}
	return ""
}

// Gamelist returns the path of the list that names the source, or "", and that list cut down to this entry, for an upload.
func (s Source) Gamelist() (name string, excerpt []byte) {
	if s.listed == nil {
		return "", nil
	}
	// Texts always marshal.
	excerpt, _ = xml.Marshal(struct {
		XMLName xml.Name    `xml:"gameList"`
		Game    writtenGame `xml:"game"`
	}{Game: s.listed.written})
	return s.listed.list.path, excerpt
}
