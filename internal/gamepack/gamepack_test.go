package gamepack

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
)

// Digests name packages for ever, so these bytes must never change.
const stored = "tilecast package\x01" +
	"\x00\x00\x00\x7c" + `{"title":"T","timer_floor_ms":5,"date":"2011-01-02","screen":"240x320","play_area":{"x":0,"y":1,"width":200,"height":30000}}` +
	"\x00\x00\x00\x04main" +
	"\x00\x00\x00\x03a/b\x00\x00\x00\x011" +
	"\x00\x00\x00\x01c\x00\x00\x00\x00"

func TestStoredForm(t *testing.T) {
	p := Package{
		Main:       []byte("main"),
		Resources:  map[string][]byte{"c": {}, "a/b": []byte("1")},
		Parameters: Parameters{"T", Settings{TimerFloorMS: 5, Date: Date{2011, 1, 2}, Screen: Size{240, 320}, PlayArea: Area{X: 0, Y: 1, Width: 200, Height: 30000}}},
	}
	if got := string(p.Encode()); got != stored {
		t.Errorf("encoded as %q", got)
	}
	if got, err := Decode([]byte(stored)); err != nil || !reflect.DeepEqual(got, p) {
		t.Errorf("decoded as %+v, %v", got, err)
	}
}

// The released server made these from parameter files in GBK, in UTF-16 with no mark, and in GBK with a bad byte.
func TestReleasedPackagesOpenWhateverTheEncodingOfTheirFiles(t *testing.T) {
	for name, title := range map[string]string{"gbk": "雷电", "utf16": "雷电", "misread": "雷\ufffd"} {
		data, err := os.ReadFile("testdata/released-" + name + ".package")
		testenv.Must(t, err)
		p, err := Decode(data)
		if err != nil || p.Parameters.Title != title || p.Parameters.Options.Map()["名字"] != "值" || !bytes.Equal(p.Encode(), data) {
			t.Errorf("%s: got %+v, %v", name, p, err)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	for data, cause := range map[string]string{
		"MRPG":                                   "not a deployment package",
		"tilecast package\x02":                   "upgrade tilecast",
		stored[:len(stored)-1]:                   "damaged",
		stored[:len(stored)-4]:                   "damaged",
		strings.Replace(stored, "a/b", "../", 1): "damaged",
		strings.Replace(stored, "a/b", "d/b", 1): "damaged",
	} {
		if _, err := Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", data, err, cause)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(stored))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Decode(data)
		if err != nil {
			return
		}
		if again, err := Decode(p.Encode()); err != nil || !reflect.DeepEqual(again, p) {
			t.Errorf("%+v came back as %+v, %v", p, again, err)
		}
	})
}
