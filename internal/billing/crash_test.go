package billing

import (
	"database/sql"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/billing/example"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

var (
	purchasesFlag = flag.Int("purchases", 60, "how many purchases the test of crashes makes on each database")
	seedFlag      = flag.Uint64("seed", 1, "the seed of the test of crashes")
)

const (
	// mostSteps is about as many as a purchase takes. A thousand purchases kill each victim at each of them.
	mostSteps = 166
	// realCrashEvery is how many purchases there are to one in which PostgreSQL's processes are really killed.
	realCrashEvery = 30
)

// TestCrashesAtEveryStep has two devices race through each purchase, while the control server, the database or an agent dies.
// The ledger, the saves, the provider and the databases are real. The agents are device, which holds to progress.proto.
func TestCrashesAtEveryStep(t *testing.T) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		path := dbtest.SQLiteURL(t)
		runCrashes(t, dbtest.Open(t, path), "file:"+path+"?_pragma=busy_timeout(30000)&_pragma=synchronous(OFF)&_pragma=foreign_keys(1)&_txlock=immediate", nil)
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		url, outage := dbtest.OwnPostgres(t)
		runCrashes(t, dbtest.Open(t, url), url, func() { outage(func() {}) })
	})
}

// crashes is one run of that test.
type crashes struct {
	*site
	faults *faults
	random *rand.Rand
	player string
	// credited is all that has been put into the player's wallet.
	credited int64
	// confirmed has the purchases at which a player pressed Buy.
	confirmed map[string]bool
	// unsent are saves that agents have on their disks.
	unsent []func() error
	counts map[string]int
}

func runCrashes(t *testing.T, d *db.DB, address string, crashDatabase func()) {
	f := &faults{victim: nobody, dead: nobody}
	must(t, f.intercept(d, address))
	c := &crashes{
		site: newSite(t, d, slog.New(slog.DiscardHandler)), faults: f, random: rand.New(rand.NewPCG(*seedFlag, 0)),
		confirmed: map[string]bool{}, counts: map[string]int{},
	}
	c.useProvider(example.Approve)
	c.policy.Provider.client.Transport = f.transport(c.provider, func(*http.Request) []victim { return []victim{theControl} })
	c.http = &http.Client{Transport: f.transport(c.site, func(r *http.Request) []victim {
		if httpapi.BearerToken(r) == "node" {
			return []victim{theControl, theAgent}
		}
		return []victim{theControl}
	})}
	for i := 0; i < *purchasesFlag && !t.Failed(); i++ {
		if i%5 == 0 {
			c.player, c.credited = fmt.Sprint("player", i), 0
			c.addAccount(c.player, access.Player)
		}
		// The stride has no factor in common with mostSteps, so a short run spreads out, and a long one leaves none out.
		v, when := victim(i%3), 1+(i/3*37+int(*seedFlag))%mostSteps
		var crash func()
		if i%realCrashEvery == int(theDatabase) {
			crash = crashDatabase
		}
		c.purchase(fmt.Sprint("key", i), v, when, crash)
		if t.Failed() {
			t.Logf("that was purchase %d of seed %d, with victim %d at step %d", i, *seedFlag, v, when)
		}
	}
	c.checkBooks()
	for _, outcome := range []string{"paid", "declined", "refunded"} {
		c.counts[outcome] = int(c.number(`SELECT count(*) FROM purchases WHERE state = $1`, outcome))
	}
	c.counts["late deliveries"] = int(c.number(`SELECT count(*) FROM ledger WHERE kind = 'late_delivery'`))
	t.Log(c.counts)
	if c.counts["paid"] < *purchasesFlag/3 || c.counts["deaths"] < *purchasesFlag/2 {
		t.Error("too little happened to show anything")
	}
}

func (c *crashes) oneIn(n int) bool { return c.random.IntN(n) == 0 }

// device is an agent with its game. The game's state is the ids of the purchases whose goods it has.
type device struct {
	// seat is nil between sessions.
	*seat
	goods, unacknowledged []string
	chargeKey             string
	// changed says that the game must be saved before anything else.
	changed bool
}

func (d *device) save() *ctlpb.Progress {
	return d.next("goods "+strings.Join(d.goods, " "), d.chargeKey, d.unacknowledged...)
}

