package account

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
)

var (
	errNoUser       = api.NotFound.Errorf("there is no such account")
	errNameTaken    = api.NameTaken.Errorf("that name is taken; choose another")
	errGuest        = api.Guest.Errorf("a guest has no name, role or password until they sign up")
	errLastOperator = api.LastOperator.Errorf("this is the last operator; make another one first")
)

// user is a row of accounts.
type user struct {
	ID        string      `json:"id"`
	Name      string      `json:"name"`
	Role      access.Role `json:"role"`
	Disabled  bool        `json:"disabled"`
	CreatedAt time.Time   `json:"created_at"`
	SeenAt    time.Time   `json:"seen_at"`

	hash      string
	throwaway bool
}

const userColumns = `id, name, role, disabled, created_at, seen_at, password, throwaway`

func (u *user) columns() []any {
	return []any{&u.ID, &u.Name, &u.Role, &u.Disabled, millis{&u.CreatedAt}, millis{&u.SeenAt}, &u.hash, &u.throwaway}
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
	return user{ID: newID(), Role: role, CreatedAt: now, SeenAt: now}
}

// namedUser checks a name and a password, and makes a user who is not stored yet.
func (s *Service) namedUser(ctx context.Context, role access.Role, c credentials) (u user, err error) {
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
	key := sql.NullString{String: fold(u.Name), Valid: u.Role != access.Guest}
	_, err := tx.ExecContext(ctx, `
		INSERT INTO accounts (`+userColumns+`, name_key) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (id) DO UPDATE SET name = $2, role = $3, disabled = $4, seen_at = $6, password = $7, throwaway = $8, name_key = $9`,
		u.ID, u.Name, u.Role, u.Disabled, u.CreatedAt.UnixMilli(), u.SeenAt.UnixMilli(), u.hash, u.throwaway, key)
	if db.IsDuplicate(err) {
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
// A token is itself a way back in, so it may remove the last one.
func keepAnOperator(ctx context.Context, tx *sql.Tx, changed user) error {
	if !changed.canOperate() || access.From(ctx).Token {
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

// listPage runs `SELECT columns source ORDER BY` newest first, for the page that the request asks for.
func listPage[T any](r *http.Request, d *db.DB, scan func(*sql.Rows, *T) error, columns, source string, args ...any) ([]T, httpapi.Paging, error) {
	page, err := httpapi.ReadPage(r)
	if err != nil {
		return nil, httpapi.Paging{}, err
	}
	var total int
	if err := d.QueryRowContext(r.Context(), `SELECT count(*) `+source, args...).Scan(&total); err != nil {
		return nil, httpapi.Paging{}, err
	}
	query := fmt.Sprintf(`SELECT %s %s ORDER BY created_at DESC, id DESC LIMIT %d OFFSET %d`, columns, source, httpapi.PageSize, page.Offset())
	items, err := db.Collect(r.Context(), d, scan, query, args...)
	return items, page.Of(total), err
}

// searchPattern is for LIKE, and finds what ?q= asks for.
func searchPattern(r *http.Request) string { return db.Containing(fold(r.URL.Query().Get("q"))) }
