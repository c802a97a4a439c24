package httpapi

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestReadJSONNamesWhatItDoesNotKnow(t *testing.T) {
	for body, want := range map[string]string{
		`{"disabled": true} `:         "",
		`{"disable": true}`:           `unknown field "disable"`,
		`{"limits": {"seat": 1}}`:     `unknown field "seat"`,
		`{"disabled": true} {"a": 1}`: "more than one",
		`{"disabled": true}}`:         "more than one",
		`{"disabled": "yes, please"}`: "disabled",
		``:                            "not the expected JSON",
	} {
		var into struct {
			Disabled bool `json:"disabled"`
			Limits   struct{ Seats int }
		}
		r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(body))
		r.Header.Set("Content-Type", "application/json")
		err := ReadJSON(httptest.NewRecorder(), r, 1<<10, &into)
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gave %v, want %q", body, err, want)
		}
	}
}
