package android

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/tilecast/tilecast/emuagent/android/internal/tool"
	"github.com/tilecast/tilecast/internal/pause"
)

const (
	checkBeats = 3
	// missesAllowed keeps one slow answer from ending the games on a device.
	missesAllowed = 2
	// steadyBeats is how long a device or an app must last for its earlier failures to be forgotten.
	steadyBeats = 60
)

// device is one phone or virtual machine. Its goroutine brings it up again whenever it is lost.
type device struct {
	pool   *Pool
	name   string
	power  power
	ledger ledger
	log    *slog.Logger

	// The pool's mutex guards these. session is nil while the device is not up.
	session *session
	problem string
}

// session is a stretch of time in which a device is up, and has a port that leads to the pool's listener.
type session struct {
	device *device
	adb    tool.ADB
	port   int
	// ctx is the parent of the workers' own.
	ctx     context.Context
	running sync.WaitGroup
	// packages lets one worker at a time change what is installed.
	packages sync.Mutex

	// The pool's mutex guards these. workers are by package name.
	workers map[string]*worker
	// unresponsive says that the last check had no answer.
	unresponsive bool
}

var errLost = errors.New("the device went away")

func (d *device) run(ctx context.Context) {
	for failures := 1; ctx.Err() == nil; failures++ {
		s, err := d.bringUp(ctx)
		if err == nil {
			began := time.Now()
			err = s.serve(ctx)
			if time.Since(began) > steadyBeats*d.pool.config.Beat {
				failures = 1
			}
		}
		if ctx.Err() == nil {
			d.log.Warn("an Android device failed", "error", err)
			d.pool.update(func() { d.problem = err.Error() })
			pause.For(ctx, d.pool.backOff(failures))
		}
	}
	ctx, cancel := cleanUpContext(ctx)
	defer cancel()
	if err := d.power.release(ctx); err != nil && !errors.Is(err, errNoSuchVM) {
		d.log.Warn("an Android device is left behind", "error", err)
	}
}

func (d *device) bringUp(ctx context.Context) (*session, error) {
	if err := d.power.on(ctx); err != nil {
		return nil, err
	}
	adb, err := d.awaitBoot(ctx)
	if err != nil {
		if ctx.Err() == nil {
			if resetErr := d.power.reset(ctx); resetErr != nil {
				err = fmt.Errorf("%w; %w", err, resetErr)
			}
		}
		return nil, err
	}
	s := &session{device: d, adb: adb, workers: map[string]*worker{}}
	if err := s.uninstall(ctx, d.ledger.names()...); err != nil {
		return nil, err
	}
	s.port, err = adb.Reverse(ctx, d.pool.port)
	return s, err
}

func (d *device) awaitBoot(ctx context.Context) (tool.ADB, error) {
	for began := time.Now(); ; {
		serial, err := d.power.serial(ctx)
		adb := d.pool.adb(serial)
		if err == nil {
			err = adb.Booted(ctx)
		}
		switch limit := d.pool.config.BootTimeout; {
		case err == nil:
			return adb, nil
		case time.Since(began) > limit:
			return adb, fmt.Errorf("it did not boot in %v: %w", limit, err)
		case !errors.Is(err, tool.ErrBooting) && ctx.Err() == nil:
			// The operator should not have to wait for the limit to learn of a wrong address.
			d.pool.update(func() { d.problem = "waiting for it: " + err.Error() })
		}
		if !pause.For(ctx, d.pool.config.Beat) {
			return adb, ctx.Err()
		}
	}
}

// serve lets the pool run apps on the device, until ctx ends or the device goes away.
func (s *session) serve(ctx context.Context) error {
	d := s.device
	var end context.CancelCauseFunc
	s.ctx, end = context.WithCancelCause(ctx)
	d.log.Info("an Android device is up", "serial", s.adb.Serial)
	d.pool.update(func() { d.session, d.problem = s, "" })
	err := s.watch(ctx)
	d.pool.update(func() { d.session = nil })
	end(err)
	s.running.Wait()
	if !errors.Is(err, errLost) {
		ctx, cancel := cleanUpContext(ctx)
		defer cancel()
		// If this fails, the port leads nowhere until the next session removes it.
		_ = s.adb.Unreverse(ctx, s.port)
	}
	return err
}

func (s *session) watch(ctx context.Context) error {
	p, misses := s.device.pool, 0
	for pause.For(ctx, checkBeats*p.config.Beat) {
		stands, err := s.adb.Reversed(ctx, s.port, p.port)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case stands:
			misses = 0
		case err == nil:
			return fmt.Errorf("%w: it or adb has restarted", errLost)
		case misses == missesAllowed:
			return fmt.Errorf("%w: %w", errLost, err)
		default:
			misses++
		}
		if unresponsive := misses > 0; unresponsive != s.unresponsive {
			p.update(func() { s.unresponsive = unresponsive })
		}
	}
	return ctx.Err()
}

// uninstall removes those of the named apps that are there.
func (s *session) uninstall(ctx context.Context, names ...string) error {
	if len(names) == 0 {
		return nil
	}
	present, err := s.adb.Apps(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		if slices.Contains(present, name) {
			if err := s.adb.Uninstall(ctx, name); err != nil {
				return fmt.Errorf("removing the old %s: %w", name, err)
			}
		}
		s.device.ledger.remove(name)
	}
	return nil
}
