package account

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"net/http"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/httpapi"
)

var (
	errSignupClosed = api.SignupClosed.Errorf("sign-up is closed; ask the operator for an account")
	errPasswordsOff = api.PasswordsOff.Errorf("this server has turned passwords off; log in through the company")
	errWrongLogin   = api.WrongLogin.Errorf("the name or the password is wrong")
	// errWrongPassword is not a 401, which a page would take for the end of its login.
	errWrongPassword = api.WrongPassword.Errorf("the password is wrong")
)

func (s *Service) getMe(ctx context.Context, _ *struct{}) (api.Me, error) {
	return s.me(ctx, credentialsFrom(ctx))
}

func (s *Service) me(ctx context.Context, c credentials) (api.Me, error) {
	needsSetup, err := s.needsSetup(ctx, s.db)
	caller, forPlayers := c.caller(), s.config.Passwords.allow(access.Player)
	me := api.Me{
		Role: cmp.Or(caller.Role, "stranger"), ID: caller.ID, Name: caller.Name,
		Guests: s.config.Guests, Signup: s.config.Signup && forPlayers, NeedsSetup: needsSetup,
		LoginEnded: caller.Role == access.Anonymous && c.loginEnded, PasswordHelp: s.config.PasswordHelp,
		LoginURL: s.config.LoginURL, OIDC: s.config.Provider.Issuer != "",
		External: c.login != nil && c.login.ID == caller.ID && c.login.hasIdentity(),
	}
	if !forPlayers {
		me.Passwords = string(s.config.Passwords)
	}
	return me, err
}

func (s *Service) signUp(ctx context.Context, in *struct{ Body api.Credentials }) (api.Me, error) {
	w, r := httpapi.Exchange(ctx)
	if !s.config.Signup {
		return api.Me{}, errSignupClosed
	}
	if credentialsFrom(ctx).token.Role != access.Operator {
		if err := s.signups.Take(s.network(r), s.now()); err != nil {
			return api.Me{}, err
		}
	}
	player, err := s.namedUser(ctx, access.Player, in.Body)
	if err != nil {
		return api.Me{}, err
	}
	begun, err := s.beginLogin(w, r, func(tx *sql.Tx) (user, error) { return s.inPlaceOfGuest(ctx, tx, player) })
	if err != nil {
		return api.Me{}, err
	}
	return s.me(ctx, credentials{login: begun})
}

func (s *Service) logIn(ctx context.Context, in *struct{ Body api.Login }) (api.Me, error) {
	switch given := in.Body; {
	case given.Code != nil && given.Name == nil && given.Password == nil:
		return s.logInByLink(ctx, *given.Code, given.Ask)
	case given.Code == nil && given.Name != nil && given.Password != nil:
		return s.logInByPassword(ctx, api.Credentials{Name: *given.Name, Password: *given.Password})
	default:
		return api.Me{}, api.BadRequest.Errorf("send either a name and a password, or the code of a login link")
	}
}

func (s *Service) logInByPassword(ctx context.Context, given api.Credentials) (api.Me, error) {
	_, r := httpapi.Exchange(ctx)
	if !s.config.Passwords.allow(access.Operator) {
		return api.Me{}, errPasswordsOff
	}
	claimed, err := userByName(ctx, s.db, given.Name)
	if err != nil && !errors.Is(err, errNoUser) {
		return api.Me{}, err
	}
	if err := s.verify(r, given, claimed.hash, errWrongLogin); err != nil {
		return api.Me{}, err
	}
	return s.enter(ctx, func(tx *sql.Tx) (user, error) {
		current, err := stillVerified(ctx, tx, claimed, errWrongLogin)
		if err != nil {
			return user{}, err
		}
		return current, s.config.Passwords.check(current.Role)
	})
}

