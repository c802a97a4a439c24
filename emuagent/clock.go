package emuagent

import "time"

// maxLag is how far a game may fall behind and still catch up. Past that it runs slow
// instead, since a burst of fast frames is worse to play.
const maxLag = 100 * time.Millisecond

// gameClock turns real time into game time.
type gameClock struct {
	now time.Duration
	// due is when the machine wants its next step.
	due    time.Duration
	readAt time.Time
}

// resume sets the clock going from a game time, whatever real time has passed.
func (c *gameClock) resume(from time.Duration) {
	*c = gameClock{now: from, due: from, readAt: time.Now()}
}

func (c *gameClock) advance() {
	wall := time.Now()
	ideal := c.now + wall.Sub(c.readAt)
	if ideal-maxLag > c.due {
		ideal = max(c.now, c.due+maxLag)
	}
	c.now, c.readAt = ideal, wall
}

// overdue is how long the machine's next step has been waiting.
func (c *gameClock) overdue() time.Duration {
	return max(time.Since(c.realTime(c.due)), 0)
}

// realTime is when a game time will have come, or an hour from now if that is sooner.
func (c *gameClock) realTime(game time.Duration) time.Time {
	return c.readAt.Add(min(game-c.now, time.Hour))
}
