package autoscale

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/proto/api"
)

func TestEveryWordingReadsBackAsItsCode(t *testing.T) {
	field, _ := reflect.TypeFor[api.Phrase]().FieldByName("Code")
	if listed := slices.Sorted(strings.SplitSeq(field.Tag.Get("enum"), ",")); !slices.Equal(listed, slices.Sorted(maps.Keys(wordings))) {
		t.Errorf("the API lists the codes %q, and the console translates those", listed)
	}
	for code, wording := range wordings {
		var values []any
		var shown []string
		for _, kind := range placeholder.FindAllString(wording, -1) {
			values = append(values, map[string]any{"%d": 12, "%n": 1, "%t": 90 * time.Second, "%s": "机房-1"}[kind])
			shown = append(shown, map[string]string{"%d": "12", "%n": "1", "%t": "90", "%s": "机房-1"}[kind])
		}
		if got := phrasesOf(say(code, values...)); len(got) != 1 || got[0].Code != code || !slices.Equal(got[0].Values, shown) {
			t.Errorf("%q reads back as %v", say(code, values...), got)
		}
	}
	for reason, want := range map[string]string{
		"3 in the queue, with 8 of 8 seats in use, and 4 more seats are coming, but the maximum is 2 nodes": "[{queue_long [3 8 8]} {seats_coming [4]} {but_maximum [2]}]",
		"3 in the queue, and something else": "[]",
	} {
		if got := fmt.Sprint(phrasesOf(reason)); got != want {
			t.Errorf("%q reads back as %s", reason, got)
		}
	}
}
