package emuagent_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/testenv/simnet"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// firstNode names the bed's own agent, which gets every player while it has room.
const firstNode = "first"

func inFleet(t *testing.T, test func(*testing.T, *bed), options ...func(*emuagent.Config)) {
	t.Helper()
	inBed(t, test, append(options, func(config *emuagent.Config) { config.Name = firstNode })...)
}

// addNode starts another agent, named second, on a machine of its own.
func (b *bed) addNode(options ...func(*emuagent.Config)) *emuagent.Agent {
	host, config := b.network.Host("192.0.2.3", simnet.Link{}), b.config
	config.Name, config.Socket, config.HTTP = "second", host.ListenUDP(0), b.httpClient(host)
	for _, option := range options {
		option(&config)
	}
	agent, err := emuagent.New(config)
	b.must(err)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { _ = agent.Run(ctx) })
	b.t.Cleanup(func() { cancel(); running.Wait() })
	synctest.Wait()
	return agent
}

func (b *bed) wantInUse(node string, want int) {
	b.t.Helper()
	synctest.Wait()
	got := 0
	for _, agent := range b.signaling.Agents() {
		for _, seat := range agent.Seats {
			if agent.Name == node && seat.Status.GetState() != idle {
				got++
			}
		}
	}
	if got != want {
		b.t.Errorf("%s has %d seats in use, want %d", node, got, want)
	}
}

// seam is where a player's frames go from the first connection to the second.
type seam struct {
	before, after     tile.Picture
	beforeAt, afterAt time.Time
}

func (s *seam) watch(connection int, picture tile.Picture) {
	if connection == 1 {
		s.before, s.beforeAt = picture.CopyTo(s.before), time.Now()
	} else if s.afterAt.IsZero() {
		s.after, s.afterAt = picture.CopyTo(s.after), time.Now()
	}
}

func TestDrainedGameGoesOnElsewhereFromTheSameFrame(t *testing.T) {
	for _, transport := range []headless.Transport{headless.Direct, headless.WebSocket} {
		t.Run(string(transport), func(t *testing.T) {
			inFleet(t, func(t *testing.T, b *bed) {
				second := b.addNode()
				time.AfterFunc(4*time.Second, func() { b.signaling.Drain(firstNode, true) })
				time.AfterFunc(6*time.Second, func() {
					b.wantInUse(firstNode, 0)
					b.wantInUse("second", 1)
				})
				var s seam
				result := b.play(b.phone(fortyMS), headless.Config{Game: "demo", Duration: 7 * time.Second, Transport: transport, Watch: s.watch})
				if result.Reconnects != 1 || result.Restarts != 0 || result.ChecksumFailures != 0 || second.Status().Phase.Draining() {
					t.Errorf("got %+v", result.Counters)
				}
				gap := s.afterAt.Sub(s.beforeAt)
				t.Log("gap:", gap)
				if !s.after.Equal(s.before) || gap > time.Second {
					t.Errorf("after %v, the same frame came: %t", gap, s.after.Equal(s.before))
				}
			})
		})
	}
}

func TestDrainWithNoRoomStoresTheGameAndItsPlayerIsFirstInTheQueue(t *testing.T) {
	inFleet(t, func(t *testing.T, b *bed) {
		ann, bob := b.join("ann", "probe"), b.join("bob", "probe")
		ann.press(playpb.Key_KEY_UP)
		bob.vanish()
		time.Sleep(10 * time.Second)
		b.signaling.Drain(firstNode, true)
		time.Sleep(time.Second)
		b.wantSeats(idle, idle)
		if len(received(ann, (*playpb.Down).GetMove)) != 1 || b.store.get("bob/probe").GetSnapshot() == nil {
			t.Error("the player was not told, or the held game was not stored")
		}

		ask := func(player string) error {
			_, err := b.post(b.phone(fortyMS), player, api.SessionRequest{Game: "probe", Wait: true})
			return err
		}
		for _, player := range []string{"newcomer", "ann"} {
			if err := ask(player); positionOf(err) != 1 {
				t.Errorf("%s got %v at position %d", player, err, positionOf(err))
			}
		}
		b.signaling.Drain(firstNode, false)
		synctest.Wait()
		if again := b.join("ann", "probe"); !again.resumed() || again.probe().Events != ann.probe().Events {
			t.Errorf("she came back to %+v, from %+v", again.probe(), ann.probe())
		}
	})
}

