package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/atomicfile"
	"github.com/tilecast/tilecast/internal/rtc"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// clientFlags belong to the commands that play on a server.
type clientFlags struct {
	Server    string  `required:"" placeholder:"URL" help:"The server's address."`
	Seconds   seconds `default:"30" help:"How long a player stays."`
	Transport string  `default:"auto" enum:"auto,direct,relay,websocket" help:"The path to take: ${enum}."`
	Region    string  `placeholder:"NAME" help:"Prefer nodes in this region."`
	Wait      bool    `help:"Wait in the queue when all seats are taken."`
	Mute      bool    `help:"Ask for no streamed sound, as a muted page does."`
	Purchases string  `default:"decline" enum:"decline,accept" help:"The answer, after 1 s, when the game charges. To accept spends real money: play needs --user, and load signs up an account for each player."`
	JSON      bool    `help:"Print the result as one JSON object."`
	patienceFlags
	trustFlags
}

func (f clientFlags) config() headless.Config {
	return headless.Config{
		Server:    f.Server,
		Duration:  f.Seconds.duration(),
		Transport: headless.Transport(f.Transport),
		Patience:  f.Patience,
		Region:    f.Region,
		Wait:      f.Wait,
		Buy:       f.Purchases == "accept",
		Sound:     headless.SoundConfig{Muted: f.Mute},
		Network:   rtc.Network{RootCAs: f.CA.Pool},
	}
}

type playCommand struct {
	clientFlags
	Game      string `required:"" xor:"game" placeholder:"ID" help:"The game's id, such as demo."`
	Join      string `required:"" xor:"game" placeholder:"CODE" help:"Join somebody's game, by an invite's code or link."`
	Keys      string `default:"random:1" help:"random:SEED, or a file of lines 'MS down KEY', 'MS up KEY' and 'MS tap X Y'."`
	PNG       string `placeholder:"FILE" help:"Write the last picture."`
	Cache     string `placeholder:"DIR" help:"Keep picture blocks here between sessions, as the page does."`
	DataSaver uint16 `placeholder:"KB/S" help:"Keep under this many KB a second by dropping frames."`
	User      string `placeholder:"NAME" and:"login" help:"Play with this account, not as a new guest."`
	Password  string `placeholder:"WORD" and:"login" help:"The account's password."`
}

func (c *playCommand) Validate() error {
	if c.Join != "" && c.Purchases == "accept" {
		return errors.New("--purchases accept does not go with --join, since only the host buys")
	}
	if c.Purchases == "accept" && c.User == "" {
		return errors.New("--purchases accept needs --user, since a guest cannot buy")
	}
	return nil
}

type playReport struct {
	Transport    headless.Transport `json:"transport"`
	FirstFrameMS float64            `json:"first_frame_ms"`
	LastFrameMS  float64            `json:"last_frame_ms"`
	streamReport
	// End is "quit" after a whole session.
	End       string `json:"end"`
	EndDetail string `json:"end_detail,omitempty"`
}

// streamReport is what play and load both print.
type streamReport struct {
	headless.Counters
	LatencyMS *latencyReport `json:"latency_ms"`
	Speed     float64        `json:"speed"`
}

type latencyReport struct {
	P50 float64 `json:"p50"`
	P95 float64 `json:"p95"`
	P99 float64 `json:"p99"`
}

func newStreamReport(counters headless.Counters, latencies []time.Duration, speed float64) streamReport {
	report := streamReport{Counters: counters, Speed: math.Round(speed*1e4) / 1e4}
	if len(latencies) > 0 {
		at := func(percent int) float64 { return milliseconds(headless.Percentile(latencies, percent)) }
		report.LatencyMS = &latencyReport{at(50), at(95), at(99)}
	}
	return report
}

func (r streamReport) String() string {
	latency := "not measured"
	if l := r.LatencyMS; l != nil {
		latency = fmt.Sprintf("%.1f ms at the median, %.1f at p95, %.1f at p99", l.P50, l.P95, l.P99)
	}
	text := fmt.Sprintf("frames   %d, with %d checksum failures\nbytes    %d of picture, %d of sound; on the wire %d down and %d up\n"+
		"latency  %s\nspeed    %.3f, with %d reconnects and %d restarts",
		r.Frames, r.ChecksumFailures, r.PayloadBytes, r.SoundBytes, r.WireBytesDown, r.WireBytesUp,
		latency, r.Speed, r.Reconnects, r.Restarts)
	if r.LostMS > 0 {
		text += fmt.Sprintf("\nlost     %d ms of game time", r.LostMS)
	}
	if r.Checkouts > 0 {
		text += fmt.Sprintf("\nbought   %d at %d checkouts", r.Purchases, r.Checkouts)
	}
	return text
}

func (r playReport) String() string {
	return strings.TrimSpace(fmt.Sprintf("path     %s, first frame after %.0f ms\n%s\nend      %s %s",
		r.Transport, r.FirstFrameMS, r.streamReport, r.End, r.EndDetail))
}

func (c *playCommand) Run(ctx context.Context, con console) (err error) {
	config := c.config()
	config.Game, config.Join, config.User, config.Password = c.Game, c.Join, c.User, c.Password
	config.BytesPerSecond = uint32(c.DataSaver) * 1000
	if config.Keys, err = loadKeys(c.Keys); err != nil {
		return err
	}
	cacheFile := filepath.Join(c.Cache, url.QueryEscape(cmp.Or(c.Game, "joined"))+".cache")
	if c.Cache != "" {
		config.Cache = readCache(cacheFile, con)
	}

	result, err := headless.Play(ctx, config)
	if err != nil {
		return err
	}
	if c.Cache != "" {
		writeCache(cacheFile, config.Cache, con)
	}
	if err := writePNG(c.PNG, result.Picture); err != nil {
		return err
	}
	report := playReport{
		Transport:    result.Transport,
		FirstFrameMS: milliseconds(result.FirstFrame),
		LastFrameMS:  milliseconds(result.LastFrame),
		streamReport: newStreamReport(result.Counters, result.Latencies, result.Speed),
		End:          "disconnected",
		EndDetail:    result.End.GetDetail(),
	}
	if result.End != nil {
		report.End = strings.ToLower(strings.TrimPrefix(result.End.GetReason().String(), "END_REASON_"))
	}
	return con.report(report, c.JSON)
}

// readCache and writeCache only warn, since a game plays as exactly without a cache.
func readCache(path string, con console) *tile.Cache {
	cache := tile.NewCache()
	data, err := os.ReadFile(path)
	if err == nil {
		err = cache.UnmarshalBinary(data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		con.warn("passing over the cache: %v", err)
	}
	return cache
}

func writeCache(path string, cache *tile.Cache, con console) {
	data, err := cache.MarshalBinary()
	if err == nil {
		err = atomicfile.Write(path, data)
	}
	if err != nil {
		con.warn("the cache was not kept: %v", err)
	}
}
