package admin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/terminal"
	"github.com/tilecast/tilecast/proto/api"
)

type nodesCommands struct {
	List     listNodesCommand    `cmd:"" default:"withargs" help:"List the linked agents, with their seats, load and labels."`
	Reports  listReportsCommand  `cmd:"" help:"List what each node says of its agents and packages, even if no agent is linked."`
	Show     showNodeCommand     `cmd:"" help:"Describe a node, with its agents and problems."`
	Packages nodePackagesCommand `cmd:"" help:"List the games that are assigned to a node, and their state there."`
	Drain    drainNodeCommand    `cmd:"" help:"Have a node send its games elsewhere, and take no more until undrain."`
	Undrain  undrainNodeCommand  `cmd:"" help:"Call a drain off."`
}

func agentRow(a api.AgentLink) []string {
	in := map[api.SeatState]int{}
	for _, state := range a.Seats {
		in[state]++
	}
	return []string{
		a.ID, a.Name, fmt.Sprint(len(a.Seats)), fmt.Sprint(in[api.SeatBusy]), fmt.Sprint(in[api.SeatWaiting]), fmt.Sprint(in[api.SeatHeld]),
		kilobytes(a.BytesPerSecond), percentOf(float64(a.Load.CPU)), megabytesOf(a.Load.MemoryBytes), string(a.NodeState),
		labelList(a.Labels), unsentSaves(a.Unsent, a.DiskFailing),
	}
}

func unsentSaves(count int, diskFailing bool) string {
	if diskFailing {
		return fmt.Sprint(count, " (disk failing)")
	}
	return fmt.Sprint(count)
}

func percentOf(share float64) string  { return fmt.Sprintf("%.0f%%", 100*share) }
func megabytesOf(bytes uint64) string { return fmt.Sprintf("%.0f", float64(bytes)/1e6) }

func labelList(labels map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, key+"="+labels[key])
	}
	return strings.Join(pairs, ",")
}

type listNodesCommand struct{}

func (listNodesCommand) Run(a *Client) error {
	return listing[api.AgentLink]{
		path: "/nodes", key: "nodes", row: agentRow,
		heading: []string{"ID", "NAME", "SEATS", "BUSY", "WAITING", "HELD", "KB/S", "CPU", "MB", "STATUS", "LABELS", "UNSENT"},
	}.show(a)
}

type listReportsCommand struct{}

func (listReportsCommand) Run(a *Client) error {
	return listing[api.Node]{
		path: "/reports", key: "reports",
		heading: []string{"NAME", "SEEN", "AGENTS", "RESTARTS", "CPU", "MB", "READY", "PENDING", "BAD", "UNSENT"},
		row: func(n api.Node) []string {
			var states []string
			for _, agent := range n.Agents {
				states = append(states, agent.State)
			}
			return []string{
				n.Name, localTime(n.SeenAt), cmp.Or(strings.Join(states, ","), "-"), fmt.Sprint(n.Restarts),
				percentOf(n.CPU), megabytesOf(n.MemoryBytes),
				fmt.Sprint(n.Packages.Ready), fmt.Sprint(n.Packages.Pending), fmt.Sprint(n.Packages.Bad), unsentSaves(n.Unsent, n.DiskFailing),
			}
		},
	}.show(a)
}

func nodeFields(r api.Node) [][]string {
	var drain, packages string
	if d := r.Drain; d != nil {
		drain = fmt.Sprintf("by the %s, since %s", strings.TrimSpace(string(d.By)+" "+d.Operator), localTime(d.Since))
	}
	if !r.SeenAt.IsZero() {
		packages = fmt.Sprintf("%d ready, %d pending, %d bad", r.Packages.Ready, r.Packages.Pending, r.Packages.Bad)
	}
	fields := [][]string{
		{"name", r.Name}, {"state", string(r.State)}, {"drain", drain}, {"labels", cmp.Or(labelList(r.Labels), "none")},
		{"seen", localTime(r.SeenAt)}, {"seats", fmt.Sprintf("%d of %d in use", r.InUse, r.Seats)},
		{"cpu", percentOf(r.CPU)}, {"memory", megabytesOf(r.MemoryBytes) + " MB"},
		{"packages", packages}, {"unsent", unsentSaves(r.Unsent, r.DiskFailing)},
	}
	for _, agent := range r.Agents {
		text := fmt.Sprintf("%s, pid %d, %d restarts", agent.State, agent.PID, agent.Restarts)
		if agent.LastFailure != "" {
			text += "; last: " + agent.LastFailure
		}
		fields = append(fields, []string{strings.TrimSpace(agent.Kind + " agent"), text})
	}
	for _, problem := range r.Problems {
		text := problem.Error
		if problem.Game != "" {
			text = fmt.Sprintf("%s: %s", problem.Game, explainProblem(problem.Error, problem.Serving))
		}
		fields = append(fields, []string{"problem", text})
	}
	return fields
}

