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

	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/internal/terminal"
)

type nodesCommands struct {
	List     listNodesCommand    `cmd:"" default:"withargs" help:"List the linked nodes, with their seats, load and labels."`
	Reports  listReportsCommand  `cmd:"" help:"List what each node says of its agents and packages, even if no agent is linked."`
	Show     showNodeCommand     `cmd:"" help:"Describe a node, with its agents and problems."`
	Packages nodePackagesCommand `cmd:"" help:"List the games that are assigned to a node, and their state there."`
	Drain    drainNodeCommand    `cmd:"" help:"Have a node send its games elsewhere, and take no more."`
	Undrain  undrainNodeCommand  `cmd:"" help:"Call a drain off."`
}

type LinkedNode struct {
	ID, Name       string
	Seats          []string
	BytesPerSecond int `json:"bytes_per_second"`
	Labels         map[string]string
	Draining       bool
	Unsent         int
	DiskFailing    bool `json:"disk_failing"`
	Load           struct {
		CPU         float64
		MemoryBytes uint64 `json:"memory_bytes"`
		Full        bool
	}
}

func (n LinkedNode) row() []string {
	in := map[string]int{}
	for _, state := range n.Seats {
		in[state]++
	}
	status := "open"
	if n.Draining {
		status = "draining"
	} else if n.Load.Full || in["idle"] == 0 {
		status = "full"
	}
	return []string{
		n.ID, n.Name, fmt.Sprint(len(n.Seats)), fmt.Sprint(in["busy"]), fmt.Sprint(in["waiting"]), fmt.Sprint(in["held"]),
		kilobytes(n.BytesPerSecond), percentOf(n.Load.CPU), megabytesOf(n.Load.MemoryBytes), status, labelList(n.Labels),
		unsentSaves(n.Unsent, n.DiskFailing),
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

var linkedNodes = listing[LinkedNode]{
	path: "/nodes", key: "nodes", row: LinkedNode.row,
	heading: []string{"ID", "NAME", "SEATS", "BUSY", "WAITING", "HELD", "KB/S", "CPU", "MB", "STATUS", "LABELS", "UNSENT"},
}

type listNodesCommand struct{}

func (listNodesCommand) Run(a *Client) error { return linkedNodes.show(a) }

type NodeReport struct {
	Name string
	Seen time.Time `json:"seen_at"`
	nodeapi.Summary
}

var nodeReports = listing[NodeReport]{
	path: "/reports", key: "reports",
	heading: []string{"NAME", "SEEN", "AGENTS", "RESTARTS", "CPU", "MB", "READY", "PENDING", "BAD", "UNSENT"},
	row: func(r NodeReport) []string {
		var states []string
		for _, agent := range r.Agents {
			states = append(states, agent.State)
		}
		return []string{
			r.Name, localTime(r.Seen), cmp.Or(strings.Join(states, ","), "-"), fmt.Sprint(r.Restarts), percentOf(r.CPU), megabytesOf(r.MemoryBytes),
			fmt.Sprint(r.Packages.Ready), fmt.Sprint(r.Packages.Pending), fmt.Sprint(r.Packages.Bad), unsentSaves(r.Unsent, r.DiskFailing),
		}
	},
}

func (r NodeReport) fields() [][]string {
	fields := [][]string{
		{"name", r.Name}, {"labels", cmp.Or(labelList(r.Labels), "none")}, {"seen", localTime(r.Seen)}, {"draining", fmt.Sprint(r.Draining)},
		{"seats", fmt.Sprintf("%d of %d in use", r.InUse, r.Seats)}, {"cpu", percentOf(r.CPU)}, {"memory", megabytesOf(r.MemoryBytes) + " MB"},
		{"packages", fmt.Sprintf("%d ready, %d pending, %d bad", r.Packages.Ready, r.Packages.Pending, r.Packages.Bad)},
		{"unsent", unsentSaves(r.Unsent, r.DiskFailing)},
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

type listReportsCommand struct{}

func (listReportsCommand) Run(a *Client) error { return nodeReports.show(a) }

type nodeArgument struct {
	Name string `arg:"" help:"The node's name, as in the list."`
}

type showNodeCommand struct{ nodeArgument }

func (c showNodeCommand) Run(a *Client) error {
	reports, _, err := nodeReports.fetch(a)
	if err != nil {
		return err
	}
	for _, raw := range reports {
		var report NodeReport
		if err := json.Unmarshal(raw, &report); err != nil {
			return err
		}
		if report.Name == c.Name {
			return a.print(raw, terminal.Table(report.fields()))
		}
	}
	return fmt.Errorf("no node named %q has reported in the last minute; see tilecast admin nodes reports", c.Name)
}

type nodePackagesCommand struct{ nodeArgument }

type NodePackage struct {
	Game, Title, Package, State, Serving, Error string
	Version                                     int
}

func (c nodePackagesCommand) Run(a *Client) error {
	return listing[NodePackage]{
		path: adminPath("reports", c.Name) + "/packages", key: "packages",
		heading: []string{"GAME", "TITLE", "VERSION", "PACKAGE", "STATE", "PROBLEM"},
		row: func(p NodePackage) []string {
			return []string{p.Game, p.Title, fmt.Sprint(p.Version), fmt.Sprintf("%.12s", p.Package), p.State, explainProblem(p.Error, p.Serving)}
		},
	}.show(a)
}

type drainNodeCommand struct {
	nodeArgument
	Wait time.Duration `placeholder:"TIME" help:"Wait up to this long, such as 2m, for its last game to leave and its last save to be stored, and fail if one stays."`
}

func (c drainNodeCommand) Run(a *Client) error {
	answer, err := a.call(http.MethodPut, adminPath("nodes", c.Name)+"/drain", nil)
	if err != nil {
		return err
	}
	if c.Wait <= 0 {
		return a.print(answer, terminal.Printable("draining "+c.Name)+"\n")
	}
	for deadline := time.Now().Add(c.Wait); ; time.Sleep(250 * time.Millisecond) {
		switch empty, unsent, err := c.look(a); {
		case err != nil:
			return err
		case empty:
			return a.print(answer, terminal.Printable("drained "+c.Name)+"\n")
		case time.Now().Before(deadline):
		case unsent > 0:
			return fmt.Errorf("%s has saves that the database has not taken (%d) after %v, and goes on draining; keep its data folder", c.Name, unsent, c.Wait)
		default:
			return fmt.Errorf("%s is not empty after %v, and goes on draining; see tilecast admin sessions", c.Name, c.Wait)
		}
	}
}

// look does not call a node empty that is not listed, which may only be dialling a new leader.
func (c drainNodeCommand) look(a *Client) (empty bool, unsent int, err error) {
	agents, _, err := linkedNodes.fetch(a)
	var listed, inUse bool
	for _, raw := range agents {
		var agent LinkedNode
		if err := json.Unmarshal(raw, &agent); err != nil {
			return false, 0, err
		}
		if agent.Name == c.Name {
			listed, unsent = true, unsent+agent.Unsent
			inUse = inUse || !agent.Draining || slices.ContainsFunc(agent.Seats, func(state string) bool { return state != "idle" })
		}
	}
	return listed && !inUse && unsent == 0, unsent, err
}

type undrainNodeCommand struct{ nodeArgument }

func (c undrainNodeCommand) Run(a *Client) error {
	return a.remove(adminPath("nodes", c.Name)+"/drain", c.Name+" takes players again")
}
