package apk

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/androidbed"
)

func TestEachSigningSchemeIsRead(t *testing.T) {
	// apksigner signed these with all schemes, v2 and RSA, v1 alone, and v3 alone.
	for file, name := range map[string]string{"one": "one", "two": "two", "three": "three", "one-2": "one"} {
		const launcher = "org.example.emulator.Main$Screen"
		want := Manifest{
			Package: "org.example." + name, Permissions: []string{"android.permission.INTERNET"},
			Activities: []string{"org.example." + name + ".Settings", launcher}, Launcher: launcher,
		}
		if got, err := Read(androidbed.APK(file)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", file, got, err)
		}
	}
}

func TestAChangeToAnySignedByteIsFound(t *testing.T) {
	data := androidbed.APK("two-2")
	blockEnd := bytes.Index(data, []byte(blockMagic)) + len(blockMagic)
	blockAt := blockEnd - 8 - int(binary.LittleEndian.Uint64(data[blockEnd-24:]))
	// The signature is the block's first pair, and padding follows.
	paddingAt := blockAt + 16 + int(binary.LittleEndian.Uint64(data[blockAt+8:]))
	for i := 0; i < len(data); i += 7 {
		if i >= paddingAt && i < blockEnd-24 {
			continue
		}
		data[i] ^= 1
		if _, err := Read(data); err == nil {
			t.Errorf("a change to byte %d of %d passes", i, len(data))
		}
		data[i] ^= 1
	}
}

// repack writes an APK again as an archiver would, with files changed, added, or if nil left out.
func repack(t testing.TB, name string, changes map[string][]byte) []byte {
	t.Helper()
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	var err error
	for _, file := range open(t, name).File {
		if _, changed := changes[file.Name]; !changed {
			err = errors.Join(err, writer.Copy(file))
		}
	}
	for name, content := range changes {
		if content != nil {
			file, _ := writer.Create(name)
			_, _ = file.Write(content)
		}
	}
	if err = errors.Join(err, writer.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func open(t testing.TB, name string) *zip.Reader {
	t.Helper()
	data := androidbed.APK(name)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	testenv.Must(t, err)
	return archive
}

func TestBadAPKsAreRefusedWithTheCause(t *testing.T) {
	for _, c := range []struct {
		data []byte
		want string
	}{
		{[]byte("MRPG"), "it is not an APK"},
		{repack(t, "three", map[string][]byte{manifestName: nil}), "it has no AndroidManifest.xml"},
		{androidbed.APK("unsigned"), "it is not signed"},
		{repack(t, "two", nil), "it is not signed"},
		{repack(t, "one", nil), "it was repacked after it was signed"},
		{androidbed.APK("one")[:8000], "cut short"},
		{repack(t, "three", map[string][]byte{"assets/app": {1}}), `"assets/app" was changed after it was signed`},
		{repack(t, "three", map[string][]byte{"extra": {1}}), `"extra" was added after it was signed`},
		{repack(t, "three", map[string][]byte{"assets/app": nil}), "files were taken out"},
	} {
		_, err := Read(c.data)
		testenv.WantError(t, err, c.want)
	}
}

func TestStringsMayBeInUTF8(t *testing.T) {
	long := strings.Repeat("é", 100)
	head := slices.Concat([]byte{2, 0, 0, 0}, make([]byte, 4), []byte{0, 1, 0, 0}, []byte{36, 0, 0, 0}, make([]byte, 4))
	body := slices.Concat([]byte{0, 0, 0, 0, 5, 0, 0, 0}, []byte("\x02\x02ab\x00"), []byte("\x64\x80\xc8"+long+"\x00"))
	pool := stringPool{head: newCursor(head), body: newCursor(body)}
	if got := []string{pool.at(0), pool.at(1), pool.at(2)}; !slices.Equal(got, []string{"ab", long, ""}) {
		t.Errorf("the strings are %q", got)
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"one", "two", "three", "one-2"} {
		f.Add(androidbed.APK(name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = checkSigningBlock(data)
		if manifest, err := Read(data); err == nil && !strings.HasPrefix(manifest.Package, "org.example.") {
			t.Errorf("%q was never signed", manifest.Package)
		}
	})
}

func FuzzManifests(f *testing.F) {
	for _, name := range []string{manifestName, jarManifestName} {
		data, err := fs.ReadFile(open(f, "three"), name)
		testenv.Must(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := parseManifest(data); err == nil && (m.Package == "" || m.Launcher != "" && !slices.Contains(m.Activities, m.Launcher)) {
			t.Errorf("read %+v", m)
		}
		for name, entry := range parseJARManifest(string(data)) {
			if name == "" || !entry.hash.Available() {
				t.Errorf("read %q as %+v", name, entry)
			}
		}
	})
}
