package admin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/terminal"
	"github.com/tilecast/tilecast/proto/api"
)

type usageCommands struct {
	Days     usageDaysCommand     `cmd:"" default:"withargs" help:"Show players, hours, return and failed starts for each day, by default of the last 30."`
	Games    usageGamesCommand    `cmd:"" help:"Show the games, the most played first."`
	Failures usageFailuresCommand `cmd:"" help:"Show why starts failed."`
	Export   usageExportCommand   `cmd:"" help:"Print a row for each session, as CSV."`
}

type usageFlags struct {
	daysFlags
	TimeZone string `placeholder:"ZONE" help:"Whose days to go by, such as Asia/Shanghai or +08:00. The default is this machine's."`
}

func (f usageFlags) query() string {
	query := f.daysFlags.query()
	query.Set("time_zone", cmp.Or(f.TimeZone, localZone()))
	return query.Encode()
}

// localZone names this machine's time zone. Where the system does not tell the name, it gives today's offset.
func localZone() string {
	name, isSet := os.LookupEnv("TZ")
	if !isSet {
		link, _ := os.Readlink("/etc/localtime")
		_, name, _ = strings.Cut(link, "zoneinfo/")
	}
	if _, err := time.LoadLocation(name); err != nil || name == "" {
		return time.Now().Format("-07:00")
	}
	return name
}

// show prints a table of the usage, or with --json the server's whole answer.
func (f usageFlags) show(a *Client, rows func(api.Usage) [][]string) error {
	answer, err := a.call(http.MethodGet, "/usage?"+f.query(), nil)
	if err != nil {
		return err
	}
	var usage api.Usage
	if err := json.Unmarshal(answer, &usage); err != nil || len(usage.Days) == 0 {
		return fmt.Errorf("the answer, %.40q, is not the usage; check --server", answer)
	}
	span := fmt.Sprintf("%s to %s, in the time zone %s\n", usage.Days[0].Day, usage.Days[len(usage.Days)-1].Day, usage.TimeZone)
	return a.print(answer, terminal.Table(rows(usage))+span)
}

func playCells(p api.Plays) []string {
	return []string{fmt.Sprint(p.Sessions), fmt.Sprintf("%.1f", float64(p.Seconds)/3600), fmt.Sprint(p.FailedStarts)}
}

func returnCell(returned *int, newPlayers int) string {
	if returned == nil || newPlayers == 0 {
		return "-"
	}
	return percentOf(float64(*returned) / float64(newPlayers))
}

type usageDaysCommand struct{ usageFlags }

func (c usageDaysCommand) Run(a *Client) error {
	row := func(day string, sum api.UsageSum, day1, day7 string) []string {
		return append([]string{day, fmt.Sprint(sum.Players), fmt.Sprint(sum.NewPlayers), day1, day7}, playCells(sum.Plays)...)
	}
	return c.show(a, func(u api.Usage) [][]string {
		rows := [][]string{{"DAY", "PLAYERS", "NEW", "DAY-1", "DAY-7", "SESSIONS", "HOURS", "FAILED"}}
		for _, d := range u.Days {
			rows = append(rows, row(d.Day, d.UsageSum, returnCell(d.ReturnedDay1, d.NewPlayers), returnCell(d.ReturnedDay7, d.NewPlayers)))
		}
		return append(rows, row("all", u.UsageSum, returnCell(&u.Day1.Returned, u.Day1.NewPlayers), returnCell(&u.Day7.Returned, u.Day7.NewPlayers)))
	})
}

type usageGamesCommand struct{ usageFlags }

func (c usageGamesCommand) Run(a *Client) error {
	return c.show(a, func(u api.Usage) [][]string {
		rows := [][]string{{"GAME", "TITLE", "SESSIONS", "HOURS", "FAILED"}}
		for _, g := range u.Games {
			rows = append(rows, append([]string{g.Game, g.Title}, playCells(g.Plays)...))
		}
		return rows
	})
}

type usageFailuresCommand struct{ usageFlags }

func (c usageFailuresCommand) Run(a *Client) error {
	return c.show(a, func(u api.Usage) [][]string {
		rows := [][]string{{"CAUSE", "STARTS"}}
		for _, f := range u.Failures {
			rows = append(rows, []string{f.Cause, fmt.Sprint(f.Count)})
		}
		return rows
	})
}

type usageExportCommand struct{ usageFlags }

func (c usageExportCommand) Run(a *Client) error { return a.download("/usage.csv?" + c.query()) }
