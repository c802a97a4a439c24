package check

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// cells measures text as a terminal shows it, whatever the locale of this process.
var cells = &runewidth.Condition{StrictEmojiNeutral: true}

// String is the report as a table, one line for each file, and then the totals.
func (r Report) String() string {
	rows := [][]string{{"FILE", "TITLE", "VERDICT", "BILLING", "REASON"}}
	for _, game := range r.Games {
		billing := "-"
		if game.Billing {
			billing = "yes"
		}
		rows = append(rows, []string{
			printable(game.Path), printable(game.Title), game.Verdict.Words(), billing, printable(game.Reason),
		})
	}
	var totals []string
	for _, verdict := range r.Summary.Given() {
		totals = append(totals, fmt.Sprintf("%s %d", verdict.Words(), r.Summary.Verdicts[verdict]))
	}
	return fmt.Sprintf("%s\n%s\n%s", alignColumns(rows), r.Summary, strings.Join(totals, ", "))
}

func alignColumns(rows [][]string) string {
	last := len(rows[0]) - 1
	widths := make([]int, last)
	for _, row := range rows {
		for i, cell := range row[:last] {
			widths[i] = max(widths[i], cells.StringWidth(cell))
		}
	}
	var table strings.Builder
	for _, row := range rows {
		for i, cell := range row[:last] {
			table.WriteString(cells.FillRight(cell, widths[i]+2))
		}
		table.WriteString(row[last] + "\n")
	}
	return table.String()
}

// printable replaces whatever could move the cursor, start an escape sequence or reorder a line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
