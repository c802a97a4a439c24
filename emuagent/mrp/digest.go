package mrp

import (
	"crypto/md5"
	"encoding"
	"hash"
	"hash/crc32"
)

// An MD5 in progress lives in the game's own 88 bytes, so the host keeps nothing. They hold the
// state as crypto/md5 marshals it, a form that Go keeps stable, less the mark that it starts with.
const (
	md5StateSize = 88
	md5Mark      = "md5\x01"
)

func (m *machine) storeMD5(address uint32, digest hash.Hash) {
	state, err := digest.(encoding.BinaryAppender).AppendBinary(m.scratch[:0])
	if err != nil {
		m.fail("storing an MD5: %w", err)
		return
	}
	m.scratch = state
	m.memory.Write(address, state[len(md5Mark):])
}

func (m *machine) loadMD5(address uint32) hash.Hash {
	m.charge(md5StateSize)
	digest := md5.New()
	m.scratch = append(append(m.scratch[:0], md5Mark...), m.memory.Readable(address, md5StateSize)...)
	if err := digest.(encoding.BinaryUnmarshaler).UnmarshalBinary(m.scratch); err != nil {
		m.fail("it passed an MD5 state at %#x, which is outside memory", address)
	}
	return digest
}

func (m *machine) md5Init() uint32 {
	m.storeMD5(m.arg(0), md5.New())
	return ok
}

func (m *machine) md5Add() uint32 {
	digest, data := m.loadMD5(m.arg(0)), m.memory.Readable(m.arg(1), m.arg(2))
	m.charge(len(data) / 4)
	digest.Write(data)
	m.storeMD5(m.arg(0), digest)
	return ok
}

func (m *machine) md5End() uint32 {
	m.memory.Write(m.arg(1), m.loadMD5(m.arg(0)).Sum(m.scratch[:0]))
	return ok
}

// crc32 keeps a running value, which a null pointer resets.
func (m *machine) crc32() uint32 {
	if m.arg(0) == 0 {
		m.App.CRC = 0
	} else {
		m.App.CRC = crc32.Update(m.App.CRC, crc32.IEEETable, m.readable(m.arg(0), m.arg(1)))
	}
	return m.App.CRC
}
