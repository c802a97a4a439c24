package api

import "net/http"

// Every kind of error, with its HTTP status. No other place chooses one.
var (
	BadBrandName  = Code{"bad_brand_name", http.StatusBadRequest}
	BadColor      = Code{"bad_color", http.StatusBadRequest}
	BadFooterLink = Code{"bad_footer_link", http.StatusBadRequest}
	BadName       = Code{"bad_name", http.StatusBadRequest}
	BadPassword   = Code{"bad_password", http.StatusBadRequest}
	BadRequest    = Code{"bad_request", http.StatusBadRequest}

	BadLoginLink  = Code{"bad_login_link", http.StatusUnauthorized}
	BadSignature  = Code{"bad_signature", http.StatusUnauthorized}
	BadToken      = Code{"bad_token", http.StatusUnauthorized}
	LoginEnded    = Code{"login_ended", http.StatusUnauthorized}
	LoginRequired = Code{"login_required", http.StatusUnauthorized}
	OIDCFailed    = Code{"oidc_failed", http.StatusUnauthorized}
	WrongLogin    = Code{"wrong_password", http.StatusUnauthorized}

	BadGrant          = Code{"bad_grant", http.StatusForbidden}
	BadSetupCode      = Code{"bad_setup_code", http.StatusForbidden}
	CrossSite         = Code{"cross_site", http.StatusForbidden}
	Disabled          = Code{"disabled", http.StatusForbidden}
	Forbidden         = Code{"forbidden", http.StatusForbidden}
	GuestsFull        = Code{"guests_full", http.StatusForbidden}
	NotAssigned       = Code{"not_assigned", http.StatusForbidden}
	OtherBuyer        = Code{"other_buyer", http.StatusForbidden}
	PasswordsOff      = Code{"passwords_off", http.StatusForbidden}
	SignupClosed      = Code{"signup_closed", http.StatusForbidden}
	RecordingWithheld = Code{"recording_withheld", http.StatusForbidden}
	UnknownLease      = Code{"unknown_lease", http.StatusForbidden}
	WrongNode         = Code{"wrong_node", http.StatusForbidden}
	WrongPassword     = Code{"wrong_password", http.StatusForbidden}

	EmptySlot        = Code{"empty_slot", http.StatusNotFound}
	NoCover          = Code{"no_cover", http.StatusNotFound}
	NoSaves          = Code{"no_saves", http.StatusNotFound}
	NotFound         = Code{"not_found", http.StatusNotFound}
	OIDCOff          = Code{"oidc_off", http.StatusNotFound}
	ScalingOff       = Code{"scaling_off", http.StatusNotFound}
	UnknownCharge    = Code{"unknown_charge", http.StatusNotFound}
	UnknownCode      = Code{"unknown_code", http.StatusNotFound}
	UnknownGame      = Code{"unknown_game", http.StatusNotFound}
	UnknownInvite    = Code{"unknown_invite", http.StatusNotFound}
	UnknownJoiner    = Code{"unknown_joiner", http.StatusNotFound}
	UnknownNode      = Code{"unknown_node", http.StatusNotFound}
	UnknownPackage   = Code{"unknown_package", http.StatusNotFound}
	UnknownPurchase  = Code{"unknown_purchase", http.StatusNotFound}
	UnknownRecording = Code{"unknown_recording", http.StatusNotFound}
	UnknownRelay     = Code{"unknown_relay", http.StatusNotFound}
	UnknownRoute     = Code{"unknown_route", http.StatusNotFound}
	UnknownSession   = Code{"unknown_session", http.StatusNotFound}
	UnknownVersion   = Code{"unknown_version", http.StatusNotFound}

	BadMethod = Code{"bad_method", http.StatusMethodNotAllowed}

	CutShort = Code{"cut_short", http.StatusRequestTimeout}

	AlreadyLoggedIn    = Code{"already_logged_in", http.StatusConflict}
	Bundled            = Code{"bundled", http.StatusConflict}
	CannotBuy          = Code{"cannot_buy", http.StatusConflict}
	CodeUsed           = Code{"code_used", http.StatusConflict}
	ConfirmLogin       = Code{"confirm_login", http.StatusConflict}
	Conflict           = Code{"conflict", http.StatusConflict}
	ExternalAccount    = Code{"external_account", http.StatusConflict}
	Guest              = Code{"guest", http.StatusConflict}
	GuestHasProgress   = Code{"guest_has_progress", http.StatusConflict}
	HarmfulVersion     = Code{"harmful_version", http.StatusConflict}
	LastOperator       = Code{"last_operator", http.StatusConflict}
	MissingContents    = Code{"missing_contents", http.StatusConflict}
	NameTaken          = Code{"name_taken", http.StatusConflict}
	NotDeleted         = Code{"not_deleted", http.StatusConflict}
	NotPlaying         = Code{"not_playing", http.StatusConflict}
	PartsLost          = Code{"parts_lost", http.StatusConflict}
	Replaced           = Code{"replaced", http.StatusConflict}
	SessionFull        = Code{"session_full", http.StatusConflict}
	TooManyInvites     = Code{"too_many_invites", http.StatusConflict}
	TooManyPreferences = Code{"too_many_preferences", http.StatusConflict}
	UnsentFirst        = Code{"unsent_first", http.StatusConflict}
	VoidLease          = Code{"void_lease", http.StatusConflict}

	OwnerGone = Code{"owner_gone", http.StatusGone}

	TooLarge = Code{"too_large", http.StatusRequestEntityTooLarge}

	WrongMediaType = Code{"bad_request", http.StatusUnsupportedMediaType}

	BadCover      = Code{"bad_cover", http.StatusUnprocessableEntity}
	BadLogo       = Code{"bad_logo", http.StatusUnprocessableEntity}
	BadPackage    = Code{"bad_package", http.StatusUnprocessableEntity}
	BadZip        = Code{"bad_zip", http.StatusUnprocessableEntity}
	NoSavesInFile = Code{"no_saves", http.StatusUnprocessableEntity}

	AddressFull       = Code{"address_full", http.StatusTooManyRequests}
	RateLimited       = Code{"rate_limited", http.StatusTooManyRequests}
	TooManyCandidates = Code{"too_many_candidates", http.StatusTooManyRequests}

	DamagedSave = Code{"damaged_save", http.StatusInternalServerError}
	Internal    = Code{"internal", http.StatusInternalServerError}

	Busy                = Code{"busy", http.StatusServiceUnavailable}
	HostAway            = Code{"host_away", http.StatusServiceUnavailable}
	NoSeat              = Code{"no_seat", http.StatusServiceUnavailable}
	SavesWaiting        = Code{"saves_waiting", http.StatusServiceUnavailable}
	StoreUnavailable    = Code{"store_unavailable", http.StatusServiceUnavailable}
	Unavailable         = Code{"unavailable", http.StatusServiceUnavailable}
	ProviderUnavailable = Code{"provider_unavailable", http.StatusServiceUnavailable}

	SavesFull  = Code{"saves_full", http.StatusInsufficientStorage}
	ServerFull = Code{"server_full", http.StatusInsufficientStorage}
)
