package billing

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/csv"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/catalog/saves"
	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/billing/example"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	secret = "whsec_MDEyMzQ1Njc4OWFiY2RlZmdoaWprbG1u"
	price  = 200

	open     = ctlpb.Settlement_SETTLEMENT_OPEN
	paid     = ctlpb.Settlement_SETTLEMENT_PAID
	declined = ctlpb.Settlement_SETTLEMENT_DECLINED
)

// site is the real ledger, store of saves and catalog on one database, with one game. A bearer token names the caller.
type site struct {
	t      *testing.T
	db     *db.DB
	url    string
	game   string
	policy Policy
	log    *slog.Logger
	// provider is set by useProvider.
	provider *example.Service
	notSold  atomic.Bool
	// ahead is how far the ledger's clock has been moved on from noon.
	ahead atomic.Int64

	games    *catalog.Catalog
	grantKey grant.Key
	control  atomic.Pointer[control]
	http     *http.Client
}

// control is all that a restart replaces.
type control struct {
	*Service
	saves  *saves.Store
	router httpapi.Router
}

// noon is in the middle of a day and a month, and after any save that a test makes.
var noon = time.Date(2100, 3, 15, 12, 0, 0, 0, time.UTC)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func fails(t testing.TB, err error, code api.Code) {
	t.Helper()
	if !code.Is(err) {
		t.Errorf("got the error %v, want %s", err, code.Name)
	}
}

// eachSite has the players ann and bob, and ends by checking the books.
func eachSite(t *testing.T, test func(t *testing.T, s *site)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		s := newSite(t, d, slog.New(slog.NewTextHandler(t.Output(), nil)))
		s.addAccount("ann", access.Player)
		s.addAccount("bob", access.Player)
		test(t, s)
		s.checkBooks()
	})
}

func newSite(t *testing.T, d *db.DB, log *slog.Logger) *site {
	s := &site{t: t, db: d, policy: Policy{Selling: true}, log: log, grantKey: grant.NewKey()}
	packages, err := blob.Open(t.TempDir())
	must(t, err)
	s.games, err = catalog.New(catalog.Config{
		DB: d, Store: packages, Log: log,
		Inspect: func(context.Context, catalog.Package, bool) (catalog.Inspection, error) {
			return catalog.Inspection{Title: "=shop", Verdict: "plays", SaveNames: []string{"shop/"}}, nil
		},
	})
	must(t, err)
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url, s.http = server.URL, server.Client()
	s.restart()
	s.game = call[api.Game](s, "admin", "POST /admin/games", apiclient.File{Name: "shop.mrp", Data: []byte("shop")}).ID
	return s
}

func (s *site) restart() {
	c := &control{router: httpapi.NewRouter(s.log), Service: New(Config{
		Policy: s.policy, DB: s.db, MayDeliver: saves.MayDeliver, Log: s.log,
		Sells: func(context.Context, string) (bool, string, error) { return !s.notSold.Load(), "", nil },
	})}
	c.now = func() time.Time { return noon.Add(time.Duration(s.ahead.Load())) }
	var err error
	c.saves, err = saves.New(saves.Config{DB: s.db, Catalog: s.games, Ledger: c.Service, GrantKey: s.grantKey, Log: s.log})
	must(s.t, err)
	for _, add := range []func(httpapi.Router){
		s.games.AdminRoutes, c.saves.NodeRoutes, c.saves.PlayerRoutes, c.PlayerRoutes, c.AdminRoutes, c.ProviderRoutes,
	} {
		add(c.router)
	}
	s.control.Store(c)
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	caller := access.Caller{Role: access.Player, ID: httpapi.BearerToken(r)}
	s.control.Load().router.ServeHTTP(w, r.WithContext(access.With(r.Context(), caller)))
}

func (s *site) useProvider(mode example.Mode) {
	var err error
	s.provider, err = example.New(secret)
	must(s.t, err)
	s.provider.SetMode(mode)
	s.provider.SetTilecast(s.url)
	s.useService(s.provider)
}

