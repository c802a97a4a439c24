package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/webclient/headless"
)

const maxLoadPlayers = 10_000

type loadCommand struct {
	clientFlags
	Players    int    `required:"" placeholder:"N" help:"How many players to start, within ten seconds."`
	Game       string `placeholder:"ID" help:"Play only this game. By default players spread over those that the operator added."`
	AdminToken string `placeholder:"TOKEN" help:"Needs no guest access and meets no rate limit."`
}

func (c *loadCommand) Validate() error {
	if c.Players < 1 || c.Players > maxLoadPlayers {
		return fmt.Errorf("--players must be from 1 to %d", maxLoadPlayers)
	}
	return nil
}

type loadReport struct {
	Players   int `json:"players"`
	Completed int `json:"completed"`
	Failed    int `json:"failed"`
	streamReport
	Failures map[string]int `json:"failures"`
}

func (r loadReport) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "players  %d completed and %d failed of %d\n%s", r.Completed, r.Failed, r.Players, r.streamReport)
	for _, cause := range slices.Sorted(maps.Keys(r.Failures)) {
		fmt.Fprintf(&text, "\nfailed   %d: %s", r.Failures[cause], cause)
	}
	return text.String()
}

func (c *loadCommand) Run(ctx context.Context, con console) error {
	config := headless.LoadConfig{Player: c.config(), Players: c.Players}
	config.Player.Game, config.Player.AdminToken = c.Game, c.AdminToken
	began := time.Now()
	var printedAt time.Time
	config.Progress = func(r headless.LoadResult) {
		ended := r.Completed + r.Failed
		if milestone := r.Started == c.Players && ended == 0 || ended == c.Players; milestone || time.Since(printedAt) >= time.Second {
			printedAt = time.Now()
			fmt.Fprintf(con.err, "%4.0f s: %d playing, %d completed, %d failed\n", time.Since(began).Seconds(), r.Started-ended, r.Completed, r.Failed)
		}
	}
	result, err := headless.Load(ctx, config)
	if err != nil {
		return err
	}
	return con.report(loadReport{
		Players:      c.Players,
		Completed:    result.Completed,
		Failed:       result.Failed,
		streamReport: newStreamReport(result.Counters, result.Latencies, result.Speed),
		Failures:     result.Failures,
	}, c.JSON)
}
