package fleet

import (
	"context"
	"database/sql"
	"net/http"
	"slices"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// NamePath is the part of a request that names a node.
type NamePath struct {
	Name string `path:"name"`
}

type pageRequest struct{ api.PageQuery }

// NodeRoutes adds the route for node managers. The router must require a node token, and pass requests to the leader.
func (f *Fleet) NodeRoutes(r httpapi.Router) {
	httpapi.Handle(r, httpapi.Op{
		Route: "PUT " + nodeapi.StatusPath + "{name}", ID: "putNodeStatus", MaxBytes: 1 << 20,
		Summary: "Say how a node is doing, and get its games if they have changed",
	}, f.takeReport)
}

// AdminRoutes adds the routes for operators. The router must require one, and pass requests to the leader.
func (f *Fleet) AdminRoutes(r httpapi.Router) {
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/fleet", ID: "listFleet",
		Summary: "List the nodes that are linked or have reported in the last minute, by name",
	}, f.listFleet)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/fleet/{name}", ID: "getNode", Summary: "Get a node",
		Description: "This also finds a node that is gone, if it has a drain or had unsent saves. Errors: unknown_node (404).",
	}, func(_ context.Context, in *NamePath) (api.Node, error) { return f.node(in.Name) })
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/nodes", ID: "listNodes",
		Summary: "List the linked agents with their seats, oldest first; those of one node share its name",
	}, f.listAgents)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/reports", ID: "listReports",
		Summary: "List the nodes whose managers have reported in the last minute, by name",
	}, f.listReports)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/reports/{name}/packages", ID: "listNodePackages", Description: "Errors: unknown_node (404).",
		Summary: "List the games that are assigned to a node, with the state of each one's current version there",
	}, f.listPackages)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/nodes/{name}/drain", ID: "previewDrain", Description: "Errors: unknown_node (404).",
		Summary: "See which games and players a drain would leave with no node",
	}, f.previewDrain)
	httpapi.Act(r, httpapi.Op{
		Route: "PUT /api/v1/admin/nodes/{name}/drain", ID: "drainNode", Status: http.StatusAccepted,
		Summary:     "Have a node send its games elsewhere, and take no more",
		Description: "The drain lasts until it is called off, also over restarts. Errors: unknown_node (404).",
	}, func(ctx context.Context, in *NamePath) error {
		return f.setDrain(ctx, in.Name, &api.Drain{By: api.ByOperator, Operator: access.From(ctx).Name, Since: time.Now()})
	})
	httpapi.Act(r, httpapi.Op{
		Route: "DELETE /api/v1/admin/nodes/{name}/drain", ID: "undrainNode", Status: http.StatusAccepted,
		Summary: "Call a drain off", Description: "Errors: unknown_node (404).",
	}, func(ctx context.Context, in *NamePath) error { return f.setDrain(ctx, in.Name, nil) })
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/sessions", ID: "listLiveSessions", Summary: "List the seats in use, by agent and seat",
	}, f.listSessions)
	httpapi.Act(r, httpapi.Op{
		Route: "DELETE /api/v1/admin/sessions/{player}", ID: "endLiveSession", Status: http.StatusAccepted,
		Summary: "Store a player's game, and end it", Description: "Errors: unknown_session (404).",
	}, f.endSession)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/activity", ID: "getActivity", Summary: "Get the fleet's totals, and the history of players and traffic",
		Description: "The history is kept in memory, and begins anew when another replica takes the lead.",
	}, f.showActivity)
}

func (f *Fleet) listFleet(_ context.Context, in *pageRequest) (list api.NodeList, _ error) {
	gone := func(n api.Node) bool { return n.State == api.NodeDown && n.SeenAt.IsZero() }
	list.Nodes, list.Paging = api.Slice(slices.DeleteFunc(f.Nodes(), gone), in.PageQuery)
	return list, nil
}