func (s *site) useService(service http.Handler) {
	server := httptest.NewServer(service)
	s.t.Cleanup(server.Close)
	var err error
	s.policy.Provider, err = NewProvider(server.URL+"/", secret)
	must(s.t, err)
	s.restart()
}

// wait lets time pass, and then reconciles.
func (s *site) wait(d time.Duration) {
	s.t.Helper()
	s.ahead.Add(int64(d))
	must(s.t, s.control.Load().Reconcile(s.t.Context()))
}

func (s *site) exec(query string, args ...any) {
	s.t.Helper()
	_, err := s.db.ExecContext(s.t.Context(), query, args...)
	must(s.t, err)
}

func (s *site) number(query string, args ...any) (n int64) {
	s.t.Helper()
	must(s.t, s.db.QueryRowContext(s.t.Context(), query, args...).Scan(&n))
	return n
}

func (s *site) addAccount(id string, role access.Role) {
	s.exec(`INSERT INTO accounts (id, role, name, password, disabled, throwaway, created_at, seen_at) VALUES ($1, $2, $3, '', FALSE, FALSE, 1, 1)`,
		id, role, "@"+id)
}

func (s *site) client(who string) *apiclient.Client {
	client, _ := apiclient.New(s.url, who, s.http) // The address is a server's own.
	return client
}

// try takes a method and a path below /api/v1.
func (s *site) try(who, route string, body, answer any) error {
	method, path, _ := strings.Cut(route, " ")
	return s.client(who).Call(s.t.Context(), method, "/api/v1"+path, body, answer)
}

func call[Answer any](s *site, who, route string, body any) (answer Answer) {
	s.t.Helper()
	must(s.t, s.try(who, route, body, &answer))
	return answer
}

