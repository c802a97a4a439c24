package transport

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/proto/playpb"
)

// How a connection gains, changes and loses carriers. The player decides, and the agent follows.

const (
	// maxCarriers is room for two that are being tried, beside the current one and the one before.
	maxCarriers = 4
	// spareTimeout is how long a carrier is kept that the connection does not use.
	spareTimeout = 20 * time.Second
)

var errCannotSwitch = errors.New("the other end names pieces that were never sent")

// SwitchTo moves a player's connection to a carrier on which it has greeted, and takes that over.
// The old one serves until the agent has followed, so nothing waits for the change.
func (c *Conn) SwitchTo(carrier Carrier) {
	if !c.attach(carrier, nil) {
		carrier.Close(0)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastSwitch++
	// If this fails, so does the carrier's reader.
	_ = carrier.Send(encode(&playpb.Piece{Switch: &playpb.Switch{Number: c.lastSwitch, Pieces: c.assembler.expected}}))
}

// Switched gets a value after the connection has changed its carrier.
func (c *Conn) Switched() <-chan struct{} {
	return c.switched
}

// attach reads from a carrier, beginning with the given datagram if there is one.
// It fails if the connection has ended, or has enough.
func (c *Conn) attach(carrier Carrier, first []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closing || c.err != nil || len(c.carriers) == maxCarriers {
		return false
	}
	c.carriers = append(c.carriers, carrier)
	c.readers.Go(func() {
		spare := time.AfterFunc(spareTimeout, func() { c.retire(carrier) })
		defer spare.Stop()
		c.detach(carrier, c.read(carrier, first))
	})
	return true
}

// read goes on after the connection has failed, since a carrier must be read while it closes.
func (c *Conn) read(carrier Carrier, datagram []byte) (err error) {
	if datagram == nil {
		datagram, err = carrier.Receive()
	}
	for ; err == nil; datagram, err = carrier.Receive() {
		if err := c.take(carrier, datagram); err != nil {
			c.blame(carrier, fmt.Errorf("%w: %w", ErrProtocol, err))
		}
	}
	return err
}

func (c *Conn) take(carrier Carrier, datagram []byte) error {
	if !c.flood.Allow() {
		return fmt.Errorf("over %.0f pieces a second", float64(c.flood.Limit()))
	}
	piece, err := decode(datagram)
	switch {
	case err != nil:
		return err
	case piece.GetGreeting() != nil:
		// The Switchboard has dealt with the one that counts.
	case piece.GetSwitch() != nil:
		return c.follow(carrier, piece.GetSwitch())
	default:
		c.useIfFirst(carrier)
		select {
		case c.arrivals <- piece:
		case <-c.failed:
		}
	}
	return nil
}

func decode(datagram []byte) (*playpb.Piece, error) {
	piece := &playpb.Piece{}
	// An early piece is kept, and only its data counts against the limit.
	return piece, proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(datagram, piece)
}

func (c *Conn) useIfFirst(carrier Carrier) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == nil {
		c.current = carrier
	}
}

// blame ends the connection, and leaves a way to say why.
func (c *Conn) blame(carrier Carrier, err error) {
	c.useIfFirst(carrier)
	c.fail(err)
}

// follow takes a Switch: an agent the player's request, and a player the agent's answer.
func (c *Conn) follow(carrier Carrier, order *playpb.Switch) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if order.GetNumber() <= c.followedSwitch || carrier == c.current && c.followedSwitch > 0 || c.closing {
		return nil
	}
	lacking, known := c.outbox.from(order.GetPieces())
	if !known {
		return errCannotSwitch
	}
	old := c.current
	c.current, c.followedSwitch = carrier, order.GetNumber()
	// If sending fails, so does the carrier's reader.
	if c.isAgent {
		_ = carrier.Send(encode(&playpb.Piece{Switch: &playpb.Switch{Number: order.GetNumber(), Pieces: c.assembler.expected}}))
	}
	for _, piece := range lacking {
		_ = carrier.Send(piece.datagram)
	}
	select {
	case c.switched <- struct{}{}:
	default:
	}
	switch {
	case old == nil || old == carrier:
	case c.isAgent:
		// The player's inputs come this way until they have the answer.
		time.AfterFunc(SilenceTimeout, func() { c.retire(old) })
	default:
		c.readers.Go(func() { old.Close(0) })
	}
	return nil
}

// retire closes a carrier unless it is in use, or gone already.
func (c *Conn) retire(carrier Carrier) {
	c.mu.Lock()
	spare := slices.Contains(c.othersThan(c.current), carrier)
	c.mu.Unlock()
	if spare {
		carrier.Close(0)
	}
}

// detach deals with a carrier that can be read no more. The connection ends with its last.
func (c *Conn) detach(carrier Carrier, err error) {
	if errors.Is(err, ErrProtocol) {
		c.blame(carrier, err)
		return
	}
	c.mu.Lock()
	c.carriers = c.othersThan(carrier)
	last := len(c.carriers) == 0
	c.closing = c.closing || last
	c.mu.Unlock()
	if last {
		c.fail(err)
	}
	carrier.Close(0)
}

// othersThan needs the lock.
func (c *Conn) othersThan(carrier Carrier) []Carrier {
	return slices.DeleteFunc(slices.Clone(c.carriers), func(other Carrier) bool { return other == carrier })
}
