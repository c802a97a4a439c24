package autoscale

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/tilecast/tilecast/internal/textfile"
)

const (
	maxListBytes      = 4 << 20
	maxComplaintBytes = 1000
	maxNameBytes      = 253
	callsAtOnce       = 8
)

// Command is a Provider that calls an operator's program, with no shell, as "PROGRAM list",
// "PROGRAM add NAME" and "PROGRAM remove NAME".
type Command struct {
	Program string
	// Env is its whole environment, as in exec.Cmd.
	Env []string
}

// Name implements Provider.
func (Command) Name() string { return "command" }

// List implements Provider.
func (c Command) List(ctx context.Context) (Pool, error) {
	out, err := c.call(ctx, "list")
	if err != nil {
		return Pool{}, err
	}
	if out.overflowed {
		return Pool{}, fmt.Errorf("%s list printed over %d MiB", c.Program, maxListBytes>>20)
	}
	names, err := parseNames(out.data)
	if err != nil {
		return Pool{}, fmt.Errorf("%s list: %w", c.Program, err)
	}
	return Pool{Names: names}, nil
}

// parseNames reads one name a line. It refuses a table or JSON, whose lines would pass for nodes that never link.
func parseNames(list []byte) (names []string, err error) {
	text, err := textfile.Decode(list)
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(text, "\n") {
		name := strings.TrimSpace(line)
		if name == "" || name[0] == '#' {
			continue
		}
		if !isName(name) {
			return nil, fmt.Errorf("line %d, %.60q, is not a node's name: print one a line, of letters, digits and . _ - : alone", i+1, name)
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// isName holds for no text that a shell would expand, or a program take for an option.
func isName(text string) bool {
	for i, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && (i == 0 || !strings.ContainsRune("._-:", r)) {
			return false
		}
	}
	return len(text) <= maxNameBytes
}

// newName suits a host, a container and a systemd unit alike.
func newName() string { return "node-" + strings.ToLower(rand.Text()[:8]) }

// Add implements Provider.
func (c Command) Add(ctx context.Context, count int) error {
	names := make([]string, count)
	for i := range names {
		names[i] = newName()
	}
	return c.callForEach(ctx, "add", names)
}

// Remove implements Provider.
func (c Command) Remove(ctx context.Context, names []string) error {
	return c.callForEach(ctx, "remove", names)
}

func (c Command) callForEach(ctx context.Context, verb string, names []string) error {
	var calls errgroup.Group
	calls.SetLimit(callsAtOnce)
	for _, name := range names {
		calls.Go(func() error {
			_, err := c.call(ctx, verb, name)
			return err
		})
	}
	return calls.Wait()
}

func (c Command) call(ctx context.Context, args ...string) (*boundedBuffer, error) {
	out, complaint := &boundedBuffer{limit: maxListBytes}, &boundedBuffer{limit: maxComplaintBytes}
	cmd := exec.CommandContext(ctx, c.Program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = c.Env, out, complaint
	// A script may leave a process running that holds its output open.
	cmd.WaitDelay = time.Second
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		if ctx.Err() != nil {
			err = ctx.Err()
		}
		if said := strings.TrimSpace(string(complaint.data)); said != "" {
			err = fmt.Errorf("%w: %s", err, said)
		}
		return nil, fmt.Errorf("%s %s: %w", c.Program, strings.Join(args, " "), err)
	}
	return out, nil
}

// boundedBuffer keeps the start of what is written to it.
type boundedBuffer struct {
	data       []byte
	limit      int
	overflowed bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	kept := min(len(p), b.limit-len(b.data))
	b.data, b.overflowed = append(b.data, p[:kept]...), b.overflowed || kept < len(p)
	return len(p), nil
}
