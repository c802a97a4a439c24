package emuagent

import "time"

const (
	// maxLag is how far a game may fall behind and still catch up. Past that it runs slow
	// instead, since a burst of fast frames is worse to play.
	maxLag = 100 * time.Millisecond

	// maxLead is how far a game may run ahead to answer a key. It covers the slowest common timer.
	maxLead = 120 * time.Millisecond
	// maxSoundLead is for a game with continuous sound, whose player buffers little.
	maxSoundLead = 40 * time.Millisecond
	// hurryFor is the game time after a key in which ticks that draw nothing are followed by more early ones.
	hurryFor = 60 * time.Millisecond

	// displayFrame is the real time between the steps of a game that runs fast. Nobody would see more pictures.
	displayFrame = 16 * time.Millisecond
)

// gameClock turns real time into game time.
//
// Games read their keys on a timer, so a key would wait for the next tick. Instead the clock jumps to that tick,
// and then stands until real time has caught up. The game sees an ordinary sequence, at its ordinary speed.
type gameClock struct {
	now time.Duration
	// paced is the game time by real time alone. It is behind now after a jump.
	paced time.Duration
	// due is when the machine wants its next step.
	due    time.Duration
	readAt time.Time
	// speed is 0 while the game stands still.
	speed time.Duration

	// For the key that came at the game time keyAt, ticks run early by up to lead.
	keyAt, lead time.Duration
}

// reset stops the clock at a game time.
func (c *gameClock) reset(at time.Duration) {
	*c = gameClock{now: at, paced: at, due: at, readAt: time.Now()}
}

// setSpeed takes effect from now on.
func (c *gameClock) setSpeed(times uint32) {
	c.advance()
	c.speed = time.Duration(times)
}

func (c *gameClock) advance() {
	wall := time.Now()
	paced := c.paced + wall.Sub(c.readAt)*c.speed
	if paced-maxLag > c.due {
		paced = max(c.paced, c.due+maxLag)
	}
	c.now, c.paced, c.readAt = max(c.now, paced), paced, wall
}

// hurry has the next ticks run early, until calm is called.
func (c *gameClock) hurry(lead time.Duration) {
	c.keyAt, c.lead = c.now, lead
}

func (c *gameClock) calm() { c.lead = 0 }

// early is how long before its time the next step may run. A tick that is far off is no answer to a key.
func (c *gameClock) early() time.Duration {
	if c.due-c.keyAt <= 2*c.lead {
		return c.lead
	}
	return 0
}

// stepTime advances the clock, and returns the game time for a step.
func (c *gameClock) stepTime() time.Duration {
	c.advance()
	if c.due-c.early() <= c.paced {
		c.now = max(c.now, c.due)
		if c.due-c.keyAt >= hurryFor {
			c.calm()
		}
	}
	return c.now
}

// nextStep is when the machine is to be stepped.
func (c *gameClock) nextStep() time.Time {
	if c.due <= c.now {
		return c.readAt
	}
	if c.speed > 1 {
		return c.realTime(max(c.due, c.paced+displayFrame*c.speed))
	}
	return c.realTime(c.due - c.early())
}

// overdue is how long the machine's next step has been waiting.
func (c *gameClock) overdue() time.Duration {
	return max(time.Since(c.realTime(c.due)), 0)
}

// realTime is when a game time will have come, or an hour from now if that is sooner. The clock must be running.
func (c *gameClock) realTime(game time.Duration) time.Time {
	return c.readAt.Add(min((game-c.paced)/c.speed+1, time.Hour))
}
