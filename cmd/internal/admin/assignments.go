package admin

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/internal/textfile"
	"github.com/tilecast/tilecast/proto/api"
)

type assignmentsCommands struct {
	List listAssignmentsCommand `cmd:"" default:"withargs" help:"List the games that do not go to all nodes."`
	Show showAssignmentCommand  `cmd:"" help:"Say to which nodes a game goes."`
	Set  setAssignmentCommand   `cmd:"" help:"Choose the nodes to which games go, in place of those before."`
}

func assignmentTargets(r api.Assignment) string {
	switch targets := slices.Concat(r.Nodes, r.Labels); {
	case r.All:
		return "all nodes"
	case len(targets) == 0:
		return "no node"
	default:
		return strings.Join(targets, ", ")
	}
}

func assignmentFields(r api.Assignment) [][]string {
	return [][]string{{"game", r.Game}, {"title", r.Title}, {"goes to", assignmentTargets(r)}}
}

type listAssignmentsCommand struct{}

func (listAssignmentsCommand) Run(a *Client) error {
	return listing[api.Assignment]{
		path: "/assignments", key: "assignments", heading: []string{"GAME", "TITLE", "GOES TO"},
		row: func(r api.Assignment) []string { return []string{r.Game, r.Title, assignmentTargets(r)} },
	}.show(a)
}

type showAssignmentCommand struct{ gameArgument }

func (c showAssignmentCommand) Run(a *Client) error {
	return show(a, assignmentFields, http.MethodGet, c.path()+"/assignment", nil)
}

// setAssignmentCommand's lists are plural, so that a node's own TILECAST_LABEL is not taken for one.
type setAssignmentCommand struct {
	gameSelection
	Nodes  []string `placeholder:"NAME" help:"Nodes with these names."`
	Labels []string `placeholder:"KEY=VALUE" help:"Nodes that have any of these labels."`
	All    bool     `help:"Every node, as for a new game."`
	None   bool     `help:"No node."`
}

func (c setAssignmentCommand) Run(a *Client) error {
	some := len(c.Nodes)+len(c.Labels) > 0
	if ways := slices.DeleteFunc([]bool{some, c.All, c.None}, func(given bool) bool { return !given }); len(ways) != 1 {
		return errors.New("give --nodes, --labels or both; or else --all, or --none")
	}
	choice := api.NodeChoice{All: c.All, Nodes: append([]string{}, textfile.SplitList(c.Nodes...)...), Labels: textfile.SplitList(c.Labels...)}
	if c.isOne() {
		return show(a, assignmentFields, http.MethodPut, adminPath("games", c.IDs[0])+"/assignment", choice)
	}
	return c.change(a, http.MethodPut, "/assignments", func(ids []string) any { return api.AssignmentsEdit{Games: ids, NodeChoice: choice} })
}
