package mrp

import (
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
)

func TestTheCalendarGoesOnForAPlayer(t *testing.T) {
	const day = 24 * time.Hour
	r := booted(t, nil)
	for _, c := range []struct {
		elapsed    time.Duration
		month, day byte
	}{
		{40 * day, 2, 10},
		{3 * day, 2, 10}, // It does not go back.
		{363 * day, 12, 30},
		{10*calendarPeriod + day, 1, 2},
	} {
		r.SetAccount(r.Now(), emu.Account{Elapsed: c.elapsed})
		r.mustRun(r.Now() + time.Second)
		r.send(paused(false))
		r.call("dateTime", spare)
		r.wantBytes(spare, []byte{2011 & 0xFF, 2011 >> 8, c.month, c.day, 12})
	}
}

func TestThePhoneIsThatOfTheFirstRelease(t *testing.T) {
	r := booted(t, nil)
	r.call("userInfo", spare)
	r.wantBytes(spare, []byte("000000000000000\x00460000000000000\x00"))
}
