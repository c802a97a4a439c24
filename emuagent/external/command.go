package external

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/internal/rawsock"
	"github.com/tilecast/tilecast/proto/emupb"
)

// Command is a Source that starts a process for each game, with the socket as its descriptor 3.
// The process works in an empty folder, which is also its HOME and TMPDIR. When the game ends,
// the folder is removed and the process's whole group is killed. Windows has no such source.
type Command struct {
	// Path must be absolute, or a name to look for in PATH.
	Path string
	Args []string
	// Env is all that the process gets. The agent's own environment may hold secrets.
	Env []string
}

func (c Command) introduce(ctx context.Context, log *slog.Logger) (*emupb.Hello, error) {
	sweepFolders()
	p, err := c.start(log)
	if err != nil {
		return nil, err
	}
	err = p.greet(ctx)
	p.close()
	if _, said := errors.AsType[endError](err); err != nil && !said {
		// This error is for an operator, who needs to see why a program will not even start.
		if output := p.process.lastOutput(); len(output) > 0 {
			err = fmt.Errorf("%w; it wrote %q", err, strings.Join(output[:min(len(output), 3)], " "))
		}
	}
	return p.hello, err
}

func (c Command) take(ctx context.Context, log *slog.Logger) (*program, error) {
	p, err := c.start(log)
	if err != nil {
		log.Warn("an emulator does not start", "error", err)
		return nil, errors.New("the emulator could not be started")
	}
	if err := p.greet(ctx); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (c Command) start(log *slog.Logger) (*program, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	folder, err := newFolder()
	if err != nil {
		ours.Close()
		return nil, err
	}
	cmd, dir := exec.Command(c.Path, c.Args...), folder.Name()
	child := &process{cmd: cmd, folder: folder, log: log, exited: make(chan struct{})}
	cmd.Dir, cmd.Env = dir, append([]string{"HOME=" + dir, "TMPDIR=" + dir}, c.Env...)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirs}, ownGroup()
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &child.output, &child.output, outputDelay

	started := make(chan error)
	go child.run(started)
	if err := <-started; err != nil {
		ours.Close()
		return nil, errors.Join(fmt.Errorf("starting the emulator: %w", err), os.Remove(dir), folder.Close())
	}
	p := newProgram(rawsock.Stream(ours))
	p.process = child
	return p, nil
}

const (
	// exitDelay is how long a process may outlive its socket, and still be said to have ended with it.
	exitDelay = time.Second
	// outputDelay is how long a process's own children may keep its output open after it.
	outputDelay = 100 * time.Millisecond
)

type process struct {
	cmd    *exec.Cmd
	folder *os.File
	log    *slog.Logger
	output outputLog
	exited chan struct{}
	// ending says that the agent is done with the process, so that its death is no news.
	ending atomic.Bool
}

func (p *process) run(started chan<- error) {
	// Linux kills the child when the thread that started it ends, so no other goroutine may have that.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := p.cmd.Start()
	started <- err
	if err == nil {
		_ = p.cmd.Wait() // ProcessState tells how it ended.
		killGroup(p.cmd.Process)
		close(p.exited)
	}
}

// explainSilence says why the socket has closed.
func (p *process) explainSilence() error {
	err := errors.New("the emulator closed its socket")
	select {
	case <-p.exited:
		err = fmt.Errorf("the emulator crashed (%v)", p.cmd.ProcessState)
	case <-time.After(exitDelay):
	}
	if !p.ending.Load() {
		p.log.Warn("an emulator failed", "program", p.cmd.Path, "error", err, "output", strings.Join(p.lastOutput(), "\n"))
	}
	return err
}

func (p *process) end() {
	p.ending.Store(true)
	_ = p.cmd.Process.Kill() // It may have exited.
	<-p.exited
	if err := errors.Join(os.RemoveAll(p.cmd.Dir), p.folder.Close()); err != nil {
		p.log.Warn("an emulator's folder is left behind", "error", err)
	}
}

func (p *process) cpuTime() time.Duration {
	select {
	case <-p.exited:
		return p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
	default:
		return 0
	}
}

func (p *process) lastOutput() []string {
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	var lines []string
	for line := range strings.Lines(string(p.output.tail)) {
		line = plainText(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// outputLog keeps the end of what a process writes. It is long enough for a Go program's dying words.
type outputLog struct {
	mu   sync.Mutex
	tail []byte
}

const outputBytes = 16 << 10

func (o *outputLog) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.tail = append(o.tail, data...)
	o.tail = o.tail[max(0, len(o.tail)-outputBytes):]
	return len(data), nil
}
