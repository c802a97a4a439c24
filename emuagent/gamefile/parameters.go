package gamefile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/textfile"
)

const (
	parametersVersion  = 1
	maxParametersBytes = 64 << 10
)

// parameters is the content of NAME.json. docs/games.md describes it.
type parameters struct {
	Version      int     `json:"version"`
	Title        string  `json:"title"`
	TimerFloorMS *uint16 `json:"timer_floor_ms"`
	HeapKB       uint16  `json:"heap_kb"`
	Date         string  `json:"date"`
	Screen       string  `json:"screen"`
	PlayArea     *struct {
		X      uint16 `json:"x"`
		Y      uint16 `json:"y"`
		Width  uint16 `json:"width"`
		Height uint16 `json:"height"`
	} `json:"play_area"`
}

func (f *File) readParameters(path string) error {
	text, err := textfile.Read(path, maxParametersBytes)
	if err != nil {
		return err
	}
	if f.Title, f.Game.Settings, err = parseParameters(text); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func parseParameters(text string) (title string, settings emu.Settings, err error) {
	var p parameters
	if err := decodeStrictly(text, &p); err != nil {
		return "", emu.Settings{}, err
	}
	settings, err = p.settings()
	return strings.TrimSpace(p.Title), settings, err
}

// decodeStrictly refuses unknown keys, so that a misspelt setting is not silently without effect.
func decodeStrictly(text string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(text[:syntax.Offset], "\n"), err)
	}
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q cannot be a %s; see docs/games.md", cmp.Or(wrongType.Field, "the file"), wrongType.Value)
	}
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON is cut short")
	case err != nil:
		return fmt.Errorf("%s; see docs/games.md", strings.TrimPrefix(err.Error(), "json: "))
	case strings.TrimSpace(text[decoder.InputOffset():]) != "":
		return errors.New("there is more text after the closing brace")
	}
	return nil
}

func (p parameters) settings() (settings emu.Settings, err error) {
	if p.Version > parametersVersion {
		return settings, fmt.Errorf("version %d is newer than this tilecast reads; upgrade tilecast", p.Version)
	}
	settings.HeapBytes = int(p.HeapKB) << 10
	if p.TimerFloorMS != nil {
		// A zero in the settings would mean the default, not "no floor".
		settings.TimerFloor = time.Duration(max(*p.TimerFloorMS, 1)) * time.Millisecond
	}
	if date := strings.TrimSpace(p.Date); date != "" {
		if settings.Date, err = time.Parse("2006-1-2", strings.ReplaceAll(date, "/", "-")); err != nil {
			return settings, fmt.Errorf(`the date %q is not a year, month and day like "2011-01-31"`, p.Date)
		}
	}
	if p.Screen != "" {
		if settings.Screen, err = parseSize(p.Screen); err != nil {
			return settings, err
		}
	}
	if area := p.PlayArea; area != nil {
		if area.Width == 0 || area.Height == 0 {
			return settings, errors.New("play_area needs a width and a height")
		}
		settings.PlayArea = image.Rect(0, 0, int(area.Width), int(area.Height)).Add(image.Pt(int(area.X), int(area.Y)))
	}
	return settings, nil
}

var unifySizeSign = strings.NewReplacer("X", "x", "×", "x", "*", "x", " ", "")

func parseSize(text string) (image.Point, error) {
	w, h, _ := strings.Cut(unifySizeSign.Replace(text), "x")
	width, errW := strconv.Atoi(w)
	height, errH := strconv.Atoi(h)
	if errW != nil || errH != nil || width <= 0 || height <= 0 {
		return image.Point{}, fmt.Errorf(`the screen %q is not a size like "240x320"`, text)
	}
	return image.Pt(width, height), nil
}
