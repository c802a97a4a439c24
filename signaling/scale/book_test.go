package scale

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
)

func claim(t *testing.T, d *db.DB) (*book, ledger) {
	t.Helper()
	b, stored, err := claimBook(t.Context(), d)
	if err != nil {
		t.Fatal(err)
	}
	return b, stored
}

func TestTheBook(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		ctx := t.Context()
		first, _ := claim(t, d)
		written := ledger{Version: 1, Wanted: new(3), NodeSeats: 50, GrownAt: noon, Departures: map[string]departure{"a": {draining, noon}}}
		decisions := slices.Repeat([]decision{{Time: noon, Action: actDrain, Nodes: []string{"a"}, From: 4, To: 3, Reason: "low"}}, keptDecisions+2)
		last := &decisions[len(decisions)-1]
		if err := errors.Join(first.write(ctx, written, decisions), first.noteFailure(ctx, last.ID, errors.New("no\x00\xff"))); err != nil {
			t.Fatal(err)
		}

		second, read := claim(t, d)
		if !reflect.DeepEqual(read, written) {
			t.Errorf("the next leader read %+v", read)
		}
		if err := first.write(ctx, ledger{}, []decision{{Action: actGrow}}); !errors.Is(err, errDeposed) {
			t.Errorf("the last leader wrote, with %v", err)
		}
		last.Failure = "no\uFFFD\uFFFD"
		kept, total, err := readDecisions(ctx, d, 1)
		if err != nil || total != keptDecisions || !reflect.DeepEqual(kept[0], *last) {
			t.Errorf("%d decisions are kept, the newest being %+v: %v", total, kept[0], err)
		}

		if err := second.write(ctx, ledger{Version: ledgerVersion + 1}, nil); err != nil {
			t.Fatal(err)
		}
		if _, _, err := claimBook(ctx, d); err == nil || !strings.Contains(err.Error(), "newer tilecast") {
			t.Errorf("a newer ledger gave %v", err)
		}
	})
}
