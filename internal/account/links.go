package account

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"net/url"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	defaultLinkLife = 5 * time.Minute
	// linkMemory is how long after its expiry a link is still known for its account's own.
	linkMemory = 7 * day
)

var (
	errBadLink         = api.BadLoginLink.Errorf("this login link is wrong, used or out of date; get a new one")
	errAlreadyLoggedIn = api.AlreadyLoggedIn.Errorf("this login link is used or out of date, but its account is the one that is logged in")
	errOperatorsLink   = api.Forbidden.Errorf("a token for logins makes no link for an account that is an operator's, or that the provider could make one")
)

// pageURL is the address of a game, or of the library for "".
func pageURL(ctx context.Context, game string) string {
	if game == "" {
		return httpapi.BaseURL(ctx) + "/"
	}
	return httpapi.BaseURL(ctx) + "/play/" + url.PathEscape(game)
}

// createLink makes the account at once, so that the back end can credit it before the player comes.
func (s *Service) createLink(ctx context.Context, in *struct{ Body api.NewLoginLink }) (api.LoginLink, error) {
	asked := in.Body
	if err := s.checkLink(ctx, asked); err != nil {
		return api.LoginLink{}, err
	}
	life := cmp.Or(time.Duration(asked.Seconds)*time.Second, defaultLinkLife)
	link := api.LoginLink{Code: newSecret(), ExpiresAt: s.now().Add(life).UTC().Truncate(time.Millisecond)}
	// No browser sends a fragment, so neither a link preview nor a proxy's log sees the code.
	link.URL = pageURL(ctx, asked.Game) + "#login=" + link.Code
	var u user
	err := s.db.Tx(ctx, func(tx *sql.Tx) (err error) {
		if u, err = s.vouchedUser(ctx, tx, identity{asked.Issuer, asked.ExternalID}, asked.DisplayName); err != nil {
			return err
		}
		if access.From(ctx).Role != access.Operator && (u.Role == access.Operator || s.claimsRoleOf(u)) {
			return errOperatorsLink
		}
		if err := storeUser(ctx, tx, u); err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO login_links (digest, account_id, used, expires_at) VALUES ($1, $2, FALSE, $3)`,
			digest(link.Code), u.ID, link.ExpiresAt.UnixMilli())
		return err
	})
	if err != nil {
		return api.LoginLink{}, err
	}
	link.User = u.ID
	access.Note(ctx, "user", u.ID)
	if access.From(ctx).Token && u.Role == access.Player {
		access.MarkRoutine(ctx)
	}
	return link, nil
}

func (s *Service) checkLink(ctx context.Context, asked api.NewLoginLink) error {
	if err := checkSubject(asked.ExternalID); err != nil {
		return err
	}
	if asked.Issuer != "" && asked.Issuer != s.config.Provider.Issuer {
		return api.BadRequest.Errorf("the issuer must be exactly that of --oidc-issuer, or be left out")
	}
	if asked.Game == "" {
		return nil
	}
	return s.config.CheckGame(ctx, db.Text(asked.Game))
}

// logInByLink with ask takes nothing from the caller, who may have been sent the link of somebody else's account.
func (s *Service) logInByLink(ctx context.Context, code string, ask bool) (_ api.Me, err error) {
	own := credentialsFrom(ctx).login
	atStake := ask && own != nil && !own.Disabled
	if atStake && own.Role == access.Guest {
		if atStake, err = s.config.HasProgress(ctx, own.ID); err != nil {
			return api.Me{}, err
		}
	}
	return s.enter(ctx, func(tx *sql.Tx) (user, error) {
		u, err := s.spendLink(ctx, tx, code)
		if err == nil && atStake && u.ID != own.ID {
			question := api.ConfirmLogin.Errorf("this link would end the present login or move a guest's progress; send it without ask if the player agrees")
			question.Account = u.Name
			return user{}, question
		}
		return u, err
	})
}

// spendLink returns the account of a login link, which is then used.
func (s *Service) spendLink(ctx context.Context, tx *sql.Tx, code string) (user, error) {
	var u user
	var good bool
	err := tx.QueryRowContext(ctx, `
		SELECT `+userColumns+`, NOT used AND expires_at > $2 FROM login_links JOIN accounts ON id = account_id WHERE digest = $1`,
		digest(code), s.now().UnixMilli()).Scan(append(u.columns(), &good)...)
	own := credentialsFrom(ctx).login
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return user{}, errBadLink
	case err != nil:
		return user{}, err
	case !good && own != nil && own.ID == u.ID:
		// A player taps the link in their chat again, or goes back to the page that frames it.
		return user{}, errAlreadyLoggedIn
	case !good:
		return user{}, errBadLink
	case u.Disabled:
		return user{}, errDisabled
	}
	u.endLapsedRole(s.now())
	_, err = tx.ExecContext(ctx, `UPDATE login_links SET used = TRUE WHERE digest = $1`, digest(code))
	return u, err
}
