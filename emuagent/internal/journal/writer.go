package journal

import (
	"bytes"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// Patches cost the store bytes, and their absence costs a replay time. These hold both down.
const (
	// patchBytesPerSecond is what they may take on average, while replays are quick.
	patchBytesPerSecond = 450
	// A replay of less than leastCost is not worth a patch, which takes some 20 ms, and one of mostCost gets it whatever its size.
	leastCost = 300 * time.Millisecond
	mostCost  = time.Second
	// openingTime is when the first is due. Until then a game may be loading, and change all of its memory.
	openingTime = 5 * time.Second
	// mostTime is about how far a game goes back when its replay differs.
	mostTime = 2 * time.Minute
	// A journal of more than so many bytes, and so many times its snapshot, gives way to a new snapshot.
	longJournalBytes, longJournalTimes = 256 << 10, 3
)

// Writer makes the journal that is stored with an autosave: a Recorder's entries, with a patch now and then.
// A password that the player typed is left out of it, by a patch in place of the entries.
type Writer struct {
	runtime  emu.Runtime
	recorder *Recorder
	// encoded only ever grows, so those who were given it may keep it.
	encoded       []byte
	snapshotBytes int
	written       Position
	// last is where a replay would begin, and before is the one before that.
	last, before moment
	// paidAt is when the last patch's bytes are within the average.
	paidAt time.Time
}

// moment is a state, and its position.
type moment struct {
	Position
	state State
}

// NewWriter returns a Writer for a machine of the runtime. Its first call must be Begin.
func NewWriter(runtime emu.Runtime, recorder *Recorder) *Writer {
	return &Writer{runtime: runtime, recorder: recorder}
}

// Begin returns a new journal, for the state in which the machine is now.
func (w *Writer) Begin(state State) []byte {
	if w.encoded == nil {
		w.paidAt = time.Now().Add(openingTime)
	}
	w.encoded, w.snapshotBytes = nil, len(state.Snapshot)
	return w.goOnFrom(state)
}

// Extend returns the journal with all that has been recorded. It must not be called while NeedsState.
func (w *Writer) Extend() []byte {
	from := w.written
	w.written = w.recorder.Mark()
	return w.add(w.recorder.Between(from, w.written).GetEntries()[1:]...)
}

// HasNews reports whether the machine has been stepped on, or given anything, since the journal's end.
func (w *Writer) HasNews() bool {
	return w.recorder.now > w.written.Time || w.recorder.forgotten+len(w.recorder.entries) > w.written.Index+1
}

// NeedsState reports whether it is time for Patch or Begin.
func (w *Writer) NeedsState() bool {
	cost, paid := w.recorder.cost-w.last.Cost, !time.Now().Before(w.paidAt)
	return w.recorder.passwords > w.written.Passwords || cost >= mostCost || w.isLong() ||
		paid && (cost >= leastCost || w.recorder.now-w.last.Time >= mostTime)
}

func (w *Writer) isLong() bool {
	return len(w.encoded) > max(longJournalBytes, longJournalTimes*w.snapshotBytes)
}

// Patch returns the journal with a patch to the state in which the machine is now. If it returns nil, call Begin.
func (w *Writer) Patch(state State) []byte {
	packer, canPack := w.runtime.(emu.Packer)
	if !canPack {
		w.pay(len(state.Snapshot))
		return nil
	}
	if w.isLong() {
		return nil
	}
	patch, err := diff(packer, w.last.state, state)
	if err != nil || len(patch) > len(state.Snapshot)*3/4 {
		// Much changes at a game's opening, and as it loads a level. That says little of what the next patch takes.
		w.pay(len(state.Snapshot) / 10)
		return nil
	}
	w.pay(len(patch))
	w.add(&ctlpb.JournalEntry{AtNs: int64(w.recorder.now), Kind: &ctlpb.JournalEntry_Patch{Patch: patch}})
	return w.goOnFrom(state)
}

func (w *Writer) pay(bytes int) {
	w.paidAt = time.Now().Add(min(time.Duration(bytes)*time.Second/patchBytesPerSecond, mostTime))
}

func (w *Writer) goOnFrom(state State) []byte {
	// Some games keep megabytes of their own resources among their files.
	for name, data := range state.Files {
		if old, existed := w.last.state.Files[name]; existed && bytes.Equal(old, data) {
			state.Files[name] = old
		}
	}
	w.written = w.recorder.Mark()
	w.before, w.last = w.last, moment{w.written, state}
	if w.before.state.Snapshot == nil {
		w.before = w.last
	}
	return w.add(w.recorder.Between(w.written, w.written).GetEntries()...)
}

func (w *Writer) add(entries ...*ctlpb.JournalEntry) []byte {
	// The entries have no text, which alone could fail to encode.
	w.encoded, _ = proto.MarshalOptions{}.MarshalAppend(w.encoded, &ctlpb.Journal{Entries: entries})
	return slices.Clip(w.encoded)
}

// Oldest is the first position that the Writer still needs of its Recorder.
func (w *Writer) Oldest() Position { return w.before.Position }

// Recording returns the last but one state, and the encoded journal from there to the machine's last step.
func (w *Writer) Recording() (State, []byte) {
	encoded, _ := proto.Marshal(w.recorder.Between(w.before.Position, w.recorder.Mark()))
	return w.before.state, encoded
}
