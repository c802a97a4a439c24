package main

import (
	"net/http"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// testLease is a node's side of one session, for tests that store or read progress with no game running.
type testLease struct {
	node apiCaller
	path string
	// stored is what the claim gave.
	stored   *ctlpb.Progress
	sequence uint64
}

// claimSaves signs its own grant, with the key from the server's database.
func claimSaves(t testing.TB, server, database, player, game string) *testLease {
	t.Helper()
	d, err := db.Connect(t.Context(), database)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	key, err := grant.LoadKey(t.Context(), d)
	if err != nil {
		t.Fatal(err)
	}
	l := &testLease{node: newCaller(t, server, fixedNodeToken), path: "/api/v1/node/saves/" + player + "/" + game, stored: &ctlpb.Progress{}}
	signed := key.Sign(&ctlpb.Grant{Player: player, Game: game, Lease: grant.NewLease(), IssuedUnixMs: time.Now().UnixMilli()})
	if err := proto.Unmarshal(l.node.must(http.MethodPost, l.path+"/claim", &ctlpb.Claim{Grant: signed}), l.stored); err != nil {
		t.Fatal(err)
	}
	return l
}

// files are those that the claim gave.
func (l *testLease) files() map[string][]byte { return l.stored.Read(l.stored.GetFiles()) }

// next makes the lease's next save. The snapshot may be nil.
func (l *testLease) next(files map[string][]byte, snapshot *ctlpb.Snapshot) *ctlpb.Progress {
	l.sequence++
	save := &ctlpb.Progress{Lease: l.stored.GetLease(), Sequence: l.sequence, Snapshot: snapshot}
	save.Files = save.AddContents(files)
	return save
}

func (l *testLease) put(files map[string][]byte, snapshot *ctlpb.Snapshot) {
	l.node.t.Helper()
	l.node.must(http.MethodPut, l.path, l.next(files, snapshot))
}
