package alloc

import (
	"context"
	"errors"
	"time"

	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	reserveTimeout   = 20 * time.Second
	reserveTries     = 3
	settleCheckEvery = 50 * time.Millisecond
	returnCheckEvery = 250 * time.Millisecond
	readLeaseEvery   = time.Second
)

// ErrInterrupted is for a request that cannot be answered while the leader changes.
var ErrInterrupted = api.Unavailable.Errorf("another replica is taking over; try again")

var (
	errSeatLost   = errors.New("the seat was not to be had")
	errAgentUnfit = errors.New("none of the agent's seats is to be had")
)

// Allocate returns a seat that its agent has agreed to. Its errors are for the player to see.
func (al *Allocator) Allocate(ctx context.Context, r Request) (Reservation, error) {
	for range reserveTries {
		seat, err := al.awaitReservation(ctx, r)
		if err != nil {
			return Reservation{}, err
		}
		seat.Answer, err = al.awaitAnswer(ctx, seat)
		if errors.Is(err, errAgentUnfit) {
			r.refusedBy = append(r.refusedBy, seat.agent.id)
		} else if !errors.Is(err, errSeatLost) {
			return seat, err
		}
		r.wasNext = true
	}
	return Reservation{}, errCannotStart
}

// awaitReservation tries until there is a seat, for pollTimeout at most.
// It tells a player in the queue their position at once if it is new to them. Otherwise it waits for a change.
func (al *Allocator) awaitReservation(ctx context.Context, r Request) (Reservation, error) {
	timeout := time.After(pollTimeout)
	var readLeaseAt time.Time
	for {
		r.leaseIsStale = time.Now().Before(readLeaseAt)
		if !r.leaseIsStale {
			if err := al.readLease(ctx, &r); err != nil {
				return Reservation{}, err
			}
			readLeaseAt = time.Now().Add(readLeaseEvery)
		}
		r.stragglers = al.config.ExpectsStragglers()
		seat, err := al.tryReserve(r)
		inQueue, waiting := errors.AsType[queued](err)
		var retry <-chan time.Time
		switch {
		case errors.Is(err, errStaleLease):
			readLeaseAt = time.Time{}
			continue
		case errors.Is(err, errUnsettled):
			retry, err = time.After(settleCheckEvery), ErrInterrupted
		case errors.Is(err, errSeatSoon):
			retry, err = time.After(settleCheckEvery), errNoSeat
		case errors.Is(err, errSavesWaiting), errors.Is(err, errSavesFull):
			retry = time.After(settleCheckEvery)
		case !waiting:
			return seat, err
		case inQueue.isNew:
			return Reservation{}, inQueue.refusal()
		case inQueue.changed == nil:
			retry = time.After(returnCheckEvery)
		}
		select {
		case <-retry:
		case <-inQueue.changed:
		case <-timeout:
			if !waiting {
				return Reservation{}, err
			}
			return Reservation{}, inQueue.refusal()
		case <-ctx.Done():
			al.hangUp(r.Player, inQueue.request)
			return Reservation{}, ctx.Err()
		case <-al.config.Closing:
			return Reservation{}, errNoAgent
		}
	}
}

func (al *Allocator) readLease(ctx context.Context, r *Request) (err error) {
	if al.config.Admit != nil {
		r.lease.node, r.lease.id, err = al.config.Admit(ctx, r.Player, r.Game, r.Guest, r.Network)
	}
	return err
}

// awaitAnswer waits for the agent to agree. It never frees the seat itself: the agent does, when nobody comes.
func (al *Allocator) awaitAnswer(ctx context.Context, seat Reservation) (string, error) {
	timeout := time.After(reserveTimeout)
	for {
		select {
		case reserved, current := <-seat.reserved:
			if !current {
				return "", errReplaced
			}
			return reserved.GetAnswer(), al.validateReply(seat, reserved)
		case <-seat.agent.conn.Done():
			al.remove(seat.agent)
			return "", errSeatLost
		case <-time.After(time.Second):
			if al.isSilent(seat.agent) {
				return "", errAgentUnfit
			}
		case <-timeout:
			return "", errNoAgent
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func (al *Allocator) validateReply(seat Reservation, reserved *ctlpb.Reserved) error {
	if reserved.GetRefusal() == "" {
		return nil
	}
	al.config.Log.Warn("an agent refused a seat", "name", seat.agent.name, "seat", seat.Seat, "cause", reserved.GetRefusal())
	if reserved.GetTryElsewhere() {
		return errAgentUnfit
	}
	return errSeatLost
}
