package emuagent_test

import (
	"context"
	"flag"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/internal/testenv/simnet"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/webclient/headless"
)

var cycles = flag.Int("cycles", 100, "how many players come and go in TestComingAndGoingLeavesNothing")

func TestComingAndGoingLeavesNothing(t *testing.T) {
	const atOnce = 50
	inRelayBed(t, simnet.Link{}, func(t *testing.T, b *bed) {
		wave := func() {
			var players sync.WaitGroup
			for i := range atOnce {
				players.Go(func() { b.comeAndGo(i) })
			}
			players.Wait()
			// The hold, and the wait of a seat that nobody came to.
			time.Sleep(40 * time.Second)
		}
		settled := func() (goroutines int, heap int64) {
			time.Sleep(11 * time.Minute)
			b.store.forget()
			synctest.Wait()
			runtime.GC()
			runtime.GC()
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			return runtime.NumGoroutine(), int64(memory.HeapAlloc)
		}

		wave()
		goroutines, heap := settled()
		for done := atOnce; done < *cycles; done += atOnce {
			wave()
		}
		goroutinesAfter, heapAfter := settled()
		stats := b.relay.Stats()
		t.Logf("goroutines %d, then %d; heap %d KB, then %d KB; %+v", goroutines, goroutinesAfter, heap/1000, heapAfter/1000, stats)
		if goroutinesAfter > goroutines || heapAfter > heap+1_000_000 || stats.Allocations != 0 || stats.AllocationsMade == 0 {
			t.Error("something was left behind")
		}
		for number, seat := range b.signaling.Agents()[0].Seats {
			if state := seat.Status.GetState(); state != idle {
				t.Errorf("seat %d is %v", number, state)
			}
		}
	}, func(config *emuagent.Config) { config.Seats, config.HoldFor = atOnce, 10*time.Second })
}

// comeAndGo takes each path in turn, and quits or vanishes at some stage of connecting or playing.
func (b *bed) comeAndGo(i int) {
	transport := []headless.Transport{headless.Direct, headless.Relay, headless.WebSocket, headless.Auto}[i%4]
	link := simnet.Link{Delay: fortyMS.Delay, UDPBlocked: transport == headless.Auto}
	phone := b.phone(link)
	if quits := i%5 == 0; !quits {
		time.AfterFunc(time.Duration(50+i*i)*time.Millisecond/2, func() { phone.SetLink(simnet.Link{Down: true}) })
	}
	ctx, cancel := context.WithTimeout(b.t.Context(), 3*time.Second)
	defer cancel()
	config := headless.Config{Server: serverURL, Game: "flash", Transport: transport, Duration: 2 * time.Second, Network: networkOf(phone)}
	if result, err := headless.Play(ctx, config); i%5 == 0 && (err != nil || result.Frames == 0) {
		b.t.Errorf("player %d, by %s: %d frames, %v", i, transport, result.Frames, err)
	}
}

// The bubble fails the test if a goroutine is left, and a socket that is left has one that reads it.
func TestHandshakeThatFailsAtAnyStageLeavesNothing(t *testing.T) {
	const stages = 32
	inRelayBed(t, simnet.Link{}, func(t *testing.T, b *bed) {
		var players sync.WaitGroup
		for i := range stages {
			players.Go(func() {
				// Half a round trip passes from each stage to the next. The player gives up there, or only UDP fails.
				phone, at := b.phone(fortyMS), time.Duration(5+i/2)*fortyMS.Delay
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				if i%2 == 0 {
					time.AfterFunc(at, cancel)
				} else {
					time.AfterFunc(at, func() { phone.SetLink(simnet.Link{Delay: fortyMS.Delay, UDPBlocked: true}) })
				}
				config := headless.Config{Server: serverURL, Game: "flash", Duration: 12 * time.Second, Network: networkOf(phone)}
				if result, err := headless.Play(ctx, config); i%2 == 1 && (err != nil || result.End == nil) {
					t.Errorf("with UDP cut at %v: %+v, %v", at, result.Counters, err)
				}
			})
		}
		players.Wait()
		time.Sleep(11 * time.Minute)
		if stats := b.relay.Stats(); stats.Allocations != 0 {
			t.Errorf("%+v", stats)
		}
	}, func(config *emuagent.Config) { config.Seats, config.HoldFor = stages, 10*time.Second })
}

// forget drops what was stored, which is no leak.
func (s *memoryStore) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stored = map[string]*ctlpb.Progress{}
}
