package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
)

// faultScript lets a test fail the page's requests, cut its connection and hold back its guarded buttons.
// It leaves the page only the WebSocket, and keeps long notices up, whose buttons a busy machine would miss.
const faultScript = `
	delete window.RTCPeerConnection;
	globalThis.WebSocket = class extends WebSocket {
		constructor(url) {
			spy.socket = super(url);
			this.addEventListener("message", (event) => this.deaf && event.stopImmediatePropagation());
		}
		send(data) { this.mute || super.send(data) }
	};
	const realFetch = fetch;
	globalThis.fetch = async (path, init) => {
		const matches = (pattern) => pattern && new RegExp(pattern).test((init.method ?? "GET") + " " + path);
		if (matches(sessionStorage.fail)) return new Response(sessionStorage.failure, {status: 503});
		if (matches(sessionStorage.stall)) await new Promise((release) => { spy.release = release });
		return realFetch(path, init);
	};
	const realTimeout = setTimeout;
	const stretched = (ms) => (spy.hurried && ms > 500 && ms < 1000) || (ms >= 8000 && ms <= 15000);
	globalThis.setTimeout = (task, ms, ...rest) => realTimeout(task, stretched(ms) ? 600000 : ms, ...rest);`

// failRequests answers as a load balancer with no server, wherever "METHOD /path" matches the pattern.
func (p playerPage) failRequests(pattern string) {
	p.t.Helper()
	p.Eval(fmt.Sprintf(`sessionStorage.fail = %q; sessionStorage.failure = "No upstream"`, pattern), nil)
}

// refuseSeats answers requests for a seat with an error code, until failRequests is called.
func (p playerPage) refuseSeats(code string) {
	p.t.Helper()
	p.Eval(fmt.Sprintf(`sessionStorage.fail = "/sessions$"; sessionStorage.failure = '{"error": {"code": %q}}'`, code), nil)
}

// faultyServer is a server with the probe game, whose data folder a test can reach.
type faultyServer struct {
	playerPage
	data, game string
	db         *db.DB
	operator   e2e.Caller
}

func (p playerPage) runFaulty(name string, test func(p faultyServer), flags ...string) {
	flags = slices.Concat([]string{"--games", e2e.GameFolder(p.t, probe.Package())}, e2e.TokenFlags, flags)
	p.run(name, func(p playerPage) {
		data, database := p.server.Data, dbtest.Open(p.t, p.server.Database)
		test(faultyServer{p, data, p.probeID(), database, e2e.NewCaller(p.t, p.server.URL, e2e.AdminToken)})
	}, flags...)
}

func (p faultyServer) exec(statement string) {
	p.t.Helper()
	if _, err := p.db.ExecContext(p.t.Context(), statement); err != nil {
		p.t.Fatal(err)
	}
}

// breakStore makes the database fail every save, until mend is called.
func (p faultyServer) breakStore() (mend func()) {
	p.exec(`CREATE TRIGGER broken BEFORE UPDATE ON save_leases BEGIN SELECT RAISE(ABORT, 'broken by the test'); END`)
	return func() { p.exec(`DROP TRIGGER broken`) }
}

// breakDisk puts a file in place of the folder for unsent saves, until mend is called.
func (p faultyServer) breakDisk() (mend func()) {
	folder := filepath.Join(p.data, "unsent")
	testenv.Must(p.t, os.RemoveAll(folder))
	testenv.Must(p.t, os.WriteFile(folder, nil, 0o600))
	return func() { testenv.Must(p.t, os.Remove(folder)) }
}

func (p faultyServer) awaitFirstSave() {
	p.t.Helper()
	testenv.Eventually(p.t, func() error {
		return p.db.QueryRowContext(p.t.Context(), `SELECT bytes FROM saves WHERE game = $1 AND bytes > 0`, p.game).Scan(new(int))
	})
}

// fillStorage has the player's saves of Flash, which they must have played, count as far more than they may store.
func (p faultyServer) fillStorage() {
	p.exec(`UPDATE saves SET bytes = CASE game WHEN 'flash' THEN 1024 * 1024 * 1024 ELSE 0 END`)
}
