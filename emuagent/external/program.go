package external

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/emupb"
)

// program is the agent's end of one socket. One goroutine may read while another writes.
type program struct {
	conn    net.Conn
	decoder decoder
	hello   *emupb.Hello
	// process is nil for a program that connected.
	process *process
	// onClose tells a listener that the program has left.
	onClose func()
	closing sync.Once

	out []byte
	// A failed write shows when the answer is read: a program that ended has often said why.
	writeErr error
}

func newProgram(conn net.Conn) *program {
	p := &program{conn: conn, decoder: decoder{reader: emupb.NewReader(conn)}}
	p.decoder.reset(1)
	return p
}

// greet reads the hello.
func (p *program) greet(ctx context.Context) error {
	stop := context.AfterFunc(ctx, func() { p.allow(-1) })
	var message emupb.FromProgram
	_, err := p.decoder.reader.Next(&message)
	if !stop() {
		return fmt.Errorf("the emulator said no hello in time: %w", context.Cause(ctx))
	}
	switch p.hello = message.GetHello(); {
	case err != nil:
		return p.explain(err)
	case len(message.GetEnd().GetError()) > 0:
		return endError(message.GetEnd().GetError())
	case p.hello.GetVersion() == 0:
		return p.explain(fmt.Errorf("%w: the first message must be a hello with a version", emupb.ErrMalformed))
	}
	return nil
}

// allow sets the deadline for reading and writing. It fails only on a closed socket, as they then do.
func (p *program) allow(limit time.Duration) { _ = p.conn.SetDeadline(time.Now().Add(limit)) }

func (p *program) queue(message *emupb.FromAgent) { p.queueWith(message, 0) }

func (p *program) queueWith(message *emupb.FromAgent, payloadBytes int) {
	if p.writeErr == nil {
		p.out, p.writeErr = emupb.Append(p.out, message, payloadBytes)
	}
}

func (p *program) flush() {
	p.write(p.out)
	p.out = p.out[:0]
}

func (p *program) write(data []byte) {
	if p.writeErr == nil && len(data) > 0 {
		_, p.writeErr = p.conn.Write(data)
	}
}

func (p *program) sendFile(kind emupb.FileKind, name string, data []byte) {
	p.queueWith(&emupb.FromAgent{Kind: &emupb.FromAgent_File{File: &emupb.File{Kind: kind, Name: name}}}, len(data))
	p.flush()
	p.write(data)
}

// sendStop turns the program away if there is a cause.
func (p *program) sendStop(cause string) {
	p.queue(&emupb.FromAgent{Kind: &emupb.FromAgent_Stop{Stop: &emupb.Stop{Error: cause}}})
	p.flush()
}

// receive returns the next report, or the end of the game in words for a player.
func (p *program) receive() (report, error) {
	report, err := p.decoder.next()
	if err != nil {
		return nil, p.explain(err)
	}
	return report, nil
}

var errHung = errors.New("the emulator stopped answering")

func (p *program) explain(err error) error {
	if _, said := errors.AsType[endError](err); said || errors.Is(err, emu.ErrExited) {
		return err
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errHung
	case errors.Is(err, emupb.ErrMalformed):
		return fmt.Errorf("the emulator sent what is %w", err)
	case p.process != nil:
		return p.process.explainSilence()
	default:
		return errors.New("the emulator crashed or lost its connection")
	}
}

// close leaves nothing of the program behind.
func (p *program) close() {
	p.closing.Do(func() {
		p.conn.Close()
		if p.process != nil {
			p.process.end()
		}
		if p.onClose != nil {
			p.onClose()
		}
	})
}
