package account

import (
	"cmp"
	"database/sql"
	"errors"
	"net/http"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/httpapi"
)

const maxRequestBytes = 8 << 10

var (
	errSignupClosed = api.SignupClosed.Errorf("sign-up is closed; ask the operator for an account")
	errWrongLogin   = api.WrongLogin.Errorf("the name or the password is wrong")
	// errWrongPassword is not a 401, which a page would take for the end of its login.
	errWrongPassword = api.WrongPassword.Errorf("the password is wrong")
)

type credentials struct {
	Name     string `json:"name"`
	Password string `json:"password"`
}

type passwordOnly struct {
	Password string `json:"password"`
}

type me struct {
	Role         access.Role `json:"role"`
	ID           string      `json:"id,omitempty"`
	Name         string      `json:"name,omitempty"`
	Guests       bool        `json:"guests"`
	Signup       bool        `json:"signup"`
	NeedsSetup   bool        `json:"needs_setup"`
	LoginEnded   bool        `json:"login_ended,omitempty"`
	PasswordHelp string      `json:"password_help,omitempty"`
}

func (s *Service) getMe(w http.ResponseWriter, r *http.Request) error {
	return s.writeMe(w, r, http.StatusOK, access.From(r.Context()))
}

func (s *Service) writeMe(w http.ResponseWriter, r *http.Request, status int, caller access.Caller) error {
	operated, err := hasOperator(r.Context(), s.db)
	if err != nil {
		return err
	}
	httpapi.WriteJSON(w, status, me{
		Role: cmp.Or(caller.Role, "stranger"), ID: caller.ID, Name: caller.Name,
		Guests: s.config.Guests, Signup: s.config.Signup, NeedsSetup: !operated,
		LoginEnded: caller.Role == access.Stranger && proofFrom(r.Context()).loginEnded, PasswordHelp: s.config.PasswordHelp,
	})
	return nil
}

func (s *Service) signUp(w http.ResponseWriter, r *http.Request) error {
	if !s.config.Signup {
		return errSignupClosed
	}
	var request credentials
	if err := httpapi.ReadJSON(w, r, maxRequestBytes, &request); err != nil {
		return err
	}
	if proofFrom(r.Context()).token.Role != access.Operator {
		if err := s.signups.take(w, s.network(r), s.now()); err != nil {
			return err
		}
	}
	player, err := s.namedUser(r.Context(), access.Player, request)
	if err != nil {
		return err
	}
	begun, err := s.beginLogin(w, r, func(tx *sql.Tx) (user, error) { return s.inPlaceOfGuest(r.Context(), tx, player) })
	if err != nil {
		return err
	}
	return s.writeMe(w, r, http.StatusCreated, begun.caller())
}

func (s *Service) logIn(w http.ResponseWriter, r *http.Request) error {
	var request credentials
	if err := httpapi.ReadJSON(w, r, maxRequestBytes, &request); err != nil {
		return err
	}
	claimed, err := userByName(r.Context(), s.db, request.Name)
	if err != nil && !errors.Is(err, errNoUser) {
		return err
	}
	if err := s.verify(w, r, request, claimed.hash, errWrongLogin); err != nil {
		return err
	}
	begun, err := s.beginLogin(w, r, func(tx *sql.Tx) (user, error) {
		current, err := stillVerified(r, tx, claimed, errWrongLogin)
		if err != nil {
			return user{}, err
		}
		return current, s.adoptGuest(r.Context(), tx, current.ID)
	})
	if err != nil {
		return err
	}
	if begun.Role == access.Operator {
		s.record(r, begun.caller(), http.StatusOK, nil)
	}
	return s.writeMe(w, r, http.StatusOK, begun.caller())
}

// verify returns wrong unless the password matches the hash.
func (s *Service) verify(w http.ResponseWriter, r *http.Request, given credentials, hash string, wrong error) error {
	network, name := s.network(r), digest(fold(given.Name))
	// Whoever is over the limit gets no place in the queue.
	if err := s.failuresByAddress.check(w, network, s.now()); err != nil {
		return err
	}
	// A right password takes the hasher as long as a wrong one.
	if err := s.checks.take(w, network, s.now()); err != nil {
		return err
	}
	return s.passwords.inTurn(r.Context(), func() error {
		// Guesses that queued together must see one another's failures.
		if err := cmp.Or(s.failuresByAddress.check(w, network, s.now()), s.failuresByName.check(w, name, s.now())); err != nil {
			return err
		}
		if s.passwords.matches(hash, given.Password) {
			return nil
		}
		s.failuresByAddress.count(network, s.now())
		s.failuresByName.count(name, s.now())
		return wrong
	})
}

// stillVerified reads a user again, since a reset may have come while their password was being checked.
func stillVerified(r *http.Request, tx *sql.Tx, verified user, wrong error) (user, error) {
	switch current, err := userByID(r.Context(), tx, verified.ID); {
	case err != nil && !errors.Is(err, errNoUser):
		return user{}, err
	case current.hash != verified.hash:
		return user{}, wrong
	case current.Disabled:
		return user{}, errDisabled
	default:
		return current, nil
	}
}

func (s *Service) logOut(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	if own := proofFrom(ctx).login; own != nil {
		if err := s.checkLogout(ctx, own); err != nil {
			return err
		}
		if err := s.db.Tx(ctx, func(tx *sql.Tx) error { return endLogin(ctx, tx, own) }); err != nil {
			return err
		}
		s.endGames(ctx, own.ending())
	}
	clearCookie(w, r)
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (s *Service) changePassword(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	own, err := proofFrom(ctx).account()
	if err != nil {
		return err
	}
	if own.Role == access.Guest {
		return errGuest
	}
	var request struct {
		Password    string `json:"password"`
		NewPassword string `json:"new_password"`
	}
	if err := httpapi.ReadJSON(w, r, maxRequestBytes, &request); err != nil {
		return err
	}
	if err := s.verify(w, r, credentials{own.Name, request.Password}, own.hash, errWrongPassword); err != nil {
		return err
	}
	hash, err := s.passwords.hash(ctx, request.NewPassword)
	if err != nil {
		return err
	}
	// A new cookie, too, in case it was the old one that leaked.
	_, err = s.beginLogin(w, r, func(tx *sql.Tx) (user, error) {
		current, err := stillVerified(r, tx, own.user, errWrongPassword)
		if err != nil {
			return user{}, err
		}
		current.hash = hash
		return current, endOtherLogins(ctx, tx, own.ID)
	})
	if err != nil {
		return err
	}
	s.endOtherGames(ctx, own.ID)
	s.finishOwnChange(w, r, own)
	return nil
}

func (s *Service) deleteMe(w http.ResponseWriter, r *http.Request) error {
	own, err := proofFrom(r.Context()).account()
	if err != nil {
		return err
	}
	var request passwordOnly
	if err := httpapi.ReadJSON(w, r, maxRequestBytes, &request); err != nil {
		return err
	}
	if own.Role != access.Guest {
		if err := s.verify(w, r, credentials{own.Name, request.Password}, own.hash, errWrongPassword); err != nil {
			return err
		}
	}
	if err := s.delete(r.Context(), own.ID); err != nil {
		return err
	}
	clearCookie(w, r)
	s.finishOwnChange(w, r, own)
	return nil
}

// finishOwnChange audits only operators, so that the public cannot fill the log.
func (s *Service) finishOwnChange(w http.ResponseWriter, r *http.Request, own *login) {
	if own.Role == access.Operator {
		s.record(r, own.caller(), http.StatusNoContent, nil)
	}
	w.WriteHeader(http.StatusNoContent)
}
