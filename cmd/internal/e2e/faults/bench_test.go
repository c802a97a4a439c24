package faults

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/procmeter"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/webclient/headless"
)

var (
	benchPlayers = flag.String("players", "6,20,40,60", "the numbers of players for BenchmarkPlayers")
	benchSeconds = flag.Int("seconds", 30, "how long each of them plays")
)

// BenchmarkPlayers loads a fresh serve with players of -games, as `tilecast load` does, from this process.
// Its CPU and peak memory are those of the whole server. Once all play, newcomers try flash, one at a time.
func BenchmarkPlayers(b *testing.B) {
	eachNumberOfPlayers(b, func(b *testing.B, players int) { measurePlayers(b, players, time.Duration(*benchSeconds)*time.Second) })
}

func measurePlayers(b *testing.B, players int, duration time.Duration) {
	server := e2e.Launch(b, slices.Concat([]string{
		"serve", "--listen", "127.0.0.1:0", "--data", b.TempDir(), "--games", *gamesFolder, "--seats", fmt.Sprint(players + 2), "--log-level", "warn",
	}, e2e.TokenFlags)...)
	defer server.Kill()
	server.AwaitReady()
	awaitTrials(b, e2e.NewCaller(b, server.URL, e2e.AdminToken))

	pid, player := server.PID(), headless.Config{Server: server.URL, AdminToken: e2e.AdminToken, Duration: duration}
	var meter procmeter.Meter
	meter.Read(pid)
	began := time.Now()
	var firstFrames, delays []time.Duration
	var newcomers sync.WaitGroup
	newcomers.Go(func() {
		time.Sleep(10 * time.Second)
		for time.Since(began) < duration-4*time.Second {
			result, err := playFlash(b.Context(), player)
			if err != nil {
				b.Log("a newcomer: ", err)
				return
			}
			firstFrames, delays = append(firstFrames, result.FirstFrame), append(delays, result.Latencies...)
		}
	})
	total, err := headless.Load(b.Context(), headless.LoadConfig{Player: player, Players: players})
	newcomers.Wait()
	cores, _, _ := meter.Read(pid)
	if err != nil || total.ChecksumFailures > 0 {
		b.Fatalf("%d checksum failures, %v", total.ChecksumFailures, err)
	}
	if total.Failed > 0 {
		b.Log(total.Failures)
	}

	served := float64(total.Completed)
	b.ReportMetric(100*cores*time.Since(began).Seconds()/duration.Seconds()/served, "%core/player")
	b.ReportMetric(peakMB(pid)/served, "MB/player")
	b.ReportMetric(float64(total.Frames)/served, "frames/player")
	b.ReportMetric(float64(total.Failed), "failed")
	b.ReportMetric(total.Speed, "speed")
	b.ReportMetric(headless.Percentile(firstFrames, 100).Seconds()*1000, "first-frame-max-ms")
	e2e.ReportPercentiles(b, "games", total.Latencies)
	e2e.ReportPercentiles(b, "flash", delays)
}

func awaitTrials(b *testing.B, admin e2e.Caller) {
	type game struct{ Verdict string }
	testenv.Await(b, "every game has been tried", func() bool {
		time.Sleep(time.Second)
		return !slices.Contains(e2e.CallJSON[struct{ Games []game }](admin, http.MethodGet, "/api/v1/admin/games", nil).Games, game{})
	})
}

func playFlash(ctx context.Context, config headless.Config) (headless.Result, error) {
	var lines strings.Builder
	for ms := 500; ms < 3900; ms += 106 {
		fmt.Fprintf(&lines, "%d down 5\n%d up 5\n", ms, ms+53)
	}
	keys, err := keyscript.Parse(lines.String())
	if err != nil {
		return headless.Result{}, err
	}
	config.Game, config.Keys, config.Duration, config.Wait = "flash", keys, 4*time.Second, true
	return headless.Play(ctx, config)
}

func peakMB(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	var kibibytes float64
	_, _ = fmt.Sscanf(regexp.MustCompile(`VmHWM:.*`).FindString(string(status)), "VmHWM: %g", &kibibytes)
	return kibibytes * 1024 / 1e6
}
