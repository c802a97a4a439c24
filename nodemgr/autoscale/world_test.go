package autoscale

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/nodemgr/fleet"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const seatsOfANode = 10

var testPolicy = Policy{
	Min: 1, Max: 30, High: 80, Low: 50, QueueHigh: 1,
	GrowCooldown: 15 * time.Second, ShrinkCooldown: 5 * time.Minute, BootTimeout: 5 * time.Minute, Settle: 15 * time.Second,
}

// world is a simulated fleet and its provider, for use under synctest.
// It fails the test when a node is removed that has a game or is not the provider's.
type world struct {
	t      *testing.T
	db     *db.DB
	policy Policy
	// bootTime and fullAt are those of new nodes.
	bootTime time.Duration
	fullAt   int
	// interrupt, if set, is asked before and after each change whether to depose the leader there.
	interrupt func() bool
	// replaced makes each leader one that has lost an election, and does not know it.
	replaced bool

	mu       sync.Mutex
	random   *rand.Rand
	machines []*machine
	players  int
	made     int
	// sizes holds the provider's size after each change.
	sizes   []int
	depose  context.CancelFunc
	scaler  *Scaler
	publish bool
}

type machine struct {
	name              string
	managed, draining bool
	linkedFrom        time.Time
	// fullAt is the number of games at which its CPU runs out.
	games, fullAt int
}

func (m *machine) linked() bool { return !time.Now().Before(m.linkedFrom) }

func newWorld(t *testing.T, seed uint64) *world {
	return &world{
		t: t, db: dbtest.Open(t, dbtest.SQLiteURL(t)), policy: testPolicy,
		bootTime: time.Minute, fullAt: seatsOfANode, random: rand.New(rand.NewPCG(seed, 1)),
	}
}

// start elects one leader after another until the test ends. Nodes take a few seconds to link to each.
func (w *world) start() {
	nodes, err := fleet.New(w.t.Context(), fleet.Config{DB: w.db, Links: w})
	testenv.Must(w.t, err)
	config := Config{
		Policy: w.policy, Every: 5 * time.Second, Fleet: nodes, Provider: w, DB: w.db, Log: slog.New(slog.DiscardHandler),
		CheckLead: func(context.Context, db.Querier) error {
			if w.replaced {
				return errors.New("another replica has taken over")
			}
			return w.change(func() {})
		},
	}
	if w.publish {
		config.Provider = nil
	}
	var terms sync.WaitGroup
	w.t.Cleanup(terms.Wait)
	terms.Go(func() {
		for w.t.Context().Err() == nil {
			scaler, err := New(config)
			if err != nil {
				w.t.Error(err)
				return
			}
			term, depose := context.WithCancel(w.t.Context())
			w.with(func() {
				w.scaler, w.depose = scaler, depose
				for _, m := range w.machines {
					if m.linked() {
						m.linkedFrom = time.Now().Add(time.Second + time.Duration(w.random.IntN(10))*time.Second)
					}
				}
			})
			scaler.Run(term)
			depose()
		}
	})
}

func (w *world) with(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

// play keeps so many players for a time. Random ones leave, and new ones are packed as the allocator does it.
func (w *world) play(players int, length time.Duration) {
	for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(7 * time.Second) {
		w.with(func() {
			w.players = players
			for w.seated() > players {
				if m := w.machines[w.random.IntN(len(w.machines))]; m.games > 0 {
					m.games--
				}
			}
			for _, m := range w.machines {
				for m.draining && m.games > 0 && w.seat() {
					m.games--
				}
			}
			for w.seated() < players && w.seat() {
				continue
			}
		})
	}
}

func (w *world) seat() bool {
	open := slices.DeleteFunc(slices.Clone(w.machines), func(m *machine) bool { return !m.linked() || m.draining || m.games >= m.fullAt })
	if len(open) > 0 {
		slices.MaxFunc(open, func(a, b *machine) int { return cmp.Compare(a.games, b.games) }).games++
	}
	return len(open) > 0
}

func (w *world) seated() (games int) {
	for _, m := range w.machines {
		games += m.games
	}
	return games
}

// Waiting, Agents and Drain make the world a fleet.Links.
func (w *world) Waiting() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.players - w.seated()
}

