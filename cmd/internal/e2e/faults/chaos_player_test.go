package faults

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// chaosPlayer plays short sessions of the probe game, saves several times a second, and notes each time
// that the count of saves on the screen goes back.
type chaosPlayer struct {
	fleet    *realFleet
	api      e2e.Caller
	id, name string
	random   *rand.Rand

	// saves is the count that they saw last, at seenAt. end is how that connection ended, if they were told.
	saves  int
	seenAt time.Time
	end    *playpb.End
	// stored is the highest count that they were told is in the store.
	stored int

	setbacks []setback
	// endings counts the sessions by where they were told that their last save is.
	endings map[string]int
}

type setback struct {
	from, to, stored int
	since, at        time.Time
	end              *playpb.End
}

func newChaosPlayer(fleet *realFleet, name string, random *rand.Rand) *chaosPlayer {
	p := &chaosPlayer{fleet: fleet, api: e2e.NewCaller(fleet.t, balancerURL, ""), name: name, random: random, endings: map[string]int{}}
	p.id = p.api.Enter("signup", name)
	return p
}

func (p *chaosPlayer) playUntil(ctx context.Context) {
	for ctx.Err() == nil {
		if !p.playOnce(context.WithoutCancel(ctx), true) {
			time.Sleep(200 * time.Millisecond)
		}
	}
}

// playOnce reports whether they got into the game, and were told at the end that all is stored.
func (p *chaosPlayer) playOnce(ctx context.Context, saving bool) bool {
	config := headless.Config{
		Server: balancerURL, Game: p.fleet.game, User: p.name, Password: e2e.Password, Wait: true, Watch: p.see,
		Transport: []headless.Transport{headless.Direct, headless.WebSocket}[p.random.IntN(2)], Duration: time.Second,
	}
	if saving {
		config.Duration += time.Duration(p.random.Int64N(int64(7 * time.Second)))
		var lines strings.Builder
		for ms := 0; ms < int(config.Duration.Milliseconds()); ms += 200 + p.random.IntN(300) {
			fmt.Fprintf(&lines, "%d down 0\n%d up 0\n", ms, ms+100)
		}
		config.Keys, _ = keyscript.Parse(lines.String())
	}
	// The deadline is for a request that hangs with the database.
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	result, err := headless.Play(ctx, config)
	if err != nil || result.End == nil || result.Frames == 0 {
		return false
	}
	p.end = result.End
	p.endings[p.told()]++
	if p.told() == "stored" {
		p.stored = p.saves
	}
	return p.told() == "stored"
}

// told is where the end of their last connection said that their last save is.
func (p *chaosPlayer) told() string { return whereSaved(p.end) }

func whereSaved(end *playpb.End) string {
	switch {
	case end.GetReason() != playpb.EndReason_END_REASON_QUIT && end.GetReason() != playpb.EndReason_END_REASON_SHUTDOWN:
		return "untold"
	case end.GetSave() == playpb.NoticeKind_NOTICE_KIND_UNSPECIFIED:
		return "stored"
	case end.GetSave() == playpb.NoticeKind_NOTICE_KIND_SAVE_DELAYED:
		return "on a node's disk"
	}
	return "in a node's memory"
}

func (p *chaosPlayer) see(_ int, picture tile.Picture) {
	state := probe.ReadPicture(picture)
	if !state.Valid {
		return
	}
	if state.Saves < p.saves {
		p.setbacks = append(p.setbacks, setback{p.saves, state.Saves, p.stored, p.seenAt, time.Now(), p.end})
	}
	p.saves, p.seenAt, p.end = state.Saves, time.Now(), nil
}

// verify wants the store to hold their last save, and each setback to have come from the loss of what alone held the save.
func (p *chaosPlayer) verify(c *chaos, tally map[string]int) {
	t := p.fleet.t
	// An account keeps only its newest logins.
	p.api.Enter("login", p.name)
	if got := p.exported(0); got != p.saves {
		t.Errorf("%s wrote save %d last, and the store has %d", p.name, p.saves, got)
	}
	tally["saves"] += p.saves
	for where, sessions := range p.endings {
		tally["sessions that ended "+where] += sessions
	}
	offers := p.offers()
	for _, s := range p.setbacks {
		node, until := c.nodeOf(p.id, s.since), s.at
		// What is seen may have been sent just before the fault.
		happened := func(kind mishap) bool { return c.happened(kind, node, s.since.Add(-time.Second), until) }
		wasCutOff := happened(cutOff)
		if wasCutOff {
			// The node could not hand its save in before it was back.
			until = until.Add(longestFault)
		}
		var cause string
		switch where := whereSaved(s.end); {
		case s.to < s.stored || where == "stored":
		case happened(diskLost):
			cause = "a node was destroyed"
		case where == "on a node's disk":
		case happened(memoryLost):
			cause = "a node died with the game in its memory"
		case wasCutOff && (offers[s.from] || offers[s.from+1]):
			cause = "a node was cut off, and its save is offered"
		}
		if cause == "" {
			t.Errorf("at %s, %s went back from save %d to %d, after an end of {%v}", s.at.Format(time.TimeOnly), p.name, s.from, s.to, s.end)
		}
		tally["setbacks since "+cause]++
	}
}

// offers has the count in each late save.
func (p *chaosPlayer) offers() map[int]bool {
	details := e2e.CallJSON[struct {
		Kept []struct {
			Version int
			Reason  string
		}
	}](p.api, http.MethodGet, "/api/v1/me/saves/"+p.fleet.game, nil)
	counts := map[int]bool{}
	for _, kept := range details.Kept {
		if kept.Reason == "late" {
			counts[p.exported(kept.Version)] = true
		}
	}
	return counts
}

// exported returns the count of saves in a version, or in the current one for 0.
func (p *chaosPlayer) exported(version int) int {
	path := "/api/v1/me/saves/" + p.fleet.game + "/export"
	if version > 0 {
		path += fmt.Sprint("?version=", version)
	}
	data := p.api.Must(http.MethodGet, path, nil)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	testenv.Must(p.fleet.t, err)
	file, err := fs.ReadFile(archive, probe.SaveFile)
	testenv.Must(p.fleet.t, err)
	return int(binary.LittleEndian.Uint32(file[4:]))
}
