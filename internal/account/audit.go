package account

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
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

const auditColumns = `id, created_at, actor_id, actor, address, action, method, path, status, detail`

func scanAuditEntry(rows *sql.Rows, e *api.AuditEntry) error {
	var detail []byte
	if err := rows.Scan(&e.ID, millis{&e.Time}, &e.ActorID, &e.Actor, &e.Address, &e.Action, &e.Method, &e.Path, &e.Status, &detail); err != nil {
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
	// The change has been made, so it is recorded even if the caller has hung up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), auditTimeout)
	defer cancel()
	action, detail := s.actionOf(r, notes), map[string]string{}
	maps.Copy(detail, notes)
	delete(detail, "action")
	s.nameSubjects(ctx, r, detail)
	// Each of many titles can be searched for, even if not all are shown.
	words := []string{caller.ID, actor, address, action, r.Method, path, db.Text(detail["title"])}
	for key, value := range detail {
		detail[key] = clip(value)
		words = append(words, detail[key])
	}
	s.log.Info("audit", "actor", actor, "address", address, "action", action, "method", r.Method, "path", path, "status", status, "detail", detail)

	encoded, _ := json.Marshal(detail)
	// Version 7 ids rise, and so keep the order of entries within a millisecond.
	id := uuid.Must(uuid.NewV7()).String()
	err := s.db.Write(ctx, `INSERT INTO audit (`+auditColumns+`, search) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		id, s.now().UnixMilli(), caller.ID, actor, address, action, r.Method, path, status, string(encoded), fold(strings.Join(words, " ")))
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

type auditSearch struct {
	api.PageQuery
	Text      string   `query:"q" maxLength:"500" doc:"Only entries that hold each of these words, in any case: in their action, titles, names or request."`
	OrActions []string `query:"or_action" maxItems:"100" doc:"Also the entries with these actions, with commas between. It lets a page search them in its own language."`
}

func (s *Service) listAudit(ctx context.Context, in *auditSearch) (page api.AuditPage, err error) {
	condition, args := "TRUE", []any{}
	for word := range strings.FieldsSeq(in.Text) {
		args = append(args, searchPattern(word))
		condition += fmt.Sprintf(` AND search LIKE $%d ESCAPE '\'`, len(args))
	}
	for _, action := range in.OrActions {
		args = append(args, db.Text(action))
		condition += fmt.Sprintf(` OR action = $%d`, len(args))
	}
	page.Entries, page.Paging, err = listPage(ctx, s.db, in.PageQuery, scanAuditEntry, auditColumns, `FROM audit WHERE `+condition, args...)
	return page, err
}
