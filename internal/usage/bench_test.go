package usage

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/cputime"
	"github.com/tilecast/tilecast/internal/db/dbtest"
)

var (
	benchSessions = flag.Int("sessions", 5_000_000, "how many sessions BenchmarkViews stores")
	benchDays     = flag.Int("days", DefaultDays, "over how many days they are spread")
)

// fill gives each player about ten sessions, in 271 games of which some are played far more. One start in fifty fails.
func (s *site) fill(sessions, days int) {
	const chunk, games, active = 250_000, 271, 50_000
	begin, apart := noon.AddDate(0, 0, -days).UnixMilli(), int64(days)*day.Milliseconds()/int64(sessions)
	counting := func(from, to int) string {
		return fmt.Sprintf(`WITH RECURSIVE n (i) AS (SELECT CAST(%d AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < %d) `, from, to)
	}
	s.exec(counting(1, games) + `INSERT INTO usage_games SELECT i, 'game' || i, 'Game ' || i FROM n`)
	for from := 0; from < sessions; from += chunk {
		s.exec(counting(from, min(from+chunk, sessions)-1) + fmt.Sprintf(`INSERT INTO usage_records (`+rowColumns+`)
			SELECT CAST(1000000000000000 + i AS TEXT), %[1]d + i * %[2]d, 1 + i / 10 + h %% %[3]d, 1 + (h / 7 %% %[4]d) * (h / 9973 %% %[4]d) / %[4]d,
				CASE WHEN h %% 50 = 0 THEN 0 ELSE h %% 1800 END, h %% 3000000,
				CASE WHEN h %% 50 = 0 THEN '' ELSE 'direct' END, CASE WHEN h %% 50 = 0 THEN 'no_seat' ELSE 'quit' END, %[1]d + i * %[2]d
			FROM (SELECT i, (i * i %% 2147483647) * 48271 %% 2147483647 AS h FROM n) hashed`, begin, apart, active, games))
	}
	s.exec(`INSERT INTO usage_players SELECT player, 'account' || player, min(started_at), FALSE FROM usage_records GROUP BY player`)
	s.exec(counting(int(quarterOf(begin)), int(quarterOf(noon.UnixMilli()))) + `INSERT INTO usage_quarters (number) SELECT i FROM n`)
	s.exec(`ANALYZE usage_players`)
	for first := quarterOf(begin); first.start() <= noon.UnixMilli(); first += 100 {
		s.must(s.transact(s.t.Context(), func(t tables) (err error) {
			for q := first; q < first+100 && err == nil; q++ {
				err = t.storeSummary(q)
			}
			return err
		}))
	}
	// As on a live server, the sessions of the last two hours have changed since they were summed up.
	s.exec(`UPDATE usage_quarters SET summary = NULL WHERE number >= $1`, quarterOf(noon.Add(-2*time.Hour).UnixMilli()))
}

// BenchmarkViews also reports this process's CPU time, which leaves out PostgreSQL's own.
func BenchmarkViews(b *testing.B) {
	for engine, url := range map[string]func(testing.TB) string{"sqlite": dbtest.SQLiteURL, "postgres": dbtest.PostgresURL} {
		b.Run(engine, func(b *testing.B) {
			s := newSite(b, dbtest.Open(b, url(b)))
			s.fill(*benchSessions, *benchDays)
			for _, days := range []int{8, 30, *benchDays + 1} {
				b.Run(fmt.Sprint(days, " days"), func(b *testing.B) {
					path := "/admin/usage?time_zone=Asia/Shanghai&from=" + noon.AddDate(0, 0, 1-days).Format(time.DateOnly)
					used := cputime.Of(func() {
						for b.Loop() {
							s.get(path)
						}
					})
					b.ReportMetric(used.Seconds()*1000/float64(b.N), "cpu-ms/op")
					usage := s.usage(path[len("/admin/usage?"):])
					b.ReportMetric(float64(usage.Sessions+usage.FailedStarts), "records")
				})
			}
		})
	}
}
