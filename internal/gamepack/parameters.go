package gamepack

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/width"

	"github.com/tilecast/tilecast/internal/textfile"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	parametersVersion  = 1
	maxParametersBytes = 64 << 10
)

// Parameters is the content of a parameter file, in one spelling. docs/games.md describes it.
type Parameters struct {
	Title string `json:"title,omitzero"`
	Settings
}

// Settings are the parameters that bear on how a game runs. Each zero value means the default.
// The runtime validates their range.
type Settings struct {
	TimerFloorMS int  `json:"timer_floor_ms,omitzero"`
	HeapKB       int  `json:"heap_kb,omitzero"`
	Date         Date `json:"date,omitzero"`
	Screen       Size `json:"screen,omitzero"`
	SmallFont    int  `json:"small_font,omitzero"`
	PlayArea     Area `json:"play_area,omitzero"`

	NoRewind      bool `json:"no_rewind,omitzero"`
	NoFastForward bool `json:"no_fast_forward,omitzero"`

	// Program is an alias, which each node's own configuration gives a meaning.
	Program string  `json:"program,omitzero"`
	Options Options `json:"options,omitzero"`
	// Activity and RemoveApps are for Android apps.
	Activity   string `json:"activity,omitzero"`
	RemoveApps Names  `json:"remove_apps,omitzero"`
}

// API returns the settings as the API shows them.
func (s Settings) API() (shown api.GameSettings) {
	// Both types have the same JSON, so neither step fails.
	data, _ := json.Marshal(s)
	_ = json.Unmarshal(data, &shown)
	return shown
}

// Date is a day in the calendar.
type Date struct{ Year, Month, Day int }

// MarshalText gives the form 2011-01-31.
func (d Date) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%04d-%02d-%02d", d.Year, d.Month, d.Day), nil
}

// Size is that of a screen, in pixels.
type Size struct{ Width, Height int }

// MarshalText gives the form 240x320.
func (s Size) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%dx%d", s.Width, s.Height), nil
}

// Area is a part of the screen.
type Area = api.Area

// written is a parameter file as people write it.
type written struct {
	Version      number `json:"version"`
	Title        string `json:"title"`
	TimerFloorMS number `json:"timer_floor_ms"`
	HeapKB       number `json:"heap_kb"`
	Date         string `json:"date"`
	Screen       string `json:"screen"`
	SmallFont    number `json:"small_font"`
	PlayArea     *struct {
		X      number `json:"x"`
		Y      number `json:"y"`
		Width  number `json:"width"`
		Height number `json:"height"`
	} `json:"play_area"`
	NoRewind      bool `json:"no_rewind"`
	NoFastForward bool `json:"no_fast_forward"`
	writtenOutside
}

// number is a value as it was written, in quotes or not. It is validated later, where its key is known.
type number string

func (n *number) UnmarshalJSON(data []byte) error {
	if text := string(data); text != "null" {
		*n = number(strings.Trim(text, `" `))
	}
	return nil
}

// ParseParameters reads those that a package keeps, in UTF-8 or in UTF-16 with a byte order mark.
func ParseParameters(data []byte) (Parameters, error) {
	var w written
	if err := decodeParameters(data, &w); err != nil {
		return Parameters{}, err
	}
	return w.parameters()
}

// parseParameterFile also takes the keys that are only for the catalog's list.
func parseParameterFile(data []byte) (Parameters, Listing, error) {
	var w struct {
		written
		writtenListing
	}
	if err := decodeParameters(data, &w); err != nil {
		return Parameters{}, Listing{}, err
	}
	parameters, err := w.parameters()
	listing, listingErr := w.listing()
	return parameters, listing, cmp.Or(err, listingErr)
}

func decodeParameters(data []byte, into any) error {
	if len(data) > maxParametersBytes {
		return fmt.Errorf("a parameter file may have %d KiB", maxParametersBytes>>10)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return err
	}
	// A newer file may have keys that this version does not know, so its version is the cause to name.
	var head struct{ Version float64 }
	if json.Unmarshal([]byte(text), &head) == nil && head.Version > parametersVersion {
		return fmt.Errorf("version %v is newer than this tilecast reads; upgrade tilecast", head.Version)
	}
	return decodeStrictly(text, into)
}

func (w written) parameters() (Parameters, error) {
	settings, err := w.settings()
	if err = cmp.Or(err, checkLength("the title", tidy(w.Title), MaxTitle)); err != nil {
		return Parameters{}, err
	}
	return Parameters{Title: tidy(w.Title), Settings: settings}, nil
}

