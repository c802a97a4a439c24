package wasm

import "slices"

// Local is a variable of a function. The parameters come first, and the rest start at zero.
type Local int

// Get is what the local holds when the expression is used.
func (l Local) Get() Value {
	return Value{code: string(appendUnsigned([]byte{opGet}, int(l))), form: variable}
}

// Global is a variable of a module.
type Global int

// Get is what the global holds when the expression is used.
func (g Global) Get() Value { return Value{code: string(appendUnsigned([]byte{opGetGlobal}, int(g)))} }

// Label names a block or a loop that has not yet ended.
type Label int

// Function is a list of statements. The zero Function is empty.
type Function struct {
	code   []byte
	locals int
	depth  Label
}

// Set assigns to a local, which needs no declaring.
func (f *Function) Set(l Local, v Value) {
	f.push(v)
	f.pop(l)
}

// SetGlobal assigns to a global.
func (f *Function) SetGlobal(g Global, v Value) {
	f.push(v)
	f.code = appendUnsigned(append(f.code, opSetGlobal), int(g))
}

// Store writes the low bytes of v at address+offset.
func (f *Function) Store(width Width, address Value, offset uint32, v Value) {
	f.push(address, v)
	f.code = append(f.code, access([...]byte{1: opStore8, 2: opStore16, 4: opStore}[width], offset)...)
}

// Move copies n bytes, which may overlap.
func (f *Function) Move(to, from, n Value) {
	f.push(to, from, n)
	f.code = append(f.code, opExtended, opMemoryCopy, 0, 0) // within the module's one memory
}

// Drop evaluates v for nothing.
func (f *Function) Drop(v Value) {
	f.push(v)
	f.code = append(f.code, opDrop)
}

// Block starts a block. A branch to it goes on after its End.
func (f *Function) Block() Label { return f.begin(opBlock) }

// Loop starts a block whose branches go back to its start.
func (f *Function) Loop() Label { return f.begin(opLoop) }

// End ends the innermost block or loop.
func (f *Function) End() {
	f.code = append(f.code, opEnd)
	f.depth--
}

// If runs the statements that then adds, unless condition is zero.
func (f *Function) If(condition Value, then func()) {
	f.push(condition)
	f.begin(opIf)
	then()
	f.End()
}

// Unless runs the statements that otherwise adds if condition is zero. wazero puts them out of line.
func (f *Function) Unless(condition Value, otherwise func()) {
	f.If(condition, func() {
		f.code = append(f.code, opElse)
		otherwise()
	})
}

// Branch goes to a label.
func (f *Function) Branch(to Label) { f.code = f.appendLabel(append(f.code, opBranch), to) }

// BranchIf goes to a label unless condition is zero. It shuns br_if, for which wazero does not
// fuse the comparison with the jump.
func (f *Function) BranchIf(condition Value, to Label) {
	f.If(condition, func() { f.Branch(to) })
}

// Switch goes to the label with an index, or to the last if there is none such.
func (f *Function) Switch(index Value, labels []Label) {
	f.push(index)
	f.code = appendUnsigned(append(f.code, opBranchTable), len(labels)-1)
	for _, to := range labels {
		f.code = f.appendLabel(f.code, to)
	}
}

// Call calls the function at an index of the table, and assigns its results.
func (f *Function) Call(index Value, arguments []Value, results ...Local) {
	f.push(arguments...)
	f.push(index)
	f.code = append(f.code, opCallIndirect, 0, 0) // the module's one type and one table
	for _, l := range slices.Backward(results) {
		f.pop(l)
	}
}

// Return leaves the function.
func (f *Function) Return(results ...Value) {
	f.push(results...)
	f.code = append(f.code, opReturn)
}

func (f *Function) push(values ...Value) {
	for _, v := range values {
		f.code = append(f.code, v.code...)
	}
}

func (f *Function) pop(l Local) {
	f.code = appendUnsigned(append(f.code, opSet), int(l))
	f.locals = max(f.locals, int(l)+1)
}

func (f *Function) begin(op byte) Label {
	f.code = append(f.code, op, typeNone)
	f.depth++
	return f.depth
}

func (f *Function) appendLabel(b []byte, to Label) []byte { return appendUnsigned(b, int(f.depth-to)) }

func (f *Function) encode(parameters int) []byte {
	locals := append(appendUnsigned(nil, max(0, f.locals-parameters)), typeI32)
	return sized(slices.Concat(vector(locals), f.code, []byte{opEnd}))
}
