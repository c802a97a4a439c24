package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// ProgressBar redraws one line of a terminal.
type ProgressBar struct{ terminal io.Writer }

// NewProgressBar returns a bar that stays out of files and pipes.
func NewProgressBar(w io.Writer) ProgressBar {
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return ProgressBar{w}
	}
	return ProgressBar{io.Discard}
}

const (
	progressCells = 24
	progressLine  = progressCells + len("[] 999999/999999")
)

// Show draws the bar.
func (b ProgressBar) Show(done, total int) {
	fmt.Fprintf(b.terminal, "\r[%-*s] %d/%d", progressCells, strings.Repeat("#", progressCells*done/total), done, total)
}

// Erase clears the line.
func (b ProgressBar) Erase() {
	fmt.Fprintf(b.terminal, "\r%*s\r", progressLine, "")
}
