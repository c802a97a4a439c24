// Package terminal lays out text that others wrote, so that it stays text in a terminal.
package terminal

import (
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// cells measures text as a terminal shows it, whatever the locale of this process.
var cells = &runewidth.Condition{StrictEmojiNeutral: true}

// Table aligns rows of equal length in columns, and makes each cell printable. Each row ends in a newline.
func Table(rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], cells.StringWidth(Printable(cell)))
		}
	}
	var table strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cells.FillRight(Printable(cell), widths[i]+2))
		}
		table.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return table.String()
}

// Printable replaces whatever could move the cursor, start an escape sequence or reorder a line.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// PrintableLines is Printable for text that is laid out in lines.
func PrintableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n")
}
