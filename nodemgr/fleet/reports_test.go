package fleet

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/proto/api"
)

func TestAReportGivesEachPackageItsStateForAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t)
		for _, game := range []string{"D", "C", "B", "A"} {
			b.games = append(b.games, api.AssignedGame{Game: game, Package: game + "1"})
		}
		wantStates := func(want string) {
			t.Helper()
			var states []string
			for _, p := range get[api.NodePackageList](b, "/reports/a/packages").Packages {
				states = append(states, strings.Join(strings.Fields(p.State+" "+p.Serving+" "+p.Error), " "))
			}
			if got := strings.Join(states, ", "); got != want {
				t.Errorf("the states are %q, want %q", got, want)
			}
		}
		list := decode[api.NodeGames](b, b.send("a", api.NodeReport{}))
		report := api.NodeReport{ETag: list.ETag, Pending: []string{"B"}, Bad: []string{"D", "C"}, NodeSummary: api.NodeSummary{
			Restarts: 3, Packages: api.PackageCounts{Ready: 1, Pending: 1, Bad: 2},
			Problems: []api.Problem{{Game: "C", Package: "C1", Serving: "old", Error: "no core"}},
		}}
		if again := decode[api.NodeGames](b, b.send("a", report)); list.Games["B"] != "B1" || again.ETag != list.ETag || again.Games != nil {
			t.Errorf("the answers are %+v, and then %+v", list, again)
		}
		wantStates("ready, pending, bad old no core, bad the node's log has the cause")
		b.wantMetrics(`node_agent_restarts_total{node="a"} 3`, `node_packages{node="a",state="bad"} 2`, "nodes 1")

		// A list that was cut short makes no game ready.
		report.Pending = nil
		b.send("a", report)
		wantStates("pending, pending, bad old no core, bad the node's log has the cause")
		// What the node said was about the versions before.
		report.Pending, b.games[1].Package = []string{"B"}, "C2"
		b.send("a", report)
		wantStates("pending, pending, pending, pending")

		time.Sleep(reportLife + time.Second)
		b.send("b", api.NodeReport{})
		b.send("a2", api.NodeReport{})
		b.send("a2", api.NodeReport{Stopped: true})
		if list := get[api.ReportList](b, "/reports").Reports; len(list) != 1 || list[0].Name != "b" || list[0].State != api.NodeDown {
			t.Errorf("later the list is %+v", list)
		}
		if list := b.call(http.MethodGet, "/fleet").Body.String(); strings.Contains(list, "null") {
			t.Errorf("the fleet is %s", list)
		}
		gone, misnamed := b.call(http.MethodGet, "/reports/a/packages"), b.send("%FF", api.NodeReport{})
		if gone.Code != http.StatusNotFound || !strings.Contains(misnamed.Body.String(), "not a node's name") {
			t.Errorf("a node that is gone gives %d, and a bad name %s", gone.Code, misnamed.Body)
		}
	})
}

func TestNodesThatShareANameAreToldFromOneThatRestarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t)
		// Each letter is an instance, and reports ten seconds after the one before.
		for _, step := range []struct {
			instances string
			shared    bool
		}{{"aabbcd", false}, {"efd", true}, {"dd", true}, {"ddddd", false}} {
			for _, instance := range step.instances {
				time.Sleep(10 * time.Second)
				b.send("rack", api.NodeReport{Instance: string(instance)})
			}
			if problems := get[api.Node](b, "/fleet/rack").Problems; slices.Contains(problems, api.Problem{Error: sharedName}) != step.shared {
				t.Errorf("after %s the problems are %v", step.instances, problems)
			}
		}
	})
}
