package autoscale

import (
	"errors"
	"fmt"
	"time"
)

// maxNodes is the most that Policy.Max may be.
const maxNodes = 10_000

// Policy says when the fleet grows and shrinks.
type Policy struct {
	// Min and Max bound the number of managed nodes. With a Min of 0, the whole fleet still keeps one node.
	Min, Max int
	// High and Low are percentages of seats in use: the fleet grows above one, and shrinks below the other.
	High, Low int
	// The fleet grows for a queue of QueueHigh players or more, and shrinks only with QueueLow or fewer.
	QueueHigh, QueueLow int
	// GrowCooldown is the least time between two orders for nodes.
	GrowCooldown time.Duration
	// ShrinkCooldown is how long the load must stay low before each shrinking.
	ShrinkCooldown time.Duration
	// BootTimeout is how long a node may go without a link before it is given up on.
	BootTimeout time.Duration
	// Settle is how long agents may take to link again, to a new leader or after a break.
	Settle time.Duration
}

// Validate names what is wrong with the policy.
func (p Policy) Validate() error {
	switch {
	case p.Max < 1 || p.Max > maxNodes:
		return fmt.Errorf("the maximum is %d nodes, and must be from 1 to %d", p.Max, maxNodes)
	case p.Min < 0 || p.Min > p.Max:
		return fmt.Errorf("the minimum is %d nodes, and must be from 0 to the maximum, %d", p.Min, p.Max)
	case p.Low < 1 || p.Low >= p.High || p.High > 100:
		return fmt.Errorf("the thresholds are %d%% and %d%%, and must be from 1%% to 100%%, with the low one below the high one", p.Low, p.High)
	case p.QueueLow < 0 || p.QueueLow >= p.QueueHigh:
		return fmt.Errorf("the queue's thresholds are %d and %d, and must be 0 or more, with the low one below the high one", p.QueueLow, p.QueueHigh)
	case p.GrowCooldown < 0 || p.ShrinkCooldown < 0 || p.Settle < 0:
		return errors.New("a cool-down or the time to settle is negative")
	case p.BootTimeout <= p.Settle:
		return fmt.Errorf("the boot limit is %v, and must be over the time to settle, %v", p.BootTimeout, p.Settle)
	default:
		return nil
	}
}

// seatsToGrowTo is the fewest seats that keep so many players within the high threshold.
func (p Policy) seatsToGrowTo(players int) int { return divideUp(players*100, p.High) }

// seatsToShrinkTo aims halfway between the thresholds, so that a small rise does not undo the shrinking.
func (p Policy) seatsToShrinkTo(players int) int { return max(1, divideUp(players*200, p.High+p.Low)) }

func (p Policy) isLow(players, seats int) bool { return players*100 < seats*p.Low }

func divideUp(a, b int) int { return (a + b - 1) / b }
