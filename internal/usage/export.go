package usage

import (
	"cmp"
	"database/sql"
	"math"
	"net/http"
	"time"

	"github.com/tilecast/tilecast/internal/spreadsheet"
	"github.com/tilecast/tilecast/proto/api"
)

const exportHeading = "id,day,start,player,player_name,external_id,game,game_title,seconds,path,bytes,ending,failed,load_test"

func (s *Service) export(w http.ResponseWriter, r *http.Request, in *api.UsageQuery) error {
	days, err := calendarOf(in.TimeZone)
	if err != nil {
		return err
	}
	from, to, err := dates(in.Days)
	if err != nil {
		return err
	}
	first, end := int64(0), int64(math.MaxInt64)
	if !from.IsZero() {
		first = days.start(from).start()
	}
	if !to.IsZero() {
		end = days.start(to.AddDate(0, 0, 1)).start()
	}
	s.catchUp(r.Context())
	return s.view(r.Context(), func(t tables) error {
		games, err := t.games()
		if err != nil {
			return err
		}
		cells := func(rows *sql.Rows) ([]any, error) {
			var r row
			var account, name, externalID string
			var loadTest bool
			if err := rows.Scan(&r.id, &r.startedAt, &account, &name, &externalID, &r.game, &r.seconds, &r.path, &r.bytes, &r.ending, &loadTest); err != nil {
				return nil, err
			}
			start, game := time.UnixMilli(r.startedAt), games[r.game]
			return []any{
				r.id, days.dateOf(start).Format(time.DateOnly), start, account, name, externalID, game.Game, game.Title,
				r.seconds, r.path, r.bytes, cmp.Or(r.ending, "running"), r.failed(), loadTest,
			}, nil
		}
		sheet := spreadsheet.Sheet{To: w, Name: "usage", Heading: exportHeading, Zone: days.zone, Log: s.config.Log}
		return sheet.Fill(t.ctx, t.tx, cells, `
			SELECT r.id, r.started_at, coalesce(a.id, ''), coalesce(a.name, ''), coalesce(a.subject, ''),
				r.game, r.seconds, r.path, r.bytes, r.ending, p.load_test
			FROM usage_records r JOIN usage_players p ON p.number = r.player LEFT JOIN accounts a ON a.id = p.account
			WHERE r.started_at >= $1 AND r.started_at < $2 ORDER BY r.started_at, r.id`, first, end)
	})
}