func (s *site) download(who, path string) []byte {
	s.t.Helper()
	response, err := s.client(who).Send(s.t.Context(), http.MethodGet, "/api/v1"+path, nil, nil)
	must(s.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	must(s.t, err)
	return data
}

// table returns the lines of a CSV after its heading.
func (s *site) table(path string) [][]string {
	s.t.Helper()
	lines, err := csv.NewReader(strings.NewReader(string(s.download("admin", path)))).ReadAll()
	must(s.t, err)
	return lines[1:]
}

func (s *site) credit(player string, fen int64) {
	s.t.Helper()
	call[api.Wallet](s, "admin", "POST /admin/users/"+player+"/credits", api.Credit{AmountFen: fen, Reference: rand.Text()})
}

func (s *site) balance(player string) int64 {
	s.t.Helper()
	return call[api.Wallet](s, player, "GET /me/wallet", nil).BalanceFen
}

// checkBooks holds the ledger against the purchases, and both against what the provider says that it has.
func (s *site) checkBooks() {
	s.t.Helper()
	in := func(b book) int64 { return s.number(`SELECT ` + sumOf(b) + ` FROM ledger`) }
	equal(s.t, "purchases whose entries do not add up to their state", s.number(`SELECT count(*) FROM purchases p
		WHERE CASE WHEN state = 'paid' THEN price ELSE 0 END <> (SELECT `+sumOf(salesBook)+` FROM ledger WHERE player = p.player AND reference = p.id)`), 0)
	equal(s.t, "sales", in(salesBook), s.number(`SELECT CAST(coalesce(sum(price), 0) AS BIGINT) FROM purchases WHERE state = 'paid'`))
	equal(s.t, "refunds due", in(refundsDueBook), s.number(`SELECT CAST(coalesce(sum(price), 0) AS BIGINT) FROM purchases WHERE payment = 'returning'`))
	if s.provider != nil {
		var held int64
		for _, fen := range s.provider.Held() {
			held += fen
		}
		equal(s.t, "money from the provider", -in(providerBook), held)
	}
}

// seat is a node's side of one session.
type seat struct {
	*site
	player   string
	claimed  *ctlpb.Progress
	sequence uint64
	// charge is the last that its game made, and purchase the id that it got.
	charge   *ctlpb.Charge
	purchase string
}

func (s *site) trySit(player string) (*seat, error) {
	granted := &ctlpb.Grant{Node: "a node", Player: player, Game: s.game, Lease: grant.NewLease(), IssuedUnixMs: time.Now().UnixMilli()}
	st := &seat{site: s, player: player, claimed: &ctlpb.Progress{}}
	return st, st.send("POST", "/claim", &ctlpb.Claim{Grant: s.grantKey.Sign(granted)}, st.claimed)
}

func (s *site) sit(player string) *seat {
	s.t.Helper()
	st, err := s.trySit(player)
	must(s.t, err)
	return st
}

func (s *seat) send(method, path string, message, answer proto.Message) error {
	return s.try("node", method+" /node/saves/"+s.player+"/"+s.game+path, message, answer)
}

// next makes a save whose one file, and whose snapshot, is the state.
func (s *seat) next(state, chargeKey string, delivered ...string) *ctlpb.Progress {
	s.sequence++
	save := &ctlpb.Progress{
		Lease: s.claimed.GetLease(), Sequence: s.sequence, Delivered: delivered,
		Snapshot: &ctlpb.Snapshot{Package: blob.Digest(nil), Data: []byte(state), ChargeKey: chargeKey},
	}
	save.Files = save.AddContents(map[string][]byte{"shop/save": []byte(state)})
	return save
}

func (s *seat) store(save *ctlpb.Progress) {
	s.t.Helper()
	must(s.t, s.send("PUT", "", save, &ctlpb.Receipt{}))
}

// ask has the game make a charge.
func (s *seat) ask(charge *ctlpb.Charge) *ctlpb.Verdict {
	s.t.Helper()
	s.charge, charge.Key = charge, rand.Text()
	s.store(s.next("asking", charge.GetKey()))
	verdict := s.poll()
	s.purchase = verdict.GetPurchase()
	return verdict
}

func (s *seat) askForItem() *seat {
	s.t.Helper()
	equal(s.t, "a new charge", s.ask(&ctlpb.Charge{PriceFen: price, Text: "+1 star"}).GetSettlement(), open)
	return s
}

func (s *seat) tryPoll() (*ctlpb.Verdict, error) {
	var verdict ctlpb.Verdict
	s.charge.Lease = s.claimed.GetLease()
	return &verdict, s.send("POST", "/charge", s.charge, &verdict)
}

func (s *seat) poll() *ctlpb.Verdict {
	s.t.Helper()
	verdict, err := s.tryPoll()
	must(s.t, err)
	return verdict
}

func (s *seat) hears(want ctlpb.Settlement) *seat {
	s.t.Helper()
	equal(s.t, "the settlement", s.poll().GetSettlement(), want)
	return s
}

func (s *seat) deliver() { s.t.Helper(); s.store(s.next("goods", "", s.purchase)) }

// press is the player's "confirm" or "decline".
func (s *seat) press(button string) *seat {
	s.t.Helper()
	call[api.Checkout](s.site, s.player, "POST /me/purchases/"+s.purchase+"/"+button, nil)
	return s
}

func (s *seat) checkout() api.Checkout {
	s.t.Helper()
	return call[api.Checkout](s.site, s.player, "GET /me/purchases/"+s.purchase, nil)
}

// is checks the purchase's state, with its reason or why it is unavailable.
func (s *seat) is(want string) *seat {
	s.t.Helper()
	c := s.checkout()
	equal(s.t, "the purchase", strings.TrimSpace(string(c.State)+" "+cmp.Or(c.Reason, c.Unavailable)), want)
	return s
}

func (s *seat) deleteSaves() {
	s.t.Helper()
	must(s.t, s.try(s.player, "DELETE /me/saves/"+s.game, nil, nil))
}
