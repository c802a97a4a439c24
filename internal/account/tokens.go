package account

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

// fixedID stands for the id of a token that Config sets.
const fixedID = "fixed"

// tokenPrefix lets people and secret scanners tell what they have found.
const tokenPrefix = "tilecast_"

const tokenColumns = `id, name, role, created_at, used_at, node, labels`

func tokenFields(t *api.Token) []any {
	return []any{&t.ID, &t.Name, &t.Role, millis{&t.CreatedAt}, millis{&t.UsedAt}, &t.Node, (*words)(&t.Labels)}
}

func scanToken(rows *sql.Rows, t *api.Token) error { return rows.Scan(tokenFields(t)...) }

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

// findToken returns Anonymous for a secret that it does not know.
func (s *Service) findToken(ctx context.Context, secret string, preferred access.Role) (access.Caller, error) {
	key := digest(secret)
	for _, role := range []access.Role{preferred, access.Operator, access.Node} {
		if caller, found := s.fixed[fixedToken{key, role}]; found {
			return caller, nil
		}
	}
	var t api.Token
	err := s.db.QueryRowContext(ctx, `SELECT `+tokenColumns+` FROM tokens WHERE digest = $1`, key).Scan(tokenFields(&t)...)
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

func (s *Service) listTokens(ctx context.Context, in *search) (page api.TokenPage, err error) {
	page.Tokens, page.Paging, err = listPage(ctx, s.db, in.PageQuery, scanToken, tokenColumns,
		`FROM tokens WHERE name_key LIKE $1 ESCAPE '\'`, searchPattern(in.Text))
	return page, err
}

func (s *Service) createToken(ctx context.Context, in *struct{ Body api.NewToken }) (t api.Token, err error) {
	t = api.Token{
		ID: newID(), NewToken: in.Body, CreatedAt: s.now().UTC().Truncate(time.Millisecond),
		Secret: tokenPrefix + string(in.Body.Role) + "_" + newSecret(),
	}
	if t.Name, err = cleanName(t.Name, maxTokenNameLength); err != nil {
		return t, err
	}
	if err := tidyReservations(&t.NewToken); err != nil {
		return t, err
	}
	_, err = s.db.ExecContext(ctx, `INSERT INTO tokens (`+tokenColumns+`, name_key, digest) VALUES ($1, $2, $3, $4, 0, $5, $6, $7, $8)`,
		t.ID, t.Name, t.Role, t.CreatedAt.UnixMilli(), t.Node, strings.Join(t.Labels, " "), fold(t.Name), digest(t.Secret))
	if err == nil {
		access.Note(ctx, "token", t.ID, "name", t.Name, "role", t.Role)
	}
	return t, err
}

func (s *Service) revokeToken(ctx context.Context, in *byID) error {
	var name string
	err := s.db.Tx(ctx, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `DELETE FROM tokens WHERE id = $1 RETURNING name`, db.Text(in.ID)).Scan(&name)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return api.NotFound.Errorf("there is no such token")
	}
	if err != nil {
		return err
	}
	access.Note(ctx, "name", name)
	return nil
}
