package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

var kills = flag.Int("kills", 10, "how often TestKillLosesNothingAcknowledged kills the server")

func TestKillLosesNothingAcknowledged(t *testing.T) {
	dbtest.EachURL(t, func(t *testing.T, database string) {
		args := slices.Concat([]string{"control", "--listen", "127.0.0.1:0", "--data", t.TempDir(), "--db", database, "--log-level", "error"}, fixedTokenFlags)
		savers, uploader := []*saver{{player: "ann"}, {player: "bob"}}, &uploader{games: map[string]string{}}
		random := rand.New(rand.NewPCG(1, 2))
		for round := 0; ; round++ {
			server := launch(t, args...)
			server.awaitReady()
			admin, node := newCaller(t, server.URL, fixedAdminToken), newCaller(t, server.URL, fixedNodeToken)
			uploader.verify(admin, node)
			for _, s := range savers {
				s.verify(node)
			}
			if round == *kills || t.Failed() {
				break
			}

			var writers sync.WaitGroup
			writers.Go(func() { uploader.upload(admin) })
			for _, s := range savers {
				writers.Go(func() { s.save(node) })
			}
			awaitTrue(t, "an upload is acknowledged", func() bool { return uploader.underWay.Load() || t.Failed() })
			time.Sleep(time.Duration(random.Int64N(int64(100 * time.Millisecond))))
			server.Kill()
			writers.Wait()
			uploader.underWay.Store(false)
		}
		saves := savers[0].acknowledged + savers[1].acknowledged
		if t.Logf("%d kills among %d saves and %d uploads", *kills, saves, len(uploader.games)); saves == 0 {
			t.Error("no save was acknowledged")
		}
	})
}

// saver stores one player's progress, numbered from 1, as a node does.
type saver struct {
	player       string
	lease        uint64
	acknowledged int
}

// progress spans many pages of the database, and every part of it follows from its number.
func (s *saver) progress(number int) *ctlpb.Progress {
	text := []byte(strconv.Itoa(number))
	return &ctlpb.Progress{
		Lease: s.lease, Sequence: uint64(number),
		Files:    map[string][]byte{"number": text, "world": bytes.Repeat(text, 3000)},
		Snapshot: &ctlpb.Snapshot{Package: blob.Digest(text), Data: bytes.Repeat(text, 10_000)},
	}
}

func (s *saver) save(node apiCaller) {
	for {
		reply, err := node.try(http.MethodPut, progressPath(s.player, "flash"), s.progress(s.acknowledged+1))
		if err != nil {
			return
		}
		if reply.status != http.StatusNoContent {
			node.t.Errorf("a save got %v", reply)
			return
		}
		s.acknowledged++
	}
}

// verify wants the last acknowledged save, or the one that was under way, and either of them whole.
func (s *saver) verify(node apiCaller) {
	stored := node.claim(s.player, "flash")
	number, _ := strconv.Atoi(string(stored.GetFiles()["number"]))
	if number != s.acknowledged && number != s.acknowledged+1 {
		node.t.Errorf("save %d of %s was acknowledged, and %d is stored", s.acknowledged, s.player, number)
	}
	want := s.progress(number)
	if whole := maps.EqualFunc(stored.GetFiles(), want.GetFiles(), bytes.Equal) && proto.Equal(stored.GetSnapshot(), want.GetSnapshot()); number > 0 && !whole {
		node.t.Errorf("save %d of %s is torn", number, s.player)
	}
	s.lease, s.acknowledged = stored.GetLease(), number
}

// uploader adds games that crash at once, so that its time goes into storing them and not into their trials.
type uploader struct {
	sent int
	// games holds the package of each that was acknowledged.
	games map[string]string
	// underWay is set by each of those.
	underWay atomic.Bool
}

func (u *uploader) upload(admin apiCaller) {
	const undefinedInstruction = "MRPGCMAP\xf0\x00\xf0\xe7"
	for {
		u.sent++
		game := oneMemberPackage("cfunction.ext", []byte(undefinedInstruction+strings.Repeat(strconv.Itoa(u.sent), 20_000)))
		reply, err := admin.try(http.MethodPost, "/api/v1/admin/games", formFile(game))
		if err != nil {
			return
		}
		var added storedGame
		if reply.status != http.StatusCreated || json.Unmarshal(reply.body, &added) != nil {
			admin.t.Errorf("an upload got %v", reply)
			return
		}
		u.games[added.ID] = added.Package
		u.underWay.Store(true)
	}
}

// verify wants every acknowledged game listed, and every listed game whole.
func (u *uploader) verify(admin, node apiCaller) {
	missing := maps.Clone(u.games)
	for _, game := range admin.allGames() {
		if missing[game.ID] == game.Package {
			delete(missing, game.ID)
		}
		if blob.Digest(node.must(http.MethodGet, "/api/v1/node/packages/"+game.Package, nil)) != game.Package {
			admin.t.Errorf("the package of %s is torn", game.Title)
		}
	}
	if len(missing) > 0 {
		admin.t.Errorf("acknowledged games are lost: %v", missing)
	}
}
