package usage

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/proto/api"
)

type session struct {
	start   time.Time
	player  string
	seconds int
}

// countPlainly works a day's figures out from the sessions themselves.
func countPlainly(sessions []session, zone *time.Location, date, today time.Time) api.DayUsage {
	name := func(later int) string { return date.AddDate(0, 0, later).Format(time.DateOnly) }
	counted := api.DayUsage{Day: name(0)}
	first, playedOn := map[string]string{}, map[[2]string]bool{}
	for _, s := range sessions {
		on := s.start.In(zone).Format(time.DateOnly)
		if first[s.player] == "" || on < first[s.player] {
			first[s.player] = on
		}
		playedOn[[2]string{s.player, on}] = true
		if on == counted.Day {
			counted.Add(api.Plays{Sessions: 1, Seconds: int64(s.seconds)})
		}
	}
	count := func(later int, onlyNew bool) (players int) {
		for player := range first {
			if playedOn[[2]string{player, name(later)}] && (!onlyNew || first[player] == counted.Day) {
				players++
			}
		}
		return players
	}
	counted.Players, counted.NewPlayers = count(0, false), count(0, true)
	if name(1) < today.Format(time.DateOnly) {
		counted.ReturnedDay1 = new(count(1, true))
	}
	if name(7) < today.Format(time.DateOnly) {
		counted.ReturnedDay7 = new(count(7, true))
	}
	return counted
}

func TestDaysAgreeWithAPlainCountInEveryZone(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		// On 14 March 2027, New York loses an hour at two, and Havana at midnight.
		s.time = noon.Add(5 * day)
		random := rand.New(rand.NewPCG(1, 2))
		var sessions []session
		for i := range 40 {
			player, first := fmt.Sprint("p", i), time.Duration(random.Int64N(int64(16*day)))
			s.addAccount(player, player)
			for range 10 {
				ago := time.Hour + first*time.Duration(random.IntN(1000))/1000
				sessions = append(sessions, session{s.time.Add(-ago), player, random.IntN(600)})
			}
		}
		// They arrive in no order, and the last are not summed up yet.
		random.Shuffle(len(sessions), func(i, j int) { sessions[i], sessions[j] = sessions[j], sessions[i] })
		for i, played := range sessions {
			s.play(s.time.Sub(played.start), played.player, fmt.Sprint("game", i%3), played.seconds)
			if i == len(sessions)*9/10 {
				s.must(s.tidy(t.Context()))
			}
		}
		s.exec(`UPDATE usage_quarters SET summary = $1 WHERE number % 50 = 0`, []byte{summaryFormat, 200})
		for _, name := range []string{"UTC", "Asia/Shanghai", "Asia/Kathmandu", "America/New_York", "America/Havana", "Pacific/Kiritimati", "Etc/GMT+12"} {
			zone, err := time.LoadLocation(name)
			s.must(err)
			usage := s.usage("from=2027-03-07&to=2027-03-19&time_zone=" + strings.ReplaceAll(name, "+", "%2B"))
			equal(t, "days", len(usage.Days), 13)
			for i, got := range usage.Days {
				want := countPlainly(sessions, zone, time.Date(2027, 3, 7+i, 0, 0, 0, 0, time.UTC), s.time.In(zone))
				if !reflect.DeepEqual(got, want) {
					t.Errorf("in %s: got %+v, want %+v", name, got, want)
				}
			}
			if usage.Day1.Returned == 0 || usage.Day7.Returned == 0 {
				t.Errorf("in %s nobody returned, so the test shows nothing", name)
			}
		}
		all := s.usage("")
		equal(t, "players, games and sessions", [3]int{all.Players, len(all.Games), all.Sessions}, [3]int{40, 3, len(sessions)})
	})
}

func TestBadSpansAndZonesAreNamed(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		for path, cause := range map[string]string{
			"usage?time_zone=Beijing":                 "not a time zone",
			"usage?time_zone=Local":                   "not a time zone",
			"usage?time_zone=../../etc/passwd":        "not a time zone",
			"usage.csv?time_zone=%2B08:10":            "not a time zone",
			"usage.csv?from=2027-02-02&to=2027-02-01": "after the last",
			"usage?from=2027-03-16":                   "1 to 1000 days",
			"usage?from=0002-01-01":                   "1 to 1000 days",
			"usage?to=2027-02-30":                     "date",
		} {
			if answer := s.get("/admin/" + path); answer.Code != http.StatusBadRequest || !strings.Contains(answer.Body.String(), cause) {
				t.Errorf("%s: got %d %s, want %q", path, answer.Code, answer.Body, cause)
			}
		}
	})
}

func TestPopularGamesArePublishedAndLatelyPlayed(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		for _, game := range []string{"most", "less", "once", "hidden", "never"} {
			s.addGame(game, game, game != "hidden")
		}
		s.play(time.Hour, "ann", "less", 50)
		s.play(2*time.Hour, "ann", "most", 30)
		s.play(day, "bob", "most", 30)
		s.play(day, "bob", "hidden", 900)
		s.play(popularSpan+day, "bob", "once", 900)
		s.must(s.store(t.Context()))
		equal(t, "the ranking", fmt.Sprint(getJSON[api.PopularGames](s, "/popular").Games), "[most less]")
	})
}

func FuzzSummary(f *testing.F) {
	f.Add((&summary{players: []uint64{1, 300, 1 << 40}, games: []gameSum{{1, 2, 300, 4}}, failures: []failureSum{{"no_seat", 5}}}).encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second summary
		if first.decode(data) && (!second.decode(first.encode()) || !reflect.DeepEqual(first, second)) {
			t.Errorf("%+v came back as %+v", first, second)
		}
	})
}
