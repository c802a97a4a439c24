package nodes

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/nodeapi"
)

func (s site) statesOn(node string) string {
	states := map[string]string{}
	for _, p := range routetest.As[struct{ Packages []holding }](s.Get("/api/v1/admin/reports/" + node + "/packages").Is(http.StatusOK)).Packages {
		states[p.Title] = strings.Join(strings.Fields(p.State+" "+p.Serving+" "+p.Error), " ")
	}
	return fmt.Sprint(states)
}

func TestAReportGivesEachPackageItsStateForAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, node := newSite(t, dbtest.Open(t, dbtest.SQLiteURL(t))), newPoller("a", map[string]string{"region": "eu"})
		a, b, c, d, e := s.upload("", "A"), s.upload("", "B"), s.upload("", "C"), s.upload("", "D"), s.upload("", "E")
		s.setRule(a.ID, `{"labels": ["region=eu"]}`)
		s.setRule(e.ID, `{"labels": ["region=us"]}`)
		node.poll(s)
		s.send("PUT "+nodeapi.ReportPath+"a", nodeapi.Report{
			Have: node.Have, Pending: []string{b.ID}, Bad: []string{d.ID, c.ID},
			Summary: nodeapi.Summary{
				Labels: node.Labels, Restarts: 3, Problems: []nodeapi.Problem{{Game: c.ID, Package: c.Package, Serving: "old", Error: "no core"}},
			},
		}).Is(http.StatusNoContent)
		if got := s.statesOn("a"); got != "map[A:ready B:pending C:bad old no core D:bad the node's log has the cause]" {
			t.Errorf("the states are %s", got)
		}

		// What the node said was about the versions before.
		s.upload("/"+a.ID+"/versions", "A2")
		s.upload("/"+c.ID+"/versions", "C2")
		if got := s.statesOn("a"); !strings.HasPrefix(got, "map[A:pending B:pending C:pending D:") {
			t.Errorf("after two uploads the states are %s", got)
		}
		const restarts = `# HELP tilecast_node_agent_restarts_total Times that a node has started an agent again.
# TYPE tilecast_node_agent_restarts_total counter
tilecast_node_agent_restarts_total{node="a"} 3
`
		routetest.Must(t, testutil.CollectAndCompare(s.Registry, strings.NewReader(restarts), "tilecast_node_agent_restarts_total"))

		time.Sleep(reportLife + time.Second)
		s.JSON("PUT "+nodeapi.ReportPath+"b", `{}`).Is(http.StatusNoContent)
		for _, report := range []string{`{}`, `{"stopped": true}`} {
			s.JSON("PUT "+nodeapi.ReportPath+"a2", report).Is(http.StatusNoContent)
		}
		if list := s.Get("/api/v1/admin/reports").Body.String(); !strings.HasPrefix(list, `{"reports":[{"name":"b",`) || strings.Contains(list, "null") {
			t.Errorf("later the list is %s", list)
		}
		s.Get("/api/v1/admin/reports/a/packages").Fails(http.StatusNotFound, "unknown_node", "")
		s.JSON("PUT "+nodeapi.ReportPath+"%FF", `{}`).Fails(http.StatusBadRequest, "bad_request", "not a node's name")
	})
}

func TestNodesThatShareANameAreToldFromOneThatRestarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, dbtest.Open(t, dbtest.SQLiteURL(t)))
		// Each letter is an instance, and reports ten seconds after the one before.
		for _, step := range []struct {
			instances string
			shared    bool
		}{{"aabbcd", false}, {"efd", true}, {"dd", true}, {"ddddd", false}} {
			for _, instance := range step.instances {
				time.Sleep(10 * time.Second)
				s.send("PUT "+nodeapi.ReportPath+"rack", nodeapi.Report{Instance: string(instance)}).Is(http.StatusNoContent)
			}
			if list := s.Get("/api/v1/admin/reports").Body.String(); strings.Contains(list, sharedName) != step.shared {
				t.Errorf("after %s the list is %s", step.instances, list)
			}
		}
	})
}
