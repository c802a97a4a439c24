package tariff

import (
	"strings"
	"testing"
)

func TestPrices(t *testing.T) {
	for _, c := range []struct {
		text, number   string
		messages, want int
	}{
		{"", "10668001", 2, 400},
		{"1066=100", "10668001", 2, 200},
		{"1066=100, 10668=50\n106680019=1", "10668001", 1, 50},
		{"\ufeff1065=1，１０６６＝１００\r\n", "10668001", 1, 100},
		{"1066=100", "1065", 1, 200},
		{"1066=100,*=30", "", 3, 90},
	} {
		parsed, err := Parse(c.text)
		if got := parsed.Price(c.number, c.messages); err != nil || got != c.want {
			t.Errorf("%+v: got %d (error %v)", c, got, err)
		}
	}
	if got := Default.Price("106633552", 1); got != 200 {
		t.Errorf("by default a message costs %d fen", got)
	}
}

func TestErrorsNameTheEntry(t *testing.T) {
	for text, want := range map[string]string{
		"1066": `"1066"`, "=5": `"=5"`, "1x6=5": `"1x6=5"`, "1=0": `"1=0"`, "1=-2": `"1=-2"`, "1=2.5": `"1=2.5"`,
		"1=100001": "100000", "*=1 *=2": "* twice",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("1066=100,*=30", "10668001")
	f.Fuzz(func(t *testing.T, text, number string) {
		parsed, _ := Parse(text)
		if fen := parsed.Price(number, 1); fen < 1 || fen > maxFen {
			t.Errorf("a message costs %d fen", fen)
		}
	})
}