func goodsIn(snapshot []byte) []string {
	return strings.Fields(strings.TrimPrefix(string(snapshot), "goods"))
}

// purchase plays until the game has asked once and had its answer, and then checks the books.
func (c *crashes) purchase(key string, v victim, when int, crashDatabase func()) {
	if balance := c.balance(c.player); balance < 0 || c.oneIn(2) {
		c.credit(c.player, price)
		c.credited += price
	}
	modes := []example.Mode{example.Approve, example.Approve, example.Twice, example.Page, example.Page, example.Late, example.Decline}
	c.provider.SetMode(modes[c.random.IntN(len(modes))])
	charge := &ctlpb.Charge{Key: key, PriceFen: price, Registration: c.oneIn(8)}

	// A player who deletes their saves, or stays away for a day, may find the goods only in a kept version.
	wentBack := false
	var devices [2]device
	playing, isOver := 0, false
	c.faults.arm(v, when, crashDatabase)
	for turn := 0; !isOver; turn++ {
		if turn == 500 {
			c.t.Fatal("the purchase never ends")
		}
		switch other := &devices[1-playing]; {
		case c.oneIn(12):
			c.abandon(other)
			playing = 1 - playing
		case other.seat != nil && c.oneIn(2):
			c.play(other, charge)
		case c.oneIn(40):
			wentBack = true
			_ = c.try(c.player, "DELETE /me/saves/"+c.game, nil, nil)
		case c.oneIn(10):
			c.ahead.Add(int64(time.Minute))
			_ = c.control.Load().Reconcile(c.t.Context())
		case len(c.unsent) > 0 && c.oneIn(4):
			c.sendUnsent()
		default:
			isOver = c.play(&devices[playing], charge)
		}
		dead := c.faults.revive()
		if dead == nobody {
			continue
		}
		c.counts["deaths"]++
		if dead == theControl {
			c.restart()
		}
		if dead == theAgent || c.oneIn(4) {
			c.abandon(&devices[playing])
			if c.oneIn(3) {
				wentBack = true
				c.ahead.Add(int64(deliveryLife + time.Second))
				_ = c.control.Load().Reconcile(c.t.Context())
			}
		}
	}
	c.counts["steps"] += c.faults.arm(nobody, 0, nil)
	if crashDatabase != nil {
		// The checks make each request once, so they need connections that were opened since.
		c.db.SetMaxIdleConns(0)
	}
	c.db.SetMaxIdleConns(8)
	c.abandon(&devices[0])
	c.abandon(&devices[1])
	c.finish(key)
	c.checkPlayer(key, wentBack)
}

// abandon ends a session with no last save. What it had not stored may be on its disk, and come later.
func (c *crashes) abandon(d *device) {
	if d.seat != nil && d.changed && !c.oneIn(3) {
		st, save := d.seat, d.save()
		c.unsent = append(c.unsent, func() error { return st.send("PUT", "", save, &ctlpb.Receipt{}) })
	}
	*d = device{}
}

func (c *crashes) sendUnsent() {
	c.unsent = slices.DeleteFunc(c.unsent, func(send func() error) bool { return send() == nil })
}

// play has a device make its next request, and reports whether its game has had its answer and is saved.
func (c *crashes) play(d *device, charge *ctlpb.Charge) (isOver bool) {
	switch {
	case d.seat == nil:
		st, err := c.trySit(c.player)
		if err != nil {
			return false
		}
		snapshot := st.claimed.GetSnapshot()
		*d = device{seat: st, goods: goodsIn(snapshot.GetData()), chargeKey: snapshot.GetChargeKey()}
		d.charge = &ctlpb.Charge{Key: charge.GetKey(), PriceFen: price, Registration: charge.GetRegistration()}
		if d.chargeKey == "" && !c.confirmed[charge.GetKey()] {
			d.chargeKey, d.changed = charge.GetKey(), true
		}
	case d.changed:
		var receipt ctlpb.Receipt
		if d.send("PUT", "", d.save(), &receipt) != nil {
			return false
		}
		d.changed, d.unacknowledged = false, nil
		if receipt.GetState() != ctlpb.LeaseState_LEASE_STATE_CURRENT {
			*d = device{}
		}
	case d.chargeKey == "":
		return true
	default:
		c.askLedger(d)
	}
	return false
}

