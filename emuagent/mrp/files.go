package mrp

import (
	"errors"
	"io/fs"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/gbk"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/vfs"
	"github.com/tilecast/tilecast/proto/playpb"
)

// The bits of open's mode. None truncates.
const modeWrite, modeReadWrite, modeCreate = 2, 4, 8

// What fileKind returns.
const kindFile, kindDirectory, kindAbsent = 1, 2, 8

// pathArg reads one byte more than a path may have, so that one too long is refused, not cut.
func (m *machine) pathArg(i int) string {
	path := m.boundedStringArg(i, vfs.MaxPathBytes+1)
	m.charge(costOfPath + len(path))
	return gbk.Decode(path)
}

// changeStatus is status for a call that can meet the quota.
func (m *machine) changeStatus(err error) uint32 {
	if errors.Is(err, vfs.ErrFull) {
		m.notify(playpb.NoticeKind_NOTICE_KIND_SAVES_FULL)
	}
	return status(err)
}

func (m *machine) reportMissing(path string) {
	if name, valid := m.files.StoredName(path); valid {
		m.emit(emu.FileMissing{Name: name})
	}
}

// open returns 0 when it fails, unlike the other calls.
func (m *machine) open() uint32 {
	path, mode := m.pathArg(0), m.arg(1)
	handle, err := m.files.Open(path, mode&(modeWrite|modeReadWrite|modeCreate) != 0, mode&modeCreate != 0)
	if errors.Is(err, fs.ErrNotExist) {
		m.reportMissing(path)
	}
	m.changeStatus(err)
	return handle
}

func (m *machine) closeFile() uint32 { return status(m.files.Close(m.arg(0))) }

func (m *machine) fileKind() uint32 {
	path := m.pathArg(0)
	if _, isFile := m.files.Contents(path); isFile {
		return kindFile
	}
	if m.files.IsDir(path) {
		return kindDirectory
	}
	m.reportMissing(path)
	return kindAbsent
}

func (m *machine) fileLength() uint32 {
	path := m.pathArg(0)
	contents, found := m.files.Contents(path)
	if !found {
		m.reportMissing(path)
		return failed
	}
	return uint32(len(contents))
}

func (m *machine) read() uint32 {
	data, err := m.files.Read(m.arg(0), m.arg(2))
	if err != nil {
		return failed
	}
	m.memory.Write(m.arg(1), data)
	return uint32(len(data))
}

func (m *machine) write() uint32 {
	data := m.memory.Readable(m.arg(1), m.arg(2))
	if uint32(len(data)) != m.arg(2) || m.changeStatus(m.files.Write(m.arg(0), data)) != ok {
		return failed
	}
	return uint32(len(data))
}

func (m *machine) seek() uint32 {
	_, err := m.files.SetPosition(m.arg(0), int32(m.arg(1)), int(m.arg(2)))
	return status(err)
}

func (m *machine) remove() uint32 { return m.changeStatus(m.files.Remove(m.pathArg(0))) }
func (m *machine) rename() uint32 { return m.changeStatus(m.files.Rename(m.pathArg(0), m.pathArg(1))) }
func (m *machine) mkdir() uint32  { return m.changeStatus(m.files.MakeDir(m.pathArg(0))) }
func (m *machine) rmdir() uint32  { return status(m.files.RemoveDir(m.pathArg(0))) }

// findStart gives an empty first name for an empty directory.
func (m *machine) findStart() uint32 {
	search, err := m.files.StartSearch(m.pathArg(0))
	if err != nil {
		return failed
	}
	m.listNext(search)
	return search
}

func (m *machine) findNext() uint32 { return m.listNext(m.arg(0)) }

func (m *machine) findStop() uint32 { return status(m.files.StopSearch(m.arg(0))) }

// listNext writes the next name of a search to the buffer that arguments 1 and 2 describe.
func (m *machine) listNext(search uint32) uint32 {
	name := gbk.Encode(m.files.NextName(search))
	if size := m.arg(2); size > 0 {
		m.memory.SetString(m.arg(1), name[:min(uint32(len(name)), size-1)])
	}
	if len(name) == 0 {
		return failed
	}
	return ok
}

// changeDir serves the extension code for the working directory, by its input's first letter.
func (m *machine) changeDir() uint32 {
	switch path := m.pathArg(1); {
	case path == "":
		return failed
	case path[0]|0x20 == 'y':
		dir := gbk.Encode(m.files.Dir)
		m.memory.SetString(bufferDir, dir)
		return m.output(bufferDir, len(dir))
	case path[0]|0x20 == 'z':
		return status(m.files.ChangeDir(vfs.Home))
	case path[0]|0x20 == 'x':
		return status(m.files.ChangeDir("x:/")) // A phone hides this area from its owner.
	case len(path) == 1:
		return status(m.files.ChangeDir(path + ":/"))
	default:
		return status(m.files.ChangeDir(path))
	}
}
