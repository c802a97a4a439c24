package account

import (
	"net/http"

	"github.com/tilecast/tilecast/internal/httpapi"
)

// OpenRoutes adds the routes that anybody may call. The router must use the guard Anybody.
func (s *Service) OpenRoutes(r httpapi.Router) {
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/me", ID: "getMe", Summary: "Say who is calling, and which ways in are open", Description: "Never answers 401.",
	}, s.getMe)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/me/preferences", ID: "listPreferences", Summary: "Get every preference",
		Description: "An anonymous caller has none. Errors: login_ended (401).",
	}, s.listPreferences)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST /api/v1/signup", ID: "signUp", Summary: "Make an account and log in", Status: http.StatusCreated,
		Description: "A guest keeps their id, and so their saves and preferences. " +
			"Errors: signup_closed and passwords_off (403), bad_name and bad_password (400), name_taken (409), rate_limited (429), busy (503).",
	}, s.signUp)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST /api/v1/login", ID: "logIn", Summary: "Log in, and get the cookie",
		Description: "It takes a name and a password, or the code of a login link. A guest brings their progress and preferences along, " +
			"and their live game ends. Errors: wrong_password (401, also for an unknown name), bad_login_link (401), " +
			"already_logged_in (409, for a used link of the caller's own account), confirm_login (409), " +
			"disabled and passwords_off (403), rate_limited (429), busy (503).",
	}, s.logIn)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST /api/v1/oidc/begin", ID: "beginOIDC", Summary: "Begin a login through the OpenID Connect provider",
		Description: "Errors: oidc_off (404), rate_limited (429), provider_unavailable (503).",
	}, s.beginOIDC)
	httpapi.Raw(r, httpapi.Op{
		Route: "GET " + callbackPath, ID: "returnFromProvider", Summary: "Take the provider's answer to the page", Status: http.StatusSeeOther,
		Description: "This is the redirect URI. It logs nobody in. Errors: oidc_off (404).",
	}, s.returnFromProvider)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST /api/v1/oidc/finish", ID: "finishOIDC", Summary: "Log in with the provider's answer, and get the cookie",
		Description: "A guest brings their progress along. Errors: oidc_failed (401), disabled (403), and those of its beginning.",
	}, s.finishOIDC)
	httpapi.Act(r, httpapi.Op{
		Route: "POST /api/v1/logout", ID: "logOut", Summary: "End this browser's login, and the live game that it started",
		Description: "It also clears the cookie of a login that has ended, which every player's route answers with login_ended (401). " +
			"Errors: guest_has_progress (409), since a guest could never come back to it.",
	}, s.logOut)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST /api/v1/setup", ID: "setUp", Summary: "Make the first operator, and log in", Status: http.StatusCreated,
		Description: "The code is in the link /admin#setup=CODE, which the server prints at each start while there is no operator. " +
			"Errors: bad_setup_code (403), and those of sign-up.",
	}, s.setUp)
	// These two check for an account themselves: Players would make a guest only to refuse or delete them.
	httpapi.Act(r, httpapi.Op{
		Route: "POST /api/v1/me/password", ID: "changePassword", Summary: "Change the password, and end every other login and its live game",
		Description: "Errors: wrong_password (403), passwords_off (403), bad_password (400), guest and external_account (409).",
	}, s.changePassword)
	httpapi.Act(r, httpapi.Op{
		Route: "POST /api/v1/me/delete", ID: "deleteMe", Summary: "Delete the account with its saves, and end its game",
		Description: "A guest or an external account needs no password. Errors: wrong_password (403), last_operator (409).",
	}, s.deleteMe)
}

// PlayerRoutes adds the routes for a guest or a player. The router must use the guard Players.
func (s *Service) PlayerRoutes(r httpapi.Router) {
	const preference = "/api/v1/me/preferences/{key}"
	httpapi.Act(r, httpapi.Op{
		Route: "PUT " + preference, ID: "setPreference", Summary: "Store any JSON value of up to 16 KiB", MaxBytes: maxPreferenceBytes,
		Description: "An anonymous caller becomes a guest, where guests may play. " +
			"An account holds 500 keys and 256 KiB; past that the error is too_many_preferences (409).",
	}, s.setPreference)
	httpapi.Act(r, httpapi.Op{Route: "DELETE " + preference, ID: "deletePreference", Summary: "Forget a preference"}, s.deletePreference)
}

// AdminRoutes adds the routes for users, tokens and the audit log. The router must use the guard Operators.
func (s *Service) AdminRoutes(r httpapi.Router) {
	s.routes = r
	const users, user, tokens = "/api/v1/admin/users", "/api/v1/admin/users/{id}", "/api/v1/admin/tokens"
	httpapi.Handle(r, httpapi.Op{Route: "GET " + users, ID: "listUsers", Summary: "List accounts, newest first"}, s.listUsers)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + users, ID: "createUser", Summary: "Make an account, even while sign-up is closed", Status: http.StatusCreated,
	}, s.createUser)
	httpapi.Handle(r, httpapi.Op{Route: "GET " + user, ID: "getUser", Summary: "Get an account"}, s.getUser)
	httpapi.Handle(r, httpapi.Op{
		Route: "PATCH " + user, ID: "editUser", Summary: "Rename, disable or enable an account, or change its role",
		Description: "Disabling ends the live game and shuts out every login. " +
			"Errors: last_operator, name_taken, external_account and guest (409; a guest has no name or role to change).",
	}, s.editUser)
	httpapi.Act(r, httpapi.Op{
		Route: "DELETE " + user, ID: "deleteUser", Summary: "Delete an account with its saves, and end its game",
	}, s.deleteUser)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + user + "/password", ID: "resetPassword", Summary: "Set a new password, and end the account's other logins",
		Description: "Without a password, the server makes one and shows it once.",
	}, s.resetPassword)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET " + tokens, ID: "listTokens", Summary: "List tokens, newest first",
		Description: "Tokens that a flag or the environment sets are not listed.",
	}, s.listTokens)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + tokens, ID: "createToken", Summary: "Make a token for the admin API, for login links or for a node", Status: http.StatusCreated,
	}, s.createToken)
	httpapi.Act(r, httpapi.Op{
		Route: "DELETE " + tokens + "/{id}", ID: "revokeToken", Summary: "Revoke a token",
		Description: "Connections that a node opened with it are cut within 10 seconds.",
	}, s.revokeToken)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/audit", ID: "listAudit", Summary: "List what operators did, newest first",
	}, s.listAudit)
}

// BackEndRoutes adds the route for login links. The router must use the guard BackEnds.
func (s *Service) BackEndRoutes(r httpapi.Router) {
	httpapi.Handle(r, httpapi.Op{
		Route: "POST /api/v1/admin/logins", ID: "createLoginLink", Summary: "Make a link that logs one of the company's users in, once",
		Description: "The first for an external id makes its account. Errors: disabled and forbidden (403), unknown_game (404).", Status: http.StatusCreated,
	}, s.createLink)
}

// byID is the request of a route whose path names an account or a token.
type byID struct {
	ID string `path:"id"`
}

// withBody is byID with a JSON body.
type withBody[Body any] struct {
	ID   string `path:"id"`
	Body Body
}