// enter logs the caller in to the account that find returns, with what they had as a guest.
func (s *Service) enter(ctx context.Context, find func(*sql.Tx) (user, error)) (api.Me, error) {
	w, r := httpapi.Exchange(ctx)
	begun, err := s.beginLogin(w, r, func(tx *sql.Tx) (user, error) {
		u, err := find(tx)
		if err != nil {
			return user{}, err
		}
		return u, s.adoptGuest(ctx, tx, u)
	})
	if err != nil {
		return api.Me{}, err
	}
	if begun.Role == access.Operator {
		s.record(r, begun.caller(), http.StatusOK, new(access.Notes))
	}
	return s.me(ctx, credentials{login: begun})
}

// verify returns wrong unless the password matches the hash.
func (s *Service) verify(r *http.Request, given api.Credentials, hash string, wrong error) error {
	network, name := s.network(r), digest(fold(given.Name))
	// Whoever is over the limit does not join the hasher's queue.
	if err := s.failuresByAddress.Check(network, s.now()); err != nil {
		return err
	}
	// A right password takes the hasher as long as a wrong one.
	if err := s.checks.Take(network, s.now()); err != nil {
		return err
	}
	return s.passwords.inTurn(r.Context(), func() error {
		// Guesses that queued together must see one another's failures.
		if err := cmp.Or(s.failuresByAddress.Check(network, s.now()), s.failuresByName.Check(name, s.now())); err != nil {
			return err
		}
		if s.passwords.matches(hash, given.Password) {
			return nil
		}
		s.failuresByAddress.Count(network, s.now())
		s.failuresByName.Count(name, s.now())
		return wrong
	})
}

// stillVerified reads a user again, since a reset may have come while their password was being checked.
func stillVerified(ctx context.Context, tx *sql.Tx, verified user, wrong error) (user, error) {
	switch current, err := userByID(ctx, tx, verified.ID); {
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

func (s *Service) logOut(ctx context.Context, _ *struct{}) error {
	if own := credentialsFrom(ctx).login; own != nil {
		if err := s.checkLogout(ctx, own); err != nil {
			return err
		}
		if err := s.db.Tx(ctx, func(tx *sql.Tx) error { return endLogin(ctx, tx, own) }); err != nil {
			return err
		}
		s.endGames(ctx, own.ending())
	}
	clearSecret(httpapi.Exchange(ctx))
	return nil
}

func (s *Service) changePassword(ctx context.Context, in *struct{ Body api.PasswordChange }) error {
	w, r := httpapi.Exchange(ctx)
	own, err := credentialsFrom(ctx).account()
	if err != nil {
		return err
	}
	if own.Role == access.Guest {
		return errGuest
	}
	if own.hasIdentity() {
		return errNoPassword
	}
	if err := s.config.Passwords.check(own.Role); err != nil {
		return err
	}
	if err := s.verify(r, api.Credentials{Name: own.Name, Password: in.Body.Password}, own.hash, errWrongPassword); err != nil {
		return err
	}
	hash, err := s.passwords.hash(ctx, in.Body.NewPassword)
	if err != nil {
		return err
	}
	// A new cookie, too, in case it was the old one that leaked.
	_, err = s.beginLogin(w, r, func(tx *sql.Tx) (user, error) {
		current, err := stillVerified(ctx, tx, own.user, errWrongPassword)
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
	s.auditOwnChange(r, own)
	return nil
}

func (s *Service) deleteMe(ctx context.Context, in *struct{ Body api.Password }) error {
	w, r := httpapi.Exchange(ctx)
	own, err := credentialsFrom(ctx).account()
	if err != nil {
		return err
	}
	if own.Role != access.Guest && !own.hasIdentity() {
		if err := s.verify(r, api.Credentials{Name: own.Name, Password: in.Body.Password}, own.hash, errWrongPassword); err != nil {
			return err
		}
	}
	if err := s.delete(ctx, own.ID); err != nil {
		return err
	}
	clearSecret(w, r)
	s.auditOwnChange(r, own)
	return nil
}

// auditOwnChange audits only operators, so that the public cannot fill the log.
func (s *Service) auditOwnChange(r *http.Request, own *login) {
	if own.Role == access.Operator {
		s.record(r, own.caller(), http.StatusNoContent, new(access.Notes))
	}
}
