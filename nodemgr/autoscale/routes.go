package autoscale

import (
	"context"
	"time"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

// AdminRoutes adds the routes for operators. The router must already require one, and pass requests to the leader.
func (s *Scaler) AdminRoutes(r httpapi.Router) {
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/scaling", ID: "getScaling", Summary: "Get the autoscaler's policy, and what it last saw",
	}, s.showStatus)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/scaling/wanted", ID: "getWantedNodes", Summary: "Get the wanted number of nodes, for KEDA or another scaler",
		Description: "Errors: scaling_off (404), unavailable (503) until the fleet has been seen.",
	}, s.showWanted)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/scaling/decisions", ID: "listScalingDecisions",
		Summary: "List the autoscaler's last 1,000 decisions, newest first",
	}, s.listDecisions)
}

func (s *Scaler) outcome() outcome {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest
}

func (s *Scaler) showStatus(context.Context, *struct{}) (api.Scaling, error) {
	if s == nil {
		return api.Scaling{Mode: "off"}, nil
	}
	p, latest := s.config.Policy, s.outcome()
	answer := api.Scaling{
		Mode: "publish",
		Policy: &api.ScalingPolicy{
			Min: p.Min, Max: p.Max, High: p.High, Low: p.Low, QueueHigh: p.QueueHigh, QueueLow: p.QueueLow,
			GrowCooldown: p.GrowCooldown.Seconds(), ShrinkCooldown: p.ShrinkCooldown.Seconds(), BootTimeout: p.BootTimeout.Seconds(),
		},
		CheckedAt: latest.checkedAt.UTC().Truncate(time.Millisecond),
		Fleet:     latest.fleet, Note: latest.note, NotePhrases: phrasesOf(latest.note), Error: latest.failure,
	}
	if s.config.Provider != nil {
		answer.Mode = s.config.Provider.Name()
	}
	return answer, nil
}

// showWanted fails where it might guess, since whoever polls it then leaves the fleet as it is.
func (s *Scaler) showWanted(context.Context, *struct{}) (api.WantedNodes, error) {
	if s == nil {
		return api.WantedNodes{}, api.ScalingOff.Errorf("autoscaling is off; start control with --scale")
	}
	wanted := s.outcome().wanted
	if wanted == nil {
		return api.WantedNodes{}, api.Unavailable.Errorf("the wanted size is not known yet; try again soon")
	}
	return api.WantedNodes{Nodes: *wanted}, nil
}

func (s *Scaler) listDecisions(ctx context.Context, in *struct{ api.PageQuery }) (api.ScalingDecisionList, error) {
	if s == nil {
		return api.ScalingDecisionList{Decisions: []api.ScalingDecision{}}, nil
	}
	decisions, total, err := readDecisions(ctx, s.config.DB, in.PageQuery)
	for i := range decisions {
		decisions[i].ReasonPhrases = phrasesOf(decisions[i].Reason)
	}
	return api.ScalingDecisionList{Decisions: decisions, Paging: in.Of(total)}, err
}
