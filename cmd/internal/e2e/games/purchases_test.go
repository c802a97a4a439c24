package games

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/check"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/shop"
	"github.com/tilecast/tilecast/proto/api"
)

func TestRunAnswersCharges(t *testing.T) {
	t.Parallel()
	const keys = "1000 down 5\n1100 up 5\n3000 down 2\n3100 up 2\n5000 down 3\n5100 up 3\n8000 down 3"
	dir := e2e.FolderOf(t, map[string][]byte{"shop.mrp": shop.Package(), "keys": []byte(keys)})
	free := e2e.Purchase{AtMS: 1000, Kind: "registration", Text: "免费注册。Free.", Result: "paid"}
	item := func(result string) e2e.Purchase {
		return e2e.Purchase{AtMS: 3000, Kind: "item", PriceFen: 200, Text: shop.ItemText, Result: result}
	}
	bySMS := func(atMS int64, result string) e2e.Purchase {
		return e2e.Purchase{AtMS: atMS, Kind: "registration", PriceFen: 400, Result: result}
	}
	for flag, want := range map[string][]e2e.Purchase{
		"--purchases=accept": {free, item("paid"), bySMS(5000, "paid")},
		"--log":              {free, item("declined"), bySMS(5000, "declined"), bySMS(8000, "declined")}, // The default declines.
	} {
		got := e2e.RunJSON[e2e.RunReport](t, "run", filepath.Join(dir, "shop.mrp"), "--seconds", "10", "--keys", filepath.Join(dir, "keys"), flag)
		for i := range got.Purchases {
			got.Purchases[i].AtMS -= got.Purchases[i].AtMS % 100 // The game takes a moment to ask.
		}
		if !reflect.DeepEqual(got.Purchases, want) || got.Refusals != 0 {
			t.Errorf("with %s: got %+v and %d refusals, want %+v", flag, got.Purchases, got.Refusals, want)
		}
	}
}

func TestRunCountsRefusals(t *testing.T) {
	t.Parallel()
	dir := e2e.FolderOf(t, map[string][]byte{"probe.mrp": probe.Package(), "keys": []byte("900 down 9")})
	if got := e2e.RunJSON[e2e.RunReport](t, "run", filepath.Join(dir, "probe.mrp"), "--keys", filepath.Join(dir, "keys")); got.Refusals != 1 {
		t.Errorf("there were %d refusals", got.Refusals)
	}
}

func TestCheckSaysHowAGameCharges(t *testing.T) {
	t.Parallel()
	for keys, want := range map[string]struct {
		first   api.FirstCharge
		notSold string
	}{
		"25000 down 1":           {first: api.FirstCharge{AtMS: 25000, Kind: "registration", PriceFen: 400, Text: shop.RegistrationText, GoesOn: true}},
		"1000 down 7":            {first: api.FirstCharge{AtMS: 1000, Kind: "item", PriceFen: 200, GoesOn: true}},
		"1000 down 8\n1100 up 8": {api.FirstCharge{AtMS: 4000, Kind: "item", PriceFen: 200, GoesOn: true}, "may give its goods away"},
	} {
		dir := e2e.FolderOf(t, map[string][]byte{"shop.mrp": shop.Package(), "keys": []byte(keys)})
		game := e2e.RunJSON[check.Report](t, "check", dir, "--seconds", "10", "--keys", filepath.Join(dir, "keys")).Games[0]
		got := game.Charges
		if got.First == nil {
			t.Fatalf("%s: no charge was found", keys)
		}
		got.First.AtMS -= got.First.AtMS % 100
		if *got.First != want.first || !strings.Contains(got.NotSold, want.notSold) || got.Leaks != (want.notSold != "") ||
			(got.NotSold == "") != (want.notSold == "") || !strings.HasPrefix(game.Selling(), "plugin+sms ") {
			t.Errorf("%s: got %+v with %+v", keys, got, got.First)
		}
	}
}

func TestCheckFindsAMissingResourcePack(t *testing.T) {
	t.Parallel()
	// Its code ends with 游戏需要下载资源包, "the game needs to download a resource pack", in GBK.
	game := e2e.OneMemberPackage("cfunction.ext", []byte("MRPGCMAP\xf0\x00\xf0\xe7\xd3\xce\xcf\xb7\xd0\xe8\xd2\xaa\xcf\xc2\xd4\xd8\xd7\xca\xd4\xb4\xb0\xfc"))
	got := e2e.RunJSON[check.Report](t, "check", e2e.FolderOf(t, map[string][]byte{"a.mrp": game})).Games[0].Charges
	if !got.NeedsPack || got.NotSold != "it needs a resource pack, which is missing" {
		t.Errorf("got %+v", got)
	}
}
