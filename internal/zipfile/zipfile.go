// Package zipfile opens zip and 7z archives as people make them, on any system and in any language.
package zipfile

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tilecast/tilecast/internal/textfile"
)

const (
	// MaxEntries counts files, folders and litter alike.
	MaxEntries   = 20_000
	maxNameBytes = 1024
	maxDepth     = 32
	// maxFileBytes lets sizes be added up without overflow.
	maxFileBytes = 1 << 40

	entrySignature = "PK\x01\x02"
	signature7z    = "7z\xbc\xaf"
	encryptedFlag  = 1
)

// Is reports whether data begins as a zip file does, empty or not.
func Is(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("PK\x05\x06"))
}

// OtherArchive names the format of an archive that is no zip, or returns "".
func OtherArchive(data []byte) string {
	for signature, name := range map[string]string{"Rar!": "RAR", signature7z: "7z", "\x1f\x8b": "gzip"} {
		if bytes.HasPrefix(data, []byte(signature)) {
			return name
		}
	}
	return ""
}

// IsLitter reports whether a name is hidden, or was left by a file manager or an archiver.
func IsLitter(name string) bool {
	litter := []string{"__macosx", "thumbs.db", "desktop.ini", "icon\r"}
	return strings.HasPrefix(name, ".") || slices.Contains(litter, strings.ToLower(name))
}

// Open returns an archive that lists only ordinary files, in order, under clean and distinct names
// in UTF-8; NonUTF8 marks those that were read as GBK. It inflates nothing.
// No file yields more than its header says, so callers check that size.
func Open(data []byte) (*zip.Reader, error) {
	return open(bytes.NewReader(data), int64(len(data)), bytes.Count(data, []byte(entrySignature)))
}

var errManyEntries = fmt.Errorf("the archive has over %d entries", MaxEntries)

func open(file io.ReaderAt, size int64, entries int) (*zip.Reader, error) {
	// Counted first, because the reader makes room for every entry before it returns.
	if entries > MaxEntries {
		return nil, errManyEntries
	}
	archive, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, errors.New("the zip is damaged or cut short")
	}
	byName := map[string]*zip.File{}
	for _, file := range archive.File {
		file.NonUTF8 = !utf8.ValidString(file.Name)
		name := strings.ReplaceAll(textfile.DecodeName(file.Name), `\`, "/")
		if err := checkName(name); err != nil {
			return nil, err
		}
		file.Name = path.Clean(name)
		if strings.HasSuffix(name, "/") || !file.Mode().IsRegular() || file.Name == "." {
			continue
		}
		if err := checkReadable(file); err != nil {
			return nil, err
		}
		if twin := byName[file.Name]; twin != nil && (twin.CRC32 != file.CRC32 || twin.UncompressedSize64 != file.UncompressedSize64) {
			return nil, fmt.Errorf("the archive holds two different files named %q", file.Name)
		}
		byName[file.Name] = file
	}
	// The reader indexes its files on first use, so it serves these names as an fs.FS.
	archive.File = nil
	for name, file := range byName {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if byName[dir] != nil {
				return nil, fmt.Errorf("%q is both a file and a folder in the archive", dir)
			}
		}
		archive.File = append(archive.File, file)
	}
	slices.SortFunc(archive.File, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	return archive, nil
}

func checkName(name string) error {
	parts, clean := strings.Split(name, "/"), path.Clean(name)
	hasDrive := len(clean) > 1 && clean[1] == ':'
	switch {
	case len(name) > maxNameBytes || len(parts) > maxDepth:
		return fmt.Errorf("the name %.40q... in the archive has over %d bytes or %d folders", name, maxNameBytes, maxDepth)
	case strings.HasPrefix(name, "/") || hasDrive || slices.Contains(parts, ".."):
		return fmt.Errorf("the name %q reaches outside the archive", name)
	// A Mac keeps a folder's icon in a file of this name.
	case strings.ContainsFunc(strings.TrimSuffix(name, "Icon\r"), unicode.IsControl):
		return fmt.Errorf("the name %q in the archive holds a control character", name)
	}
	return nil
}

func checkReadable(file *zip.File) error {
	switch {
	case file.Flags&encryptedFlag != 0:
		return fmt.Errorf("%q needs a password; make the zip without one", file.Name)
	case file.Method != zip.Store && file.Method != zip.Deflate:
		return fmt.Errorf("%q is compressed by method %d; make the zip with the usual one, Deflate", file.Name, file.Method)
	case file.UncompressedSize64 > maxFileBytes:
		return fmt.Errorf("%q claims to hold over a terabyte", file.Name)
	}
	return nil
}

// Size is the number of bytes that the files unpack to.
func Size(files []*zip.File) int64 {
	var size int64
	for _, file := range files {
		size += int64(file.UncompressedSize64)
	}
	return size
}
