package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/internal/gamepack"
)

// minProgramToken keeps a token from being guessed.
const minProgramToken = 16

// programFlags are the only way to an outside program. A package gives no more than an alias.
type programFlags struct {
	Program       []string `sep:";" placeholder:"ALIAS=COMMAND" help:"An emulator to start for each game whose parameters name the alias. Repeat it, or use semicolons. See docs/emulators.md."`
	ProgramToken  []string `sep:";" placeholder:"ALIAS=TOKEN" help:"Like --program, for emulators that connect to --program-listen and show the token. Prefer the environment."`
	ProgramListen string   `placeholder:"HOST:PORT" help:"Where such emulators connect. The connection is not encrypted."`
}

// programs are what programFlags say.
type programs struct {
	// sources has every alias. That of a program which connects is nil until listen.
	sources map[string]sdk.Source
	passes  []sdk.Pass
}

func (f programFlags) programs() (programs, error) {
	p := programs{sources: map[string]sdk.Source{}}
	for _, given := range f.Program {
		if err := p.add(given, func(_, line string) (sdk.Source, error) { return parseCommand(line) }); err != nil {
			return p, fmt.Errorf("--program: %w", err)
		}
	}
	for _, given := range f.ProgramToken {
		if err := p.add(given, p.addPass); err != nil {
			return p, fmt.Errorf("--program-token: %w", err)
		}
	}
	if (len(p.passes) == 0) != (f.ProgramListen == "") {
		return p, errors.New("--program-token and --program-listen need each other")
	}
	return p, nil
}

func (p *programs) add(given string, source func(alias, value string) (sdk.Source, error)) error {
	if strings.TrimSpace(given) == "" {
		return nil
	}
	name, value, _ := strings.Cut(given, "=")
	if value = strings.TrimSpace(value); value == "" {
		// What was given is not shown, since it may be a token.
		return errors.New("write an alias, an equals sign, and its value")
	}
	alias, err := gamepack.ParseAlias(name)
	if err != nil {
		return err
	}
	if _, taken := p.sources[alias]; taken {
		return fmt.Errorf("the alias %s is given twice", alias)
	}
	p.sources[alias], err = source(alias, value)
	return err
}

func (p *programs) addPass(alias, token string) (sdk.Source, error) {
	if len(token) < minProgramToken {
		return nil, fmt.Errorf("the token of %s needs at least %d characters", alias, minProgramToken)
	}
	for _, other := range p.passes {
		if other.Token == token {
			return nil, fmt.Errorf("%s and %s need different tokens", other.Game, alias)
		}
	}
	p.passes = append(p.passes, sdk.Pass{Token: token, Game: alias})
	return nil, nil
}

// listen gives the programs that connect their sources.
func (p *programs) listen(address string, log *slog.Logger) (stop func(), err error) {
	if address == "" {
		return func() {}, nil
	}
	socket, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--program-listen: %w", err)
	}
	log.Info("listening", "programs_tcp", socket.Addr())
	listener := sdk.NewListener(socket, sdk.ListenerConfig{Log: log})
	for _, pass := range p.passes {
		listener.Allow(pass)
		p.sources[pass.Game] = connecting{listener.Source(pass.Game), listener, pass.Game}
	}
	return func() { listener.Close() }, nil
}

// connecting is the source of a program that connects.
type connecting struct {
	sdk.Source
	listener *sdk.Listener
	alias    string
}

// copyLimit lets a copy that has just played start again.
const copyLimit = 5 * time.Second

// awaitCopy has an agent refuse a player before they connect, so that another node is tried.
func (c connecting) awaitCopy(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, copyLimit)
	defer cancel()
	for tick := time.Tick(20 * time.Millisecond); c.listener.Waiting(c.alias) == 0; <-tick {
		if ctx.Err() != nil {
			return fmt.Errorf("no free copy of the program %q is connected", c.alias)
		}
	}
	return nil
}

// passedOn is all that a program gets of this process's environment, which may hold secrets.
var passedOn = []string{"PATH", "LANG", "LC_ALL", "TZ"}

func parseCommand(line string) (sdk.Source, error) {
	words, err := splitWords(line)
	if err != nil {
		return nil, err
	}
	// The program runs in a folder of its own, where a relative path would mean nothing.
	path, err := exec.LookPath(words[0])
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; give the program's path, in quotes if it has spaces", err)
	}
	command := sdk.Command{Path: path, Args: words[1:]}
	for _, name := range passedOn {
		if value, set := os.LookupEnv(name); set {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	return command, nil
}

// splitWords splits at spaces that are outside single or double quotes. No shell sees the line.
func splitWords(line string) (words []string, err error) {
	var quote rune
	inWord := false
	for _, r := range line {
		if quote == 0 && unicode.IsSpace(r) {
			inWord = false
			continue
		}
		if !inWord {
			words, inWord = append(words, ""), true
		}
		switch {
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote != 0 && r == quote:
			quote = 0
		default:
			words[len(words)-1] += string(r)
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("the quote %c is not closed in %q", quote, line)
	}
	return words, nil
}
