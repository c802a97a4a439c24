package mrp

import (
	"iter"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/gbk"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/pack"
)

const romPackages = 50

// The modes of readMember. Any other reads the member into a new block.
const memberExists, memberInPlace = 1, 2

// currentPackage lists the package that the game names at this moment: a file, or one in
// memory. For the latter it also returns the address.
func (m *machine) currentPackage() (members iter.Seq2[pack.Member, error], address uint32) {
	var length uint32
	switch name := m.name(varPackageName); {
	case len(name) > 0 && name[0] == '$':
		address, length = m.memory.Word(varRAMPackage), m.memory.Word(varRAMPackageLength)
	case len(name) > 1 && name[0] == '*' && name[1]-'A' < romPackages:
		address = m.memory.Word(varROMPackages + 4*uint32(name[1]-'A'))
		length = m.memory.Word(address + 8)
	default:
		m.charge(costOfPath)
		data, _ := m.files.Contents(gbk.Decode(name))
		return pack.Members(data), 0
	}
	return pack.Records(m.memory.Readable(address, length)), address
}

func (m *machine) readMember() uint32 {
	members, address := m.currentPackage()
	member, visited, found := pack.Find(members, m.boundedStringArg(0, nameSize))
	m.charge(2 * visited)
	switch mode := m.arg(2); {
	case !found:
		return 0
	case mode == memberExists:
		return 1
	case mode == memberInPlace && address != 0:
		m.memory.SetWords(m.arg(1), uint32(len(member.Stored)))
		return address + member.Offset
	}

	contents, err := pack.Inflate(member.Stored, m.Settings.HeapBytes)
	m.chargeInflation(len(member.Stored), len(contents))
	if err != nil {
		return 0
	}
	m.memory.SetWords(m.arg(1), uint32(len(contents)))
	return m.allocCopy(contents)
}

func (m *machine) registerROMPackage() uint32 {
	index := m.arg(2)
	if index >= romPackages {
		return failed
	}
	m.memory.SetWords(varROMPackages+4*index, m.arg(0))
	return ok
}

// inflate takes its arguments from variables, and leaves its results in them.
func (m *machine) inflate() uint32 {
	position, output := m.memory.Word(varInflatePosition), m.memory.Word(varInflateOutput)
	stream := m.memory.From(m.memory.Word(varInflateInput) + position)
	contents, used, err := pack.InflateStream(stream, min(len(m.memory.From(output)), m.Settings.HeapBytes))
	m.chargeInflation(used, len(contents))
	if err != nil {
		return failed
	}
	m.memory.Write(output, contents)
	m.memory.SetWords(varInflatePosition, position+uint32(used), uint32(len(contents)))
	return ok
}

func (m *machine) chargeInflation(in, out int) { m.charge(500 + 2*in + out/2) }
