package catalog

import "context"

// Sells says whether players may buy things in a game, and if not, why. It goes by the current version's trial,
// and runs that first if it is still to come.
func (c *Catalog) Sells(ctx context.Context, game string) (sells bool, reason string, err error) {
	e, err := anyEntry(ctx, c.db, game)
	if err == nil && e.current.Charges == nil {
		e, err = c.tryNow(ctx, e)
	}
	switch charges := e.current.Charges; {
	case err != nil:
		return false, "", err
	case charges == nil:
		return false, "its trial has not ended yet", nil
	default:
		return charges.NotSold == "", charges.NotSold, nil
	}
}

// tryNow returns the game as it is after its trial, or as it was if another replica is at that.
func (c *Catalog) tryNow(ctx context.Context, e entry) (entry, error) {
	if err := c.trials.Acquire(ctx, 1); err != nil {
		return e, err
	}
	defer c.trials.Release(1)
	if err := c.try(ctx, e.ID, e.current); err != nil {
		return e, err
	}
	return anyEntry(ctx, c.db, e.ID)
}
