package clock

import (
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
)

const day = 24 * time.Hour

// start opens the clock of a machine that is off by so much, and stores it as a server does.
func start(t *testing.T, d *db.DB, off *time.Duration) *Clock {
	t.Helper()
	c, err := open(t.Context(), d, slog.New(slog.DiscardHandler), func() time.Time { return time.Now().Add(*off).Round(0) })
	if err == nil {
		err = c.Store(t.Context())
	}
	testenv.Must(t, err)
	return c
}

// reads compares a reading with the true time.
func reads(t *testing.T, c *Clock, earliest, latest time.Duration) {
	t.Helper()
	if got := c.Read(); time.Until(got.Earliest) != earliest || time.Until(got.Latest) != latest {
		t.Errorf("the reading is from %v to %v off, want %v to %v", time.Until(got.Earliest), time.Until(got.Latest), earliest, latest)
	}
}

func TestAWrongClockCostsNoMoreThanItLasts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, off := dbtest.Open(t, dbtest.SQLiteURL(t)), time.Duration(0)
		c := start(t, d, &off)
		reads(t, c, 0, 0)

		off = 400 * day
		reads(t, c, 0, off)
		// A server that starts again and again gains nothing by it.
		for range 5 {
			c = start(t, d, &off)
		}
		time.Sleep(time.Hour)
		reads(t, c, time.Hour, off)
		off = 0
		reads(t, c, 0, 0)

		off = -400 * day
		time.Sleep(time.Hour)
		reads(t, c, off, -time.Hour)
	})
}

func TestExpiryCatchesUpAfterAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, off := dbtest.Open(t, dbtest.SQLiteURL(t)), time.Duration(0)
		start(t, d, &off)
		time.Sleep(tolerance)
		reads(t, start(t, d, &off), 0, 0)

		time.Sleep(10 * day)
		c := start(t, d, &off)
		reads(t, c, -10*day, 0)
		time.Sleep(4 * day)
		reads(t, c, -6*day, 0)
		time.Sleep(6 * day)
		reads(t, c, 0, 0)
	})
}

func TestAClockThatWasNeverSetIsNotTrusted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		off := time.Until(time.Unix(0, 0))
		c := start(t, dbtest.Open(t, dbtest.SQLiteURL(t)), &off)
		off = 0
		reads(t, c, 0, 0)
	})
}
