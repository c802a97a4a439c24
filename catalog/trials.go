package catalog

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/db"
)

const (
	// trialLease is how long other replicas leave a trial to the one that began it.
	trialLease = 5 * time.Minute
	// restFactor keeps background trials to a third of one core while anybody plays.
	restFactor = 2
	// maxIdleTrials bounds the memory of those that run at once while nobody plays.
	maxIdleTrials = 8
	// pollEvery finds the trials that another replica left.
	pollEvery = time.Minute
	// firstBackoff is the wait after a failure. It doubles with each further one, up to pollEvery.
	firstBackoff = time.Second

	// isUntried also holds for a version whose trial was before trials looked at charges.
	isUntried = `(verdict = '' OR charges = '')`

	maxSaveNames = 200
	// verdictDamaged is for a package that passed the quick inspection, and failed its trial's.
	verdictDamaged = "damaged"
	// verdictNotTried is for a package whose emulator the replica lacked.
	verdictNotTried = "not-tried"
)

// Run tries the versions that have no verdict or no scan yet, and clears the store of packages that no game has,
// until ctx ends.
func (c *Catalog) Run(ctx context.Context) {
	var sweeping sync.WaitGroup
	defer sweeping.Wait()
	sweeping.Go(func() { c.sweepOften(ctx) })
	if err := c.reindex(ctx); err != nil && ctx.Err() == nil {
		c.log.Warn("until the next start, a search may miss games that an older release added", "error", err)
	}
	if err := c.reopenTrials(ctx); err != nil && ctx.Err() == nil {
		c.log.Warn("games that could not be tried before wait for the next start", "error", err)
	}
	backoff := firstBackoff
	for ctx.Err() == nil {
		began := time.Now()
		found, err := c.tryNext(ctx)
		rest, wake := pollEvery, c.untried
		switch {
		case ctx.Err() != nil:
		case err != nil:
			c.log.Warn("cannot try a game; it will be tried again", "error", err)
			rest, wake, backoff = backoff, nil, min(2*backoff, pollEvery)
		case found && c.isIdle(ctx):
			rest, backoff = 0, firstBackoff
		case found:
			rest, wake, backoff = min(restFactor*time.Since(began), pollEvery), nil, firstBackoff
		}
		select {
		case <-time.After(rest):
		case <-wake:
		case <-ctx.Done():
		}
	}
}

// reopenTrials is for a start, before which an emulator may have been installed.
func (c *Catalog) reopenTrials(ctx context.Context) error {
	return c.db.Write(ctx, `UPDATE game_versions SET verdict = '', reason = '', charges = '', try_after = 0 WHERE verdict = $1`,
		verdictNotTried)
}

// tryNext takes the games in the order in which players see them, and last those whose trial has failed before.
func (c *Catalog) tryNext(ctx context.Context) (found bool, err error) {
	if err := c.trials.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer c.trials.Release(1)
	atOnce := 1
	if c.isIdle(ctx) {
		atOnce = c.idleTrials
	}
	next, err := db.Collect(ctx, c.db, scanEntry,
		selectEntries+`WHERE `+isUntried+` AND v.try_after <= $1 ORDER BY v.try_after, g.sort_key, g.id LIMIT $2`, time.Now().UnixMilli(), atOnce)
	if err != nil {
		return false, err
	}
	if len(next) == 0 {
		return c.scanNext(ctx)
	}
	var trying errgroup.Group
	for i, e := range next {
		// An outside emulator may have only one program to give.
		if i == 0 || e.current.parameters.Program == "" {
			trying.Go(func() error { return c.try(ctx, e.ID, e.current) })
		}
	}
	return true, trying.Wait()
}

// try gives a version its verdict, unless another replica is at it. The caller holds the turn.
func (c *Catalog) try(ctx context.Context, game string, v version) error {
	now := time.Now()
	if claimed, err := c.moveTrial(ctx, game, v, now, now.Add(trialLease)); !claimed {
		return err
	}
	var inspection Inspection
	var scanned *scan
	p, err := c.open(ctx, v.Package)
	if err == nil {
		if inspection, err = c.inspect(ctx, p, true); err != nil {
			inspection, err = Inspection{Verdict: verdictDamaged, Reason: err.Error(), Saves: inspection.Saves}, nil
		}
		scanned = c.newScan(p, inspection)
	}
	if ctx.Err() != nil {
		// Whoever comes next need not wait for the lease.
		release, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_, err := c.moveTrial(release, game, v, now.Add(trialLease), now)
		return errors.Join(ctx.Err(), err)
	}
	if err != nil {
		return err
	}
	return c.db.Tx(ctx, func(tx *sql.Tx) error { return v.record(ctx, tx, game, inspection, scanned) })
}

// moveTrial sets the time from which a version may be tried, if it is untried and that time is not after due.
func (c *Catalog) moveTrial(ctx context.Context, game string, v version, due, to time.Time) (bool, error) {
	var moved int64
	err := c.db.Tx(ctx, func(tx *sql.Tx) (err error) {
		moved, err = db.Change(ctx, tx,
			`UPDATE game_versions SET try_after = $4 WHERE game = $1 AND package = $2 AND `+isUntried+` AND try_after <= $3`,
			game, v.Package, due.UnixMilli(), to.UnixMilli())
		return err
	})
	return err == nil && moved > 0, err
}

// record stores what a trial found. The game may have been deleted meanwhile.
func (v *version) record(ctx context.Context, tx *sql.Tx, game string, found Inspection, scanned *scan) error {
	v.Verdict, v.Reason = found.Verdict, clip(found.Reason, maxReason)
	if found.Cover != nil {
		v.cover = blob.Digest(found.Cover)
	}
	names := slices.DeleteFunc(slices.Clone(found.SaveNames), func(name string) bool { return strings.ContainsFunc(name, unicode.IsControl) })
	v.saveNames = names[:min(len(names), maxSaveNames)]
	v.Charges = &found.Charges
	charges, err := json.Marshal(v.Charges)
	if err != nil {
		return err
	}
	changed, err := db.Change(ctx, tx,
		`UPDATE game_versions SET verdict = $3, reason = $4, cover = $5, save_names = $6, charges = $7 WHERE game = $1 AND package = $2`,
		game, v.Package, v.Verdict, v.Reason, v.cover, db.Text(strings.Join(v.saveNames, "\n")), string(charges))
	if changed == 0 {
		return err
	}
	if scanned != nil {
		err = scanned.record(ctx, tx, game, v.Package)
	}
	if err != nil || found.Cover == nil {
		return err
	}
	return addCover(ctx, tx, game, found.Cover)
}
