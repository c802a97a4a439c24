package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"math"
	"os"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/terminal"
	"github.com/tilecast/tilecast/proto/tile"
)

// report prints a command's result, as JSON or in words.
func (c console) report(result fmt.Stringer, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(c.out).Encode(result)
	}
	_, err := fmt.Fprintln(c.out, terminal.PrintableLines(result.String()))
	return err
}

// warn prints one line on standard error.
func (c console) warn(format string, args ...any) {
	fmt.Fprintln(c.err, "tilecast:", oneLine(fmt.Errorf(format, args...)))
}

// oneLine makes an error safe to print, whatever name or answer it quotes.
func oneLine(err error) string {
	return terminal.Printable(strings.NewReplacer("\n", "; ", "\r", " ", "\t", " ").Replace(err.Error()))
}

// writePNG does nothing for an empty path.
func writePNG(path string, picture tile.Picture) error {
	if path == "" {
		return nil
	}
	if picture.Width == 0 {
		// The game drew nothing. A phone would show black.
		picture = tile.Picture{Width: 1, Height: 1, RGB565: []uint16{0}}
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture.Image()); err != nil {
		return err
	}
	if err := os.WriteFile(path, file.Bytes(), 0o644); err != nil {
		return fmt.Errorf("--png: %w", err)
	}
	return nil
}

// milliseconds rounds to a hundredth.
func milliseconds(d time.Duration) float64 {
	return math.Round(d.Seconds()*1e5) / 100
}
