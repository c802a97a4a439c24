package mrp

import (
	"slices"
	"strings"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/gbk"
	"github.com/tilecast/tilecast/proto/playpb"
)

// Limits on native controls. Texts are counted in characters.
const (
	maxControls   = 16
	maxMenuItems  = 64
	maxLabel      = 64
	maxMessage    = 4096
	maxEntry      = 512
	costOfControl = 5000
)

// The buttons of a dialog. Any other value means one that accepts.
const buttonsAcceptAndCancel, buttonsBack, buttonsUnchanged = 1, 2, 0xFFFFFFFF

// controls are the native dialogs, menus and text fields. The player sees the topmost visible one.
type controls struct {
	// Open holds those not yet released, the topmost last.
	Open []control `json:"open"`
	// Serial is the last number given out as a handle or as a prompt's id.
	Serial uint32 `json:"serial"`
	// Shown is the id of the prompt that was emitted last, or 0.
	Shown uint32 `json:"shown"`
}

type control struct {
	Handle uint32 `json:"handle"`
	// ID is new for each showing, so that a late answer cannot go astray. It is 0 while hidden.
	ID        uint32            `json:"id"`
	Kind      playpb.PromptKind `json:"kind"`
	Title     string            `json:"title"`
	Text      string            `json:"text"`
	Items     []string          `json:"items"`
	Buttons   uint32            `json:"buttons"`
	MaxLength uint32            `json:"max_length"`
}

// reply is the player's answer to a control.
type reply struct {
	Prompt   uint32 `json:"prompt"`
	Accepted bool   `json:"accepted"`
	Item     uint32 `json:"item"`
	Text     string `json:"text"`
}

func newReply(a *playpb.Answer) reply {
	text := a.GetText()
	return reply{a.GetPrompt(), a.GetAccepted(), a.GetItem(), firstCharacters(text[:min(len(text), 4*maxEntry)], maxEntry)}
}

// firstCharacters also makes the text valid UTF-8.
func firstCharacters(text string, n uint32) string {
	runes := []rune(text)
	return string(runes[:min(uint32(len(runes)), n)])
}

func (c *controls) nextSerial() uint32 {
	const highest = 1 << 30 // Games take a handle for a signed number.
	c.Serial = c.Serial%highest + 1
	return c.Serial
}

func (c *controls) top() *control {
	for i := range slices.Backward(c.Open) {
		if c.Open[i].ID != 0 {
			return &c.Open[i]
		}
	}
	return nil
}

func (c *controls) find(handle uint32) *control {
	if i := slices.IndexFunc(c.Open, func(open control) bool { return open.Handle == handle }); i >= 0 {
		return &c.Open[i]
	}
	return nil
}

func (c *control) canAccept() bool { return c.Buttons != buttonsBack }
func (c *control) canCancel() bool {
	return c.Buttons == buttonsBack || c.Buttons == buttonsAcceptAndCancel
}

func (c *control) prompt() *playpb.Prompt {
	return &playpb.Prompt{
		Id: c.ID, Kind: c.Kind, Title: c.Title, Text: c.Text, Items: slices.Clone(c.Items),
		CanAccept: c.canAccept(), CanCancel: c.canCancel(), MaxLength: c.MaxLength,
	}
}

// showTopControl emits one prompt for all that a slice did to the controls.
func (m *machine) showTopControl() {
	switch top := m.Controls.top(); {
	case top == nil && m.Controls.Shown != 0:
		m.sink(emu.Prompt{Control: &playpb.Prompt{Id: m.Controls.Shown}})
		m.Controls.Shown = 0
	case top != nil && top.ID != m.Controls.Shown:
		m.sink(emu.Prompt{Control: top.prompt()})
		m.Controls.Shown = top.ID
	}
}

func (m *machine) labelArg(i, characters int) string { return m.label(m.arg(i), characters) }

// label returns the start of the UCS-2 string at an address.
func (m *machine) label(address uint32, characters int) string {
	text := m.memory.WideString(address)
	m.charge(costOfControl + len(text)/4)
	return gbk.DecodeWide(text[:min(len(text), 2*characters)])
}

func (m *machine) create(c control) uint32 {
	if len(m.Controls.Open) >= maxControls {
		// Some games never release what has been answered, so the oldest of those makes room.
		i := slices.IndexFunc(m.Controls.Open, func(open control) bool { return open.ID == 0 })
		if i < 0 {
			return failed
		}
		m.Controls.Open = slices.Delete(m.Controls.Open, i, i+1)
	}
	c.Handle = m.Controls.nextSerial()
	if c.Kind != playpb.PromptKind_PROMPT_KIND_MENU {
		c.ID = c.Handle
	}
	m.Controls.Open = append(m.Controls.Open, c)
	return c.Handle
}

func (m *machine) releaseControl() uint32 {
	if m.Controls.find(m.arg(0)) == nil {
		return failed
	}
	m.Controls.Open = slices.DeleteFunc(m.Controls.Open, func(open control) bool { return open.Handle == m.arg(0) })
	return ok
}

