package account

import (
	"cmp"
	"database/sql"
	"net/http"
	"strings"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
)

var errBadRole = api.BadRequest.Errorf(`the role must be "player" or "operator"`)

// userWithPassword shows, once, a password that the server made.
type userWithPassword struct {
	user
	Password string `json:"password,omitempty"`
}

func (s *Service) listUsers(w http.ResponseWriter, r *http.Request) error {
	source, args, err := s.userFilter(r)
	if err != nil {
		return err
	}
	scan := func(rows *sql.Rows, u *user) error { return rows.Scan(u.columns()...) }
	users, paging, err := listPage(r, s.db, scan, userColumns, `FROM accounts WHERE `+source, args...)
	if err != nil {
		return err
	}
	httpapi.WriteJSON(w, http.StatusOK, struct {
		Users []user `json:"users"`
		httpapi.Paging
	}{users, paging})
	return nil
}

// userFilter gives each kind of search a condition of its own, which an index can answer.
func (s *Service) userFilter(r *http.Request) (condition string, args []any, err error) {
	switch role := access.Role(r.URL.Query().Get("role")); role {
	case "":
		condition = `name_key IS NOT NULL`
	case access.Guest, access.Player, access.Operator:
		condition = `role = '` + string(role) + `'`
	default:
		return "", nil, api.BadRequest.Errorf("role must be guest, player or operator")
	}
	text := db.Text(strings.TrimSpace(r.URL.Query().Get("q")))
	if text == "" {
		return condition, nil, nil
	}
	var isID bool
	if err := s.db.QueryRowContext(r.Context(), `SELECT EXISTS (SELECT 1 FROM accounts WHERE id = $1)`, text).Scan(&isID); err != nil || isID {
		return `id = $1`, []any{text}, err
	}
	return condition + ` AND name_key LIKE $1 ESCAPE '\'`, []any{searchPattern(r)}, nil
}

func (s *Service) getUser(w http.ResponseWriter, r *http.Request) error {
	u, err := userByID(r.Context(), s.db, chi.URLParam(r, "id"))
	if err != nil {
		return err
	}
	httpapi.WriteJSON(w, http.StatusOK, u)
	return nil
}

func (s *Service) createUser(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	var request struct {
		credentials
		Role access.Role `json:"role"`
	}
	if err := httpapi.ReadJSON(w, r, maxRequestBytes, &request); err != nil {
		return err
	}
	role := cmp.Or(request.Role, access.Player)
	if !isNamedRole(role) {
		return errBadRole
	}
	made := makeUpIfEmpty(&request.Password)
	u, err := s.namedUser(ctx, role, request.credentials)
	if err != nil {
		return err
	}
	if err := s.db.Tx(ctx, func(tx *sql.Tx) error { return storeUser(ctx, tx, u) }); err != nil {
		return err
	}
	access.Note(ctx, "user", u.ID, "name", u.Name, "role", u.Role)
	httpapi.WriteJSON(w, http.StatusCreated, userWithPassword{u, made})
	return nil
}

func isNamedRole(role access.Role) bool { return role == access.Player || role == access.Operator }

// makeUpIfEmpty returns the password only if it had to make one.
func makeUpIfEmpty(password *string) string {
	if *password != "" {
		return ""
	}
	*password = newID()
	return *password
}

// userEdit leaves alone what is nil.
type userEdit struct {
	Name     *string      `json:"name"`
	Role     *access.Role `json:"role"`
	Disabled *bool        `json:"disabled"`
}

func (e userEdit) apply(u *user) (err error) {
	if u.Role == access.Guest && (e.Name != nil || e.Role != nil) {
		return errGuest
	}
	if e.Role != nil {
		if !isNamedRole(*e.Role) {
			return errBadRole
		}
		u.Role = *e.Role
	}
	if e.Disabled != nil {
		u.Disabled = *e.Disabled
	}
	if e.Name != nil {
		u.Name, err = cleanName(*e.Name, maxNameLength)
	}
	return err
}

func (s *Service) editUser(w http.ResponseWriter, r *http.Request) error {
	var edit userEdit
	if err := httpapi.ReadJSON(w, r, maxRequestBytes, &edit); err != nil {
		return err
	}
	u, err := s.changeUser(r, func(_ *sql.Tx, u *user) error { return edit.apply(u) })
	if err != nil {
		return err
	}
	access.Note(r.Context(), "role", u.Role, "disabled", u.Disabled)
	if u.Disabled {
		s.endGames(r.Context(), Ending{Player: u.ID, Disabled: true})
	}
	httpapi.WriteJSON(w, http.StatusOK, u)
	return nil
}

func (s *Service) resetPassword(w http.ResponseWriter, r *http.Request) error {
	var request passwordOnly
	if err := httpapi.ReadJSON(w, r, maxRequestBytes, &request); err != nil {
		return err
	}
	made := makeUpIfEmpty(&request.Password)
	hash, err := s.passwords.hash(r.Context(), request.Password)
	if err != nil {
		return err
	}
	u, err := s.changeUser(r, func(tx *sql.Tx, u *user) error {
		if u.Role == access.Guest {
			return errGuest
		}
		u.hash = hash
		return endOtherLogins(r.Context(), tx, u.ID)
	})
	if err != nil {
		return err
	}
	s.endOtherGames(r.Context(), u.ID)
	httpapi.WriteJSON(w, http.StatusOK, userWithPassword{u, made})
	return nil
}

// changeUser changes the user whom the path names.
func (s *Service) changeUser(r *http.Request, change func(*sql.Tx, *user) error) (after user, err error) {
	ctx := r.Context()
	err = s.db.Tx(ctx, func(tx *sql.Tx) error {
		before, err := userByID(ctx, tx, chi.URLParam(r, "id"))
		if err != nil {
			return err
		}
		after = before
		if err := change(tx, &after); err != nil {
			return err
		}
		access.Note(ctx, "name", after.Name)
		if err := storeUser(ctx, tx, after); err != nil {
			return err
		}
		return keepAnOperator(ctx, tx, before)
	})
	return after, err
}

func (s *Service) deleteUser(w http.ResponseWriter, r *http.Request) error {
	if err := s.delete(r.Context(), chi.URLParam(r, "id")); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
