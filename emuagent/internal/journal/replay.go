package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/contain"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

var (
	// ErrDiffers says that a replay did not do what was recorded, as when the runtime has changed since.
	ErrDiffers = errors.New("the replay differs from the recording")
	// ErrDamaged says that a journal is not one that a Recorder wrote.
	ErrDamaged = errors.New("the journal is damaged")
)

// Replayer replays one journal. Give Observe to the runtime as emit when it restores the journal's snapshot, then call Play.
// To go on playing from there, snapshot the machine and restore that, which shows the picture, the sound and any prompt anew.
type Replayer struct {
	emit    func(emu.Event)
	machine emu.Machine
	drawn   drawn
	// unchecked are the marks whose frames have not all been drawn yet.
	unchecked []*ctlpb.JournalEntry
	err       error
}

// NewReplayer returns a Replayer that passes every event on to emit, unless that is nil.
// The journal has the settlements, so emit must not answer a charge.
func NewReplayer(emit func(emu.Event)) *Replayer { return &Replayer{emit: emit} }

// Observe takes the machine's events.
func (p *Replayer) Observe(event emu.Event) {
	if frame, isFrame := event.(emu.Frame); isFrame && len(p.unchecked) > 0 {
		p.drawn.add(frame)
		p.checkFrames()
	}
	if p.emit != nil {
		p.emit(event)
	}
}

func (p *Replayer) checkFrames() {
	for ; len(p.unchecked) > 0 && p.unchecked[0].GetMark().GetFrames() <= p.drawn.frames; p.unchecked = p.unchecked[1:] {
		if mark := p.unchecked[0]; mark.GetMark().GetFramesChecksum() != p.drawn.checksum && p.err == nil {
			p.err = differs("its pictures", mark)
		}
	}
}

func differs(what string, mark *ctlpb.JournalEntry) error {
	return fmt.Errorf("%w: in %s, by %v of game time", ErrDiffers, what, timeOf(mark).Round(time.Millisecond))
}

func timeOf(entry *ctlpb.JournalEntry) time.Duration { return time.Duration(entry.GetAtNs()) }

// Play takes a machine that was just restored to the journal's last mark, as fast as it can.
// Its error is ErrDiffers, ErrDamaged, that of ctx, or the machine's. The caller closes the machine.
func (p *Replayer) Play(ctx context.Context, machine emu.Machine, journal *ctlpb.Journal) error {
	entries := journal.GetEntries()
	if len(entries) == 0 || entries[0].GetMark() == nil || entries[len(entries)-1].GetMark() == nil {
		return fmt.Errorf("%w: it must begin and end with a mark", ErrDamaged)
	}
	p.machine = machine
	_, err := contain.Call(func() (any, error) { return nil, p.play(ctx, entries[0].GetMark(), entries[1:]) })
	return err
}

func (p *Replayer) play(ctx context.Context, start *ctlpb.JournalEntry_Mark, entries []*ctlpb.JournalEntry) error {
	if err := present(p.machine); err != nil {
		return err
	}
	p.drawn = drawn{start.GetFrames(), start.GetFramesChecksum()}
	p.unchecked = slices.DeleteFunc(slices.Clone(entries), func(e *ctlpb.JournalEntry) bool { return e.GetMark() == nil })
	p.checkFrames()
	for i, limit := range stepLimits(entries) {
		if err := p.stepTo(ctx, limit); err != nil {
			return err
		}
		if err := p.apply(entries[i], limit); err != nil {
			return err
		}
	}
	return nil
}

// stepLimits returns how far the machine may run before each entry: up to a mark, and to just short of an input.
// A later entry may have an earlier time, since a settlement can be queued ahead.
func stepLimits(entries []*ctlpb.JournalEntry) []time.Duration {
	limits := make([]time.Duration, len(entries))
	limit := emu.Never - 1
	for i, entry := range slices.Backward(entries) {
		at := max(timeOf(entry), 0)
		if entry.GetMark() != nil {
			// What follows a mark came after a step to its time.
			limit = min(limit+1, at, emu.Never-1)
		} else {
			limit = min(limit, at-1)
		}
		limits[i] = limit
	}
	return limits
}

func (p *Replayer) stepTo(ctx context.Context, now time.Duration) error {
	for {
		next, err := p.machine.Step(now)
		switch {
		case p.err != nil:
			return p.err
		case err != nil, next > now:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		}
	}
}

// apply gives the machine an input, or checks it at a mark. It has been stepped to now.
func (p *Replayer) apply(entry *ctlpb.JournalEntry, now time.Duration) error {
	at := timeOf(entry)
	seller, sells := p.machine.(emu.Seller)
	switch mark, settlement, account := entry.GetMark(), entry.GetSettlement(), entry.GetAccount(); {
	case at < 0, entry.GetKind() == nil:
		return fmt.Errorf("%w: an entry has no time, or is of an unknown kind", ErrDamaged)
	case mark != nil && now < at:
		// A restored machine may be ahead of its caller, so that a mark lies after what follows it.
	case mark != nil && len(p.unchecked) > 0 && mark.GetFrames() > p.drawn.frames:
		return differs("the number of its pictures", entry)
	case mark != nil && mark.FilesChecksum != nil && mark.GetFilesChecksum() != checksumOfFiles(p.machine.Saves()):
		return differs("its files", entry)
	case mark != nil:
	case settlement != nil && sells:
		seller.Settle(at, emu.Settlement{Number: settlement.GetNumber(), Paid: settlement.GetPaid()})
	case account != nil && sells:
		seller.SetAccount(at, emu.Account{Registered: account.GetRegistered(), Elapsed: time.Duration(account.GetElapsedNs())})
	case settlement != nil, account != nil:
		return fmt.Errorf("%w: the game no longer charges", ErrDiffers)
	default:
		input := new(playpb.Input)
		if err := proto.Unmarshal(entry.GetInput(), input); err != nil {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		p.machine.Input(at, input)
	}
	return nil
}
