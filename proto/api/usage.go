package api

// UsageQuery chooses days in a time zone.
type UsageQuery struct {
	Days
	TimeZone string `query:"time_zone" default:"UTC" maxLength:"64" doc:"A name such as Asia/Shanghai, or an offset such as +08:00."`
}

// Plays sums up usage records.
type Plays struct {
	Sessions     int   `json:"sessions" doc:"Those that started."`
	Seconds      int64 `json:"seconds" doc:"Time played, without time held or paused."`
	FailedStarts int   `json:"failed_starts"`
}

// Add counts more records in.
func (p *Plays) Add(more Plays) {
	p.Sessions += more.Sessions
	p.Seconds += more.Seconds
	p.FailedStarts += more.FailedStarts
}

// UsageSum is the usage of a day or more.
type UsageSum struct {
	Players    int `json:"players" doc:"Each counts once."`
	NewPlayers int `json:"new_players" doc:"Those who had never played before."`
	Plays
}

// Usage is who played what in a span of days.
type Usage struct {
	TimeZone string `json:"time_zone"`
	Today    string `json:"today" format:"date" doc:"In that zone."`
	KeptDays int    `json:"kept_days" doc:"How long a record is kept."`
	UsageSum
	Day1     Return         `json:"day_1" doc:"Who played again on the day after their first."`
	Day7     Return         `json:"day_7" doc:"Who played again on the seventh day after their first."`
	Days     []DayUsage     `json:"days" doc:"Every day of the span, oldest first."`
	Games    []GameUsage    `json:"games" doc:"The most played first."`
	Failures []StartFailure `json:"failures" doc:"The commonest first."`
}

// Return counts the new players whose day of return is over, and those of them who played on it.
type Return struct {
	NewPlayers int `json:"new_players"`
	Returned   int `json:"returned"`
}

// Add counts another day's new players in.
func (r *Return) Add(newPlayers, returned int) {
	r.NewPlayers += newPlayers
	r.Returned += returned
}

// DayUsage is the usage of the sessions that began on one day.
type DayUsage struct {
	Day string `json:"day" format:"date"`
	UsageSum
	ReturnedDay1 *int `json:"returned_day_1,omitempty" doc:"Its new players who played on the next day. Absent until that is over."`
	ReturnedDay7 *int `json:"returned_day_7,omitempty" doc:"Its new players who played seven days later. Absent until that day is over."`
}

// GameUsage is the usage of one game.
type GameUsage struct {
	Game  string `json:"game"`
	Title string `json:"title"`
	Plays
}

// StartFailure counts the failed starts that have one cause.
type StartFailure struct {
	Cause string `json:"cause" doc:"The records' ending, such as no_seat, left_queue, not_connected or fault."`
	Count int    `json:"count"`
}

// PopularGames ranks games.
type PopularGames struct {
	Games []string `json:"games" doc:"Their ids, the most played first. A game that nobody played is left out."`
}
