package android

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/emuagent/android/internal/tool"
	"github.com/tilecast/tilecast/internal/pause"
)

// These are the extras of the intent that starts an app.
const (
	extraAddress = "tilecast_address"
	extraToken   = "tilecast_token"
)

// settleBeats is how long the first copy of a new version must stay connected to pass its trial.
const settleBeats = 3

// worker keeps one copy of one version running on one device.
type worker struct {
	session *session
	placement
	stop context.CancelFunc
	// installed belongs to the worker's goroutine.
	installed bool

	// The pool's mutex guards these. process is nil unless the app is connected.
	process *process
	lease   *Lease
	// retired is never undone. The worker ends once it has no player.
	retired bool
	problem string
	// leftover tells of system apps that would not go. The copy serves all the same.
	leftover string
}

func (s *session) startWorker(place placement) {
	ctx, stop := context.WithCancel(s.ctx)
	w := &worker{session: s, placement: place, stop: stop}
	s.workers[place.copy.name] = w
	s.running.Go(func() {
		defer stop()
		w.run(ctx)
		s.device.pool.update(func() { delete(s.workers, place.copy.name) })
	})
}

func (w *worker) run(ctx context.Context) {
	d := w.session.device
	for failures := 0; ctx.Err() == nil; {
		lasted, err := w.serveOnePlayer(ctx)
		if err == nil || lasted > steadyBeats*d.pool.config.Beat {
			failures = 0
		}
		if err != nil && ctx.Err() == nil {
			failures++
			d.log.Warn("an Android app failed", "app", w.copy.name, "error", err)
			d.pool.update(func() {
				w.problem = err.Error()
				d.pool.failTrial(w)
			})
			pause.For(ctx, d.pool.backOff(failures))
		}
	}
	if errors.Is(context.Cause(w.session.ctx), errLost) {
		return
	}
	ctx, cancel := cleanUpContext(ctx)
	defer cancel()
	w.session.packages.Lock()
	defer w.session.packages.Unlock()
	if err := w.session.uninstall(ctx, w.copy.name); err != nil {
		d.log.Warn("an Android app is left behind", "app", w.copy.name, "error", err)
	}
}

// serveOnePlayer starts the app with no data, and returns when it has gone. After a player, that is no error.
func (w *worker) serveOnePlayer(ctx context.Context) (lasted time.Duration, err error) {
	if !w.installed {
		if err := w.install(ctx); err != nil {
			return 0, err
		}
	}
	app, err := w.launch(ctx)
	// Somebody may have removed the app, and installing it again also ends one that is stuck.
	w.installed = err == nil
	if err != nil {
		return 0, err
	}
	defer app.drop()

	p, began := w.session.device.pool, time.Now()
	p.update(func() { w.process = app })
	select {
	case <-time.After(settleBeats * p.config.Beat):
		p.update(func() {
			w.problem = ""
			p.passTrial(w)
		})
	case <-app.left.Done():
	case <-ctx.Done():
	}
	select {
	case <-app.left.Done():
	case <-ctx.Done():
	}
	p.update(func() {
		if w.lease == nil {
			err = errors.New("the app ended while it waited for a player")
		} else {
			w.problem = ""
		}
		w.process, w.lease = nil, nil
	})
	return time.Since(began), err
}

func (w *worker) install(ctx context.Context) error {
	s := w.session
	s.packages.Lock()
	defer s.packages.Unlock()
	if err := w.removeSystemApps(ctx); err != nil {
		return err
	}
	// Installing over the old app would keep its data, and fail if its key differs or its version is higher.
	if err := s.uninstall(ctx, w.copy.name); err != nil {
		return err
	}
	if err := s.device.ledger.add(w.copy.name); err != nil {
		return err
	}
	file, err := os.CreateTemp(s.adb.Scratch, "*.apk")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(w.copy.apk)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return s.adb.Install(ctx, file.Name())
}

// removeSystemApps passes over any other app, such as another game's.
func (w *worker) removeSystemApps(ctx context.Context) error {
	unwanted, adb := w.version.App.removeApps, w.session.adb
	if len(unwanted) == 0 {
		return nil
	}
	present, err := adb.SystemApps(ctx)
	if err != nil {
		return err
	}
	var failures []string
	for _, name := range present {
		if slices.Contains(unwanted, name) {
			if err := adb.RemoveSystemApp(ctx, name); err != nil {
				failures = append(failures, fmt.Sprintf("%s stays: %v", name, err))
			}
		}
	}
	w.session.device.pool.update(func() { w.leftover = strings.Join(failures, "; ") })
	return nil
}

func (w *worker) launch(ctx context.Context) (*process, error) {
	s, config := w.session, w.session.device.pool.config
	if err := s.adb.Clear(ctx, w.copy.name); err != nil {
		return nil, err
	}
	app := s.device.pool.expect()
	err := s.adb.Launch(ctx, w.copy.name, w.copy.activity,
		tool.Extra{Key: extraAddress, Value: fmt.Sprintf("127.0.0.1:%d", s.port)}, tool.Extra{Key: extraToken, Value: app.token})
	if err == nil {
		select {
		case <-app.joined.Done():
			return app, nil
		case <-time.After(config.JoinTimeout):
			err = fmt.Errorf("the app did not connect in %v; see `adb logcat`", config.JoinTimeout)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	app.drop()
	return nil, err
}
