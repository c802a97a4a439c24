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
				s.verify(claimSaves(t, server.URL, database, s.player, "flash"))
			}
			if round == *kills || t.Failed() {
				break
			}

			var writers sync.WaitGroup
			writers.Go(func() { uploader.upload(admin) })
			for _, s := range savers {
				writers.Go(s.save)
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
	lease        *testLease
	acknowledged int
}

// numberedSave spans many pages of the database, and every part of it follows from its number.
func numberedSave(number int) (map[string][]byte, *ctlpb.Snapshot) {
	text := []byte(strconv.Itoa(number))
	return map[string][]byte{"number": text, "world": bytes.Repeat(text, 3000)}, &ctlpb.Snapshot{Package: blob.Digest(text), Data: bytes.Repeat(text, 10_000)}
}

func (s *saver) save() {
	for {
		reply, err := s.lease.node.try(http.MethodPut, s.lease.path, s.lease.next(numberedSave(s.acknowledged+1)))
		if err != nil {
			return
		}
		if reply.status != http.StatusOK {
			s.lease.node.t.Errorf("a save got %v", reply)
			return
		}
		s.acknowledged++
	}
}

// verify wants the last acknowledged save, or the one that was under way, and either of them whole.
func (s *saver) verify(lease *testLease) {
	number, _ := strconv.Atoi(string(lease.files()["number"]))
	if number != s.acknowledged && number != s.acknowledged+1 {
		lease.node.t.Errorf("save %d of %s was acknowledged, and %d is stored", s.acknowledged, s.player, number)
	}
	files, snapshot := numberedSave(number)
	whole := maps.EqualFunc(lease.files(), files, bytes.Equal) && proto.Equal(lease.stored.GetSnapshot(), snapshot)
	if number > 0 && !whole {
		lease.node.t.Errorf("save %d of %s is torn", number, s.player)
	}
	s.lease, s.acknowledged = lease, number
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
