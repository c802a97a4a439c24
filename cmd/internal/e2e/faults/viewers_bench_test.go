package faults

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/procmeter"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// BenchmarkViewers has each of -games played by the same keys with no viewer, with 1 and with 16.
// A player costs what the server then takes beyond its idle self, and a viewer what it takes beyond that.
func BenchmarkViewers(b *testing.B) {
	server := e2e.StartServe(b, slices.Concat([]string{"--games", *gamesFolder, "--seats", "100", "--log-level", "warn"}, e2e.TokenFlags)...)
	admin := e2e.NewCaller(b, server.URL, e2e.AdminToken)
	awaitTrials(b, admin)
	games := slices.DeleteFunc(admin.AllGames(), func(game e2e.Game) bool { return game.ID == "demo" || game.ID == "flash" })
	rounds := 0
	measure := func(games []e2e.Game, viewers int) audience {
		rounds++
		return measureAudience(b, server, fmt.Sprint("round", rounds), games, viewers)
	}
	// The first player of a game pays for translating it.
	measure(games, 0)
	for b.Loop() {
		idle, alone := measure(nil, 0), measure(games, 0)
		b.ReportMetric(100*(alone.cores-idle.cores)/float64(len(games)), "%core/player")
		b.ReportMetric(float64(alone.hostFrames)/float64(len(games)), "frames/player")
		for _, viewers := range []int{1, 16} {
			watched, all := measure(games, viewers), float64(viewers*len(games))
			b.ReportMetric(100*(watched.cores-alone.cores)/all, fmt.Sprintf("%%core/viewer-of-%d", viewers))
			b.ReportMetric(float64(watched.viewerFrames)/all, fmt.Sprint("frames/viewer-of-", viewers))
			b.ReportMetric(float64(watched.hostFrames)/float64(len(games)), fmt.Sprint("frames/host-of-", viewers))
		}
	}
}

// audience is what was measured once everybody had joined.
type audience struct {
	cores                    float64
	hostFrames, viewerFrames int64
}

func measureAudience(b *testing.B, server *e2e.Process, round string, games []e2e.Game, viewers int) audience {
	const joining = 12 * time.Second
	hosts := make([]e2e.Caller, len(games))
	for i := range hosts {
		hosts[i] = e2e.NewCaller(b, server.URL, "")
		hosts[i].Enter("signup", fmt.Sprint(round, "-", i))
	}
	ctx, stop := context.WithCancel(b.Context())
	var playing sync.WaitGroup
	defer playing.Wait()
	defer stop()
	var hostFrames, viewerFrames atomic.Int64
	play := func(config headless.Config, frames *atomic.Int64) {
		config.Server, config.AdminToken, config.Duration = server.URL, e2e.AdminToken, time.Hour
		config.Watch = func(int, tile.Picture) { frames.Add(1) }
		playing.Go(func() {
			if result, err := headless.Play(ctx, config); ctx.Err() == nil {
				b.Errorf("%s%s ended: %v %v", config.Game, config.Join, result.End, err)
			}
		})
	}
	began := time.Now()
	for i, game := range games {
		play(headless.Config{Game: game.ID, User: fmt.Sprint(round, "-", i), Password: e2e.Password, Keys: keyscript.Random(1)}, &hostFrames)
	}
	for _, host := range hosts {
		const path = "/api/v1/me/session/invites"
		request := api.InviteRequest{Role: api.InviteViewer}
		testenv.Await(b, "the host plays", func() bool { return host.Send(http.MethodPost, path, request).Status == http.StatusCreated })
		code := e2e.CallJSON[api.NewInvite](host, http.MethodPost, path, request).Code
		for range viewers {
			play(headless.Config{Join: code, Transport: headless.Direct}, &viewerFrames)
		}
	}

	time.Sleep(joining - time.Since(began))
	var meter procmeter.Meter
	meter.Read(server.PID())
	hostFrames.Store(0)
	viewerFrames.Store(0)
	time.Sleep(time.Duration(*benchSeconds) * time.Second)
	cores, _, _ := meter.Read(server.PID())
	return audience{cores, hostFrames.Load(), viewerFrames.Load()}
}
