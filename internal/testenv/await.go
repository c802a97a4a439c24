package testenv

import (
	"errors"
	"testing"
	"time"
)

// awaitTimeout is long, because a busy machine must not fail a test.
const awaitTimeout = 3 * time.Minute

// Poll repeats check until it has no complaint, and returns its last one if the time runs out.
// It is for what other processes do in their own time. Within one process, use testing/synctest.
func Poll(timeout time.Duration, check func() error) error {
	deadline, pause := time.Now().Add(timeout), 5*time.Millisecond
	for {
		if err := check(); err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
		pause = min(pause+pause/4, 50*time.Millisecond)
	}
}

// Eventually fails the test unless check comes to have no complaint.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	Must(t, Poll(awaitTimeout, check))
}

// Await fails the test unless something comes true.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	Eventually(t, func() error {
		if !done() {
			return errors.New("timed out waiting until " + what)
		}
		return nil
	})
}
