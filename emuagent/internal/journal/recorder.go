// Package journal records what a machine is given, and replays it on a snapshot.
//
// A journal holds inputs with their game times, and nothing of how the machine was stepped. Its marks have
// checksums of what the game drew and saved, so that a replay which goes another way is noticed.
package journal

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// longestStep is what a slice of work may take. Time beyond that went to others on a busy machine.
const longestStep = 4 * time.Millisecond

// CanReplay reports whether a runtime's games can be replayed from a snapshot.
func CanReplay(can emu.Capabilities) bool {
	return can.Snapshots && can.Deterministic && !can.RunsFreely
}

// Recorder keeps the journal of one machine. Give Observe to the runtime as the machine's emit, then Attach the
// machine, and from then on step it and give it inputs only through the Recorder. One goroutine at a time may use it.
type Recorder struct {
	emit    func(emu.Event)
	machine emu.Machine
	// on is false for a machine that cannot be replayed, whose calls are only passed on.
	on bool

	entries []*ctlpb.JournalEntry
	// forgotten counts the entries that came before those.
	forgotten int
	drawn     drawn
	// presented says that the machine has had the step in which a restored one shows itself again.
	presented bool
	// now is the time of the last step, and caughtUp says that nothing more is due by then.
	now      time.Duration
	caughtUp bool
	// filesChanged says that no mark has the checksum of the files as they are.
	filesChanged bool
	cost         time.Duration

	// prompt is the open one, if any.
	prompt    *playpb.Prompt
	passwords int
}

// Position is a mark in a Recorder's journal.
type Position struct {
	// Time is game time. A replay to here does all that is due by then.
	Time time.Duration
	// Cost is the real time that the machine's steps have taken. Between two positions, it is about what a replay takes.
	Cost time.Duration
	// Passwords counts the player's answers to a prompt for a password.
	Passwords int
	// Index counts the entries before the mark.
	Index int
}

// NewRecorder returns a Recorder that passes every event on to emit.
func NewRecorder(emit func(emu.Event)) *Recorder { return &Recorder{emit: emit} }

// Attach names the machine, before its first step, and what its runtime can do.
func (r *Recorder) Attach(machine emu.Machine, can emu.Capabilities) {
	r.machine, r.on, r.now = machine, CanReplay(can), machine.Now()
}

// IsRecording is false if the machine cannot be replayed. Positions then have only a time, and there is no journal.
func (r *Recorder) IsRecording() bool { return r.on }

// Observe takes the machine's events.
func (r *Recorder) Observe(event emu.Event) {
	switch event := event.(type) {
	case emu.Frame:
		if r.on && r.presented {
			r.drawn.add(event)
		}
	case emu.SavesChanged:
		r.filesChanged = true
	case emu.Prompt:
		r.prompt = event.Control
	}
	r.emit(event)
}

// Step is the machine's.
func (r *Recorder) Step(now time.Duration) (next time.Duration, err error) {
	r.now, r.caughtUp = now, false
	if r.on && !r.presented {
		if err := present(r.machine); err != nil {
			return emu.Never, err
		}
		r.presented = true
	}
	began := time.Now()
	next, err = r.machine.Step(now)
	r.cost += min(time.Since(began), longestStep)
	r.caughtUp = err == nil && next > now
	return next, err
}

// present has a restored machine emit its picture again, at a time when nothing is due. That frame is
// left out of the checksums, since a machine that had gone on without a restore would not have drawn it.
func present(machine emu.Machine) error {
	_, err := machine.Step(-1)
	return err
}

// Input is the machine's.
func (r *Recorder) Input(at time.Duration, input *playpb.Input) {
	if input.GetAnswer().GetText() != "" && r.mayBePassword(input.GetAnswer()) {
		r.passwords++
	}
	if r.on {
		encoded, err := proto.Marshal(input)
		if err != nil {
			return // Its text is not UTF-8. What cannot be replayed must not reach the game.
		}
		r.add(&ctlpb.JournalEntry{AtNs: int64(at), Kind: &ctlpb.JournalEntry_Input{Input: encoded}})
	}
	r.machine.Input(at, input)
}

// HasPassword reports whether the player has typed a password into the machine.
func (r *Recorder) HasPassword() bool { return r.passwords > 0 }

// mayBePassword is also true of an answer to a prompt that has closed, whose kind is no longer known.
func (r *Recorder) mayBePassword(answer *playpb.Answer) bool {
	return r.prompt.GetKind() == playpb.PromptKind_PROMPT_KIND_PASSWORD_ENTRY || r.prompt.GetId() != answer.GetPrompt()
}

// Settle is the machine's, and does nothing unless that is an emu.Seller.
func (r *Recorder) Settle(at time.Duration, settlement emu.Settlement) {
	if seller, ok := r.machine.(emu.Seller); ok {
		given := &ctlpb.JournalEntry_Settlement{Number: settlement.Number, Paid: settlement.Paid}
		r.add(&ctlpb.JournalEntry{AtNs: int64(at), Kind: &ctlpb.JournalEntry_Settlement_{Settlement: given}})
		seller.Settle(at, settlement)
	}
}

// SetAccount is the machine's, and does nothing unless that is an emu.Seller.
func (r *Recorder) SetAccount(at time.Duration, account emu.Account) {
	if seller, ok := r.machine.(emu.Seller); ok {
		given := &ctlpb.JournalEntry_Account{Registered: account.Registered, ElapsedNs: int64(account.Elapsed)}
		r.add(&ctlpb.JournalEntry{AtNs: int64(at), Kind: &ctlpb.JournalEntry_Account_{Account: given}})
		seller.SetAccount(at, account)
	}
}

func (r *Recorder) add(entry *ctlpb.JournalEntry) {
	if r.on {
		r.entries, r.caughtUp = append(r.entries, entry), false
	}
}

// Mark returns the position after the last step. Call it between steps, and with each snapshot that a replay is to
// begin at. It costs next to nothing, unless the game's files have changed. After a failed step, a replay to it fails too.
func (r *Recorder) Mark() Position {
	position := Position{Time: r.now, Cost: r.cost, Passwords: r.passwords, Index: r.forgotten + len(r.entries)}
	if !r.on {
		return position
	}
	mark := &ctlpb.JournalEntry_Mark{Frames: r.drawn.frames, FramesChecksum: r.drawn.checksum}
	// A machine that lags has not yet written what a replay will have by this time.
	if r.filesChanged && r.caughtUp {
		mark.FilesChecksum, r.filesChanged = new(checksumOfFiles(r.machine.Saves())), false
	}
	r.entries = append(r.entries, &ctlpb.JournalEntry{AtNs: int64(r.now), Kind: &ctlpb.JournalEntry_Mark_{Mark: mark}})
	return position
}

// Between returns the journal that takes a snapshot from one position to another, which is not earlier.
// It stays valid whatever the Recorder does next, and must not be changed. It is nil if from has been forgotten.
func (r *Recorder) Between(from, to Position) *ctlpb.Journal {
	if !r.on || from.Index < r.forgotten {
		return nil
	}
	return &ctlpb.Journal{Entries: slices.Clone(r.entries[from.Index-r.forgotten : to.Index-r.forgotten+1])}
}

// Forget frees the entries before a position.
func (r *Recorder) Forget(before Position) {
	if count := before.Index - r.forgotten; count > 0 {
		r.entries, r.forgotten = slices.Delete(r.entries, 0, count), before.Index
	}
}
