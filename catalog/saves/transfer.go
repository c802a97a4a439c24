package saves

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/internal/formfile"
)

const (
	// spoolBytes is what all uploads together may take in temporary files.
	spoolBytes = 256 << 20
	// transfersAtOnce bounds the memory of packing and unpacking. A turn never waits for a player's connection.
	transfersAtOnce = 2
)

// transfers is what a store's imports and exports share.
type transfers struct {
	uploads *formfile.Spool
	turns   *semaphore.Weighted
}

func newTransfers() transfers {
	return transfers{formfile.NewSpool(spoolBytes), semaphore.NewWeighted(transfersAtOnce)}
}

// beginTransfer waits for the game's trial, if that is still due, and only then for a turn.
func (s *Store) beginTransfer(ctx context.Context, game string) (info catalog.SaveInfo, end func(), err error) {
	if info, err = s.config.Catalog.SaveInfo(ctx, game); err != nil {
		return info, nil, err
	}
	if err := s.transfers.turns.Acquire(ctx, 1); err != nil {
		return info, nil, err
	}
	return info, func() { s.transfers.turns.Release(1) }, nil
}
