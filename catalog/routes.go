package catalog

import (
	"net/http"

	"github.com/tilecast/tilecast/internal/httpapi"
)

// gamePath is the request of a route whose path names a game.
type gamePath struct {
	ID string `path:"id"`
}

// PublicRoutes adds the routes for anybody who may play.
func (c *Catalog) PublicRoutes(r httpapi.Router) {
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/games", ID: "listGames", Summary: "List the published games",
		Description: "Bundled games come first, then those with an order, then the rest by title. " +
			"An unlisted game comes only if ids names it. Needs no login where guests may play.",
	}, c.listPublished)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/games/{id}", ID: "getGame", Summary: "Describe a published game",
		Description: "Errors: unknown_game (404, also for a hidden one, unless the caller is logged in as an operator).",
	}, c.getPublished)
	httpapi.Raw(r, httpapi.Op{
		Route: "GET /api/v1/games/{id}/cover", ID: "getCover", Summary: "Get a published game's cover", Produces: "image/*",
		Description: "Errors: unknown_game and no_cover (404).",
	}, c.serveCover(visibleEntry))
	httpapi.Handle(r, httpapi.Op{Route: "GET /api/v1/tags", ID: "listTags", Summary: "List the tags of published games"}, c.listTags)
}

// NodeRoutes adds the one route by which a game's files leave the catalog.
func (c *Catalog) NodeRoutes(r httpapi.Router) {
	httpapi.Raw(r, httpapi.Op{
		Route: "GET /api/v1/node/packages/{digest}", ID: "downloadPackage", Summary: "Download a deployment package",
		Description: "Any version of a game that is assigned to the node. Takes Range and If-Range. " +
			"Errors: not_assigned and wrong_node (403), unknown_package (404), store_unavailable (503).",
		Produces: "application/octet-stream", OtherStatus: http.StatusPartialContent,
	}, c.downloadPackage)
}

// AdminRoutes adds the operator's routes.
func (c *Catalog) AdminRoutes(r httpapi.Router) {
	const games, game = "/api/v1/admin/games", "/api/v1/admin/games/{id}"
	httpapi.Handle(r, httpapi.Op{Route: "GET " + games, ID: "adminListGames", Summary: "List every game, hidden ones too"}, c.listAll)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/game-ids", ID: "listGameIDs", Summary: "List the ids of all games that pass the list's filters",
		Description: "It has no pages.",
	}, c.listIDs)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/admin/game-facets", ID: "listGameFacets", Summary: "Count the games that pass the list's filters, by verdict, kind and tag",
	}, c.listFacets)
	httpapi.Handle(r, httpapi.Op{
		Route: "PATCH " + games, ID: "editGames", Summary: "Publish, hide or tag many games", MaxBytes: maxBulkBytes,
		Description: "It changes all of them or none. Errors: bad_request (400), unknown_game (404).",
	}, c.editGames)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + games, ID: "addGame", Summary: "Upload a game, try it, and publish it",
		Description: "The file is a .mrp, a ROM, an APK, or a zip or 7z of one game or several, of up to 64 MiB. " +
			"In its place, the field `files` may be " +
			"repeated with a main file and then what lies beside it, each named by its percent-encoded path. " +
			"A known main file with other resources or parameters becomes a new version of its game. A deleted game comes back, " +
			"with its saves. A duplicate gets 200. " +
			"Errors: bad_request (400), harmful_version and conflict (409), too_large (413), bad_package (422), store_unavailable (503).",
		Consumes: httpapi.FileForm, Status: http.StatusCreated, OtherStatus: http.StatusOK,
	}, c.uploadGame)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST /api/v1/admin/game-files", ID: "groupGameFiles", Summary: "Say which files of a folder make up which games",
		Description: "It stores nothing. A file outside any folder that belongs to no game is listed by itself, so that its upload says why.",
		MaxBytes:    maxFileListBytes,
	}, c.groupFiles)
	httpapi.Handle(r, httpapi.Op{Route: "GET " + game, ID: "adminGetGame", Summary: "Describe any game"}, c.getAny)
	httpapi.Handle(r, httpapi.Op{
		Route: "PATCH " + game, ID: "editGame", Summary: "Change the fields that the body names", MaxBytes: maxEditBytes,
		Description: "Settings are replaced as a whole, and other settings make a new version, which is tried first. " +
			"Errors: bad_request (400), harmful_version and conflict (409), bad_package (422, for settings out of range).",
	}, c.editGame)
	httpapi.Act(r, httpapi.Op{
		Route: "DELETE " + game, ID: "deleteGame", Summary: "Delete a game, and end its live sessions",
		Description: "Its versions and every player's saves of it go after 30 days. Errors: bundled (409).",
	}, c.deleteGame)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + game + "/restore", ID: "restoreGame", Summary: "Bring a deleted game back as it was, with its saves",
		Description: "Errors: not_deleted (409).",
	}, c.restoreGame)
	httpapi.Raw(r, httpapi.Op{
		Route: "GET " + game + "/cover", ID: "adminGetCover", Summary: "Get any game's cover", Produces: "image/*",
	}, c.serveCover(storedEntry))
	httpapi.Handle(r, httpapi.Op{
		Route: "PUT " + game + "/cover", ID: "setCover", Summary: "Upload a cover", Consumes: httpapi.FileForm,
		Description: "PNG, JPEG, GIF or WebP, of up to 8 MiB, 16 megapixels and 16,384 pixels a side. " +
			"It is encoded anew, at most 640 pixels a side. Errors: too_large (413), bad_cover (422).",
	}, c.uploadCover)
	httpapi.Handle(r, httpapi.Op{
		Route: "DELETE " + game + "/cover", ID: "deleteCover", Summary: "Go back to the cover from the game's trial",
	}, c.deleteCover)
	httpapi.Handle(r, httpapi.Op{Route: "GET " + game + "/versions", ID: "listGameVersions", Summary: "List a game's versions"}, c.listVersions)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + game + "/versions", ID: "addGameVersion", Summary: "Upload a version, and make it current",
		Description: "The form and the errors are those of adding a game. Without settings of its own, it keeps the game's. " +
			"A version that the game had already gets 200.",
		Consumes: httpapi.FileForm, Status: http.StatusCreated, OtherStatus: http.StatusOK,
	}, c.uploadVersion)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + game + "/preview", ID: "previewGameVersion", Summary: "Try a version, and say what it would change",
		Description: "It stores nothing. The form is that of adding a game.", Consumes: httpapi.FileForm,
	}, c.previewVersion)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET " + game + "/versions/{version}/preview", ID: "previewRollback", Summary: "Say what making a version current would change",
		Description: "Errors: unknown_version (404).",
	}, c.previewRollback)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + game + "/rollback", ID: "rollBackGame", Summary: "Make another version current",
		Description: "Running games and snapshots stay on theirs. Errors: unknown_version (404), harmful_version and conflict (409).",
	}, c.rollBack)
}
