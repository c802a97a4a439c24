package autoscale

import (
	"database/sql"
	"errors"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

func TestTheNextLeaderRecallsTheLatestDecisions(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		ctx := t.Context()
		grow := api.ScalingDecision{Time: noon, Action: actGrow, From: 3, To: 4}
		drain := api.ScalingDecision{Time: noon.Add(time.Second), Action: actDrain, Nodes: []string{"a"}, From: 4, To: 3, Reason: "low"}
		decisions := slices.Repeat([]api.ScalingDecision{grow, drain}, keptDecisions/2+1)
		last := &decisions[len(decisions)-1]
		err := d.Tx(ctx, func(tx *sql.Tx) error { return writeDecisions(ctx, tx, decisions) })
		testenv.Must(t, errors.Join(err, noteFailure(ctx, d, last.ID, errors.New("no\x00\xff"))))
		last.Error = "no\uFFFD\uFFFD"
		kept, total, err := readDecisions(ctx, d, api.PageQuery{Page: 1})
		if err != nil || total != keptDecisions || !reflect.DeepEqual(kept[0], *last) {
			t.Fatalf("%d decisions are kept, the newest being %+v: %v", total, kept[:min(len(kept), 1)], err)
		}
		if m := recall(kept, noon.Add(time.Minute)); *m.wanted != 3 || !m.grownAt.Equal(noon) {
			t.Errorf("it wants %d nodes, and last grew at %v", *m.wanted, m.grownAt)
		}
	})
}

func TestALeaderThatWasReplacedBeginsNothing(t *testing.T) {
	once(t, func(t *testing.T, w *world) {
		w.replaced = true
		w.start()
		w.play(30, 10*time.Minute)
		if decided := w.decisions(actGrow); w.size() != 0 || len(decided) != 0 {
			t.Errorf("it made %d nodes, by %+v", w.size(), decided)
		}
	})
}