func (f *Fleet) listReports(_ context.Context, in *pageRequest) (list api.ReportList, _ error) {
	silent := func(n api.Node) bool { return n.SeenAt.IsZero() }
	list.Reports, list.Paging = api.Slice(slices.DeleteFunc(f.Nodes(), silent), in.PageQuery)
	return list, nil
}

func (f *Fleet) listAgents(_ context.Context, in *pageRequest) (list api.AgentList, _ error) {
	agents, links := f.config.Links.Agents(), map[string][]api.AgentLink{}
	for _, node := range f.nodesWith(agents) {
		links[node.Name] = node.Links
	}
	oldestFirst := make([]api.AgentLink, len(agents))
	for i, agent := range agents {
		oldestFirst[i], links[agent.Name] = links[agent.Name][0], links[agent.Name][1:]
	}
	list.Nodes, list.Paging = api.Slice(oldestFirst, in.PageQuery)
	return list, nil
}

// setDrain stores an operator's order, or with nil its end.
func (f *Fleet) setDrain(ctx context.Context, name string, drain *api.Drain) error {
	access.Note(ctx, "node", name)
	if _, err := f.node(name); err != nil {
		return err
	}
	return f.records.write(ctx, func(tx *sql.Tx) error { return writeDrain(ctx, tx, name, drain, true) })
}

func (f *Fleet) listSessions(ctx context.Context, in *pageRequest) (list api.LiveSessionList, err error) {
	type place struct {
		agent *ctlpb.LinkedAgent
		seat  *ctlpb.LinkedSeat
	}
	var inUse []place
	agents := f.config.Links.Agents()
	for a, agent := range agents {
		for s, seat := range agent.Seats {
			if seatState(seat) != api.SeatIdle {
				inUse = append(inUse, place{&agents[a], &agent.Seats[s]})
			}
		}
	}
	// Each name costs a query, so only this page is described.
	inUse, list.Paging = api.Slice(inUse, in.PageQuery)
	list.Sessions = make([]api.LiveSession, len(inUse))
	titles := map[string]string{}
	for i, at := range inUse {
		session, seat := &list.Sessions[i], *at.seat
		*session = api.LiveSession{
			Player: seat.Status.GetPlayer(), Game: seat.Status.GetGame(), Node: at.agent.ID, NodeName: at.agent.Name, Seat: seat.Number,
			State: seatState(seat), Since: shownTime(seat.Since), Path: seat.Status.GetPath(), RoundTripMS: seat.Status.GetRoundTripMs(),
			BytesPerSecond: f.traffic.rate(at.agent.ID, seat), Sound: soundOf(seat),
		}
		if session.PlayerName, err = f.config.Accounts.Name(ctx, session.Player); err != nil {
			return list, err
		}
		if _, known := titles[session.Game]; !known {
			if titles[session.Game], err = f.config.GameTitle(ctx, session.Game); err != nil {
				return list, err
			}
		}
		session.GameTitle = titles[session.Game]
	}
	return list, nil
}

type playerPath struct {
	Player string `path:"player"`
}

func (f *Fleet) endSession(ctx context.Context, in *playerPath) error {
	if !f.config.EndSession(ctx, in.Player) {
		return api.UnknownSession.Errorf("no player with that id has a seat")
	}
	return nil
}

type activityRequest struct {
	Minutes int `query:"minutes" minimum:"1" maximum:"1440" default:"60"`
}

func (f *Fleet) showActivity(_ context.Context, in *activityRequest) (api.Activity, error) {
	now, activity := time.Now(), totalsOf(f.Nodes())
	activity.Time, activity.Queue = shownTime(now), f.Waiting()
	f.traffic.mu.Lock()
	defer f.traffic.mu.Unlock()
	points, step := f.traffic.history.points(now, time.Duration(in.Minutes)*time.Minute)
	activity.History, activity.StepSeconds = points, int(step.Seconds())
	return activity, nil
}
