package account

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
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
		s.record(r, access.From(ctx), cmp.Or(response.Status(), http.StatusOK), notes)
	})
}

// record writes to the server's log as well, which keeps the entry if the database cannot.
func (s *Service) record(r *http.Request, caller access.Caller, status int, notes *access.Notes) {
	// The change has been made, so it is recorded even if the caller has hung up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), auditTimeout)
	defer cancel()
	e := api.AuditEntry{
		// Version 7 ids rise, and so keep the order of entries within a millisecond.
		ID: uuid.Must(uuid.NewV7()).String(), ActorID: caller.ID, Actor: caller.Name, Address: s.address(r).String(),
		Method: r.Method, Path: clip(r.URL.Path), Status: status, Detail: map[string]string{},
	}
	if caller.Token {
		e.Actor = "token: " + e.Actor
	}
	maps.Copy(e.Detail, notes.Values())
	e.Action = s.actionOf(r, e.Detail)
	delete(e.Detail, "action")
	s.addTitles(ctx, r, e.Detail)
	// Each of many titles can be searched for, even if not all are shown.
	titles := db.Text(e.Detail["title"])
	for key, value := range e.Detail {
		e.Detail[key] = clip(value)
	}
	s.log.Info("audit", "actor", e.Actor, "address", e.Address, "action", e.Action, "method", e.Method, "path", e.Path, "status", status, "detail", maps.Clone(e.Detail))

	// The name comes last, since no deletion could take it out of the server's log.
	account := s.addName(ctx, r, e.Detail)
	detail, search := storedTexts(e, titles)
	err := s.db.Write(ctx, `INSERT INTO audit (`+auditColumns+`, search, account, routine) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
		e.ID, s.now().UnixMilli(), e.ActorID, e.Actor, e.Address, e.Action, e.Method, e.Path, status, detail, search, account, notes.IsRoutine())
	if err != nil {
		s.log.Error("cannot write to the audit log", "error", err)
	}
}

// storedTexts returns an entry's detail as it is stored, and all that it is searched by.
func storedTexts(e api.AuditEntry, more ...string) (detail, search string) {
	encoded, _ := json.Marshal(e.Detail)
	words := slices.AppendSeq(append([]string{e.ActorID, e.Actor, e.Address, e.Action, e.Method, e.Path}, more...), maps.Values(e.Detail))
	return string(encoded), fold(strings.Join(words, " "))
}

// forgetNames takes the name out of the entries about the accounts that a condition picks.
// An operator's stays on what they did, or deleting their account would cover their tracks.
func (s *Service) forgetNames(ctx context.Context, condition string, args ...any) error {
	entries, err := db.Collect(ctx, s.db, scanAuditEntry, `SELECT `+auditColumns+` FROM audit WHERE account <> '' AND `+condition, args...)
	if err != nil || len(entries) == 0 {
		return err
	}
	return s.db.Tx(ctx, func(tx *sql.Tx) error {
		for _, e := range entries {
			delete(e.Detail, "name")
			detail, search := storedTexts(e)
			if _, err := tx.ExecContext(ctx, `UPDATE audit SET detail = $2, search = $3, account = '' WHERE id = $1`, e.ID, detail, search); err != nil {
				return err
			}
		}
		return nil
	})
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
	Links     bool     `query:"links" doc:"Lists the login links that tokens made for players, which are otherwise left out."`
}

func (s *Service) listAudit(ctx context.Context, in *auditSearch) (page api.AuditPage, err error) {
	condition, args := "TRUE", []any{in.Links}
	for word := range strings.FieldsSeq(in.Text) {
		args = append(args, searchPattern(word))
		condition += fmt.Sprintf(` AND search LIKE $%d ESCAPE '\'`, len(args))
	}
	for _, action := range in.OrActions {
		args = append(args, db.Text(action))
		condition += fmt.Sprintf(` OR action = $%d`, len(args))
	}
	page.Entries, page.Paging, err = listPage(ctx, s.db, in.PageQuery, scanAuditEntry, auditColumns, `FROM audit WHERE routine = $1 AND (`+condition+`)`, args...)
	return page, err
}
