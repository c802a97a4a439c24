// Package apk reads what a pool needs to know of an Android app, and checks that its file is whole.
package apk

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/tilecast/tilecast/internal/zipfile"
)

const (
	manifestName     = "AndroidManifest.xml"
	maxManifestBytes = 8 << 20
	maxUnpackedBytes = 512 << 20
)

var (
	// ErrUnsigned is for an APK with no signature of any scheme.
	ErrUnsigned = errors.New("it is not signed; sign it with apksigner")
	// ErrDamaged is wrapped by the errors for an APK that is not as it was built and signed.
	ErrDamaged = errors.New("it is damaged")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// Read checks an APK against its signature, and returns its manifest. Whom to trust is left to the device.
func Read(data []byte) (Manifest, error) {
	if !zipfile.Is(data) {
		return Manifest{}, errors.New("it is not an APK")
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return Manifest{}, damaged("the archive is cut short or broken")
	}
	files, unpacked := map[string]*zip.File{}, uint64(0)
	for _, file := range archive.File {
		if files[file.Name] != nil {
			return Manifest{}, damaged("it holds %.80q twice", file.Name)
		}
		if file.UncompressedSize64 > maxUnpackedBytes-unpacked {
			return Manifest{}, fmt.Errorf("it unpacks to over %d MiB", maxUnpackedBytes>>20)
		}
		files[file.Name], unpacked = file, unpacked+file.UncompressedSize64
	}
	if files[manifestName] == nil {
		return Manifest{}, errors.New("it is not an APK: it has no " + manifestName)
	}
	if err = checkSigningBlock(data); errors.Is(err, ErrUnsigned) {
		err = checkJARSignature(archive.File, files)
	}
	if err != nil {
		return Manifest{}, err
	}
	manifest, err := readManifestFile(files[manifestName])
	if err != nil {
		return Manifest{}, err
	}
	return parseManifest(manifest)
}

func readManifestFile(file *zip.File) ([]byte, error) {
	if file.UncompressedSize64 > maxManifestBytes {
		return nil, fmt.Errorf("its %.80s has over %d MiB", file.Name, maxManifestBytes>>20)
	}
	var content bytes.Buffer
	err := unpack(&content, file)
	return content.Bytes(), err
}

func unpack(to io.Writer, file *zip.File) error {
	content, err := file.Open()
	if err == nil {
		defer content.Close()
		_, err = io.Copy(to, content)
	}
	if err != nil {
		return damaged("%.80q does not unpack", file.Name)
	}
	return nil
}
