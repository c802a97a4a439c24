package mrp

import (
	"bytes"
	"encoding/binary"
)

// A snapshot from before there was a plugin of ours may have the platform's in memory. That one cannot be left there:
// the copy in circulation gives everything away. So the game's wrapper is pointed at a copy of ours.

// The wrapper's descriptor of a module.
const (
	moduleMagic = "\xeb\x54\xd8\x7f"

	moduleEntry, moduleHelper, moduleCode, moduleLength, moduleTrampoline, moduleSuspended = 4, 8, 12, 16, 48, 52
)

// Where our plugin's code holds the offsets of two of its functions.
const pluginHelperAt, pluginServeAt = 20, 24

// findForeignPlugin returns the descriptor of the platform's billing module, or 0.
// Of all modules, only it names netpay.ext, its payment page, and not itself.
func (m *machine) findForeignPlugin() uint32 {
	const maxModules, maxLength = 64, 1 << 20
	at := uint32(heapBase)
	for range maxModules {
		i := bytes.Index(m.memory.From(at), []byte(moduleMagic))
		if i < 0 {
			break
		}
		module := at + uint32(i)
		at = module + 4
		start, helper := m.memory.Word(module+moduleCode), m.memory.Word(module+moduleHelper)
		code := m.memory.Readable(start, min(m.memory.Word(module+moduleLength), maxLength))
		if m.memory.Word(module+moduleEntry) == start+codeEntry && helper-start < uint32(len(code)) &&
			bytes.Contains(code, []byte("netpay.ext")) && !bytes.Contains(code, []byte(pluginMember)) {
			return module
		}
	}
	return 0
}

// replaceForeignPlugin waits while the module is suspended, since its payment page may then be open.
func (m *machine) replaceForeignPlugin() {
	module := m.App.ForeignPlugin
	if module == 0 || m.memory.Word(module+moduleSuspended) != 0 {
		return
	}
	m.App.ForeignPlugin = 0
	for code := range Members(plugin) {
		m.memory.Write(pluginCopy, code)
		m.memory.SetWords(pluginCopy, functionTable)
		m.memory.SetWords(module+moduleHelper, pluginCopy+binary.LittleEndian.Uint32(code[pluginHelperAt:]))
		m.memory.SetWords(module+moduleTrampoline, pluginCopy+binary.LittleEndian.Uint32(code[pluginServeAt:]))
	}
}

// onlyBack turns any key or touch into "Back", which is all that the payment page of a foreign plugin may get.
func onlyBack(in input) input {
	if in.Action == press || in.Action == release {
		in.Key = keySoftRight
	}
	return in
}
