package account

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

var (
	errNoUser       = api.NotFound.Errorf("there is no such account")
	errNameTaken    = api.NameTaken.Errorf("that name is taken; choose another")
	errGuest        = api.Guest.Errorf("a guest has no name, role or password until they sign up")
	errLastOperator = api.LastOperator.Errorf("this is the last operator; make another one first")
)

// user is a row of accounts.
type user struct {
	api.User
	hash      string
	throwaway bool
	// roleUntil is when, in Unix milliseconds, the role that a provider's claim gave runs out. It is 0 for any other role.
	roleUntil int64
}

const userColumns = `id, name, role, disabled, created_at, seen_at, password, throwaway, issuer, subject, role_until`

func (u *user) columns() []any {
	return []any{
		&u.ID, &u.Name, &u.Role, &u.Disabled, millis{&u.CreatedAt}, millis{&u.SeenAt}, &u.hash, &u.throwaway, &u.Issuer, &u.ExternalID, &u.roleUntil,
	}
}

func (u user) caller() access.Caller { return access.Caller{Role: u.Role, ID: u.ID, Name: u.Name} }

func (u user) canOperate() bool { return u.Role == access.Operator && !u.Disabled }

// millis scans a stored time, in which 0 stands for none.
type millis struct{ time *time.Time }

func (m millis) Scan(value any) error {
	var stored sql.NullInt64
	err := stored.Scan(value)
	if stored.Int64 != 0 {
		*m.time = time.UnixMilli(stored.Int64).UTC()
	}
	return err
}

func (s *Service) newUser(role access.Role) user {
	now := s.now().UTC().Truncate(time.Millisecond)
	return user{User: api.User{ID: newID(), Role: role, CreatedAt: now, SeenAt: now}}
}

// namedUser checks a name and a password, and makes a user who is not stored yet.
func (s *Service) namedUser(ctx context.Context, role access.Role, c api.Credentials) (u user, err error) {
	if err := s.config.Passwords.check(role); err != nil {
		return user{}, err
	}
	u = s.newUser(role)
	if u.Name, err = cleanName(c.Name, maxNameLength); err != nil {
		return user{}, err
	}
	u.hash, err = s.passwords.hash(ctx, c.Password)
	return u, err
}

func userByID(ctx context.Context, q db.Querier, id string) (user, error) {
	return findUser(ctx, q, `id`, id)
}

func userByName(ctx context.Context, q db.Querier, name string) (user, error) {
	return findUser(ctx, q, `name_key`, fold(name))
}

func findUser(ctx context.Context, q db.Querier, column, value string) (u user, err error) {
	err = q.QueryRowContext(ctx, `SELECT `+userColumns+` FROM accounts WHERE `+column+` = $1`, db.Text(value)).Scan(u.columns()...)
	if errors.Is(err, sql.ErrNoRows) {
		return user{}, errNoUser
	}
	return u, err
}

// storeUser inserts or updates.
func storeUser(ctx context.Context, tx *sql.Tx, u user) error {
	key := sql.NullString{String: fold(u.Name), Valid: u.Role != access.Guest && !u.hasIdentity()}
	displayKey := sql.NullString{String: key.String, Valid: u.hasIdentity()}
	_, err := tx.ExecContext(ctx, `
		INSERT INTO accounts (`+userColumns+`, name_key, display_key) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
		ON CONFLICT (id) DO UPDATE SET name = $2, role = $3, disabled = $4, seen_at = $6, password = $7, throwaway = $8,
			role_until = $11, name_key = $12, display_key = $13`,
		u.ID, u.Name, u.Role, u.Disabled, u.CreatedAt.UnixMilli(), u.SeenAt.UnixMilli(), u.hash, u.throwaway, u.Issuer, u.ExternalID, u.roleUntil, key, displayKey)
	if db.IsDuplicate(err) && key.Valid {
		return errNameTaken
	}
	if err == nil && u.canOperate() {
		// A link in an old log must not come back to life if the operators go.
		_, err = tx.ExecContext(ctx, `DELETE FROM setup_codes`)
	}
	return err
}

func hasOperator(ctx context.Context, q db.Querier) (found bool, err error) {
	err = q.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM accounts WHERE role = 'operator' AND NOT disabled)`).Scan(&found)
	return found, err
}

// keepAnOperator fails a transaction in which the operators locked themselves out.
// A token is itself a way back in, so it may remove the last one. So is a provider that names operators.
func keepAnOperator(ctx context.Context, tx *sql.Tx, changed user) error {
	if !changed.canOperate() || changed.roleUntil != 0 || access.From(ctx).Token {
		return nil
	}
	found, err := hasOperator(ctx, tx)
	if err == nil && !found {
		return errLastOperator
	}
	return err
}

// Name returns the name of an account, or "" for a guest or an unknown id.
func (s *Service) Name(ctx context.Context, id string) (string, error) {
	u, err := userByID(ctx, s.db, id)
	if errors.Is(err, errNoUser) {
		return "", nil
	}
	return u.Name, err
}

// search is the request for a list.
type search struct {
	api.PageQuery
	Text string `query:"q" doc:"Only what holds this text, in any case."`
}

// searchPattern is for LIKE.
func searchPattern(text string) string { return db.Containing(fold(text)) }

// listPage returns one page of `SELECT columns source`, newest first.
func listPage[T any](
	ctx context.Context, d *db.DB, page api.PageQuery, scan func(*sql.Rows, *T) error, columns, source string, args ...any,
) ([]T, api.Paging, error) {
	query := fmt.Sprintf(`SELECT %s %s ORDER BY created_at DESC, id DESC LIMIT %d OFFSET %d`, columns, source, page.Size(), page.Offset())
	items, err := db.Collect(ctx, d, scan, query, args...)
	if err != nil {
		return nil, api.Paging{}, err
	}
	paging, err := page.Holding(len(items), func() (total int, err error) {
		err = d.QueryRowContext(ctx, `SELECT count(*) `+source, args...).Scan(&total)
		return total, err
	})
	return items, paging, err
}