// createWindow has nothing to show, but games crash without a handle.
func (m *machine) createWindow() uint32 { return m.Controls.nextSerial() }

func (m *machine) createMenu() uint32 {
	return m.create(control{
		Kind: playpb.PromptKind_PROMPT_KIND_MENU, Title: m.labelArg(0, maxLabel),
		Items: make([]string, max(0, min(m.shortArg(1), maxMenuItems))), Buttons: buttonsAcceptAndCancel,
	})
}

func (m *machine) setMenuItem() uint32 {
	menu, index := m.Controls.find(m.arg(0)), m.arg(2)
	if menu == nil || index >= uint32(len(menu.Items)) {
		return failed
	}
	menu.Items[index] = m.labelArg(1, maxLabel)
	return ok
}

func (m *machine) showMenu() uint32 {
	menu := m.Controls.find(m.arg(0))
	if menu == nil {
		return failed
	}
	raised := *menu
	raised.ID = m.Controls.nextSerial()
	m.releaseControl()
	m.Controls.Open = append(m.Controls.Open, raised)
	return ok
}

func (m *machine) createDialog() uint32 {
	return m.create(control{
		Kind: playpb.PromptKind_PROMPT_KIND_MESSAGE, Title: m.labelArg(0, maxLabel),
		Text: m.labelArg(1, maxMessage), Buttons: m.arg(2),
	})
}

func (m *machine) refreshDialog() uint32 { return m.refresh(m.arg(3)) }
func (m *machine) refreshText() uint32   { return m.refresh(buttonsUnchanged) }

func (m *machine) refresh(buttons uint32) uint32 {
	dialog := m.Controls.find(m.arg(0))
	if dialog == nil || dialog.Kind != playpb.PromptKind_PROMPT_KIND_MESSAGE {
		return failed
	}
	if buttons == buttonsUnchanged {
		buttons = dialog.Buttons
	}
	title, text := m.labelArg(1, maxLabel), m.labelArg(2, maxMessage)
	if dialog.ID == 0 || title != dialog.Title || text != dialog.Text || buttons != dialog.Buttons {
		dialog.ID, dialog.Title, dialog.Text, dialog.Buttons = m.Controls.nextSerial(), title, text, buttons
	}
	return ok
}

func (m *machine) createEdit() uint32 {
	const digits, password = 1, 2
	kind := playpb.PromptKind_PROMPT_KIND_TEXT_ENTRY
	switch m.arg(2) {
	case digits:
		kind = playpb.PromptKind_PROMPT_KIND_NUMBER_ENTRY
	case password:
		kind = playpb.PromptKind_PROMPT_KIND_PASSWORD_ENTRY
	}
	length := m.arg(3)
	if length == 0 || length > maxEntry {
		length = maxEntry
	}
	return m.create(control{
		Kind: kind, Title: m.labelArg(0, maxLabel), Text: m.labelArg(1, int(length)),
		Buttons: buttonsAcceptAndCancel, MaxLength: length,
	})
}

func (m *machine) editText() uint32 {
	edit := m.Controls.find(m.arg(0))
	if edit == nil || edit.MaxLength == 0 {
		return 0
	}
	m.charge(len(edit.Text))
	m.memory.Write(bufferEditText, append(gbk.EncodeWide(edit.Text), 0, 0))
	return bufferEditText
}

// pressInControl lets the soft keys answer a control, as on a phone. No key reaches the game.
func (m *machine) pressInControl(key uint32) {
	top := m.Controls.top()
	if key == keySoftLeft || key == keySoftRight {
		m.answerControl(reply{Prompt: top.ID, Accepted: key == keySoftLeft, Text: top.Text})
	}
}

func (m *machine) answerControl(r reply) {
	const accepted, cancelled = 0, 1
	top := m.Controls.top()
	if top == nil || top.ID != r.Prompt {
		return
	}
	top.ID, m.App.Played = 0, true
	isMenu := top.Kind == playpb.PromptKind_PROMPT_KIND_MENU
	switch {
	case isMenu && r.Accepted:
		// A menu stays until the game releases it.
		top.ID = m.Controls.nextSerial()
		if r.Item < uint32(len(top.Items)) {
			m.post(eventMenuChoice, r.Item, 0)
		}
	case isMenu:
		m.post(eventMenuBack, 0, 0)
	case !top.canAccept() || !r.Accepted && top.canCancel():
		m.post(eventDialog, cancelled, 0)
	default:
		if top.MaxLength > 0 {
			top.Text = top.admit(r.Text)
		}
		m.post(eventDialog, accepted, 0)
	}
}

// admit keeps what a phone would have let the player type. Games copy it without checking.
func (c *control) admit(text string) string {
	digitsOnly := c.Kind == playpb.PromptKind_PROMPT_KIND_NUMBER_ENTRY
	return firstCharacters(strings.Map(func(r rune) rune {
		if r < ' ' || digitsOnly && (r < '0' || r > '9') {
			return -1
		}
		return r
	}, text), c.MaxLength)
}