// decodeStrictly refuses unknown and repeated keys, so that no setting is silently without effect.
func decodeStrictly(text string, into any) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	err := jsonv2.Unmarshal([]byte(text), into, jsonv2.RejectUnknownMembers(true), jsonv2.MatchCaseInsensitiveNames(true))
	if meaning, ok := errors.AsType[*jsonv2.SemanticError](err); ok {
		key := meaning.JSONPointer.LastToken()
		if errors.Is(err, jsonv2.ErrUnknownName) {
			return fmt.Errorf("unknown field %q; see docs/games.md", key)
		}
		kind := map[jsontext.Kind]string{'"': "string", '0': "number", '[': "array", '{': "object"}[meaning.JSONKind]
		return fmt.Errorf("%s cannot be a JSON %s; see docs/games.md", cmp.Or(key, "the whole file"), cmp.Or(kind, "bool"))
	}
	switch syntax, ok := errors.AsType[*jsontext.SyntacticError](err); {
	case !ok:
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("%q is given twice", syntax.JSONPointer.LastToken())
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON is cut short")
	default:
		return fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(text[:min(int(syntax.ByteOffset), len(text))], "\n"), syntax.Err)
	}
}

func (w written) settings() (s Settings, err error) {
	whole := func(key string, text number) int {
		const most = 1<<16 - 1
		value, parseErr := strconv.ParseFloat(width.Fold.String(string(cmp.Or(text, "0"))), 64)
		if parseErr != nil || value < 0 || value > most || value != float64(int(value)) {
			err = cmp.Or(err, fmt.Errorf("%s must be a whole number from 0 to %d, not %.20s", key, most, text))
		}
		return int(value)
	}
	if whole("version", w.Version) > parametersVersion {
		err = cmp.Or(err, fmt.Errorf("version %s is newer than this tilecast reads; upgrade tilecast", w.Version))
	}
	s.NoRewind, s.NoFastForward = w.NoRewind, w.NoFastForward
	s.HeapKB = whole("heap_kb", w.HeapKB)
	s.SmallFont = whole("small_font", w.SmallFont)
	if w.TimerFloorMS != "" {
		// Whoever writes 0 means "no floor", not the default.
		s.TimerFloorMS = max(whole("timer_floor_ms", w.TimerFloorMS), 1)
	}
	if a := w.PlayArea; a != nil {
		s.PlayArea = Area{X: whole("x", a.X), Y: whole("y", a.Y), Width: whole("width", a.Width), Height: whole("height", a.Height)}
		if s.PlayArea.Width == 0 || s.PlayArea.Height == 0 {
			err = cmp.Or(err, errors.New("play_area needs a width and a height"))
		}
	}
	var dateErr, sizeErr error
	s.Date, dateErr = parseDate(w.Date)
	s.Screen, sizeErr = parseSize(w.Screen)
	err = cmp.Or(err, dateErr, sizeErr, w.fill(&s))
	return s, err
}

var unifyDate = strings.NewReplacer("/", "-", ".", "-", "年", "-", "月", "-", "日", "")

// parseDate takes only dates that begin with the year: 01/02/2011 has two meanings.
func parseDate(text string) (Date, error) {
	plain := unifyDate.Replace(strings.TrimSpace(width.Fold.String(text)))
	if plain == "" {
		return Date{}, nil
	}
	for _, layout := range []string{"2006-1-2", "20060102"} {
		if day, err := time.Parse(layout, plain); err == nil {
			return Date{day.Year(), int(day.Month()), day.Day()}, nil
		}
	}
	return Date{}, fmt.Errorf(`the date %.40q is not a year, month and day like "2011-01-31"`, text)
}

var unifySize = strings.NewReplacer("X", "x", "×", "x", "*", "x", " ", "")

func parseSize(text string) (Size, error) {
	plain := unifySize.Replace(width.Fold.String(text))
	if plain == "" {
		return Size{}, nil
	}
	across, down, _ := strings.Cut(plain, "x")
	w, errW := strconv.ParseUint(across, 10, 16)
	h, errH := strconv.ParseUint(down, 10, 16)
	if errW != nil || errH != nil || w == 0 || h == 0 {
		return Size{}, fmt.Errorf(`the screen %.40q is not a size like "240x320"`, text)
	}
	return Size{int(w), int(h)}, nil
}
