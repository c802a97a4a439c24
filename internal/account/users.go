package account

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"strings"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

type userSearch struct {
	api.PageQuery
	Text  string      `query:"q" doc:"Part of a name in any case, a whole id or external id, or a guest as the console shows them, such as Guest 3kq7za."`
	Exact bool        `query:"exact" doc:"Takes q for a whole name."`
	Role  access.Role `query:"role" enum:"guest,player,operator" doc:"Without it, guests are left out."`
}

func (s *Service) listUsers(ctx context.Context, in *userSearch) (page api.UserPage, err error) {
	condition, args, err := s.userFilter(ctx, in)
	if err != nil {
		return page, err
	}
	scan := func(rows *sql.Rows, shown *api.User) error {
		var u user
		err := rows.Scan(u.columns()...)
		*shown = u.User
		return err
	}
	page.Users, page.Paging, err = listPage(ctx, s.db, in.PageQuery, scan, userColumns, `FROM accounts WHERE `+condition, args...)
	return page, err
}

// userFilter gives each kind of search a condition of its own, which an index can answer.
func (s *Service) userFilter(ctx context.Context, in *userSearch) (condition string, args []any, err error) {
	switch in.Role {
	case access.Guest, access.Player, access.Operator:
		condition = `role = '` + string(in.Role) + `'`
	default:
		condition = `role <> 'guest'`
	}
	text := db.Text(strings.TrimSpace(in.Text))
	if text == "" {
		return condition, nil, nil
	}
	var isID bool
	err = s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM accounts WHERE id = $1)`, text).Scan(&isID)
	if err != nil || isID {
		return `id = $1`, []any{text}, err
	}
	args = []any{searchPattern(in.Text), text, db.Text(in.Text)}
	if in.Exact {
		condition, args[0] = condition+` AND (coalesce(name_key, display_key) = $1 OR subject IN ($2, $3))`, fold(text)
	} else {
		condition += ` AND (coalesce(name_key, display_key) LIKE $1 ESCAPE '\' OR subject IN ($2, $3))`
	}
	guests, err := s.guestsShownAs(ctx, in)
	for _, id := range guests {
		args = append(args, id)
		condition += fmt.Sprintf(` OR id = $%d`, len(args))
	}
	return condition, args, err
}

// guestLabel is how the console shows a guest, in either language: by the end of their id.
var guestLabel = regexp.MustCompile(`^(guest|游客)? ?([a-z2-7]{6})$`)

func (s *Service) guestsShownAs(ctx context.Context, in *userSearch) ([]string, error) {
	label := guestLabel.FindStringSubmatch(fold(in.Text))
	if label == nil || in.Exact && label[1] == "" || in.Role != "" && in.Role != access.Guest {
		return nil, nil
	}
	return db.Column[string](ctx, s.db, `SELECT id FROM accounts WHERE role = 'guest' AND id LIKE $1`, "%"+label[2])
}

func (s *Service) getUser(ctx context.Context, in *byID) (api.User, error) {
	u, err := userByID(ctx, s.db, in.ID)
	return u.User, err
}

func (s *Service) createUser(ctx context.Context, in *struct{ Body api.NewUser }) (api.User, error) {
	made := makeUpIfEmpty(&in.Body.Password)
	u, err := s.namedUser(ctx, cmp.Or(in.Body.Role, access.Player), api.Credentials{Name: in.Body.Name, Password: in.Body.Password})
	if err != nil {
		return api.User{}, err
	}
	if err := s.db.Tx(ctx, func(tx *sql.Tx) error { return storeUser(ctx, tx, u) }); err != nil {
		return api.User{}, err
	}
	access.Note(ctx, "user", u.ID, "role", u.Role)
	u.Password = made
	return u.User, nil
}

// makeUpIfEmpty returns the password only if it had to make one.
func makeUpIfEmpty(password *string) string {
	if *password != "" {
		return ""
	}
	*password = newID()
	return *password
}

func (u *user) apply(e api.UserEdit) (err error) {
	if u.Role == access.Guest && (e.Name != nil || e.Role != nil) {
		return errGuest
	}
	if e.Role != nil {
		u.Role = *e.Role
	}
	if e.Disabled != nil {
		u.Disabled = *e.Disabled
	}
	if e.Name != nil && *e.Name != u.Name {
		u.Name, err = cleanName(*e.Name, maxNameLength)
	}
	return err
}

func (s *Service) editUser(ctx context.Context, in *withBody[api.UserEdit]) (api.User, error) {
	if disabled := in.Body.Disabled; disabled != nil {
		access.Note(ctx, "action", map[bool]string{true: "disableUser", false: "enableUser"}[*disabled])
	}
	u, err := s.changeUser(ctx, in.ID, func(_ *sql.Tx, u *user) error { return u.apply(in.Body) })
	if err != nil {
		return api.User{}, err
	}
	access.Note(ctx, "role", u.Role, "disabled", u.Disabled)
	if u.Disabled {
		s.endGames(ctx, Ending{Player: u.ID, Disabled: true})
	}
	return u.User, nil
}

func (s *Service) resetPassword(ctx context.Context, in *withBody[api.Password]) (api.User, error) {
	made := makeUpIfEmpty(&in.Body.Password)
	hash, err := s.passwords.hash(ctx, in.Body.Password)
	if err != nil {
		return api.User{}, err
	}
	u, err := s.changeUser(ctx, in.ID, func(tx *sql.Tx, u *user) error {
		if u.Role == access.Guest {
			return errGuest
		}
		u.hash = hash
		return endOtherLogins(ctx, tx, u.ID)
	})
	if err != nil {
		return api.User{}, err
	}
	s.endOtherGames(ctx, u.ID)
	u.Password = made
	return u.User, nil
}

// changeUser changes an account in one transaction.
func (s *Service) changeUser(ctx context.Context, id string, change func(*sql.Tx, *user) error) (after user, err error) {
	err = s.db.Tx(ctx, func(tx *sql.Tx) error {
		before, err := userByID(ctx, tx, id)
		if err != nil {
			return err
		}
		after = before
		if err := change(tx, &after); err != nil {
			return err
		}
		if err := s.checkEdit(before, after); err != nil {
			return err
		}
		if err := storeUser(ctx, tx, after); err != nil {
			return err
		}
		return keepAnOperator(ctx, tx, before)
	})
	return after, err
}

func (s *Service) deleteUser(ctx context.Context, in *byID) error { return s.delete(ctx, in.ID) }