func (c *crashes) askLedger(d *device) {
	d.charge.Key, d.charge.Decline = d.chargeKey, c.oneIn(25)
	verdict, err := d.tryPoll()
	switch id := verdict.GetPurchase(); {
	case api.VoidLease.Is(err):
		*d = device{}
	case err != nil:
	case verdict.GetSettlement() == open:
		c.confirmed[id], c.confirmed[d.chargeKey] = true, true
		c.pressOnBoth(id)
	default:
		if verdict.GetSettlement() == paid && id != "" {
			equal(c.t, "the game heard \"paid\" after Buy", c.confirmed[id], true)
			d.goods, d.unacknowledged = append(d.goods, id), append(d.unacknowledged, id)
		}
		d.chargeKey, d.changed = "", true
	}
}

// pressOnBoth presses Buy on one device, and at the same moment Buy or Not now on the other.
func (c *crashes) pressOnBoth(id string) {
	buttons := []string{"confirm", "confirm"}
	if c.oneIn(6) {
		buttons[1] = "decline"
	}
	var pressing sync.WaitGroup
	for _, button := range buttons {
		pressing.Go(func() { _ = c.try(c.player, "POST /me/purchases/"+id+"/"+button, nil, nil) })
	}
	pressing.Wait()
	if c.oneIn(2) {
		c.provider.Finish(c.t.Context(), id, true)
	}
}

// finish lets all that is under way come to its end: late approvals, unsent saves and refunds.
func (c *crashes) finish(key string) {
	for _, id := range c.texts(`SELECT id FROM purchases WHERE player = $1 AND charge_key = $2`, c.player, key) {
		c.provider.Finish(c.t.Context(), id, true)
	}
	c.wait(deliveryLife + time.Second)
	c.sendUnsent()
	equal(c.t, "saves that the store refuses", len(c.unsent), 0)
	for range 2 {
		c.wait(deliveryLife + time.Second)
	}
}

func (c *crashes) texts(query string, args ...any) []string {
	found, err := db.Collect(c.t.Context(), c.db, func(rows *sql.Rows, text *string) error { return rows.Scan(text) }, query, args...)
	must(c.t, err)
	slices.Sort(found)
	return found
}

// checkPlayer reads the goods out of the stored games themselves, and holds them against the money.
func (c *crashes) checkPlayer(key string, wentBack bool) {
	const paidItems = `SELECT id FROM purchases WHERE player = $1 AND state = 'paid' AND kind = 'item'`
	registrations := c.texts(`SELECT id FROM purchases WHERE player = $1 AND state = 'paid' AND kind = 'registration'`, c.player)
	stored := map[string]bool{}
	for _, snapshot := range c.texts(`SELECT data FROM save_snapshots WHERE player = $1`, c.player) {
		goods := goodsIn([]byte(snapshot))
		equal(c.t, "goods without doubles", len(slices.Compact(slices.Sorted(slices.Values(goods)))), len(goods))
		for _, id := range goods {
			stored[id] = true
		}
	}
	maps.DeleteFunc(stored, func(id string, _ bool) bool { return slices.Contains(registrations, id) })
	equal(c.t, "the goods in saves, and those paid for", fmt.Sprint(slices.Sorted(maps.Keys(stored))), fmt.Sprint(c.texts(paidItems, c.player)))

	next := c.sit(c.player).claimed
	equal(c.t, "registered", next.GetAccount().GetRegistered(), len(registrations) == 1)
	for _, id := range c.texts(paidItems+` AND charge_key = $2`, c.player, key) {
		equal(c.t, "the next session has the goods", wentBack || slices.Contains(goodsIn(next.GetSnapshot().GetData()), id), true)
	}

	var atProvider int64
	held := c.provider.Held()
	for _, id := range c.texts(`SELECT id FROM purchases WHERE player = $1`, c.player) {
		atProvider += held[id]
	}
	equal(c.t, "what the player is out of pocket", c.credited-c.balance(c.player)+atProvider, int64(price*(len(stored)+len(registrations))))
	equal(c.t, "unfinished purchases", c.number(`SELECT count(*) FROM purchases WHERE player = $1 AND (ask_at > 0 OR state = 'paid' AND NOT delivered)`, c.player), 0)
}
