// Package tool runs adb and Genymotion's gmtool, and reads what they print.
package tool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	maxOutputBytes = 1 << 20
	maxGistRunes   = 300
)

// Program is a tool on this machine. It is started directly, with no shell.
type Program struct {
	Path string
	// Scratch is a folder for its output.
	Scratch string
}

// run returns both streams together. Its error is for a program that did not start or did not end.
func (p Program) run(ctx context.Context, limit time.Duration, args ...string) (output string, exit int, err error) {
	// Both tools leave daemons behind. Those would hold a pipe open, and die if we closed it.
	file, err := os.CreateTemp(p.Scratch, "output-*")
	if err != nil {
		return "", 0, err
	}
	defer os.Remove(file.Name())
	defer file.Close()

	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%s gave no answer in %v", p.Path, limit))
	defer cancel()
	command := exec.CommandContext(ctx, p.Path, args...)
	command.Stdout, command.Stderr = file, file
	err = command.Run()
	if ctx.Err() != nil {
		return "", 0, context.Cause(ctx)
	}
	if _, ended := errors.AsType[*exec.ExitError](err); err != nil && !ended {
		return "", 0, err
	}
	printed, err := io.ReadAll(io.NewSectionReader(file, 0, maxOutputBytes))
	return strings.ReplaceAll(string(printed), "\r", ""), command.ProcessState.ExitCode(), err
}

// gist fits a tool's output into one line of a report.
func gist(output string) string {
	var kept []string
	for line := range strings.Lines(output) {
		// adb tells of its server on such lines, and Java of its stack.
		if !strings.HasPrefix(line, "* daemon") && !strings.HasPrefix(line, "\tat ") {
			kept = append(kept, strings.Fields(line)...)
		}
	}
	text := []rune(strings.Join(kept, " "))
	switch {
	case len(text) == 0:
		return "no output"
	case len(text) > maxGistRunes:
		return string(text[:maxGistRunes]) + "..."
	}
	return string(text)
}
