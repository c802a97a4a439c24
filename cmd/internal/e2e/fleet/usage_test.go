package fleet

import (
	"slices"
	"strconv"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/webclient/headless"
)

func TestUsageOutlivesTheLeaderAndTheNode(t *testing.T) {
	t.Parallel()
	database := dbtest.PostgresURL(t)
	first, second := e2e.StartControl(t, "--db", database), e2e.StartControl(t, "--db", database)
	server := new(e2e.Balancer).Start(t, first, second)
	game := e2e.NewCaller(t, server, e2e.AdminToken).Upload(probe.Package()).ID
	node := e2e.StartNode(t, server, "a", "--seats", "1")
	e2e.StartSaverPlayer(t, server, game, headless.Direct)

	// A reconnection may have to wait for the new leader, but it goes on with the same session.
	awaitSeconds := func(replica *e2e.Process, least int) (seconds int) {
		testenv.Await(t, "the record has grown", func() bool {
			records := e2e.NewCaller(t, replica.URL, e2e.AdminToken).UsageRecords()
			// The node may not have had the game at the first try.
			records = slices.DeleteFunc(records, func(record map[string]string) bool { return record["path"] == "" })
			if len(records) > 1 {
				t.Fatalf("one session has the records %v", records)
			}
			for _, record := range records {
				seconds, _ = strconv.Atoi(record["seconds"])
			}
			return seconds >= least
		})
		return seconds
	}
	if leads(second) {
		first, second = second, first
	}
	before := awaitSeconds(first, 1)
	first.Kill()
	after := awaitSeconds(second, before+3)
	node.Kill()
	second.Restart()
	if kept := awaitSeconds(second, 0); kept < after {
		t.Errorf("%d of %d seconds are left", kept, after)
	}
}
