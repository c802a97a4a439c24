package faults

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// opening is how long games get to load and to leave their menus, before anything is measured.
const opening = 30 * time.Second

var replayedLine = regexp.MustCompile(`replayed a game's journal.* took=(\S+)`)

func eachNumberOfPlayers(b *testing.B, measure func(b *testing.B, players int)) {
	for text := range strings.SplitSeq(*benchPlayers, ",") {
		players, err := strconv.Atoi(text)
		testenv.Must(b, err)
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				measure(b, players)
			}
		})
	}
}

// BenchmarkDisk counts what serve writes for players of -games, in -seconds after their opening. $TMPDIR must be on a disk.
func BenchmarkDisk(b *testing.B) {
	eachNumberOfPlayers(b, func(b *testing.B, players int) {
		server := e2e.StartServe(b, slices.Concat(e2e.TokenFlags, []string{"--games", *gamesFolder, "--seats", fmt.Sprint(players)})...)
		defer server.Kill()
		awaitTrials(b, e2e.NewCaller(b, server.URL, e2e.AdminToken))
		length := time.Duration(*benchSeconds) * time.Second
		var written float64
		var meter sync.WaitGroup
		meter.Go(func() {
			time.Sleep(opening)
			before := writtenBytes(b, server.PID())
			time.Sleep(length)
			written = writtenBytes(b, server.PID()) - before
		})
		player := headless.Config{Server: server.URL, AdminToken: e2e.AdminToken, Duration: opening + length + time.Second}
		total, err := headless.Load(b.Context(), headless.LoadConfig{Player: player, Players: players})
		meter.Wait()
		testenv.Must(b, err)
		b.ReportMetric(written/1000/length.Seconds()/float64(players), "KB/s/player")
		b.ReportMetric(float64(total.Frames)/float64(players), "frames/player")
		b.ReportMetric(peakMB(server.PID())/float64(players), "MB/player")
		b.ReportMetric(float64(total.Failed), "failed")
		b.ReportMetric(total.Speed, "speed")
	})
}

func writtenBytes(b *testing.B, pid int) (written float64) {
	counts, _ := os.ReadFile(fmt.Sprintf("/proc/%d/io", pid))
	if _, err := fmt.Sscanf(regexp.MustCompile(`(?m)^write_bytes:.*`).FindString(string(counts)), "write_bytes: %g", &written); err != nil {
		b.Error("no write_bytes: ", err)
	}
	return written
}

// BenchmarkCrash kills serve, or a node, after -seconds of play, and starts it again once its players have noticed.
// Their time to resume counts from when it is ready, and so has their wait to ask again.
func BenchmarkCrash(b *testing.B) {
	b.Run("serve", func(b *testing.B) {
		eachNumberOfPlayers(b, func(b *testing.B, players int) {
			server := e2e.StartServe(b, slices.Concat(e2e.TokenFlags, []string{"--games", *gamesFolder, "--seats", fmt.Sprint(players), "--log-level", "info"})...)
			defer server.Kill()
			measureCrash(b, server.URL, server, players)
		})
	})
	b.Run("node", func(b *testing.B) {
		eachNumberOfPlayers(b, func(b *testing.B, players int) {
			control := e2e.StartControl(b, "--games", *gamesFolder)
			defer control.Kill()
			node := e2e.StartNode(b, control.URL, "node", "--seats", fmt.Sprint(players), "--log-level", "info")
			defer node.Kill()
			measureCrash(b, control.URL, node, players)
		})
	})
}

func measureCrash(b *testing.B, server string, victim *e2e.Process, players int) {
	const noticed, patience = 5 * time.Second, 2 * time.Minute
	admin := e2e.NewCaller(b, server, e2e.AdminToken)
	awaitTrials(b, admin)
	games := slices.DeleteFunc(admin.AllGames(), func(g e2e.Game) bool { return g.ID == "demo" || g.ID == "flash" })
	length := time.Duration(*benchSeconds) * time.Second
	results, backAt := make([]headless.Result, players), make([]time.Time, players)
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	var playing, away sync.WaitGroup
	away.Add(players)
	for i := range players {
		playing.Go(func() {
			back := sync.OnceFunc(away.Done)
			defer back()
			time.Sleep(time.Duration(i) * 137 * time.Millisecond)
			var err error
			results[i], err = headless.Play(ctx, headless.Config{
				Server: server, AdminToken: e2e.AdminToken, Game: games[i%len(games)].ID, Keys: keyscript.Random(uint64(i + 1)), Duration: length + noticed + patience, Wait: true,
				Watch: func(connection int, _ tile.Picture) {
					if connection > 1 && backAt[i].IsZero() {
						backAt[i] = time.Now()
						back()
					}
				},
			})
			if err != nil && ctx.Err() == nil {
				b.Error(err)
			}
		})
	}
	time.Sleep(length)
	victim.Kill()
	time.Sleep(noticed)
	victim.Restart()
	readyAt := time.Now()
	away.Wait()
	stop()
	playing.Wait()

	var lost, resumed, replays []time.Duration
	frames := 0
	for i, result := range results {
		frames += result.Frames
		if result.Restarts > 0 || backAt[i].IsZero() && result.End == nil {
			b.Errorf("player %d: %+v", i, result.Counters)
		}
		// The others' games had exited.
		if !backAt[i].IsZero() {
			lost, resumed = append(lost, time.Duration(result.LostMS)*time.Millisecond), append(resumed, backAt[i].Sub(readyAt))
		}
	}
	for _, match := range replayedLine.FindAllStringSubmatch(victim.Log.String(), -1) {
		took, _ := time.ParseDuration(match[1])
		replays = append(replays, took)
	}
	b.ReportMetric(float64(len(resumed)), "resumed")
	b.ReportMetric(float64(len(replays)), "replayed")
	b.ReportMetric(float64(frames)/float64(players), "frames/player")
	for what, samples := range map[string][]time.Duration{"lost": lost, "resume": resumed, "replay": replays} {
		b.ReportMetric(headless.Percentile(samples, 50).Seconds()*1000, what+"-p50-ms")
		b.ReportMetric(headless.Percentile(samples, 100).Seconds()*1000, what+"-max-ms")
	}
}
