package scale

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/httpapi"
)

// AdminRoutes adds the routes for operators. The router must already require one, and pass requests to the leader.
func (s *Scaler) AdminRoutes(r httpapi.Router) {
	log := slog.Default()
	if s != nil {
		log = s.config.Log
	}
	r.Get("/api/v1/admin/scaling", s.showStatus)
	r.Get("/api/v1/admin/scaling/wanted", httpapi.HandlerFunc(log, s.showWanted))
	r.Get("/api/v1/admin/scaling/decisions", httpapi.HandlerFunc(log, s.listDecisions))
}

type status struct {
	Mode      string        `json:"mode"`
	Policy    *policyStatus `json:"policy,omitempty"`
	CheckedAt time.Time     `json:"checked_at,omitzero"`
	Fleet     *fleetStatus  `json:"fleet,omitempty"`
	Note      string        `json:"note,omitempty"`
	Failure   string        `json:"error,omitempty"`
}

type policyStatus struct {
	Min            int     `json:"min"`
	Max            int     `json:"max"`
	High           int     `json:"high_percent"`
	Low            int     `json:"low_percent"`
	LineHigh       int     `json:"line_high"`
	LineLow        int     `json:"line_low"`
	GrowCooldown   float64 `json:"grow_cooldown_seconds"`
	ShrinkCooldown float64 `json:"shrink_cooldown_seconds"`
	BootLimit      float64 `json:"boot_limit_seconds"`
}

type fleetStatus struct {
	Wanted    int `json:"wanted"`
	Serving   int `json:"serving"`
	Booting   int `json:"booting"`
	Missing   int `json:"missing"`
	Leaving   int `json:"leaving"`
	Unmanaged int `json:"unmanaged"`
	Seats     int `json:"seats"`
	InUse     int `json:"in_use"`
	Waiting   int `json:"waiting"`
}

func (s *Scaler) outcome() outcome {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest
}

func (s *Scaler) showStatus(w http.ResponseWriter, _ *http.Request) {
	if s == nil {
		httpapi.WriteJSON(w, http.StatusOK, status{Mode: "off"})
		return
	}
	p, latest := s.config.Policy, s.outcome()
	answer := status{
		Mode: "publish",
		Policy: &policyStatus{
			Min: p.Min, Max: p.Max, High: p.High, Low: p.Low, LineHigh: p.LineHigh, LineLow: p.LineLow,
			GrowCooldown: p.GrowCooldown.Seconds(), ShrinkCooldown: p.ShrinkCooldown.Seconds(), BootLimit: p.BootLimit.Seconds(),
		},
		CheckedAt: latest.checkedAt.UTC().Truncate(time.Millisecond),
		Fleet:     latest.fleet, Note: latest.note, Failure: latest.failure,
	}
	if s.config.Provider != nil {
		answer.Mode = s.config.Provider.Name()
	}
	httpapi.WriteJSON(w, http.StatusOK, answer)
}

// showWanted fails where it might guess, since whoever polls it then leaves the fleet as it is.
func (s *Scaler) showWanted(w http.ResponseWriter, _ *http.Request) error {
	if s == nil {
		return api.ScalingOff.Errorf("autoscaling is off; start control with --scale")
	}
	wanted := s.outcome().wanted
	if wanted == nil {
		return api.Unavailable.Errorf("the wanted size is not known yet; try again soon")
	}
	httpapi.WriteJSON(w, http.StatusOK, map[string]int{"nodes": *wanted})
	return nil
}

func (s *Scaler) listDecisions(w http.ResponseWriter, r *http.Request) error {
	page, err := httpapi.ReadPage(r)
	if err != nil {
		return err
	}
	decisions, total := []decision{}, 0
	if s != nil {
		if decisions, total, err = readDecisions(r.Context(), s.config.DB, page); err != nil {
			return err
		}
	}
	httpapi.WriteJSON(w, http.StatusOK, struct {
		Decisions []decision `json:"decisions"`
		httpapi.Paging
	}{decisions, page.Of(total)})
	return nil
}
