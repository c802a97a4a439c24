package gamepack

import (
	"encoding/json"
	"strings"
	"testing"
)

const everyParameter = `{
  "version": 1, "title": " 雷电 ", "timer_floor_ms": 50, "heap_kb": 4096, "date": "2011-01-31", "screen": "176x220",
  "play_area": {"x": 0, "y": 20, "width": 176, "height": 180}
}`

func TestParametersAsPeopleWriteThem(t *testing.T) {
	want := Parameters{"雷电", Settings{TimerFloorMS: 50, HeapKB: 4096, Date: Date{2011, 1, 31}, Screen: Size{176, 220}, PlayArea: Area{Y: 20, Width: 176, Height: 180}}}
	for _, change := range [][2]string{
		{"", ""},
		{"{\n", "\ufeff{\r\n"},
		{"雷电", `雷电\u0000`},
		{`"title"`, `"Title"`},
		{"4096", `"4096"`},
		{"4096", "4096.0"},
		{"2011-01-31", "2011/1/31"},
		{"2011-01-31", "2011年1月31日"},
		{"2011-01-31", "20110131"},
		{"176x220", "176 × 220"},
		{"176x220", "１７６Ｘ２２０"},
	} {
		got, err := ParseParameters([]byte(strings.Replace(everyParameter, change[0], change[1], 1)))
		if err != nil || got != want {
			t.Errorf("with %q: got %+v, %v", change[1], got, err)
		}
	}
}

func TestParametersThatSayLittle(t *testing.T) {
	for text, want := range map[string]Settings{
		"": {}, " {}\n": {}, `{"heap_kb": null, "date": "", "play_area": null}`: {}, `{"timer_floor_ms": 0}`: {TimerFloorMS: 1},
	} {
		if got, err := ParseParameters([]byte(text)); err != nil || got != (Parameters{Settings: want}) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestBadParametersNameTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"{\"title\": \"Pok\xe9mon\"}":             "save the file with the encoding UTF-8",
		`{"heap": 1}`:                             `unknown field "heap"`,
		`{"version": 2, "new_key": 1}`:            "version 2 is newer",
		"{\n\"heap_kb\": 1,\n}":                   "line 2",
		`{"program": "/bin/sh"}`:                  "no alias",
		`{"program": "sh -c id"}`:                 "no alias",
		`{"program": "../pen"}`:                   "no alias",
		`{"program": ["sh"]}`:                     "program cannot be a JSON array",
		`{"program": "pen", "args": ["-x"]}`:      `unknown field "args"`,
		`{"command": "sh"}`:                       `unknown field "command"`,
		`{"core": "evil.so"}`:                     `unknown field "core"`,
		`{"options": {"a": [1]}}`:                 "must be a text",
		`{"options": {"a": null}}`:                "must be a text",
		`{"options": {"a": "x\ny"}}`:              "one line",
		`{"options": {"": "x"}}`:                  "needs a name",
		`{"options": {"a": 1, "a": 2}}`:           `"a" is given twice`,
		`{"options": {"a": 1, " a": 2}}`:          `"a" is given twice`,
		`{"remove_apps": "a.b"}`:                  "remove_apps cannot be a JSON string",
		`{"heap_kb": 1`:                           "cut short",
		`{} {}`:                                   "after top-level value",
		`[]`:                                      "the whole file cannot be a JSON array",
		`{"title": 1942}`:                         "title cannot be a JSON number",
		`{"heap_kb": -1}`:                         "heap_kb must be a whole number",
		`{"heap_kb": 1.5}`:                        "heap_kb must be a whole number",
		`{"heap_kb": "2 MB"}`:                     "heap_kb must be a whole number",
		`{"heap_kb": 512, "Heap_KB": 1024}`:       `"Heap_KB" is given twice`,
		`{"date": "01/02/2011"}`:                  "year, month and day",
		`{"date": "2011-02-30"}`:                  "year, month and day",
		`{"screen": "240"}`:                       "240x320",
		`{"play_area": {"x": 1}}`:                 "a width and a height",
		strings.Repeat(" ", maxParametersBytes+1): "64 KiB",
	} {
		if _, err := ParseParameters([]byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q: got %v, want %q", text, err, cause)
		}
	}
}

func TestTheAPIShowsEverySetting(t *testing.T) {
	all := Settings{
		1, 2, Date{2011, 1, 31}, Size{3, 4}, 12, Area{Width: 5, Height: 6}, true, true,
		"pen", NewOptions(map[string]string{"a": "b"}), ".Main", NewNames("c"),
	}
	want, _ := json.Marshal(all)
	if got, _ := json.Marshal(all.API()); string(got) != string(want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

// Whatever is accepted must survive being stored.
func FuzzParameters(f *testing.F) {
	f.Add([]byte(everyParameter))
	f.Add([]byte(`{"title": "a\u00a0b\ufeff"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		parameters, err := ParseParameters(data)
		if err != nil {
			return
		}
		stored, _ := json.Marshal(parameters)
		if again, err := ParseParameters(stored); err != nil || again != parameters {
			t.Errorf("%+v came back as %+v, %v", parameters, again, err)
		}
	})
}
