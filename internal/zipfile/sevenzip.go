package zipfile

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/bodgit/sevenzip"
	"github.com/stangelandcl/ppmd"
	"github.com/ulikunitz/xz/lzma"
)

// Is7z reports whether data begins as a 7z archive does.
func Is7z(data []byte) bool { return bytes.HasPrefix(data, []byte(signature7z)) }

// Unpack is Open for a zip or a 7z. It returns a TooLargeError if the files have over limit bytes together.
func Unpack(data []byte, limit int64) (*zip.Reader, error) {
	if Is7z(data) {
		return open7z(data, limit)
	}
	archive, err := Open(data)
	if err == nil && Size(archive.File) > limit {
		return nil, TooLargeError{Size(archive.File)}
	}
	return archive, err
}

// TooLargeError has the size that an archive would unpack to.
type TooLargeError struct{ Bytes int64 }

func (e TooLargeError) Error() string { return fmt.Sprintf("the archive unpacks to %d bytes", e.Bytes) }

// open7z copies the files into a zip, so that both kinds of archive keep the same rules.
// Most 7z archives are one stream, which can only be read in order.
func open7z(data []byte, limit int64) (*zip.Reader, error) {
	archive, err := sevenzip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, explain7z(err)
	}
	if len(archive.File) > MaxEntries {
		return nil, errManyEntries
	}
	var size int64
	for _, file := range archive.File {
		size += int64(min(file.UncompressedSize, maxFileBytes))
	}
	if size > limit {
		return nil, TooLargeError{size}
	}
	var copied bytes.Buffer
	copied.Grow(int(size) + len(archive.File)<<8)
	into := zip.NewWriter(&copied)
	for _, file := range archive.File {
		if err := checkName(file.Name); err != nil {
			return nil, err
		}
		if !file.Mode().IsRegular() {
			continue
		}
		if err := copyFile(into, file); err != nil {
			return nil, explain7z(err)
		}
	}
	if err := into.Close(); err != nil {
		return nil, err
	}
	return open(bytes.NewReader(copied.Bytes()), int64(copied.Len()), len(archive.File))
}

func copyFile(into *zip.Writer, file *sevenzip.File) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	entry, err := into.CreateHeader(&zip.FileHeader{Name: file.Name})
	if err != nil {
		return err
	}
	// The library leaves this check to its caller. An archive may have no checksums.
	sum := crc32.NewIEEE()
	if _, err = io.Copy(io.MultiWriter(entry, sum), content); err == nil && file.CRC32 != 0 && file.CRC32 != sum.Sum32() {
		return zip.ErrChecksum
	}
	return err
}

func explain7z(err error) error {
	for _, cause := range []error{errPassword, errLargeModel} {
		if errors.Is(err, cause) {
			return cause
		}
	}
	// The library does not export this error.
	if strings.Contains(err.Error(), "unsupported compression algorithm") {
		return errors.New("the 7z archive is compressed by a method that tilecast does not read; make it with the usual one, LZMA2")
	}
	return errors.New("the 7z archive is damaged or cut short, or is one part of several")
}

const (
	// maxDictionary is all that a stream within any caller's limit can refer back to.
	maxDictionary = 64 << 20
	// maxModel is what PPMd takes at 7-Zip's highest level.
	maxModel = 256 << 20
)

var (
	errPassword   = errors.New("the 7z archive needs a password; make it without one")
	errLargeModel = fmt.Errorf("the 7z archive takes over %d MiB of memory to unpack; make it with the usual method, LZMA2", maxModel>>20)
)

// The library's own decoders take as much memory as an archive asks for, which may be 4 GiB.
func init() {
	register("\x21", 1, func(_ []byte, size uint64, packed io.Reader) (io.Reader, error) {
		return lzma.Reader2Config{DictCap: dictionaryFor(size)}.NewReader2(packed)
	})
	register("\x03\x01\x01", 5, func(properties []byte, size uint64, packed io.Reader) (io.Reader, error) {
		header := binary.LittleEndian.AppendUint32([]byte{properties[0]}, uint32(dictionaryFor(size)))
		return lzma.NewReader(io.MultiReader(bytes.NewReader(binary.LittleEndian.AppendUint64(header, size)), packed))
	})
	register("\x03\x04\x01", 5, func(properties []byte, size uint64, packed io.Reader) (io.Reader, error) {
		memory := binary.LittleEndian.Uint32(properties[1:])
		if memory > maxModel {
			return nil, errLargeModel
		}
		model, err := ppmd.NewH7zReader(packed, int(properties[0]), int(memory), int(size))
		return ppmdReader{&model}, err
	})
	sevenzip.RegisterDecompressor([]byte("\x06\xf1\x07\x01"), func([]byte, uint64, []io.ReadCloser) (io.ReadCloser, error) {
		return nil, errPassword
	})
}

func dictionaryFor(size uint64) int { return int(max(min(size, maxDictionary), lzma.MinDictCap)) }

func register(method string, propertyBytes int, decode func(properties []byte, size uint64, packed io.Reader) (io.Reader, error)) {
	sevenzip.RegisterDecompressor([]byte(method), func(properties []byte, size uint64, packed []io.ReadCloser) (io.ReadCloser, error) {
		if len(properties) != propertyBytes || len(packed) != 1 {
			return nil, zip.ErrFormat
		}
		content, err := decode(properties, size, packed[0])
		return io.NopCloser(content), err
	})
}

// ppmdReader turns the panic with which the decoder meets damage into an error.
type ppmdReader struct{ model io.Reader }

func (r ppmdReader) Read(p []byte) (n int, err error) {
	defer func() {
		if recover() != nil {
			err = zip.ErrFormat
		}
	}()
	return r.model.Read(p)
}