var (
	idleSeat = ctlpb.LinkedSeat{Status: &ctlpb.SeatStatus{State: ctlpb.SeatState_SEAT_STATE_IDLE}}
	busySeat = ctlpb.LinkedSeat{Status: &ctlpb.SeatStatus{State: ctlpb.SeatState_SEAT_STATE_BUSY}}
)

func agentOf(name string, seats, games int, load *ctlpb.Load) ctlpb.LinkedAgent {
	return ctlpb.LinkedAgent{
		Name: name, Load: load,
		Seats: append(slices.Repeat([]ctlpb.LinkedSeat{busySeat}, games), slices.Repeat([]ctlpb.LinkedSeat{idleSeat}, seats-games)...),
	}
}

func (w *world) Agents() (agents []ctlpb.LinkedAgent) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, m := range w.machines {
		if m.linked() {
			agents = append(agents, agentOf(m.name, seatsOfANode, m.games, &ctlpb.Load{
				Phase: phaseOf(m.draining), Full: m.games >= m.fullAt, Cpu: nodeapi.FullAt * float32(m.games) / float32(m.fullAt),
			}))
		}
	}
	return agents
}

// change is one that the scaler makes.
func (w *world) change(do func()) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, step := range []func(){do, func() {}} {
		if w.interrupt != nil && w.interrupt() {
			w.depose()
			return errors.New("cut short")
		}
		step()
	}
	return nil
}

func (w *world) Drain(name string, on bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if m := w.find(name); m != nil {
		m.draining = on
		if !m.managed {
			w.t.Errorf("%s was drained, and is not managed", name)
		}
	}
}

func (w *world) find(name string) *machine {
	if i := slices.IndexFunc(w.machines, func(m *machine) bool { return m.name == name }); i >= 0 {
		return w.machines[i]
	}
	return nil
}

func (*world) Name() string { return "simulated" }

func (w *world) List(context.Context) (Pool, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return Pool{Names: w.managed()}, nil
}

func (w *world) managed() (names []string) {
	for _, m := range w.machines {
		if m.managed {
			names = append(names, m.name)
		}
	}
	return names
}

func (w *world) size() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.managed())
}

func (w *world) Add(_ context.Context, count int) error {
	return w.change(func() {
		for range count {
			w.made++
			w.machines = append(w.machines, &machine{name: fmt.Sprint("n", w.made), managed: true, fullAt: w.fullAt, linkedFrom: time.Now().Add(w.bootTime)})
		}
		w.sizes = append(w.sizes, len(w.managed()))
		if len(w.managed()) > w.policy.Max {
			w.t.Errorf("the fleet grew to %d", len(w.managed()))
		}
	})
}

func (w *world) Remove(_ context.Context, names []string) error {
	return w.change(func() {
		w.machines = slices.DeleteFunc(w.machines, func(m *machine) bool {
			goes := slices.Contains(names, m.name)
			if goes && (m.games > 0 || !m.managed || m.linked() && !m.draining) {
				w.t.Errorf("this node was removed: %+v", *m)
			}
			return goes
		})
		w.sizes = append(w.sizes, len(w.managed()))
	})
}

// decisions returns those with one of the actions, oldest first.
func (w *world) decisions(actions ...string) (found []api.ScalingDecision) {
	for page := (api.PageQuery{Page: 1}); page.Page != 0; {
		more, total, err := readDecisions(w.t.Context(), w.db, page)
		testenv.Must(w.t, err)
		found, page.Page = append(found, more...), page.Of(total).NextPage
	}
	slices.Reverse(found)
	return slices.DeleteFunc(found, func(d api.ScalingDecision) bool { return !slices.Contains(actions, d.Action) })
}

// turns counts how often the wanted size changed its direction.
func (w *world) turns() (turns int) {
	rising := true
	for _, d := range w.decisions(actGrow, actDrain, actCallOff, actPublish) {
		if d.To > d.From != rising {
			rising, turns = !rising, turns+1
		}
	}
	return turns
}

func phaseOf(draining bool) ctlpb.Phase {
	if draining {
		return ctlpb.Phase_PHASE_DRAINING
	}
	return ctlpb.Phase_PHASE_SERVING
}
