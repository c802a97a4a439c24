// Package sdk is for authors of emulators in Go. See docs/emulators.md.
//
// Implement Emulator, and call Serve on the socket from Inherited, or on one dialled to a node.
package sdk

import (
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/emupb"
)

// Emulator plays one game for one player. Serve calls all its methods from its own goroutine.
// It may also be a Stepper and a Snapshotter. One that is no Stepper runs freely: see Host.Wait.
type Emulator interface {
	// Start loads the game. An error refuses it, and the player reads why.
	Start(host *Host, game Game) error
	Input(input *emupb.Input)
	// Stop is the last chance to save. It is called once if Start succeeded.
	Stop()
}

// Stepper is an Emulator whose time the agent keeps.
type Stepper interface {
	// Step runs one frame, and returns the game time that this took.
	// An error ends the game: emu.ErrExited in peace, and any other as a fault.
	Step(keys Keys) (time.Duration, error)
}

// Snapshotter is an Emulator whose game can go on in another process.
type Snapshotter interface {
	// Snapshot may reuse its result's memory. An error does not end the game.
	Snapshot() ([]byte, error)
	// Restore follows Start.
	Restore(state []byte) error
}

// Game is what the agent gives a program to play. All of it comes from an upload or a player.
type Game struct {
	Main             []byte
	Resources, Saves emu.Files
	Options          map[string]string
	// Screen is the size that the package asks for, or zero.
	Screen image.Point
}

// Keys is the set of keys that are down.
type Keys = emupb.Keys

// Identity is what a program says of itself. What it can do follows from its methods.
type Identity struct {
	Name string
	// Token admits a program that connects to a node.
	Token string
	// Deterministic promises that the same inputs at the same steps give the same output.
	Deterministic bool
	// StateVersion must change whenever older states can no longer be restored.
	StateVersion string
}

// Serve plays one game on the socket, which the caller then closes. It returns nil if the
// agent stopped the game or the game exited, and otherwise the cause.
func Serve(socket io.ReadWriter, identity Identity, emulator Emulator) error {
	s := server{host: newHost(socket), reader: emupb.NewReader(socket), emulator: emulator}
	s.game = Game{Resources: emu.Files{}, Saves: emu.Files{}, Options: map[string]string{}}
	s.stepper, _ = emulator.(Stepper)
	s.snapshotter, _ = emulator.(Snapshotter)
	s.host.send(&emupb.FromProgram{Kind: &emupb.FromProgram_Hello{Hello: &emupb.Hello{
		Version: emupb.Version, Token: identity.Token, Name: identity.Name, StateVersion: identity.StateVersion,
		RunsFreely: s.stepper == nil, Deterministic: identity.Deterministic, Snapshots: s.snapshotter != nil,
	}}}, nil)
	s.host.runsFreely = s.stepper == nil

	var err error
	for err == nil {
		if err = s.host.flush(); err == nil {
			err = s.handleMessage()
		}
	}
	s.host.release()
	if s.started {
		emulator.Stop()
	}
	return s.host.finish(err)
}

// Refuse tells the agent why this program can play no game at all, in place of Serve.
func Refuse(socket io.Writer, cause error) error { return newHost(socket).finish(cause) }

type server struct {
	host        *Host
	reader      *emupb.Reader
	emulator    Emulator
	stepper     Stepper
	snapshotter Snapshotter

	game    Game
	state   []byte
	started bool
}

// handleMessage handles one message. It returns emu.ErrExited for a peaceful end.
func (s *server) handleMessage() error {
	var message emupb.FromAgent
	if _, err := s.reader.Next(&message); err != nil {
		return fmt.Errorf("reading from the agent: %w", err)
	}
	switch kind := message.GetKind().(type) {
	case *emupb.FromAgent_Ping:
		s.host.send(&emupb.FromProgram{Kind: &emupb.FromProgram_Pong{}}, nil)
	case *emupb.FromAgent_Stop:
		if cause := kind.Stop.GetError(); cause != "" {
			return fmt.Errorf("the agent turned this program away: %s", cause)
		}
		return emu.ErrExited
	case *emupb.FromAgent_File:
		return s.keep(kind.File)
	case *emupb.FromAgent_Start:
		return s.start(kind.Start)
	}
	switch {
	case !s.started:
	case message.GetInput() != nil:
		s.emulator.Input(message.GetInput())
		s.host.took(message.GetInput())
	case message.GetStep() != nil && s.stepper != nil:
		return s.step(Keys(message.GetStep().GetKeys()))
	case message.GetSnapshot() != nil:
		s.snapshot()
	}
	return nil
}

func (s *server) keep(file *emupb.File) error {
	data, err := s.reader.Payload(emupb.MaxPayloadBytes)
	switch file.GetKind() {
	case emupb.FileKind_FILE_KIND_GAME:
		s.game.Main = data
	case emupb.FileKind_FILE_KIND_RESOURCE:
		s.game.Resources[file.GetName()] = data
	case emupb.FileKind_FILE_KIND_SAVE:
		s.game.Saves[file.GetName()] = data
	case emupb.FileKind_FILE_KIND_STATE:
		s.state = data
	}
	return err
}

var errNoSnapshots = errors.New("this emulator has no snapshots")

func (s *server) start(start *emupb.Start) error {
	for _, option := range start.GetOptions() {
		s.game.Options[option.GetName()] = option.GetValue()
	}
	s.game.Screen = image.Pt(int(start.GetWidth()), int(start.GetHeight()))
	if s.state != nil && s.snapshotter == nil {
		return errNoSnapshots
	}
	s.host.startWith(start)
	if err := s.emulator.Start(s.host, s.game); err != nil {
		return err
	}
	s.started = true
	if s.state != nil {
		if err := s.snapshotter.Restore(s.state); err != nil {
			return err
		}
	}
	s.game.Main, s.state = nil, nil
	s.host.send(&emupb.FromProgram{Kind: &emupb.FromProgram_Started{}}, nil)
	return nil
}

func (s *server) step(keys Keys) error {
	duration, err := s.stepper.Step(keys)
	if err == nil {
		stepped := &emupb.Stepped{DurationNs: uint32(min(max(duration, 0), math.MaxUint32))}
		s.host.send(&emupb.FromProgram{Kind: &emupb.FromProgram_Stepped{Stepped: stepped}}, nil)
	}
	return err
}

func (s *server) snapshot() {
	var data []byte
	err := errNoSnapshots
	if s.snapshotter != nil {
		data, err = s.snapshotter.Snapshot()
	}
	if len(data) > emupb.MaxStateBytes {
		err = fmt.Errorf("the state has %d bytes, and the limit is %d", len(data), emupb.MaxStateBytes)
	}
	state := &emupb.State{}
	if err != nil {
		state.Error, data = []byte(emupb.ValidText(err.Error())), nil
	}
	s.host.send(&emupb.FromProgram{Kind: &emupb.FromProgram_State{State: state}}, data)
}
