package admin

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/tilecast/tilecast/proto/api"
)

type scalingCommands struct {
	Show      showScalingCommand `cmd:"" default:"withargs" help:"Show what the autoscaler sees and wants."`
	Decisions decisionsCommand   `cmd:"" help:"List its decisions, newest first."`
}

type showScalingCommand struct{}

func scalingFields(s api.Scaling) [][]string {
	rows := [][]string{{"mode", s.Mode}}
	if p := s.Policy; p != nil {
		rows = append(rows, []string{"policy", fmt.Sprintf("%d to %d nodes, with %d%% to %d%% of the seats in use", p.Min, p.Max, p.Low, p.High)})
	}
	if f := s.Fleet; f != nil {
		rows = append(rows,
			[]string{"wanted", fmt.Sprint(f.Wanted)},
			[]string{"nodes", fmt.Sprintf("%d serving, %d booting, %d missing, %d leaving, %d unmanaged",
				f.Serving, f.Booting, f.Missing, f.Leaving, f.Unmanaged)},
			[]string{"seats", fmt.Sprintf("%d of %d in use, %d in the queue", f.InUse, f.Seats, f.Waiting)})
	}
	return append(rows, []string{"checked", localTime(s.CheckedAt)}, []string{"note", s.Note}, []string{"error", s.Error})
}

func (showScalingCommand) Run(a *Client) error {
	return show(a, scalingFields, http.MethodGet, "/scaling", nil)
}

type decisionsCommand struct {
	Limit uint32 `placeholder:"N" default:"20" help:"Show at most this many. 0 is all."`
}

func (c decisionsCommand) Run(a *Client) error {
	return listing[api.ScalingDecision]{
		path: "/scaling/decisions", key: "decisions", limit: c.Limit,
		heading: []string{"TIME", "ACTION", "FROM", "TO", "NODES", "REASON"},
		row: func(d api.ScalingDecision) []string {
			if d.Error != "" {
				d.Reason += "; failed: " + d.Error
			}
			return []string{localTime(d.Time), d.Action, fmt.Sprint(d.From), fmt.Sprint(d.To), cmp.Or(strings.Join(d.Nodes, ","), "-"), d.Reason}
		},
	}.show(a)
}
