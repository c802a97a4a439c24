package mrp

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/arm"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/paged"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/vfs"
)

// Many games hand over the goods after an SMS has failed, at once or at the next try. So a refusal takes the game back
// to before the press that made it send, which is mostly its own page with "OK" and "Back". It hears of no refusal.

const (
	// checkpointGap is the least time between checkpoints. Games send sooner than that after the press.
	// So if a second press comes in between, one of the last two checkpoints is still from before the first.
	checkpointGap  = 500 * time.Millisecond
	maxCheckpoints = 2
	// checkpointLife is how long checkpoints are kept after the player's last act.
	checkpointLife = 1500 * time.Millisecond
	// quietMargin is how much longer than the first time a game is given to send again by itself.
	quietMargin = 200 * time.Millisecond
)

// undo is the part of the state that says when to take and use checkpoints. Its times are the game's own.
type undo struct {
	// ActedAt is when the game last took an input.
	ActedAt time.Duration `json:"acted_at"`
	// QuietUntil ends the moment after going back, in which presses are dropped. A game that sends
	// again by then does so by itself, and the player, who has just declined, is not asked.
	QuietUntil time.Duration `json:"quiet_until"`
}

// checkpoint is a game between two callbacks.
type checkpoint struct {
	record
	// sections are those of a snapshot, after the record.
	sections []paged.Copy
}

func (c *checkpoint) ownTime() time.Duration { return c.Machine.Clock - c.Machine.Billing.Skipped }

func (m *machine) quiet() bool { return m.ownTime() < m.Billing.Undo.QuietUntil }

// beforeInput takes a checkpoint if one is due. It costs the game no time, and other games nothing at all.
func (m *machine) beforeInput(in input) {
	m.Billing.Undo.ActedAt = m.ownTime()
	if in.Action != press && in.Action != answer || !m.Billing.SMS.Sent && !m.holdsSMSCode() {
		return
	}
	var last checkpoint
	if n := len(m.checkpoints); n > 0 {
		if last = m.checkpoints[n-1]; m.ownTime()-last.ownTime() < checkpointGap {
			return
		}
	}
	taken := checkpoint{record: record{Machine: m.state, CPU: registers(m.cpu.State), Files: m.files.State}.clone()}
	taken.Machine.Inputs.Queue, taken.Machine.Account, taken.Machine.Billing = nil, account{}, billing{Skipped: m.Billing.Skipped}
	for i, section := range m.sections(m.fileData) {
		var like paged.Copy
		if i < len(last.sections) {
			like = last.sections[i]
		}
		taken.sections = append(taken.sections, paged.Of(section, like))
	}
	m.checkpoints = append(slices.Clone(m.checkpoints[max(0, len(m.checkpoints)+1-maxCheckpoints):]), taken)
}

// clone copies what can change between two callbacks, but for the contents of files.
func (r record) clone() record {
	r.Machine.App.Pending = nil
	r.Machine.Controls.Open = slices.Clone(r.Machine.Controls.Open)
	for i, c := range r.Machine.Controls.Open {
		r.Machine.Controls.Open[i].Items = slices.Clone(c.Items)
	}
	r.Files = r.Files.Outline()
	return r
}

func (m *machine) expireCheckpoints() {
	if m.Inputs.Held == 0 && !m.App.Paused && m.ownTime()-m.Billing.Undo.ActedAt > checkpointLife {
		m.checkpoints = nil
	}
}

