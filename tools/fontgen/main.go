// Command fontgen makes the glyph data of emuagent/mrp/internal/font.
//
//	go -C tools run ./fontgen UNIFONT.otf ../emuagent/mrp/internal/font
//
// The committed data comes from Unifont 15.0.01 (Debian's fonts-unifont).
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"unicode"
	"unicode/utf8"

	"github.com/hajimehoshi/bitmapfont/v3"
	"golang.org/x/image/font/opentype"
	"golang.org/x/text/encoding/simplifiedchinese"
)

const codePoints = 1 << 16

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: fontgen UNIFONT.otf OUTPUT_DIR")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal("fontgen: ", err)
	}
}

func run(unifontPath, dir string) error {
	file, err := os.ReadFile(unifontPath)
	if err != nil {
		return err
	}
	unifont, err := opentype.Parse(file)
	if err != nil {
		return fmt.Errorf("%s: %w", unifontPath, err)
	}
	face16, err := opentype.NewFace(unifont, &opentype.FaceOptions{Size: 16, DPI: 72})
	if err != nil {
		return err
	}

	large, small := map[rune]glyph{}, map[rune]glyph{}
	for _, r := range repertoire() {
		g16 := render(face16, r, 16, 14)
		g12 := render(bitmapfont.FaceSCEA, r, 12, 10)
		if r >= utf8.RuneSelf {
			g16, g12 = g16.centred(16), g12.centred(12)
		}
		if g12.blank() && !g16.blank() {
			g12 = g16.shrunk()
		}
		large[r], small[r] = g16, g12
	}
	return errors.Join(
		write(filepath.Join(dir, "glyphs16.gz"), large),
		write(filepath.Join(dir, "glyphs12.gz"), small),
	)
}

// repertoire lists the printable characters of Latin-1 and GBK.
func repertoire() []rune {
	var all []rune
	for r := ' '; r <= 'ÿ'; r++ {
		if !unicode.IsControl(r) {
			all = append(all, r)
		}
	}
	decoder := simplifiedchinese.GBK.NewDecoder()
	for code := 0x8140; code <= 0xfefe; code++ {
		text, err := decoder.Bytes([]byte{byte(code >> 8), byte(code)})
		if r, size := utf8.DecodeRune(text); err == nil && size == len(text) && r != utf8.RuneError {
			all = append(all, r)
		}
	}
	return all
}

// write stores a width byte for every code point, 0 where there is no glyph, and then each
// glyph's rows as little-endian words.
func write(path string, glyphs map[rune]glyph) error {
	data := make([]byte, codePoints)
	for r := range rune(codePoints) {
		data[r] = byte(glyphs[r].width)
		for _, row := range glyphs[r].rows {
			data = binary.LittleEndian.AppendUint16(data, row)
		}
	}
	var packed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return err
	}
	if _, err := writer.Write(data); err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	return os.WriteFile(path, packed.Bytes(), 0o644)
}
