package headless

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	rampStep = 150 * time.Millisecond
	rampTime = 9 * time.Second
)

// LoadConfig says how to load a server.
type LoadConfig struct {
	// Player is what all players share. With no Game they spread over those that the operator
	// added, or play demo. Each gets random keys with a seed of its own, from 1.
	Player  Config
	Players int
	// Progress, if set, is called whenever a player starts or ends, one call at a time.
	Progress func(LoadResult)
}

// LoadResult sums up the players that have ended.
type LoadResult struct {
	Counters
	Started, Completed, Failed int
	// Failures counts the failed players by cause.
	Failures  map[string]int
	Latencies []time.Duration
	// Speed is the mean over the completed players whose speed is known.
	Speed float64
	timed int
}

// Load starts the players within ten seconds, and waits for all of them.
func Load(ctx context.Context, config LoadConfig) (LoadResult, error) {
	games, err := gamesForLoad(ctx, config)
	if err != nil {
		return LoadResult{}, err
	}
	total := LoadResult{Failures: map[string]int{}}
	var mu sync.Mutex
	update := func(change func()) {
		mu.Lock()
		defer mu.Unlock()
		change()
		if config.Progress != nil {
			config.Progress(total)
		}
	}

	var players sync.WaitGroup
	step := min(rampStep, rampTime/time.Duration(max(1, config.Players)))
	for i := range config.Players {
		players.Go(func() {
			if !pause.For(ctx, time.Duration(i)*step) {
				return
			}
			update(func() { total.Started++ })
			player := config.Player
			player.Game, player.Keys = games[i%len(games)], keyscript.Random(uint64(i+1))
			if player.Buy {
				// A guest cannot buy.
				player.User, player.Password, player.SignUp = "load-"+rand.Text()[:12], rand.Text(), true
			}
			result, err := Play(ctx, player)
			update(func() { total.add(result, cmp.Or(err, result.shortfall())) })
		})
	}
	players.Wait()
	return total, ctx.Err()
}

// gamesForLoad asks the server even when the game is given, so that a wrong address fails once.
func gamesForLoad(ctx context.Context, config LoadConfig) ([]string, error) {
	server, err := newAPI(config.Player, newMeteredNetwork(config.Player.Network))
	if err != nil {
		return nil, err
	}
	defer server.close()
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	games, err := server.addedGames(ctx, config.Players)
	if config.Player.Game != "" || len(games) == 0 {
		games = []string{cmp.Or(config.Player.Game, "demo")}
	}
	return games, err
}

// shortfall says why a session does not count as completed. A game that random keys made exit does count.
func (r Result) shortfall() error {
	switch reason := r.End.GetReason(); {
	case r.End == nil:
		return errors.New("the connection was lost")
	case reason != playpb.EndReason_END_REASON_QUIT && reason != playpb.EndReason_END_REASON_EXITED:
		return fmt.Errorf("the game was ended: %s", cmp.Or(r.End.GetDetail(), reason.String()))
	case r.Frames == 0:
		return errors.New("no picture came")
	default:
		return nil
	}
}

func (l *LoadResult) add(r Result, failure error) {
	l.Frames += r.Frames
	l.ChecksumFailures += r.ChecksumFailures
	l.PayloadBytes += r.PayloadBytes
	l.SoundBytes += r.SoundBytes
	l.WireBytesDown += r.WireBytesDown
	l.WireBytesUp += r.WireBytesUp
	l.Reconnects += r.Reconnects
	l.Restarts += r.Restarts
	l.LostMS += r.LostMS
	l.Checkouts += r.Checkouts
	l.Purchases += r.Purchases
	l.Latencies = append(l.Latencies, r.Latencies...)
	if failure != nil {
		l.Failed++
		l.Failures[failure.Error()]++
		return
	}
	l.Completed++
	if r.Speed > 0 {
		l.timed++
		l.Speed += (r.Speed - l.Speed) / float64(l.timed)
	}
}
