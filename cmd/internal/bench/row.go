package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// cost is what one way of coding spent on a game's frames.
type cost struct {
	bytes, frames int
	cpu           time.Duration
}

func (c *cost) add(other cost) {
	c.bytes += other.bytes
	c.frames += other.frames
	c.cpu += other.cpu
}

func (c cost) over(other cost) float64 {
	return float64(c.bytes) / float64(other.bytes)
}

func (c cost) cells(played time.Duration) string {
	if c.frames == 0 {
		return "-\t-"
	}
	return fmt.Sprintf("%.2f\t%.2f", float64(c.bytes)/1000/played.Seconds(), c.cpu.Seconds()*1000/float64(c.frames))
}

// row is the sum over one or more games.
type row struct {
	games             int
	ours, x264, plain cost
	// The bytes of each session's opening, with the cache list.
	firstSession, secondSession int
	inexact                     bool
}

func (r *row) add(other row) {
	r.games += other.games
	r.ours.add(other.ours)
	r.x264.add(other.x264)
	r.plain.add(other.plain)
	r.firstSession += other.firstSession
	r.secondSession += other.secondSession
}

func (r row) cells(length time.Duration) string {
	played, kb := length*time.Duration(r.games), 1000*float64(r.games)
	return fmt.Sprintf("%d\t%s\t%s\t%s\t%.1f\t%.1f\t", r.ours.frames/r.games,
		r.ours.cells(played), r.x264.cells(played), r.plain.cells(played), float64(r.firstSession)/kb, float64(r.secondSession)/kb)
}

func measure(ctx context.Context, g game, length time.Duration, ffmpeg string) (row, error) {
	game, err := g.load()
	if err != nil {
		return row{}, err
	}
	first, err := record(ctx, game, 1, length)
	if err != nil {
		return row{}, err
	}
	if len(first) == 0 {
		return row{}, errors.New("it drew nothing")
	}
	second, err := record(ctx, game, 2, min(length, opening))
	if err != nil {
		return row{}, err
	}

	r := row{games: 1}
	if r.ours, r.firstSession, r.secondSession, err = twoSessions(first, second); err != nil {
		return row{inexact: true}, err
	}
	if r.plain, err = plainTiles(first); err != nil || ffmpeg == "" {
		return r, err
	}
	r.x264, err = x264(ctx, ffmpeg, first, length)
	return r, err
}
