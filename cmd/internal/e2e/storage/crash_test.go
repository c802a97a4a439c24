package storage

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
	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

var kills = flag.Int("kills", 10, "how often TestKillLosesNothingAcknowledged kills the server")

func TestKillLosesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, database string) {
		args := slices.Concat([]string{"control", "--listen", "127.0.0.1:0", "--data", t.TempDir(), "--db", database, "--log-level", "error"}, e2e.TokenFlags)
		savers, uploader := []*saver{{player: "ann"}, {player: "bob"}}, &uploader{games: map[string]string{}}
		random := rand.New(rand.NewPCG(1, 2))
		for round := 0; ; round++ {
			server := e2e.Launch(t, args...)
			server.AwaitReady()
			admin, node := e2e.NewCaller(t, server.URL, e2e.AdminToken), e2e.NewCaller(t, server.URL, e2e.NodeToken)
			uploader.verify(admin, node)
			for _, s := range savers {
				s.verify(e2e.ClaimSaves(t, server.URL, database, s.player, "flash"))
			}
			if round == *kills || t.Failed() {
				break
			}

			var writers sync.WaitGroup
			writers.Go(func() { uploader.upload(admin) })
			for _, s := range savers {
				writers.Go(s.save)
			}
			testenv.Await(t, "an upload and each player's save are acknowledged", func() bool {
				return uploader.underWay.Load() && savers[0].underWay.Load() && savers[1].underWay.Load() || t.Failed()
			})
			// The kill comes at any point of a write.
			time.Sleep(time.Duration(random.Int64N(int64(100 * time.Millisecond))))
			server.Kill()
			writers.Wait()
			uploader.underWay.Store(false)
		}
		saves := savers[0].acknowledged + savers[1].acknowledged
		t.Logf("%d kills among %d saves and %d uploads", *kills, saves, len(uploader.games))
	})
}

// saver stores one player's progress, numbered from 1, as a node does.
type saver struct {
	player       string
	lease        *e2e.Lease
	acknowledged int
	// underWay is set once a save of this round has been acknowledged.
	underWay atomic.Bool
}

// numberedSave spans many pages of the database, and every part of it follows from its number.
func numberedSave(number int) (map[string][]byte, *ctlpb.Snapshot) {
	text := []byte(strconv.Itoa(number))
	return map[string][]byte{"number": text, "world": bytes.Repeat(text, 3000)}, &ctlpb.Snapshot{Package: blob.Digest(text), Data: bytes.Repeat(text, 10_000)}
}

func (s *saver) save() {
	for {
		reply, err := s.lease.Node.Try(http.MethodPut, s.lease.Path, s.lease.Next(numberedSave(s.acknowledged+1)))
		if err != nil {
			return
		}
		if reply.Status != http.StatusOK {
			s.lease.Node.T.Errorf("a save got %v", reply)
			return
		}
		s.acknowledged++
		s.underWay.Store(true)
	}
}

// verify wants the last acknowledged save, or the one that was under way, and either of them whole.
func (s *saver) verify(lease *e2e.Lease) {
	number, _ := strconv.Atoi(string(lease.Files()["number"]))
	if number != s.acknowledged && number != s.acknowledged+1 {
		lease.Node.T.Errorf("save %d of %s was acknowledged, and %d is stored", s.acknowledged, s.player, number)
	}
	files, snapshot := numberedSave(number)
	whole := maps.EqualFunc(lease.Files(), files, bytes.Equal) && proto.Equal(lease.Stored.GetSnapshot(), snapshot)
	if number > 0 && !whole {
		lease.Node.T.Errorf("save %d of %s is torn", number, s.player)
	}
	s.lease, s.acknowledged = lease, number
	s.underWay.Store(false)
}

// uploader adds games that crash at once, so that its time goes into storing them and not into their trials.
type uploader struct {
	sent int
	// games holds the package of each that was acknowledged.
	games map[string]string
	// underWay is set by each of those.
	underWay atomic.Bool
}

func (u *uploader) upload(admin e2e.Caller) {
	const undefinedInstruction = "MRPGCMAP\xf0\x00\xf0\xe7"
	for {
		u.sent++
		game := e2e.OneMemberPackage("cfunction.ext", []byte(undefinedInstruction+strings.Repeat(strconv.Itoa(u.sent), 20_000)))
		reply, err := admin.Try(http.MethodPost, "/api/v1/admin/games", e2e.FormFile(game))
		if err != nil {
			return
		}
		var added e2e.Game
		if reply.Status != http.StatusCreated || json.Unmarshal(reply.Body, &added) != nil {
			admin.T.Errorf("an upload got %v", reply)
			return
		}
		u.games[added.ID] = added.Package
		u.underWay.Store(true)
	}
}

// verify wants every acknowledged game listed, and every listed game whole.
func (u *uploader) verify(admin, node e2e.Caller) {
	missing := maps.Clone(u.games)
	for _, game := range admin.AllGames() {
		if missing[game.ID] == game.Package {
			delete(missing, game.ID)
		}
		if blob.Digest(node.Must(http.MethodGet, "/api/v1/node/packages/"+game.Package, nil)) != game.Package {
			admin.T.Errorf("the package of %s is torn", game.Title)
		}
	}
	if len(missing) > 0 {
		admin.T.Errorf("acknowledged games are lost: %v", missing)
	}
}
