package account

import (
	"bufio"
	"context"
	"net"
	"net/http"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/pause"
)

// cutOnRevocation closes a node's WebSocket once its token is revoked. It asks the database,
// because the operator may have talked to another replica.
func (s *Service) cutOnRevocation(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id := access.From(r.Context()).ID
		if id == fixedID || r.Header.Get("Upgrade") == "" {
			next.ServeHTTP(w, r)
			return
		}
		ctx, done := context.WithCancel(context.WithoutCancel(r.Context()))
		defer done()
		next.ServeHTTP(hijackWatcher{w, func(conn net.Conn) { s.watchToken(ctx, id, conn) }}, r)
	})
}

func (s *Service) watchToken(ctx context.Context, id string, conn net.Conn) {
	for pause.For(ctx, s.tokenCheckInterval) {
		var valid bool
		// A database that is down revokes nothing.
		if err := s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM tokens WHERE id = $1)`, id).Scan(&valid); err == nil && !valid {
			_ = conn.Close()
			return
		}
	}
}

// hijackWatcher starts watch on the connection that a handler takes over.
type hijackWatcher struct {
	http.ResponseWriter
	watch func(net.Conn)
}

func (h hijackWatcher) Unwrap() http.ResponseWriter { return h.ResponseWriter }

func (h hijackWatcher) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err == nil {
		go h.watch(conn)
	}
	return conn, buffers, err
}
