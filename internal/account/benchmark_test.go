package account

import (
	"net/http"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/cputime"
	"github.com/tilecast/tilecast/internal/db/dbtest"
)

// BenchmarkAccounts times whole requests among 100,000 accounts, each with a login.
// The CPU time is this process's, so it leaves out PostgreSQL's own.
func BenchmarkAccounts(b *testing.B) {
	for engine, url := range map[string]func(testing.TB) string{"sqlite": dbtest.SQLiteURL, "postgres": dbtest.PostgresURL} {
		b.Run(engine, func(b *testing.B) {
			s := newSite(b, dbtest.Open(b, url(b)))
			s.passwords = newHasher()
			for _, statement := range []string{
				`WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 100000)
				INSERT INTO accounts (id, role, name, name_key, password, disabled, throwaway, created_at, seen_at)
				SELECT 'id' || n, 'player', '玩家' || n, '玩家' || n, '` + digest("a") + `', false, false, n, n FROM numbers`,
				`INSERT INTO logins (digest, account_id, renewed_at, expires_at) SELECT id, id, 1, 1 FROM accounts`,
				`ANALYZE accounts`,
			} {
				if _, err := s.db.ExecContext(b.Context(), statement); err != nil {
					b.Fatal(err)
				}
			}
			player, _ := s.signedUp("ann")
			for name, request := range map[string]func() answer{
				"me":        func() answer { return player.get("/api/v1/me") },
				"login":     func() answer { s.wait(time.Second); return player.logIn("ann", password) },
				"firstPage": func() answer { return s.admin().get(usersPath) },
				"lastPage":  func() answer { return s.admin().get(usersPath + "?page=1000") },
				"largePage": func() answer { return s.admin().get(usersPath + "?per_page=5000&page=10") },
				"search":    func() answer { return s.admin().get(usersPath + "?q=家4242") },
			} {
				b.Run(name, func(b *testing.B) {
					used := cputime.Of(func() {
						for range b.N {
							if a := request(); a.Code != http.StatusOK {
								b.Fatal(a.Body)
							}
						}
					})
					b.ReportMetric(used.Seconds()*1000/float64(b.N), "cpu-ms/op")
				})
			}
		})
	}
}
