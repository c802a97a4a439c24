package mrp

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/gbk"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/pack"
)

// maxStubBytes is well above the start scripts that only boot native code, and well below any game in script.
const maxStubBytes = 8 << 10

// explainNoCode says what a package is that has no code to boot. Most hold a start script whatever they are.
func explainNoCode(data []byte) error {
	has := map[string]bool{}
	scriptBytes, hasGameCode := 0, false
	for member, err := range pack.Members(data) {
		if err != nil {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		switch suffix := strings.ToLower(path.Ext(string(member.Name))); suffix {
		case ".mr":
			// One that does not inflate within the limit counts as large.
			script, err := pack.Inflate(member.Stored, max(0, maxStubBytes-scriptBytes))
			scriptBytes += max(len(script), len(member.Stored))
			if err != nil {
				scriptBytes += maxStubBytes
			}
			has[suffix] = true
		case ".ext", ".txt", ".uc2":
			has[suffix], hasGameCode = true, hasGameCode || string(member.Name) == "game.ext"
		default:
			has["other"] = true
		}
	}
	hasProgram := scriptBytes >= maxStubBytes
	switch {
	case has[".uc2"] && !hasProgram && !hasGameCode:
		return fmt.Errorf("%w: it is a font, which belongs in the system folder", ErrNoGame)
	case has[".ext"] && !hasProgram && !hasGameCode:
		return fmt.Errorf("%w: it is a plugin, which belongs in the system folder", ErrNoGame)
	case has[".mr"] && has[".txt"] && !has[".ext"] && (hasProgram || !has["other"]):
		return fmt.Errorf("%w: it looks like an e-book, and only games in native code run", ErrScriptOnly)
	case has[".mr"] && (hasProgram || hasGameCode || !has["other"]):
		return fmt.Errorf("%w: it has no %s, and only games in native code run", ErrScriptOnly, codeMember)
	default:
		return fmt.Errorf("%w: it is a resource pack, which belongs with the game that uses it", ErrNoGame)
	}
}

// asksForPack reports whether a member has a text such as "the game needs to download a resource pack".
// Games also mention packs that they can do without.
func asksForPack(contents []byte) bool {
	const reach, maxMentions = 48, 64
	for _, encode := range []func(string) []byte{gbk.Encode, gbk.EncodeWide} {
		word, at := encode("资源包"), 0
		for range maxMentions {
			i := bytes.Index(contents[at:], word)
			if i < 0 {
				break
			}
			at += i + len(word)
			before := contents[max(0, at-reach):at]
			if bytes.Contains(before, encode("游戏需要")) && bytes.Contains(before, encode("下载")) {
				return true
			}
		}
	}
	return false
}
