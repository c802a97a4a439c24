package account

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/proto/api"
)

const maxSubjectBytes = 255

var (
	errNoPassword  = api.ExternalAccount.Errorf("this account logs in through the company, and has no password")
	errGivenName   = api.ExternalAccount.Errorf("this account gets its name from the company at each login; change it there")
	errClaimedRole = api.ExternalAccount.Errorf("this account gets its role from the provider's claim at each login; change it there")
)

// identity is a user of the company's back end, or of a provider. It is compared byte for byte.
type identity struct {
	// issuer is a provider's URL, or "" for the back end.
	issuer, subject string
}

// checkSubject refuses U+FFFD, which is what is left of text that a decoder could not read: two players could end up as one.
func checkSubject(subject string) error {
	switch {
	case subject == "" || len(subject) > maxSubjectBytes:
		return api.BadRequest.Errorf("an external id has 1 to %d bytes, and this one has %d", maxSubjectBytes, len(subject))
	case strings.ContainsRune(subject, 0) || strings.ContainsRune(subject, utf8.RuneError):
		return api.BadRequest.Errorf("an external id is text, with no NUL and no broken character")
	}
	return nil
}

func (u user) hasIdentity() bool { return u.ExternalID != "" }

// vouchedUser returns an identity's account, or a new one, for the caller to store. Without a display name it keeps its last.
func (s *Service) vouchedUser(ctx context.Context, tx *sql.Tx, who identity, displayName string) (u user, err error) {
	err = tx.QueryRowContext(ctx, `SELECT `+userColumns+` FROM accounts WHERE subject = $1 AND issuer = $2 AND subject <> ''`,
		who.subject, who.issuer).Scan(u.columns()...)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		u = s.newUser(access.Player)
		u.Issuer, u.ExternalID = who.issuer, who.subject
	case err != nil:
		return user{}, err
	case u.Disabled:
		return user{}, errDisabled
	}
	// The external id is no name: it may be a phone number, and other players see names.
	u.Name = cmp.Or(cleanDisplayName(displayName), u.Name, u.ID[:min(len(u.ID), 8)])
	return u, nil
}

// endLapsedRole makes a player of an operator whose provider has not vouched for them of late.
func (u *user) endLapsedRole(now time.Time) {
	if u.roleUntil != 0 && u.roleUntil <= now.UnixMilli() {
		u.Role, u.roleUntil = access.Player, 0
	}
}

// claimsRoleOf reports whether the provider sets an account's role at each login.
func (s *Service) claimsRoleOf(u user) bool {
	return s.config.Provider.namesOperators() && u.Issuer == s.config.Provider.Issuer
}

// checkEdit refuses an operator's change that would have no effect, or that the next login would undo.
func (s *Service) checkEdit(before, after user) error {
	roleIsClaimed := before.roleUntil != 0 || s.claimsRoleOf(before)
	switch {
	case before.hasIdentity() && after.hash != before.hash:
		return errNoPassword
	case before.hasIdentity() && after.Name != before.Name:
		return errGivenName
	case roleIsClaimed && after.Role != before.Role:
		return errClaimedRole
	case after.hash != before.hash:
		return s.config.Passwords.check(after.Role)
	}
	return nil
}
