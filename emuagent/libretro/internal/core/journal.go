//go:build linux && (amd64 || arm64) && !nolibretro

package core

import (
	"regexp"
	"strings"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// maxLines bounds the log of a game, as some cores complain at every frame.
const maxLines = 100

// journal collects a core's warnings and errors.
type journal struct {
	lines []string
	total int
}

func (j *journal) add(line string) {
	j.total++
	if j.total <= maxLines {
		j.lines = append(j.lines, strings.ToValidUTF8(strings.TrimSpace(line), "?"))
	}
}

func (j *journal) take() []string {
	lines := j.lines
	j.lines = nil
	return lines
}

// lastMessage ends a message about a failure.
func (j *journal) lastMessage() string {
	if len(j.lines) == 0 {
		return ""
	}
	return " (" + j.lines[len(j.lines)-1] + ")"
}

// callback returns a function like printf, with a level first. Go cannot take variable arguments,
// but on these processors the first whole numbers and pointers among them come as fixed ones do.
func (j *journal) callback() uintptr {
	const warning = 2
	var snprintf func(out *byte, size uintptr, format *byte, a, b, c, d uintptr) int32
	purego.RegisterLibFunc(&snprintf, purego.RTLD_DEFAULT, "snprintf")
	return purego.NewCallback(func(level uint32, format *byte, a, b, c, d uintptr) {
		if level < warning || j.total >= maxLines {
			return
		}
		line := unix.BytePtrToString(format)
		if takesFewWords(line) {
			text := make([]byte, 256)
			snprintf(&text[0], uintptr(len(text)), format, a, b, c, d)
			line = unix.ByteSliceToString(text)
		}
		j.add(line)
	})
}

// takesFewWords reports whether a format's arguments are at most four whole numbers and pointers.
func takesFewWords(format string) bool {
	format = strings.ReplaceAll(format, "%%", "")
	words := regexp.MustCompile(`%[-+ #0-9.]*[hlzjt]*[diuxXocsp]`).FindAllString(format, -1)
	return len(words) == strings.Count(format, "%") && len(words) <= 4
}