// goBack returns to the last checkpoint, or to the one before if that has not helped. It reports whether there was one.
func (m *machine) goBack() bool {
	if m.quiet() && len(m.checkpoints) > 0 {
		m.checkpoints = m.checkpoints[:len(m.checkpoints)-1]
	}
	if len(m.checkpoints) == 0 {
		return false
	}
	c := m.checkpoints[len(m.checkpoints)-1]
	saved, present := c.clone(), m.state
	if !present.Speaker.Muted {
		m.mute()
	}
	m.loadSections(c.sections, &saved)

	m.state, m.cpu.State = saved.Machine, arm.State(saved.CPU)
	m.Clock, m.Billing, m.Account, m.NoticeAfter = present.Clock, present.Billing, present.Account, present.NoticeAfter
	m.Inputs.Queue, m.Inputs.Taken = present.Inputs.Queue, present.Inputs.Taken
	m.Controls.Serial, m.Controls.Shown = present.Controls.Serial, present.Controls.Shown
	undone := m.ownTime() - c.ownTime()
	m.Billing.Skipped += undone
	m.App.TimerDue += m.Clock - saved.Machine.Clock
	m.Billing.Undo = undo{ActedAt: m.ownTime(), QuietUntil: m.ownTime() + min(undone+quietMargin, checkpointLife)}

	if m.Drawn {
		m.emit(m.frame())
	}
	m.emit(emu.Volume{Percent: m.Speaker.Volume})
	if top := m.Controls.top(); top != nil {
		m.Controls.Serial++
		top.ID = m.Controls.Serial
	}
	if !m.App.Paused {
		m.Speaker.MutedAt = saved.Machine.Clock
		m.unmute()
	}
	m.releaseAll()
	switch {
	case present.App.Paused && !m.App.Paused:
		m.pause()
	case m.App.Paused && !present.App.Paused:
		m.resume()
	}
	return true
}

// loadSections puts back the display, memory and files, and gives saved its clips.
func (m *machine) loadSections(sections []paged.Copy, saved *record) {
	m.loadDisplay(sections[0].Bytes())
	for number, page := range sections[1] {
		m.memory.Replace(uint32(number*paged.PageSize), page)
	}
	for number := range saved.Machine.Speaker.Channels {
		saved.Machine.Speaker.Channels[number].Clip = sections[2+number].Bytes()
	}
	files := saved.Files.Files
	for i, key := range slices.Sorted(maps.Keys(files)) {
		files[key] = vfs.File{Name: files[key].Name, Data: sections[2+channelCount+i].Bytes()}
	}
	same := func(a, b vfs.File) bool { return a.Name == b.Name && bytes.Equal(a.Data, b.Data) }
	m.files.Changed = m.files.Changed || !maps.EqualFunc(files, m.files.Files, same)
	if err := m.files.Restore(saved.Files); err != nil {
		m.fail("going back before a refused payment: %w", err)
	}
}

// checkpointSections returns each section of each checkpoint, as its difference from the same one of the present.
func (m *machine) checkpointSections() (diffs [][]byte) {
	if len(m.checkpoints) == 0 {
		return nil
	}
	present := m.sections(m.fileData)
	for _, c := range m.checkpoints {
		for i, section := range c.sections {
			diffs = append(diffs, section.Diff(sectionOrNil(present, i)))
		}
	}
	return diffs
}

// restoreCheckpoints is the reverse of checkpointSections, for a machine that is otherwise restored.
func (m *machine) restoreCheckpoints(records []record, diffs *sectionReader, saveRoom int) error {
	if len(records) == 0 {
		return nil
	}
	if len(records) > maxCheckpoints {
		return errors.New("it has too many checkpoints")
	}
	present := m.sections(m.fileData)
	for _, saved := range records {
		c, room := checkpoint{record: saved}, len(present[0])+len(present[1])+maxSoundBytes+saveRoom
		for i := range saved.sectionCount() {
			diffRoom := room + paged.PageSize
			section, err := paged.Patch(sectionOrNil(present, i), diffs.next(&diffRoom), room)
			if err != nil || diffs.err != nil {
				return cmp.Or(diffs.err, err)
			}
			c.sections, room = append(c.sections, section), room-section.Len()
		}
		s := saved.Machine
		if err := s.validate(); err != nil {
			return err
		}
		if c.sections[0].Len() != len(present[0]) || 2*s.Settings.Width*s.Settings.Height != len(present[0]) ||
			c.sections[1].Len() != len(present[1]) || s.App.Running != nil || s.App.Bill != nil || c.ownTime() > m.ownTime() {
			return errors.New("a checkpoint does not fit the game")
		}
		m.checkpoints = append(m.checkpoints, c)
	}
	return nil
}

func sectionOrNil(sections [][]byte, i int) []byte {
	if i < len(sections) {
		return sections[i]
	}
	return nil
}