func explainProblem(cause, serving string) string {
	if serving == "" {
		return cause
	}
	return fmt.Sprintf("%s (package %.12s serves on)", cause, serving)
}

type nodeArgument struct {
	Name string `arg:"" help:"The node's name, as in the list."`
}

type showNodeCommand struct{ nodeArgument }

func (c showNodeCommand) Run(a *Client) error {
	return show(a, nodeFields, http.MethodGet, adminPath("fleet", c.Name), nil)
}

type nodePackagesCommand struct{ nodeArgument }

func (c nodePackagesCommand) Run(a *Client) error {
	return listing[api.NodePackage]{
		path: adminPath("reports", c.Name) + "/packages", key: "packages",
		heading: []string{"GAME", "TITLE", "VERSION", "PACKAGE", "STATE", "PROBLEM"},
		row: func(p api.NodePackage) []string {
			return []string{p.Game, p.Title, fmt.Sprint(p.Version), fmt.Sprintf("%.12s", p.Package), p.State, explainProblem(p.Error, p.Serving)}
		},
	}.show(a)
}

type drainNodeCommand struct {
	nodeArgument
	Wait time.Duration `placeholder:"TIME" help:"Wait up to this long, such as 2m, for its last game to leave and its last save to be stored, and fail if one stays."`
}

// warnOfStranding does not stop the drain: a script may mean to drain every node.
func (c drainNodeCommand) warnOfStranding(a *Client) error {
	const shown = 5
	var preview api.DrainPreview
	answer, err := a.call(http.MethodGet, adminPath("nodes", c.Name)+"/drain", nil)
	if err := cmp.Or(err, json.Unmarshal(answer, &preview)); err != nil || len(preview.Games)+preview.Players == 0 {
		return err
	}
	var titles []string
	for _, game := range preview.Games[:min(shown, len(preview.Games))] {
		titles = append(titles, game.Title)
	}
	if more := len(preview.Games) - shown; more > 0 {
		titles = append(titles, fmt.Sprint(more, " more"))
	}
	fmt.Fprintln(a.Err, terminal.Printable(fmt.Sprintf(
		"warning: no other node can run %s; players on %s who cannot go on elsewhere: %d; add or assign a node, or call this off with nodes undrain",
		cmp.Or(strings.Join(titles, ", "), "its players' games"), c.Name, preview.Players)))
	return nil
}

func (c drainNodeCommand) Run(a *Client) error {
	if err := c.warnOfStranding(a); err != nil {
		return err
	}
	answer, err := a.call(http.MethodPut, adminPath("nodes", c.Name)+"/drain", nil)
	if err != nil {
		return err
	}
	if c.Wait <= 0 {
		return a.print(answer, terminal.Printable("draining "+c.Name)+"\n")
	}
	for deadline := time.Now().Add(c.Wait); ; time.Sleep(250 * time.Millisecond) {
		// A node that is down is not drained: it may only be dialling a new leader.
		var node api.Node
		shown, err := a.call(http.MethodGet, adminPath("fleet", c.Name), nil)
		if err := cmp.Or(err, json.Unmarshal(shown, &node)); err != nil {
			return err
		}
		switch {
		case node.State == api.NodeDrained:
			return a.print(answer, terminal.Printable("drained "+c.Name)+"\n")
		case !node.Draining:
			return fmt.Errorf("the drain of %s has been called off", c.Name)
		case time.Now().Before(deadline):
		case node.Unsent > 0:
			return fmt.Errorf("%s has saves that the database has not taken (%d) after %v, and goes on draining; keep its data folder",
				c.Name, node.Unsent, c.Wait)
		case node.State == api.NodeDown:
			return fmt.Errorf("%s has no link after %v, so it may still have games; it drains once it has one", c.Name, c.Wait)
		default:
			return fmt.Errorf("%s is not empty after %v, and goes on draining; see tilecast admin sessions", c.Name, c.Wait)
		}
	}
}

type undrainNodeCommand struct{ nodeArgument }

func (c undrainNodeCommand) Run(a *Client) error {
	return a.remove(adminPath("nodes", c.Name)+"/drain", c.Name+" takes players again")
}
