package wasm

import (
	"bytes"
	"slices"
)

// PageSize is the unit of a memory's size.
const PageSize = 1 << 16

// Module is functions of one type, with a memory and a table of functions.
type Module struct {
	// Parameters and Results count those of every function.
	Parameters, Results int
	Functions           []*Function
	// Main, if set, is the name under which the first function is exported.
	Main string
	// Pages is the size of the memory, which never grows.
	Pages int

	// TableSize is the size of the table. The module exports it, or imports it from TableOwner.
	TableSize  int
	TableOwner string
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
	exportSection   = 7
	elementSection  = 9
	codeSection     = 10

	kindFunction = 0
	kindTable    = 1
)

// Encode returns the module in the binary format.
func (m *Module) Encode() []byte {
	var types, indexes, bodies, imports, tables, exports [][]byte
	for i, f := range m.Functions {
		types = append(types, []byte{0})
		indexes = append(indexes, appendUnsigned(nil, i))
		bodies = append(bodies, f.encode(m.Parameters))
	}
	table := append([]byte{typeFuncRef}, fixedSize(m.TableSize)...)
	if m.TableOwner == "" {
		tables = append(tables, table)
		exports = append(exports, append(name("table"), kindTable, 0))
	} else {
		imports = append(imports, slices.Concat(name(m.TableOwner), name("table"), []byte{kindTable}, table))
	}
	if m.Main != "" {
		exports = append(exports, append(name(m.Main), kindFunction, 0))
	}
	const intoFirstTable = 0
	elements := slices.Concat([]byte{intoFirstTable}, []byte(Const(uint32(m.TableIndex)).code), []byte{opEnd}, vector(indexes...))

	return slices.Concat(
		[]byte("\x00asm\x01\x00\x00\x00"),
		section(typeSection, slices.Concat([]byte{typeFunction}, integers(m.Parameters), integers(m.Results))),
		section(importSection, imports...),
		section(functionSection, types...),
		section(tableSection, tables...),
		section(memorySection, fixedSize(m.Pages)),
		section(exportSection, exports...),
		section(elementSection, elements),
		section(codeSection, bodies...),
	)
}

func section(id byte, items ...[]byte) []byte { return append([]byte{id}, sized(vector(items...))...) }
func name(text string) []byte                 { return sized([]byte(text)) }
func integers(n int) []byte                   { return sized(bytes.Repeat([]byte{typeI32}, n)) }

func fixedSize(n int) []byte {
	const hasMaximum = 1
	return appendUnsigned(appendUnsigned([]byte{hasMaximum}, n), n)
}
