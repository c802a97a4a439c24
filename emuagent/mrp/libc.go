package mrp

import (
	"bytes"
	"cmp"
	"math"
	"strings"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/cfmt"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/gbk"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/guest"
)

const maxLogBytes = 512

func (m *machine) malloc() uint32 { return m.heap.Alloc(m.arg(0)) }

func (m *machine) free() uint32 {
	m.heap.Free(m.arg(0), m.arg(1))
	return 0
}

func (m *machine) realloc() uint32 {
	old, oldSize, size := m.arg(0), m.arg(1), m.arg(2)
	block := m.heap.Alloc(size)
	if old == 0 || block == 0 && size > 0 {
		return block
	}
	m.memory.Write(block, m.readable(old, min(oldSize, size)))
	m.heap.Free(old, oldSize)
	return block
}

// copyPadded copies from to the start of to, and zeroes the rest.
func copyPadded(to, from []byte) { clear(to[copy(to, from):]) }

func (m *machine) memmove() uint32 {
	copyPadded(m.writable(m.arg(0), m.arg(2)), m.memory.From(m.arg(1)))
	return m.arg(0)
}

func (m *machine) memset() uint32 {
	to, value := m.writable(m.arg(0), m.arg(2)), byte(m.arg(1))
	if value == 0 || len(to) == 0 {
		clear(to)
		return m.arg(0)
	}
	to[0] = value
	for done := 1; done < len(to); done *= 2 {
		copy(to[done:], to[:done])
	}
	return m.arg(0)
}

func (m *machine) memcmp() uint32 {
	a, b := m.readable(m.arg(0), m.arg(2)), m.readable(m.arg(1), m.arg(2))
	n := min(len(a), len(b))
	// The shorter ran off the end of memory, and goes on with zeros.
	m.charge((len(a) + len(b) - 2*n) / 8)
	tailA, tailB := bytes.TrimRight(a[n:], "\x00"), bytes.TrimRight(b[n:], "\x00")
	return uint32(cmp.Or(bytes.Compare(a[:n], b[:n]), bytes.Compare(tailA, tailB)))
}

func (m *machine) memchr() uint32 {
	within := m.memory.Readable(m.arg(0), m.arg(2))
	return m.found(m.arg(0), within, bytes.IndexByte(within, byte(m.arg(1))))
}

// found turns the result of a search within the bytes at address into a pointer.
func (m *machine) found(address uint32, within []byte, index int) uint32 {
	if index < 0 {
		m.charged(within)
		return 0
	}
	m.charged(within[:index])
	return address + uint32(index)
}

// boundedStringArg is stringArg for a string that ends after n bytes at the latest.
func (m *machine) boundedStringArg(i int, n uint32) []byte {
	return m.charged(guest.UntilNUL(m.memory.Readable(m.arg(i), n)))
}

func (m *machine) strlen() uint32 { return uint32(len(m.stringArg(0))) }

func (m *machine) strcpy() uint32 {
	m.memory.SetString(m.arg(0), m.stringArg(1))
	return m.arg(0)
}

func (m *machine) strncpy() uint32 {
	copyPadded(m.writable(m.arg(0), m.arg(2)), m.boundedStringArg(1, m.arg(2)))
	return m.arg(0)
}

func (m *machine) strcat() uint32 {
	m.memory.SetString(m.arg(0)+m.strlen(), m.stringArg(1))
	return m.arg(0)
}

func (m *machine) strncat() uint32 {
	m.memory.SetString(m.arg(0)+m.strlen(), m.boundedStringArg(1, m.arg(2)))
	return m.arg(0)
}

func (m *machine) strcmp() uint32 { return uint32(bytes.Compare(m.stringArg(0), m.stringArg(1))) }

func (m *machine) strncmp() uint32 {
	return uint32(bytes.Compare(m.boundedStringArg(0, m.arg(2)), m.boundedStringArg(1, m.arg(2))))
}

// strstr looks for the start of a long text and compares the rest itself, because bytes.Index
// can take time in proportion to both lengths at once, and nothing could interrupt it.
func (m *machine) strstr() uint32 {
	const headBytes, maxComparedBytes = 32, 32 << 20
	within, sought := m.stringArg(0), m.stringArg(1)
	m.charge(len(within) / 4)
	head := sought[:min(len(sought), headBytes)]
	for at, compared := 0, 0; compared <= maxComparedBytes; at, compared = at+1, compared+len(sought) {
		i := bytes.Index(within[at:], head)
		at += i
		if i < 0 || len(sought) > len(within)-at {
			return m.found(m.arg(0), within, -1)
		}
		if bytes.HasPrefix(within[at:], sought) {
			return m.found(m.arg(0), within, at)
		}
		m.charge(costOfCall + len(sought)/bytesPerInstruction)
	}
	m.fail("its strstr for %d bytes among %d would take too long", len(sought), len(within))
	return 0
}

func (m *machine) atoi() uint32 {
	value, _ := m.parseInteger(10)
	return value
}

func (m *machine) strtoul() uint32 {
	value, length := m.parseInteger(m.arg(2))
	m.memory.SetWords(m.arg(1), m.arg(0)+uint32(length))
	return value
}

func (m *machine) parseInteger(base uint32) (value uint32, length int) {
	const longestNumber = 256
	return cfmt.ParseInteger(m.memory.Readable(m.arg(0), longestNumber), base)
}

// varargs implements cfmt.Arguments.
type varargs struct {
	machine *machine
	next    int
}

func (v *varargs) Next() uint32 {
	v.next++
	return v.machine.arg(v.next - 1)
}

func (v *varargs) String(address uint32) []byte {
	// A precision may discard all of it, so scanning must stop somewhere too.
	if v.machine.budget < -sliceBudget {
		return nil
	}
	return v.machine.charged(guest.UntilNUL(v.machine.memory.Readable(address, cfmt.MaxOutput)))
}

// format formats with the given argument and those after it. The result is valid until the next.
func (m *machine) format(formatArg int) []byte {
	m.varargs = varargs{m, formatArg + 1}
	format := m.boundedStringArg(formatArg, cfmt.MaxOutput)
	m.scratch = cfmt.Append(m.scratch[:0], format, &m.varargs)
	m.charge(len(format) + len(m.scratch))
	return m.scratch
}

func (m *machine) sprintf() uint32 {
	text := m.format(1)
	m.memory.SetString(m.arg(0), text)
	return uint32(len(text))
}

func (m *machine) printf() uint32 {
	text := m.format(0)
	m.emit(emu.Log{Text: strings.TrimSpace(gbk.Decode(text[:min(len(text), maxLogBytes)]))})
	return 0
}

// rand is SplitMix64, from the same seed in every run.
func (m *machine) rand() uint32 {
	m.Random += 0x9E3779B97F4A7C15
	z := m.Random
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return uint32(z^z>>31) & math.MaxInt32
}

func (m *machine) divide() uint32 {
	if m.arg(1) == 0 {
		return 0
	}
	return uint32(int32(m.arg(0)) / int32(m.arg(1)))
}

func (m *machine) remainder() uint32 {
	if m.arg(1) == 0 {
		return 0
	}
	return uint32(int32(m.arg(0)) % int32(m.arg(1)))
}