func TestGameStaysOnADrainingNodeWhileTheStoreIsDown(t *testing.T) {
	inFleet(t, func(t *testing.T, b *bed) {
		ann := b.join("ann", "probe")
		b.store.setDown(true)
		b.signaling.Drain(firstNode, true)
		time.Sleep(20 * time.Second)
		ann.hold(playpb.Key_KEY_UP)
		if !ann.probe().Held.Has(playpb.Key_KEY_UP) {
			t.Error("the game does not go on")
		}
		b.store.setDown(false)
		time.Sleep(10 * time.Second)
		b.wantSeats(idle)
		if len(received(ann, (*playpb.Down).GetMove)) != 1 {
			t.Error("the player was not told to move")
		}
	})
}

// withoutSnapshots is a library whose games cannot move. It counts the packages that are not released.
type withoutSnapshots struct {
	*library
	out chan struct{}
}

func (l withoutSnapshots) Open(ctx context.Context, digest string) (emuagent.Package, error) {
	p, err := l.library.Open(ctx, digest)
	l.out <- struct{}{}
	return emuagent.Package{Runtime: l, Game: p.Game, Release: func() { <-l.out }}, err
}

func (withoutSnapshots) Capabilities() emu.Capabilities { return emu.Capabilities{} }

func TestDrainWaitsForAGameWithoutSnapshots(t *testing.T) {
	inFleet(t, func(t *testing.T, b *bed) {
		b.stopAgent()
		games := withoutSnapshots{b.library, make(chan struct{}, 10)}
		agent := b.addNode(func(config *emuagent.Config) { config.Library = games })
		b.join("ann", "probe")
		limited, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err := agent.Drain(limited); !errors.Is(err, context.DeadlineExceeded) || len(games.out) != 1 {
			t.Errorf("with a game running, got %v and %d open packages", err, len(games.out))
		}
		b.signaling.Drain("second", false)
		if _, err := b.allocate(b.phone(fortyMS), "bob", "probe", ""); err == nil {
			t.Error("the server called off the node's own drain")
		}
		ann := b.join("ann", "probe")
		if !ann.resumed() {
			t.Error("she cannot come back to her game")
		}
		ann.quit()
		if err := agent.Drain(t.Context()); err != nil || len(games.out) != 0 {
			t.Errorf("with no game, got %v and %d open packages", err, len(games.out))
		}
	})
}

func TestPlayersOfADeadNodeResumeElsewhereAtMostThreeSecondsBack(t *testing.T) {
	inFleet(t, func(t *testing.T, b *bed) {
		b.addNode()
		ann := b.join("ann", "probe")
		var history []int
		for range 75 {
			ann.press(playpb.Key_KEY_UP)
			time.Sleep(time.Second - 2*settle)
			history = append(history, ann.probe().Events)
		}
		b.agentHost.SetLink(simnet.Link{Down: true})
		time.Sleep(5 * time.Second)
		began := time.Now()
		again := b.join("ann", "probe")
		if events := again.probe().Events; !again.resumed() || events < history[len(history)-4] || time.Since(began) > time.Second {
			t.Errorf("after %v she is at event %d of %v", time.Since(began), events, history)
		}

		// The first node was only cut off. Its copy of the game must go, and spoil nothing.
		again.press(probe.KeySave)
		time.Sleep(10 * time.Second)
		b.agentHost.SetLink(simnet.Link{})
		time.Sleep(time.Minute)
		b.wantInUse(firstNode, 0)
		b.wantInUse("second", 1)
		again.quit()
		if state := b.join("ann", "probe").probe(); state.Saves != 1 {
			t.Errorf("her save is lost: %+v", state)
		}
	})
}

func TestReservationThatComesLateSparesTheGameElsewhere(t *testing.T) {
	inFleet(t, func(t *testing.T, b *bed) {
		b.addNode()
		// The first node stalls until she has been given up there, and plays on the second.
		b.agentHost.SetLink(simnet.Link{Delay: 8 * time.Second})
		time.AfterFunc(1500*time.Millisecond, func() { b.agentHost.SetLink(fortyMS) })
		ann := b.join("ann", "probe")
		time.Sleep(10 * time.Second)
		ann.press(probe.KeySave)
		time.Sleep(10 * time.Second)
		b.wantInUse(firstNode, 0)
		b.wantInUse("second", 1)
		if b.store.get("ann/probe").GetFiles()[probe.SaveFile] == "" {
			t.Error("her save is lost")
		}
	})
}

