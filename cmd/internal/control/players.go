package control

import (
	"context"

	"github.com/tilecast/tilecast/internal/account"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/signaling"
	"github.com/tilecast/tilecast/signaling/alloc"
)

// gameEnder ends live games for the parts that signaling is built from. So it gets its server last, before any request is served.
type gameEnder struct{ server *signaling.Server }

func (e *gameEnder) loginEnded(ctx context.Context, ending account.Ending) {
	order := alloc.ReleaseOrder{
		Player: ending.Player, Login: ending.Login, OtherThanLogin: ending.OtherThanLogin, Reason: ctlpb.ReleaseReason_RELEASE_REASON_LOGGED_OUT,
	}
	if ending.Disabled {
		order.Reason = ctlpb.ReleaseReason_RELEASE_REASON_OPERATOR
	}
	e.server.Release(ctx, order)
	e.server.Dismiss(ctx, alloc.DismissOrder{Player: ending.Player, Login: ending.Login, OtherThanLogin: ending.OtherThanLogin, LoggedOut: true})
}

func (e *gameEnder) isIdle(ctx context.Context) bool { return e.server.IsIdle(ctx) }

func (e *gameEnder) gameRemoved(ctx context.Context, game string) {
	e.server.Release(ctx, alloc.ReleaseOrder{Game: game, Reason: ctlpb.ReleaseReason_RELEASE_REASON_GAME_REMOVED})
}

func (e *gameEnder) playerMoved(ctx context.Context, player, game string) bool {
	return e.server.Release(ctx, alloc.ReleaseOrder{Player: player, Game: game, Reason: ctlpb.ReleaseReason_RELEASE_REASON_OPERATOR})
}

func (e *gameEnder) savesChanged(ctx context.Context, player, game string) {
	e.server.Release(ctx, alloc.ReleaseOrder{Player: player, Game: game, Reason: ctlpb.ReleaseReason_RELEASE_REASON_SAVES_CHANGED})
}
