package vfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
)

func write(f *FS, name, text string) error {
	handle, err := f.Open(name, true, true)
	if err != nil {
		return err
	}
	return errors.Join(f.Write(handle, []byte(text)), f.Close(handle))
}

func wantErr(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("the error is %v, want %v", got, want)
	}
}

func wantSaves(t *testing.T, f *FS, want map[string]string) {
	t.Helper()
	if !maps.EqualFunc(f.Saves(), want, func(got []byte, want string) bool { return string(got) == want }) {
		t.Fatalf("the saves are %q, want %q", f.Saves(), want)
	}
}

func TestNames(t *testing.T) {
	f := New(nil, 100)
	for name, want := range map[string]string{
		`Game\Save.dat`: "Game/Save.dat", "/a//b/./c/": "a/b/c", "C:/MythRoad/存档": "存档", "": ".",
		"../x": "@c/x", "../../../../etc/passwd": "@c/etc/passwd", `B:\mythroad\x`: "@b/mythroad/x", "@b/x": "@b/x",
		"c:/mythroad2": "@c/mythroad2", "a\nb": "", "ab:c": "", "\xFF": "", strings.Repeat("n", 300): "",
		"x:/" + strings.Repeat("n", 250): "",
	} {
		if got, ok := f.StoredName(name); got != want || ok != (want != "") {
			t.Errorf("%q is stored as %q, want %q", name, got, want)
		}
	}
}

func TestSavesComeBackWhereTheyWere(t *testing.T) {
	f := New(nil, 100)
	wantErr(t, f.ChangeDir("x:"), nil)
	wantErr(t, errors.Join(write(f, "hidden", "1"), write(f, "c:/mythroad/A/b", "2")), nil)
	f = New(f.Saves(), 100)
	hidden, _ := f.Contents("X:/HIDDEN")
	b, _ := f.Contents("a/B")
	if string(hidden) != "1" || string(b) != "2" || !f.IsDir("a") || f.IsDir("a/b") || f.Changed {
		t.Errorf("the files are %q", f.Saves())
	}
}

func TestLayersAreNeverChanged(t *testing.T) {
	shared := []byte("upper")
	f := New(nil, 100, NewLayer(map[string][]byte{"a": shared, "b": shared}), NewLayer(map[string][]byte{"A": []byte("lower")}))
	wantErr(t, write(f, "a", "up"), nil)
	wantSaves(t, f, nil) // It wrote what was there.
	wantErr(t, write(f, "a", "UP"), nil)
	wantErr(t, f.Rename("b", "c"), nil)
	wantErr(t, write(f, "c", "s"), nil)
	wantSaves(t, f, map[string]string{"a": "UPper", "c": "spper"})
	wantErr(t, f.Remove("a"), nil)
	wantErr(t, f.Remove("a"), fs.ErrNotExist)
	wantErr(t, f.Remove("b"), fs.ErrNotExist)
	wantErr(t, write(f, "a", "new"), nil)
	wantSaves(t, f, map[string]string{"a": "new", "c": "spper"})
	if string(shared) != "upper" {
		t.Errorf("the layer now holds %q", shared)
	}
}

func TestPositions(t *testing.T) {
	f := New(map[string][]byte{"a": []byte("abc")}, 100)
	writer, _ := f.Open("a", true, true)
	reader, _ := f.Open("a", false, false)
	if at, err := f.SetPosition(writer, 2, io.SeekEnd); at != 5 || err != nil {
		t.Fatal(at, err)
	}
	wantErr(t, f.Write(writer, []byte("z")), nil)
	wantErr(t, f.Write(reader, []byte("z")), fs.ErrPermission)
	_, err := f.SetPosition(reader, -1, io.SeekCurrent)
	wantErr(t, err, fs.ErrInvalid)
	for _, want := range []string{"abc\x00", "\x00z", ""} {
		if got, err := f.Read(reader, 4); string(got) != want || err != nil {
			t.Errorf("read %q and %v, want %q", got, err, want)
		}
	}
	wantErr(t, f.Remove("a"), nil)
	wantErr(t, f.Write(writer, []byte("z")), fs.ErrNotExist)
	wantErr(t, f.Close(writer), nil)
	wantErr(t, f.Close(writer), fs.ErrClosed)
}

func TestQuota(t *testing.T) {
	f := New(map[string][]byte{"old": []byte("1234567")}, 5, NewLayer(map[string][]byte{"big": []byte("123456")}))
	wantErr(t, write(f, "old", "x"), nil) // Over the quota already, but no larger.
	wantErr(t, write(f, "old", "12345678"), ErrFull)
	wantErr(t, f.Remove("old"), nil)
	wantErr(t, write(f, "big", "x"), ErrFull)
	wantErr(t, f.Rename("big", "b"), ErrFull)
	wantErr(t, errors.Join(write(f, "a", "123"), write(f, "b", "45"), f.Rename("b", "a"), write(f, "c", "678")), nil)
	wantSaves(t, f, map[string]string{"a": "45", "c": "678"})

	handle, _ := f.Open("a", true, false)
	_, err := f.SetPosition(handle, 1<<31-1, io.SeekStart)
	wantErr(t, errors.Join(err, f.Write(handle, []byte("x"))), ErrFull)
}

func TestCountsAreLimited(t *testing.T) {
	for name, test := range map[string]struct {
		limit int
		add   func(f *FS, name string) error
	}{
		"files":    {MaxEntries, func(f *FS, name string) error { return write(f, name, "") }},
		"dirs":     {MaxEntries, (*FS).MakeDir},
		"handles":  {MaxHandles, func(f *FS, _ string) error { _, err := f.Open("a", false, true); return err }},
		"searches": {MaxHandles, func(f *FS, _ string) error { _, err := f.StartSearch(""); return err }},
	} {
		f, n := New(nil, 100), 0
		for n <= test.limit && test.add(f, fmt.Sprint(n)) == nil {
			n++
		}
		if n != test.limit {
			t.Errorf("%d %s were allowed, want %d", n, name, test.limit)
		}
	}
}

func TestDirectories(t *testing.T) {
	f := New(map[string][]byte{"Zed": nil, "@x/secret": nil, "dir/one": nil}, 100, NewLayer(map[string][]byte{"dir/two": nil, "b": nil}))
	wantErr(t, errors.Join(f.MakeDir("Empty"), f.MakeDir("empty"), f.MakeDir("dir")), nil)
	wantErr(t, f.MakeDir("b"), fs.ErrInvalid)
	wantErr(t, write(f, "dir", "x"), fs.ErrInvalid)
	for dir, want := range map[string][]string{"": {"b", "dir", "Empty", "Zed"}, "DIR/": {"one", "two"}, "empty": nil, "x:/": {"secret"}} {
		search, err := f.StartSearch(dir)
		var got []string
		for name := f.NextName(search); name != ""; name = f.NextName(search) {
			got = append(got, name)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q lists %q and %v, want %q", dir, got, err, want)
		}
	}
	wantErr(t, f.RemoveDir("dir"), fs.ErrInvalid)
	wantErr(t, f.RemoveDir("empty"), nil)
	_, err := f.StartSearch("empty")
	wantErr(t, err, fs.ErrNotExist)
}
