// Package audio turns a game's continuous sound into packets that keep real time.
package audio

import (
	"math"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
)

const (
	minRate, maxRate = 1000, 4 << 20
	// maxStretch is how much of one event is played. Any more would be late by then.
	maxStretch = 500 * time.Millisecond

	// Sound that comes later than maxLate begins a new run. Once it comes earlier than maxEarly,
	// it is dropped until real time has caught up.
	maxLate  = 100 * time.Millisecond
	maxEarly = 120 * time.Millisecond

	// A game's clock is never quite ours. Its sound is played faster or slower by up to maxBend,
	// a sixth of a semitone, so as to make up for being early or late in about catchUp.
	maxBend = 0.01
	catchUp = 8 * time.Second
	// smoothing keeps the scheduler's jitter from being heard as vibrato.
	smoothing = 2 * time.Second

	// Sound that stays within quietRange for hangover is silence. The hangover outlasts any packet.
	quietRange = 4
	hangover   = 200 * time.Millisecond
	// lowestHertz is where the filter that removes a console's constant offset begins.
	lowestHertz = 10
)

// Packet is a stretch of mono sound.
type Packet struct {
	// PCM is valid until the next Write.
	PCM []int16
	// Start is when it should begin to play. Within a run, that is where the one before ended.
	Start time.Time
	// First says that it begins a run.
	First bool
}

// Cutter makes packets of one rate and length from sound of any. It leaves silence out.
type Cutter struct {
	rate, packetSamples int
	resampler           resampler
	mono                []float32
	offset              float32

	// level is the sample at which the sound came to rest, and loudFor how much longer it counts as heard.
	level   float32
	loudFor time.Duration

	// A run is sound with no gap. It began at runStart, and has given cut samples in packets.
	running  bool
	runStart time.Time
	cut      int
	// pending holds what is not in a packet yet, after taken samples that are.
	pending []int16
	taken   int

	dropping bool
	// early is how long before its time sound has been coming, on average.
	early float64
}

// SetFormat sets the packets' rate and length. It ends the run.
func (c *Cutter) SetFormat(rate int, length time.Duration) {
	c.endRun()
	c.rate, c.packetSamples = rate, samplesIn(length, rate)
}

// Write takes the sound that a game has just made. Sound in a format that makes no sense is ignored.
func (c *Cutter) Write(samples emu.Samples, now time.Time) {
	if samples.Rate < minRate || samples.Rate > maxRate || samples.Channels < 1 || samples.Channels > 2 {
		return
	}
	c.mixDown(samples)
	length := lengthOf(len(c.mono), samples.Rate)
	if c.isSilent(length) {
		c.offset = c.level
		c.endRun()
		return
	}
	if !c.keepTime(length, now) {
		return
	}
	c.removeOffset(samples.Rate)
	bend := min(max(c.early/catchUp.Seconds(), -maxBend), maxBend)
	c.pending, c.taken = c.pending[:copy(c.pending, c.pending[c.taken:])], 0
	c.pending = c.resampler.append(c.pending, c.mono, float64(samples.Rate)/float64(c.rate)*(1+bend))
}

// Next returns a packet, if a whole one is ready.
func (c *Cutter) Next() (Packet, bool) {
	if len(c.pending)-c.taken < c.packetSamples || !c.running {
		return Packet{}, false
	}
	packet := Packet{PCM: c.pending[c.taken:][:c.packetSamples], Start: c.timeOf(c.cut), First: c.cut == 0}
	c.taken += c.packetSamples
	c.cut += c.packetSamples
	return packet, true
}

func (c *Cutter) mixDown(samples emu.Samples) {
	count := len(samples.PCM) / samples.Channels
	c.mono = c.mono[:0]
	for i := max(0, count-samplesIn(maxStretch, samples.Rate)); i < count; i++ {
		left, right := samples.PCM[i*samples.Channels], samples.PCM[(i+1)*samples.Channels-1]
		c.mono = append(c.mono, (float32(left)+float32(right))/2)
	}
}

func (c *Cutter) isSilent(length time.Duration) bool {
	for _, sample := range c.mono {
		if sample > c.level+quietRange || sample < c.level-quietRange {
			c.level, c.loudFor = c.mono[len(c.mono)-1], hangover
			return false
		}
	}
	silent := c.loudFor <= 0
	c.loudFor = max(0, c.loudFor-length)
	return silent
}

// keepTime places sound that comes now, or returns false if it must be dropped.
func (c *Cutter) keepTime(length time.Duration, now time.Time) bool {
	early := c.timeOf(c.cut + len(c.pending) - c.taken).Sub(now)
	c.dropping = early > maxEarly || c.dropping && early > 0
	if c.dropping {
		return false
	}
	if !c.running || early < -maxLate {
		c.endRun()
		if c.runStart.Before(now) {
			c.runStart = now
		}
		c.running = true
		return true
	}
	c.early += (early.Seconds() - c.early) * min(1, length.Seconds()/smoothing.Seconds())
	return true
}

// endRun leaves runStart at the end of the last packet, so that the next run cannot overlap it.
func (c *Cutter) endRun() {
	if c.running {
		c.runStart = c.timeOf(c.cut)
		c.running, c.cut, c.early = false, 0, 0
		c.pending, c.taken = c.pending[:0], 0
		c.resampler.reset()
	}
}

func (c *Cutter) removeOffset(rate int) {
	pull := float32(2 * math.Pi * lowestHertz / float64(rate))
	for i, sample := range c.mono {
		c.offset += (sample - c.offset) * pull
		c.mono[i] = sample - c.offset
	}
}

func (c *Cutter) timeOf(sample int) time.Time {
	return c.runStart.Add(lengthOf(sample, c.rate))
}

func samplesIn(length time.Duration, rate int) int {
	return int(length * time.Duration(rate) / time.Second)
}

// lengthOf takes whole seconds apart, since a run may go on for days.
func lengthOf(samples, rate int) time.Duration {
	return time.Duration(samples/rate)*time.Second + time.Duration(samples%rate)*time.Second/time.Duration(rate)
}
