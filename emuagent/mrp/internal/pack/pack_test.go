package pack

import (
	"bytes"
	"compress/gzip"
	"errors"
	"iter"
	"slices"
	"testing"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/pack/packtest"
)

var sample = []packtest.Member{
	{Name: "a", Data: []byte("first")},
	{Name: "empty"},
	{Name: "a", Data: []byte("second")},
	{Name: "b.bmp", Data: packtest.Gzip(bytes.Repeat([]byte("pixels"), 100))},
}

func list(members iter.Seq2[Member, error]) (names []string, err error) {
	for member, err := range members {
		if err != nil {
			return names, err
		}
		names = append(names, string(member.Name))
	}
	return names, nil
}

func TestListsEveryKindOfPackage(t *testing.T) {
	indexed := packtest.Build("x.mrp", sample...)
	for kind, members := range map[string]iter.Seq2[Member, error]{
		"index":        Members(indexed),
		"records":      Records(indexed),
		"has no index": Members(packtest.BuildBare(sample...)),
	} {
		if names, err := list(members); err != nil || !slices.Equal(names, []string{"a", "empty", "a", "b.bmp"}) {
			t.Errorf("%s: %q, %v", kind, names, err)
		}
		if member, _, _ := Find(members, []byte("a")); string(member.Stored) != "first" {
			t.Errorf("%s: of two members with one name, found %q", kind, member.Stored)
		}
		if _, _, found := Find(members, []byte("A")); found {
			t.Errorf("%s: names ignore case", kind)
		}
	}
}

func TestEveryTruncationIsNoticed(t *testing.T) {
	data := packtest.Build("x.mrp", sample...)
	for n := range data {
		if _, err := list(Members(data[:n])); err == nil {
			t.Fatalf("the first %d of %d bytes were accepted", n, len(data))
		}
	}
}

func TestHeader(t *testing.T) {
	data := packtest.Build("gld.mrp", sample...)
	copy(data[28:], "\xC0\xD7\xB5\xE71944")
	copy(data[88:], "vendor")
	copy(data[128:], "words")
	copy(data[192:], "\x00\x00\x03\xE8\x00\x00\x00\x07")
	want := Header{FileName: "gld.mrp", Title: "雷电1944", Vendor: "vendor", Description: "words", AppID: 1000, AppVersion: 7}
	if got := ReadHeader(data); got != want {
		t.Errorf("got %+v", got)
	}
	if got := ReadHeader(packtest.BuildBare(sample...)); got != (Header{}) {
		t.Errorf("records were read as a header: %+v", got)
	}
}

func TestInflate(t *testing.T) {
	text := bytes.Repeat([]byte("some text "), 1000)
	plain := packtest.Gzip(text)
	wrongTrailer := append(bytes.Clone(plain[:len(plain)-8]), "\x01\x02\x03\x04\xFF\xFF\xFF\xFF"...)
	var named bytes.Buffer
	w := gzip.NewWriter(&named)
	w.Header = gzip.Header{Name: "name", Comment: "comment", Extra: []byte("extra")}
	if _, err := w.Write(text); err != nil || w.Close() != nil {
		t.Fatal(err)
	}

	for name, stored := range map[string][]byte{"stored": text, "gzip": plain, "wrong trailer": wrongTrailer, "named": named.Bytes()} {
		if got, err := Inflate(stored, len(text)); err != nil || !bytes.Equal(got, text) {
			t.Errorf("%s: %d bytes, %v", name, len(got), err)
		}
		if _, err := Inflate(stored, len(text)-1); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: past the limit, the error is %v", name, err)
		}
	}
	if _, err := Inflate(plain[:len(plain)/2], len(text)); err == nil || errors.Is(err, ErrTooLarge) {
		t.Errorf("half a stream gave %v", err)
	}
}

func FuzzPackage(f *testing.F) {
	f.Add(packtest.Build("x.mrp", sample...))
	f.Add(packtest.BuildBare(sample...))
	f.Fuzz(func(t *testing.T, data []byte) {
		const limit = 1 << 12
		ReadHeader(data)
		for _, members := range []iter.Seq2[Member, error]{Members(data), Records(data)} {
			for member, err := range members {
				if err != nil {
					break
				}
				if !bytes.HasPrefix(data[member.Offset:], member.Stored) {
					t.Fatalf("member %q is not at its offset", member.Name)
				}
				if out, _ := Inflate(member.Stored, limit); len(out) > limit+1 {
					t.Fatalf("member %q inflated to %d bytes", member.Name, len(out))
				}
			}
		}
	})
}