func TestSessionUnderAVoidLeaseIsNotResumedOrLeftRunning(t *testing.T) {
	inFleet(t, func(t *testing.T, b *bed) {
		ann := b.join("ann", "probe")
		ann.vanish()
		time.Sleep(10 * time.Second)
		b.store.put("ann/probe", &ctlpb.Progress{Lease: 10})
		ann = b.join("ann", "probe")
		if ann.resumed() {
			t.Error("a game was resumed that could not be saved")
		}
		b.store.put("ann/probe", &ctlpb.Progress{Lease: 20})
		time.Sleep(30 * time.Second)
		ann.wantEnd(playpb.EndReason_END_REASON_TAKEN_OVER)
		b.wantSeats(idle, idle)
	})
}

func TestNodeThatCannotFetchAGamePassesThePlayerOn(t *testing.T) {
	inFleet(t, func(t *testing.T, b *bed) {
		_, err := b.allocate(b.phone(fortyMS), "ann", "rare", "")
		if err == nil || !strings.Contains(err.Error(), "could not fetch") || strings.Contains(err.Error(), "/srv") {
			t.Errorf("the player is told %v", err)
		}
		b.wantSeats(idle, idle)

		better := newLibrary()
		better.games["rare"] = better.games["probe"]
		second := b.addNode(func(config *emuagent.Config) { config.Library = better })
		if !b.join("ann", "rare").probe().Valid {
			t.Error("the game does not show")
		}
		if status := second.Status(); status.InUse != 1 || strings.Join(status.Packages, " ") != "rare" || !second.Responsive(t.Context()) {
			t.Errorf("the second node: %+v", status)
		}
		b.wantSeats(idle, idle)
	})
}

func TestPlayerWhoReturnsAsTheirSeatYieldsKeepsTheirProgress(t *testing.T) {
	inFleet(t, func(t *testing.T, b *bed) {
		ann := b.join("ann", "probe")
		ann.press(playpb.Key_KEY_UP)
		ann.vanish()
		time.Sleep(10 * time.Second)
		b.store.put("ann/probe", &ctlpb.Progress{Lease: b.store.get("ann/probe").GetLease()})
		b.agentHost.SetLink(simnet.Link{Delay: 200 * time.Millisecond})
		var others sync.WaitGroup
		others.Go(func() { _, _ = b.allocate(b.phone(simnet.Link{}), "bob", "probe", "") })
		synctest.Wait()
		b.addNode()
		if again := b.join("ann", "probe"); !again.resumed() {
			t.Error("her game began from boot")
		}
		others.Wait()
	}, func(config *emuagent.Config) { config.Seats = 1 })
}

func TestHeadlessPlayerWaitsInTheQueue(t *testing.T) {
	inFleet(t, func(t *testing.T, b *bed) {
		ann := b.join("ann", "probe")
		time.AfterFunc(20*time.Second, ann.quit)
		result := b.play(b.phone(fortyMS), headless.Config{Game: "flash", Duration: 30 * time.Second, Wait: true})
		if result.FirstFrame < 20*time.Second || result.FirstFrame > 21*time.Second || b.signaling.Waiting() != 0 {
			t.Errorf("the first frame came after %v, and %d wait", result.FirstFrame, b.signaling.Waiting())
		}
	}, func(config *emuagent.Config) { config.Seats = 1 })
}

func TestHeadlessPlayerSitsOutAMomentWithNoNode(t *testing.T) {
	inFleet(t, func(t *testing.T, b *bed) {
		b.stopAgent()
		config := headless.Config{Server: serverURL, Game: "flash", Duration: time.Minute, Network: networkOf(b.phone(fortyMS))}
		began := time.Now()
		if _, err := headless.Play(t.Context(), config); err == nil || !strings.Contains(err.Error(), "no node") || time.Since(began) > 10*time.Second {
			t.Errorf("with no node at all, got %v after %v", err, time.Since(began))
		}
		time.AfterFunc(4*time.Second, b.startAgent)
		b.play(b.phone(fortyMS), headless.Config{Game: "flash", Duration: 10 * time.Second})
	})
}

func positionOf(err error) int {
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return refusal.Position
	}
	return 0
}
