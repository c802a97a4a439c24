package account

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
)

// fixedID stands for the id of a token that Config sets.
const fixedID = "fixed"

// token is a row of tokens.
type token struct {
	ID        string      `json:"id"`
	Name      string      `json:"name"`
	Role      access.Role `json:"role"`
	CreatedAt time.Time   `json:"created_at"`
	UsedAt    time.Time   `json:"used_at,omitzero"`
	Secret    string      `json:"secret,omitempty"`
	tie
}

const tokenColumns = `id, name, role, created_at, used_at, node, labels`

func (t *token) columns() []any {
	return []any{&t.ID, &t.Name, &t.Role, millis{&t.CreatedAt}, millis{&t.UsedAt}, &t.Node, &t.Labels}
}

// fixedToken is found by its digest, so the time of a look-up says nothing of the secret.
type fixedToken struct {
	digest string
	role   access.Role
}

func fixedTokens(config Config) map[fixedToken]access.Caller {
	fixed := map[fixedToken]access.Caller{}
	add := func(secret string, role access.Role, name string) {
		if secret != "" {
			fixed[fixedToken{digest(secret), role}] = access.Caller{Role: role, ID: fixedID, Name: name, Token: true}
		}
	}
	add(config.AdminToken, access.Operator, "admin")
	for _, secret := range config.NodeTokens {
		add(secret, access.Node, "node")
	}
	return fixed
}

// findToken returns a Stranger for a secret that it does not know.
func (s *Service) findToken(ctx context.Context, secret string, preferred access.Role) (access.Caller, error) {
	key := digest(secret)
	for _, role := range []access.Role{preferred, access.Operator, access.Node} {
		if caller, found := s.fixed[fixedToken{key, role}]; found {
			return caller, nil
		}
	}
	var t token
	err := s.db.QueryRowContext(ctx, `SELECT `+tokenColumns+` FROM tokens WHERE digest = $1`, key).Scan(t.columns()...)
	if errors.Is(err, sql.ErrNoRows) {
		return access.Caller{}, nil
	}
	if err != nil {
		return access.Caller{}, err
	}
	if now := s.now(); now.Sub(t.UsedAt) >= renewAfter {
		if _, err := s.db.ExecContext(ctx, `UPDATE tokens SET used_at = $1 WHERE id = $2`, now.UnixMilli(), t.ID); err != nil {
			s.log.Warn("cannot note the use of a token", "error", err)
		}
	}
	return access.Caller{Role: t.Role, ID: t.ID, Name: t.Name, Token: true}, nil
}

func (s *Service) listTokens(w http.ResponseWriter, r *http.Request) error {
	scan := func(rows *sql.Rows, t *token) error { return rows.Scan(t.columns()...) }
	tokens, paging, err := listPage(r, s.db, scan, tokenColumns, `FROM tokens WHERE name_key LIKE $1 ESCAPE '\'`, searchPattern(r))
	if err != nil {
		return err
	}
	httpapi.WriteJSON(w, http.StatusOK, struct {
		Tokens []token `json:"tokens"`
		httpapi.Paging
	}{tokens, paging})
	return nil
}

func (s *Service) createToken(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		Name string      `json:"name"`
		Role access.Role `json:"role"`
		tie
	}
	if err := httpapi.ReadJSON(w, r, maxRequestBytes, &request); err != nil {
		return err
	}
	if request.Role != access.Operator && request.Role != access.Node {
		return api.BadRequest.Errorf(`the role must be "operator" or "node"`)
	}
	name, err := cleanName(request.Name, maxTokenNameLength)
	if err != nil {
		return err
	}
	t := token{
		ID: newID(), Name: name, Role: request.Role, CreatedAt: s.now().UTC().Truncate(time.Millisecond),
		// The prefix lets people and secret scanners tell what they have found.
		Secret: "tilecast_" + string(request.Role) + "_" + newSecret(),
	}
	if t.tie, err = request.tidied(t.Role); err != nil {
		return err
	}
	_, err = s.db.ExecContext(r.Context(), `INSERT INTO tokens (`+tokenColumns+`, name_key, digest) VALUES ($1, $2, $3, $4, 0, $5, $6, $7, $8)`,
		t.ID, t.Name, t.Role, t.CreatedAt.UnixMilli(), t.Node, strings.Join(t.Labels, " "), fold(t.Name), digest(t.Secret))
	if err != nil {
		return err
	}
	access.Note(r.Context(), "token", t.ID, "name", t.Name, "role", t.Role)
	httpapi.WriteJSON(w, http.StatusCreated, t)
	return nil
}

func (s *Service) revokeToken(w http.ResponseWriter, r *http.Request) error {
	var name string
	err := s.db.Tx(r.Context(), func(tx *sql.Tx) error {
		return tx.QueryRowContext(r.Context(), `DELETE FROM tokens WHERE id = $1 RETURNING name`, db.Text(chi.URLParam(r, "id"))).Scan(&name)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return api.NotFound.Errorf("there is no such token")
	}
	if err != nil {
		return err
	}
	access.Note(r.Context(), "name", name)
	w.WriteHeader(http.StatusNoContent)
	return nil
}
