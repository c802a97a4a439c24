package main

import (
	"fmt"
	"time"
)

// seconds is the value of a --seconds flag.
type seconds float64

const maxSeconds = 7 * 24 * 60 * 60

func (s seconds) Validate() error {
	if !(s > 0 && s <= maxSeconds) {
		return fmt.Errorf("must be above 0 and at most %d", maxSeconds)
	}
	return nil
}

func (s seconds) duration() time.Duration {
	return time.Duration(float64(s) * float64(time.Second))
}
