// Package testrom assembles small console games of our own for tests. Each sounds a steady tone,
// shows the buttons that are held, and counts the presses of A in the first byte of battery RAM.
package testrom

import "fmt"

// ToneHz is the pitch of every game's square wave, to within 0.2%.
const ToneHz = 440

// program is machine code under assembly, with labels that may be used before they are placed.
type program struct {
	code   []byte
	labels map[string]int
	// fixes fill in the uses of labels.
	fixes []func()
}

func (p *program) emit(code ...byte) { p.code = append(p.code, code...) }

func (p *program) label(name string) {
	if p.labels == nil {
		p.labels = map[string]int{}
	}
	p.labels[name] = len(p.code)
}

func (p *program) offset(label string) int {
	offset, placed := p.labels[label]
	if !placed {
		panic(fmt.Sprintf("testrom: there is no label %q", label))
	}
	return offset
}

// at emits an 8-bit processor's instruction that has a 16-bit operand.
func (p *program) at(opcode byte, address uint16) { p.emit(opcode, byte(address), byte(address>>8)) }

// branch emits an 8-bit processor's relative jump.
func (p *program) branch(opcode byte, label string) {
	p.emit(opcode, 0)
	next := len(p.code)
	p.fixes = append(p.fixes, func() {
		distance := p.offset(label) - next
		if distance != int(int8(distance)) {
			panic(fmt.Sprintf("testrom: label %q is out of reach", label))
		}
		p.code[next-1] = byte(distance)
	})
}

func (p *program) link() []byte {
	for _, fix := range p.fixes {
		fix()
	}
	return p.code
}
