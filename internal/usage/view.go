package usage

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	defaultSpan = 30
	maxSpan     = 1000
	// week is how far past a span its newcomers are followed.
	week = 7
)

func (s *Service) getUsage(ctx context.Context, in *api.UsageQuery) (api.Usage, error) {
	days, err := calendarOf(in.TimeZone)
	if err != nil {
		return api.Usage{}, err
	}
	today := days.dateOf(s.now())
	from, to, err := dates(in.Days)
	if err != nil {
		return api.Usage{}, err
	}
	to = cmp.Or(to, today)
	from = cmp.Or(from, to.AddDate(0, 0, 1-defaultSpan))
	span := int(to.Sub(from)/day) + 1
	if from.After(to) || span > maxSpan {
		return api.Usage{}, api.BadRequest.Errorf("choose 1 to %d days; %s to %s is not that", maxSpan, from.Format(time.DateOnly), to.Format(time.DateOnly))
	}
	s.catchUp(ctx)

	usage := api.Usage{TimeZone: days.zone.String(), Today: today.Format(time.DateOnly), KeptDays: s.config.Days}
	err = s.view(ctx, func(t tables) error {
		c, err := t.count(days, from, span)
		if err != nil {
			return err
		}
		c.fill(&usage, from, today)
		return nil
	})
	return usage, err
}

// catchUp lets a reader see the last seconds too. If they cannot be stored, the rest is still worth reading.
func (s *Service) catchUp(ctx context.Context) {
	s.warn(ctx, "cannot store usage records yet", s.store(ctx))
}

// counter adds up the summaries of a span of days, in order.
type counter struct {
	days []dayCount
	// players and games go by their numbers.
	players  []playerDays
	games    []api.GameUsage
	failures map[string]int
	distinct int
}

type dayCount struct {
	api.UsageSum
	// These count the day's newcomers who played again a day later, and a week later.
	afterDay, afterWeek int
}

// playerDays holds days of the span, counted from 1, or 0 for none.
type playerDays struct{ newOn, lastOn uint16 }

func (t tables) count(days calendar, from time.Time, span int) (*counter, error) {
	var lastPlayer int
	err := t.row(`SELECT coalesce(max(number), 0) FROM usage_players`).Scan(&lastPlayer)
	if err != nil {
		return nil, err
	}
	c := &counter{days: make([]dayCount, span), players: make([]playerDays, lastPlayer+1), failures: map[string]int{}}
	if c.games, err = t.games(); err != nil {
		return nil, err
	}
	first := days.start(from)
	on, next := 0, first
	return c, t.eachSummary(first, days.start(from.AddDate(0, 0, span+week)), func(q quarter, sum *summary) {
		for q >= next {
			on++
			next = days.start(from.AddDate(0, 0, on))
		}
		c.addPlayers(uint16(on), sum)
		if on <= span {
			c.addSessions(&c.days[on-1], sum)
		}
	})
}

// games returns a list with each game at its number, and no figures yet.
func (t tables) games() (games []api.GameUsage, err error) {
	type numbered struct {
		number int
		api.GameUsage
	}
	all, err := db.Collect(t.ctx, t.tx, func(rows *sql.Rows, g *numbered) error { return rows.Scan(&g.number, &g.Game, &g.Title) },
		`SELECT u.number, u.id, coalesce(g.title, u.title) FROM usage_games u LEFT JOIN games g ON g.id = u.id ORDER BY u.number DESC`)
	if len(all) > 0 {
		games = make([]api.GameUsage, all[0].number+1)
	}
	for _, g := range all {
		games[g.number] = g.GameUsage
	}
	return games, err
}

func (c *counter) addPlayers(on uint16, sum *summary) {
	inSpan := int(on) <= len(c.days)
	for _, number := range sum.players {
		p := &c.players[number]
		if p.lastOn == on {
			continue
		}
		if inSpan {
			c.days[on-1].Players++
			if p.lastOn == 0 {
				c.distinct++
			}
		}
		p.lastOn = on
		switch {
		case p.newOn == 0:
		case on == p.newOn+1:
			c.days[p.newOn-1].afterDay++
		case on == p.newOn+week:
			c.days[p.newOn-1].afterWeek++
		}
	}
	if inSpan {
		c.days[on-1].NewPlayers += len(sum.newcomers)
		for _, number := range sum.newcomers {
			c.players[number].newOn = on
		}
	}
}

func (c *counter) addSessions(d *dayCount, sum *summary) {
	for _, g := range sum.games {
		plays := g.plays()
		d.Add(plays)
		c.games[g.game].Add(plays)
	}
	for _, f := range sum.failures {
		c.failures[f.cause] += int(f.count)
	}
}

func (g gameSum) plays() api.Plays {
	return api.Plays{Sessions: int(g.sessions), Seconds: int64(g.seconds), FailedStarts: int(g.failed)}
}

func (c *counter) fill(usage *api.Usage, from, today time.Time) {
	usage.Players = c.distinct
	for i, d := range c.days {
		date := from.AddDate(0, 0, i)
		shown := api.DayUsage{Day: date.Format(time.DateOnly), UsageSum: d.UsageSum}
		// A day that is not over would make the return look worse than it is.
		if date.AddDate(0, 0, 1).Before(today) {
			shown.ReturnedDay1 = &d.afterDay
			usage.Day1.Add(d.NewPlayers, d.afterDay)
		}
		if date.AddDate(0, 0, week).Before(today) {
			shown.ReturnedDay7 = &d.afterWeek
			usage.Day7.Add(d.NewPlayers, d.afterWeek)
		}
		usage.Days = append(usage.Days, shown)
		usage.NewPlayers += d.NewPlayers
		usage.Add(d.Plays)
	}
	usage.Games, usage.Failures = mostPlayed(c.games), []api.StartFailure{}
	for cause, count := range c.failures {
		usage.Failures = append(usage.Failures, api.StartFailure{Cause: cause, Count: count})
	}
	slices.SortFunc(usage.Failures, func(a, b api.StartFailure) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Cause, b.Cause)) })
}

// mostPlayed leaves out the games that nobody asked for.
func mostPlayed(all []api.GameUsage) []api.GameUsage {
	games := slices.DeleteFunc(append([]api.GameUsage{}, all...), func(g api.GameUsage) bool { return g.Plays == api.Plays{} })
	slices.SortFunc(games, func(a, b api.GameUsage) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), b.Sessions-a.Sessions, cmp.Compare(a.Game, b.Game))
	})
	return games
}
