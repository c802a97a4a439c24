package usage

import (
	"time"
	_ "time/tzdata" // A server may have no time zones of its own.

	"github.com/tilecast/tilecast/proto/api"
)

// calendar is the days of one time zone. A date is given as its midnight in UTC.
type calendar struct{ zone *time.Location }

func calendarOf(zone string) (calendar, error) {
	if offset, err := time.Parse("-07:00", zone); err == nil {
		if _, seconds := offset.Zone(); int64(seconds)*1000%quarterMillis == 0 && seconds >= -12*3600 && seconds <= 14*3600 {
			return calendar{time.FixedZone(zone, seconds)}, nil
		}
	}
	// "Local" would differ from one replica to the next.
	if location, err := time.LoadLocation(zone); err == nil && zone != "Local" {
		return calendar{location}, nil
	}
	return calendar{}, api.BadRequest.Errorf("%q is not a time zone; give a name such as Asia/Shanghai, or an offset such as +08:00", zone)
}

func (c calendar) dateOf(t time.Time) time.Time {
	year, month, day := t.In(c.zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// start returns a date's first quarter. It searches, since where clocks change at midnight a day has none, or two.
func (c calendar) start(date time.Time) quarter {
	q := quarterOf(date.Add(-15 * time.Hour).UnixMilli())
	for c.dateOf(time.UnixMilli(q.start())).Before(date) {
		q++
	}
	return q
}

// dates reads a span. A side that is left out is the zero time.
func dates(days api.Days) (from, to time.Time, err error) {
	// The route has checked the dates, so an error means that none was given.
	from, _ = time.Parse(time.DateOnly, days.From)
	to, _ = time.Parse(time.DateOnly, days.To)
	if !to.IsZero() && from.After(to) {
		err = api.BadRequest.Errorf("the first day, %s, is after the last, %s", days.From, days.To)
	}
	return from, to, err
}
