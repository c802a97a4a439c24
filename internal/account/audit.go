package account

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5/middleware"
	"github.com/google/uuid"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	maxAuditText = 500
	auditTimeout = 30 * time.Second
)

const auditColumns = `id, created_at, actor_id, actor, address, method, path, status, detail`

func scanAuditEntry(rows *sql.Rows, e *api.AuditEntry) error {
	var detail []byte
	if err := rows.Scan(&e.ID, millis{&e.Time}, &e.ActorID, &e.Actor, &e.Address, &e.Method, &e.Path, &e.Status, &detail); err != nil {
		return err
	}
	return json.Unmarshal(detail, &e.Detail)
}

// audited records each request that may change something, whether or not it succeeds.
func (s *Service) audited(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet || r.Method == http.MethodHead {
			next.ServeHTTP(w, r)
			return
		}
		ctx, notes := access.WithNotes(r.Context())
		response := middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		next.ServeHTTP(response, r.WithContext(ctx))
		if notes.IsRoutine() {
			s.log.Info("audit", "actor", access.From(ctx).Name, "path", r.URL.Path, "detail", notes.Values())
			return
		}
		s.record(r, access.From(ctx), cmp.Or(response.Status(), http.StatusOK), notes.Values())
	})
}

// record writes to the server's log as well, which keeps the entry if the database cannot.
func (s *Service) record(r *http.Request, caller access.Caller, status int, notes map[string]string) {
	actor, address, path := caller.Name, s.address(r).String(), clip(r.URL.Path)
	if caller.Token {
		actor = "token: " + actor
	}
	detail := map[string]string{}
	words := []string{caller.ID, actor, address, r.Method, path}
	for key, value := range notes {
		detail[key] = clip(value)
		words = append(words, detail[key])
	}
	s.log.Info("audit", "actor", actor, "address", address, "method", r.Method, "path", path, "status", status, "detail", detail)

	// The change has been made, so it is recorded even if the caller has hung up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), auditTimeout)
	defer cancel()
	encoded, _ := json.Marshal(detail)
	// Version 7 ids rise, and so keep the order of entries within a millisecond.
	id := uuid.Must(uuid.NewV7()).String()
	err := s.db.Write(ctx, `INSERT INTO audit (`+auditColumns+`, search) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		id, s.now().UnixMilli(), caller.ID, actor, address, r.Method, path, status, string(encoded), fold(strings.Join(words, " ")))
	if err != nil {
		s.log.Error("cannot write to the audit log", "error", err)
	}
}

func clip(text string) string {
	if len(text) > maxAuditText {
		text = strings.ToValidUTF8(text[:maxAuditText], "") + "…"
	}
	return db.Text(text)
}

func (s *Service) listAudit(ctx context.Context, in *search) (page api.AuditPage, err error) {
	page.Entries, page.Paging, err = listPage(ctx, s.db, in.PageQuery, scanAuditEntry, auditColumns,
		`FROM audit WHERE search LIKE $1 ESCAPE '\'`, searchPattern(in.Text))
	return page, err
}
