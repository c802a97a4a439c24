package e2e

import (
	"net/http"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// Lease is a node's side of one session, for tests that store or read progress with no game running.
type Lease struct {
	Node Caller
	Path string
	// Stored is what the claim gave.
	Stored   *ctlpb.Progress
	sequence uint64
}

// ClaimSaves signs its own grant, with the key from the server's database.
func ClaimSaves(t testing.TB, server, database, player, game string) *Lease {
	t.Helper()
	d, err := db.Connect(t.Context(), database)
	testenv.Must(t, err)
	defer d.Close()
	key, err := grant.LoadKey(t.Context(), d)
	testenv.Must(t, err)
	l := &Lease{Node: NewCaller(t, server, NodeToken), Path: "/api/v1/node/saves/" + player + "/" + game, Stored: &ctlpb.Progress{}}
	signed := key.Sign(&ctlpb.Grant{Player: player, Game: game, Lease: grant.NewLease(), IssuedUnixMs: time.Now().UnixMilli()})
	testenv.Must(t, proto.Unmarshal(l.Node.Must(http.MethodPost, l.Path+"/claim", &ctlpb.Claim{Grant: signed}), l.Stored))
	return l
}

// Files are those that the claim gave.
func (l *Lease) Files() map[string][]byte { return l.Stored.Read(l.Stored.GetFiles()) }

// Next makes the lease's next save. The snapshot may be nil.
func (l *Lease) Next(files map[string][]byte, snapshot *ctlpb.Snapshot) *ctlpb.Progress {
	l.sequence++
	save := &ctlpb.Progress{Lease: l.Stored.GetLease(), Sequence: l.sequence, Snapshot: snapshot}
	save.Files = save.AddContents(files)
	return save
}

func (l *Lease) Put(files map[string][]byte, snapshot *ctlpb.Snapshot) {
	l.Node.T.Helper()
	l.Node.Must(http.MethodPut, l.Path, l.Next(files, snapshot))
}
