package wasm

import (
	"bytes"
	"slices"
	"strconv"
)

// PageSize is the unit of a memory's size.
const PageSize = 1 << 16

// Module is functions of one type, with a memory, globals and a table of functions.
type Module struct {
	// Parameters and Results count those of every function.
	Parameters, Results int
	Functions           []*Function
	// Main, if set, is the name under which the first function is exported.
	Main string
	// Pages is the size of the memory, which never grows.
	Pages int

	// The module imports its globals and its table from Owner or, with none, exports them.
	Owner              string
	Globals, TableSize int
	// TableIndex is where in the table the functions are put.
	TableIndex int
}

// The sections of a module, and the kinds of thing that it imports and exports.
const (
	typeSection     = 1
	importSection   = 2
	functionSection = 3
	tableSection    = 4
	memorySection   = 5
	globalSection   = 6
	exportSection   = 7
	elementSection  = 9
	codeSection     = 10

	kindFunction = 0
	kindTable    = 1
	kindGlobal   = 3
)

// Encode returns the module in the binary format.
func (m *Module) Encode() []byte {
	var types, indexes, bodies, imports, tables, globals, exports [][]byte
	for i, f := range m.Functions {
		types = append(types, []byte{0})
		indexes = append(indexes, appendUnsigned(nil, i))
		bodies = append(bodies, f.encode(m.Parameters))
	}
	share := func(kind byte, index int, as string, description []byte) {
		if m.Owner == "" {
			exports = append(exports, appendUnsigned(append(name(as), kind), index))
		} else {
			imports = append(imports, slices.Concat(name(m.Owner), name(as), []byte{kind}, description))
		}
	}
	const mutable = 1
	table, global := append([]byte{typeFuncRef}, fixedSize(m.TableSize)...), []byte{typeI32, mutable}
	share(kindTable, 0, "table", table)
	for i := range m.Globals {
		share(kindGlobal, i, strconv.Itoa(i), global)
	}
	if m.Owner == "" {
		tables, globals = [][]byte{table}, slices.Repeat([][]byte{append(global, initial(0)...)}, m.Globals)
	}
	if m.Main != "" {
		exports = append(exports, append(name(m.Main), kindFunction, 0))
	}
	const intoFirstTable = 0
	elements := slices.Concat([]byte{intoFirstTable}, initial(m.TableIndex), vector(indexes...))

	return slices.Concat(
		[]byte("\x00asm\x01\x00\x00\x00"),
		section(typeSection, slices.Concat([]byte{typeFunction}, integers(m.Parameters), integers(m.Results))),
		section(importSection, imports...),
		section(functionSection, types...),
		section(tableSection, tables...),
		section(memorySection, fixedSize(m.Pages)),
		section(globalSection, globals...),
		section(exportSection, exports...),
		section(elementSection, elements),
		section(codeSection, bodies...),
	)
}

func section(id byte, items ...[]byte) []byte { return append([]byte{id}, sized(vector(items...))...) }
func name(text string) []byte                 { return sized([]byte(text)) }
func integers(n int) []byte                   { return sized(bytes.Repeat([]byte{typeI32}, n)) }

func initial(n int) []byte { return append([]byte(Const(uint32(n)).code), opEnd) }

func fixedSize(n int) []byte {
	const hasMaximum = 1
	return appendUnsigned(appendUnsigned([]byte{hasMaximum}, n), n)
}
