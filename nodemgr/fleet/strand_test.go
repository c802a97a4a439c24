package fleet

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

func TestADrainsPreviewNamesTheGamesThatNoOtherNodeRuns(t *testing.T) {
	b := openBed(t, dbtest.Open(t, dbtest.SQLiteURL(t)), playing("ann", "direct", 0), idleSeat)
	b.games = []api.AssignedGame{{Game: "chess"}, {Game: "snake"}}
	want := func(stranded string) {
		t.Helper()
		preview := get[api.DrainPreview](b, "/nodes/box/drain")
		got := fmt.Sprint(preview.Players)
		for _, game := range preview.Games {
			got += " " + game.Game
		}
		if got != stranded {
			t.Errorf("with %+v, got %q, want %q", b.others, got, stranded)
		}
	}
	want("1 snake chess")
	b.others = []ctlpb.LinkedAgent{{Name: "other", Lacks: map[string]bool{"snake": true}}}
	want("1 snake")
	b.others = []ctlpb.LinkedAgent{{Name: "other", Only: map[string]bool{"snake": true}}}
	want("0 chess")
	b.others = []ctlpb.LinkedAgent{{Name: "other"}}
	want("0")
	b.call(http.MethodPut, "/nodes/other/drain")
	want("1 snake chess")
}
