package mrp

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/gbk"
	"github.com/tilecast/tilecast/proto/playpb"
)

func answering(prompt uint32, accepted bool, item uint32, text string) *playpb.Input {
	return &playpb.Input{Kind: &playpb.Input_Answer{Answer: &playpb.Answer{Prompt: prompt, Accepted: accepted, Item: item, Text: text}}}
}

// wantPrompt checks the last prompt but for its id, which it returns.
func (r *rig) wantPrompt(want *playpb.Prompt) uint32 {
	r.t.Helper()
	prompts := take[emu.Prompt](r)
	if len(prompts) == 0 {
		r.t.Fatalf("no prompt, want %v", want)
	}
	got := prompts[len(prompts)-1].Control
	want.Id = got.GetId()
	if !proto.Equal(got, want) {
		r.t.Fatalf("the prompt is %v, want %v", got, want)
	}
	return got.GetId()
}

func TestAGameGetsTypedText(t *testing.T) {
	r := startProbe(t, emu.Settings{})
	r.send(down(probe.KeyTextEntry))
	id := r.wantPrompt(&playpb.Prompt{
		Kind: playpb.PromptKind_PROMPT_KIND_TEXT_ENTRY, Title: probe.EntryTitle, Text: probe.EntryText,
		CanAccept: true, CanCancel: true, MaxLength: probe.EntryMaxLength,
	})
	r.send(up(probe.KeyTextEntry), down(playpb.Key_KEY_UP), answering(id+1, true, 0, "stale"))
	if state := r.probeState(); state.Held != 0 || state.Answers != 0 {
		t.Errorf("with the prompt open: %+v", state)
	}
	r.send(answering(id, true, 0, "李白\x00😀"+strings.Repeat("x", 1<<20)))
	r.wantPrompt(&playpb.Prompt{})
	wantEqual(t, "the text", r.probeState().Text, "李白?"+strings.Repeat("x", 13))
}

func TestSoftKeysAnswer(t *testing.T) {
	for key, want := range map[playpb.Key]string{playpb.Key_KEY_SOFT_LEFT: probe.EntryText, playpb.Key_KEY_SOFT_RIGHT: ""} {
		r := startProbe(t, emu.Settings{})
		r.send(down(probe.KeyTextEntry), up(probe.KeyTextEntry), down(key), up(key))
		if state := r.probeState(); state.Answers != 1 || state.Text != want || state.Events != 3 {
			t.Errorf("after %v: %+v", key, state)
		}
	}
}

func TestNumberEntryKeepsDigits(t *testing.T) {
	r := booted(t, nil)
	edit := r.call("editCreate", 0, 0, 1, 3)
	id := r.wantPrompt(&playpb.Prompt{Kind: playpb.PromptKind_PROMPT_KIND_NUMBER_ENTRY, CanAccept: true, CanCancel: true, MaxLength: 3})
	r.send(answering(id, true, 0, "-1a234"))
	wantEqual(t, "the text", gbk.DecodeWide(r.memory.WideString(r.call("editText", edit))), "123")
	r.want(ok, "editRelease", edit)
	r.want(0, "editText", edit)
}

func TestADialogOverAMenu(t *testing.T) {
	r := booted(t, nil)
	menu := r.call("menuCreate", wide("菜单"), 2)
	r.want(ok, "menuSetItem", menu, wide("二"), 1)
	r.want(-1, "menuSetItem", menu, wide("三"), 2)
	wantEqual(t, "events before menuShow", len(r.events), 0)
	r.want(ok, "menuShow", menu)
	shown := &playpb.Prompt{Kind: playpb.PromptKind_PROMPT_KIND_MENU, Title: "菜单", Items: []string{"", "二"}, CanAccept: true, CanCancel: true}
	r.send(answering(r.wantPrompt(shown), true, 1, ""))
	r.wantBytes(bufferEvent, wordBytes(eventMenuChoice, 1))
	r.wantPrompt(shown)

	text := r.call("textCreate", wide("a"), wide("b"), buttonsBack)
	r.want(ok, "textRefresh", text, wide("c"), wide("d"))
	id := r.wantPrompt(&playpb.Prompt{Kind: playpb.PromptKind_PROMPT_KIND_MESSAGE, Title: "c", Text: "d", CanCancel: true})
	r.send(answering(id, true, 0, ""))
	r.wantBytes(bufferEvent, wordBytes(eventDialog, 1))

	r.send(answering(r.wantPrompt(shown), false, 0, ""))
	r.wantBytes(bufferEvent, wordBytes(eventMenuBack))
	r.wantPrompt(&playpb.Prompt{})
}

func TestControlsAreLimited(t *testing.T) {
	r := booted(t, nil)
	for range maxControls {
		r.call("dialogCreate", 0, 0, 0)
	}
	r.want(-1, "dialogCreate", 0, 0, 0)
	r.send(down(playpb.Key_KEY_SOFT_LEFT))
	r.call("dialogCreate", wide(strings.Repeat("t", 9999)), wide(strings.Repeat("m", 9999)), 0)
	r.wantPrompt(&playpb.Prompt{
		Kind: playpb.PromptKind_PROMPT_KIND_MESSAGE, Title: strings.Repeat("t", maxLabel), Text: strings.Repeat("m", maxMessage), CanAccept: true,
	})
}
