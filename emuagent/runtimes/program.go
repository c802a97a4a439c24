package runtimes

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/mattn/go-shellwords"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/external"
	"github.com/tilecast/tilecast/internal/gamepack"
)

const (
	// minProgramToken keeps a token from being guessed.
	minProgramToken = 16
	// copyTimeout lets a program that has just played connect again.
	copyTimeout = 5 * time.Second
)

// ProgramConfig is the only way to an outside program. A package gives no more than an alias.
type ProgramConfig struct {
	// Commands are ALIAS=COMMAND, for programs to start. They get Env and nothing else of the environment.
	Commands, Env []string
	// Tokens are ALIAS=TOKEN, for programs that connect to the address Listen.
	Tokens []string
	Listen string
}

// programDriver plays the games whose parameters name an outside program.
type programDriver struct {
	config   ProgramConfig
	log      *slog.Logger
	programs map[string]*program
	// listener is nil until listen.
	listener *external.Listener
}

// program has a command or a token.
type program struct {
	command external.Command
	token   string
	runtime sharedRuntime
}

func newProgramDriver(config Config) (*programDriver, error) {
	d := &programDriver{config: config.Programs, log: config.Log, programs: map[string]*program{}}
	if err := d.add(d.config.Commands, d.started); err != nil {
		return nil, fmt.Errorf("--program: %w", err)
	}
	started := len(d.programs)
	if err := d.add(d.config.Tokens, d.connecting); err != nil {
		return nil, fmt.Errorf("--program-token: %w", err)
	}
	if (len(d.programs) == started) != (d.config.Listen == "") {
		return nil, errors.New("--program-token and --program-listen need each other")
	}
	return d, nil
}

func (d *programDriver) add(pairs []string, parse func(alias, value string) (*program, error)) error {
	for _, pair := range pairs {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		name, value, _ := strings.Cut(pair, "=")
		value = strings.TrimSpace(value)
		if value == "" {
			// What was given is not shown, since it may be a token.
			return errors.New("write an alias, an equals sign, and its value")
		}
		alias, err := gamepack.ParseAlias(name)
		if err != nil {
			return err
		}
		if d.programs[alias] != nil {
			return fmt.Errorf("the alias %s is given twice", alias)
		}
		if d.programs[alias], err = parse(alias, value); err != nil {
			return err
		}
	}
	return nil
}

func (d *programDriver) started(_, line string) (*program, error) {
	// Only quotes and spaces are special. The parser would take a backslash for an escape, so it is hidden as a zero byte.
	parser := shellwords.NewParser()
	parser.SetExcludeSeparators([]rune(";&|<>()`")...)
	words, err := parser.Parse(strings.ReplaceAll(line, `\`, "\x00"))
	if err != nil {
		return nil, fmt.Errorf("a quote is not closed in %q", line)
	}
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, "\x00", `\`)
	}
	// The program runs in a folder of its own, where a relative path would mean nothing.
	path, err := exec.LookPath(words[0])
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; give the program's path, in quotes if it has spaces", err)
	}
	return &program{command: external.Command{Path: path, Args: words[1:], Env: d.config.Env}}, nil
}

func (d *programDriver) connecting(alias, token string) (*program, error) {
	if len(token) < minProgramToken {
		return nil, fmt.Errorf("the token of %s needs at least %d characters", alias, minProgramToken)
	}
	for otherAlias, other := range d.programs {
		if other.token == token {
			return nil, fmt.Errorf("%s and %s need different tokens", otherAlias, alias)
		}
	}
	return &program{token: token}, nil
}

func (d *programDriver) listen() (stop func(), err error) {
	if d.config.Listen == "" {
		return func() {}, nil
	}
	socket, err := net.Listen("tcp", d.config.Listen)
	if err != nil {
		return nil, fmt.Errorf("--program-listen: %w", err)
	}
	d.log.Info("listening", "programs_tcp", socket.Addr())
	d.listener = external.NewListener(socket, external.ListenerConfig{Log: d.log})
	for alias, program := range d.programs {
		if program.token != "" {
			d.listener.Allow(external.Pass{Token: program.token, Game: alias})
		}
	}
	return func() { d.listener.Close() }, nil
}

func (*programDriver) Traits() Traits {
	return Traits{Kind: "program", Settings: []string{"screen", "options"}}
}

func (*programDriver) Detect(p gamepack.Package) bool { return p.Parameters.Program != "" }

func (d *programDriver) Inspect(p gamepack.Package) (Info, error) {
	info, alias := Info{Saves: gamepack.SaveRules{Unpacks: true}}, p.Parameters.Program
	if len(p.Main) == 0 {
		return info, errors.New("the file is empty")
	}
	if program := d.programs[alias]; program != nil && program.token != "" {
		info.NoTrial = fmt.Sprintf("the program %q connects, and its copies are kept for players", alias)
	}
	return info, nil
}

func (d *programDriver) Available(p gamepack.Package) error {
	if alias := p.Parameters.Program; d.programs[alias] == nil {
		return fmt.Errorf("this machine has no program %q; a node gets one from --program or --program-token", alias)
	}
	return nil
}

func (d *programDriver) Open(ctx context.Context, p gamepack.Package) (emu.Runtime, error) {
	if err := d.Available(p); err != nil {
		return nil, err
	}
	alias := p.Parameters.Program
	program := d.programs[alias]
	var source external.Source = program.command
	if program.token != "" {
		// The refusal comes before the player connects, so that another node is tried.
		if d.listener == nil || !d.awaitCopy(ctx, alias) {
			return nil, fmt.Errorf("no free copy of the program %q is connected", alias)
		}
		source = d.listener.Source(alias)
	}
	return program.runtime.get(func() (emu.Runtime, error) {
		runtime, err := external.NewRuntime(ctx, external.Config{Source: source, Log: d.log})
		if err != nil {
			return nil, fmt.Errorf("the program %q: %w", alias, err)
		}
		return runtime, nil
	})
}

func (d *programDriver) awaitCopy(ctx context.Context, alias string) (connected bool) {
	ctx, cancel := context.WithTimeout(ctx, copyTimeout)
	defer cancel()
	for tick := time.Tick(20 * time.Millisecond); d.listener.Waiting(alias) == 0; <-tick {
		if ctx.Err() != nil {
			return false
		}
	}
	return true
}
