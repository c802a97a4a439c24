package emuagent_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/webclient/headless"
)

func TestSpeedIsKnownOfAGameThatEndsItself(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		// The picture changes all the time, so the agent sends no heartbeat unasked.
		result := b.play(b.phone(fortyMS), headless.Config{Game: "probe", Keys: keys(t, "900 tap 1 1\n1800 tap 2 2\n2700 down *")})
		if math.Abs(result.Speed-1) > 0.01 {
			t.Errorf("speed %v, until {%v}", result.Speed, result.End)
		}
	})
}

func TestLoadCountsPlayersWhoGetNoSeat(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		player := headless.Config{Server: serverURL, Duration: 4 * time.Second, Network: networkOf(b.phone(fortyMS))}
		result, err := headless.Load(t.Context(), headless.LoadConfig{Player: player, Players: 3})
		b.must(err)
		if result.Completed != 2 || result.Failed != 1 || result.Frames < 2 || math.Abs(result.Speed-1) > 0.01 {
			t.Errorf("%+v", result)
		}
		for cause := range result.Failures {
			if !strings.Contains(cause, "seats are taken") {
				t.Errorf("a player failed because %s", cause)
			}
		}
	})
}
