package monitor

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/signaling/alloc"

	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/httpapi"
)

// AdminRoutes adds the routes for operators. The router must already require one.
func (m *Monitor) AdminRoutes(r httpapi.Router) {
	r.Get("/api/v1/admin/nodes", httpapi.HandlerFunc(m.config.Log, m.listNodes))
	r.Put("/api/v1/admin/nodes/{name}/drain", httpapi.HandlerFunc(m.config.Log, m.drain))
	r.Delete("/api/v1/admin/nodes/{name}/drain", httpapi.HandlerFunc(m.config.Log, m.drain))
	r.Get("/api/v1/admin/sessions", httpapi.HandlerFunc(m.config.Log, m.listSessions))
	r.Delete("/api/v1/admin/sessions/{player}", httpapi.HandlerFunc(m.config.Log, m.endSession))
	r.Get("/api/v1/admin/activity", httpapi.HandlerFunc(m.config.Log, m.showActivity))
}

// session goes by its player, who has at most one. The id that the player holds is a secret.
type session struct {
	Player         string    `json:"player"`
	PlayerName     string    `json:"player_name"`
	Game           string    `json:"game"`
	GameTitle      string    `json:"game_title"`
	Node           string    `json:"node"`
	NodeName       string    `json:"node_name"`
	Seat           int       `json:"seat"`
	State          string    `json:"state"`
	Since          time.Time `json:"since"`
	Path           string    `json:"path,omitempty"`
	RoundTripMS    uint32    `json:"round_trip_ms"`
	BytesPerSecond int       `json:"bytes_per_second"`
	Sound          sound     `json:"sound,omitzero"`
}

// sessions leaves the names out, since each costs a query.
func (m *Monitor) sessions() []session {
	var sessions []session
	for _, agent := range m.config.Fleet.Agents() {
		for _, seat := range agent.Seats {
			if state := stateOf(seat); state != idle {
				sessions = append(sessions, session{
					Player: seat.Status.GetPlayer(), Game: seat.Status.GetGame(),
					Node: agent.ID, NodeName: agent.Name, Seat: seat.Number,
					State: state, Since: seat.Since.UTC().Truncate(time.Millisecond),
					Path: seat.Status.GetPath(), RoundTripMS: seat.Status.GetRoundTripMs(),
					BytesPerSecond: m.rate(seatKey{agent.ID, seat.Number}, seat), Sound: soundOf(seat.Status.GetSound()),
				})
			}
		}
	}
	return sessions
}

func (m *Monitor) addNames(ctx context.Context, s *session) (err error) {
	if s.PlayerName, err = m.config.PlayerName(ctx, s.Player); err == nil {
		s.GameTitle, err = m.config.GameTitle(ctx, s.Game)
	}
	return err
}

func (m *Monitor) listSessions(w http.ResponseWriter, r *http.Request) error {
	page, err := httpapi.ReadPage(r)
	if err != nil {
		return err
	}
	sessions, paging := httpapi.Slice(m.sessions(), page)
	for i := range sessions {
		if err := m.addNames(r.Context(), &sessions[i]); err != nil {
			return err
		}
	}
	httpapi.WriteJSON(w, http.StatusOK, struct {
		Sessions []session `json:"sessions"`
		httpapi.Paging
	}{sessions, paging})
	return nil
}

func (m *Monitor) endSession(w http.ResponseWriter, r *http.Request) error {
	player := chi.URLParam(r, "player")
	name, err := m.config.PlayerName(r.Context(), player)
	if err != nil {
		return err
	}
	if !m.config.Fleet.Release(r.Context(), alloc.ReleaseOrder{Player: player}) {
		return api.UnknownSession.Errorf("no player with that id has a seat")
	}
	if name != "" {
		access.Note(r.Context(), "name", name)
	}
	w.WriteHeader(http.StatusAccepted)
	return nil
}

type activity struct {
	Time           time.Time  `json:"time"`
	Nodes          int        `json:"nodes"`
	Draining       int        `json:"draining"`
	Line           int        `json:"line"`
	Seats          seatCounts `json:"seats"`
	BytesPerSecond int        `json:"bytes_per_second"`
	StepSeconds    int        `json:"step_seconds"`
	History        []point    `json:"history"`
}

func (m *Monitor) showActivity(w http.ResponseWriter, r *http.Request) error {
	span, err := readSpan(r)
	if err != nil {
		return err
	}
	now, agents := time.Now(), m.config.Fleet.Agents()
	m.mu.Lock()
	points, step := m.history.points(now, span)
	m.mu.Unlock()
	machines, draining := machinesOf(agents)
	answer := activity{
		Time: now.UTC().Truncate(time.Millisecond), Nodes: len(machines), Draining: draining, Line: m.config.Waiting(),
		Seats: countSeats(agents...), StepSeconds: int(step.Seconds()), History: points,
	}
	for _, agent := range agents {
		answer.BytesPerSecond += m.describe(agent).BytesPerSecond
	}
	httpapi.WriteJSON(w, http.StatusOK, answer)
	return nil
}

func readSpan(r *http.Request) (time.Duration, error) {
	const maxMinutes = int(historyLength / time.Minute)
	text := r.URL.Query().Get("minutes")
	if text == "" {
		return time.Hour, nil
	}
	minutes, err := strconv.Atoi(text)
	if err != nil || minutes < 1 || minutes > maxMinutes {
		return 0, api.BadRequest.Errorf("minutes must be a number from 1 to %d", maxMinutes)
	}
	return time.Duration(minutes) * time.Minute, nil
}
