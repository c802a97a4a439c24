package saves

import "github.com/tilecast/tilecast/internal/httpapi"

// NodeRoutes adds the routes that proto/ctlpb/progress.proto describes.
func (s *Store) NodeRoutes(r httpapi.Router) {
	const progress = "/api/v1/node/saves/{player}/{game}"
	nodeRoute(r, "POST "+progress+"/claim", "claimProgress", "Take a lease with a grant, and get what is stored", s.claim)
	nodeRoute(r, "POST "+progress+"/reinstate", "reinstateLease", "Make a lease known again that the database has lost", s.reinstate)
	nodeRoute(r, "PUT "+progress, "putProgress", "Store a game's files and its autosave", s.putProgress)
	nodeRoute(r, "POST "+progress+"/check", "checkLease", "Ask whether a lease is still the newest", s.check)
	nodeRoute(r, "PUT "+progress+"/kept/{reason}", "putKept", "Keep a game as it is, before a load or a restart", s.putKept)
	nodeRoute(r, "PUT "+progress+"/slots/{slot}", "putSlot", "Store a snapshot in a slot", s.putSlot)
	nodeRoute(r, "POST "+progress+"/slots/{slot}", "getSlot", "Get a slot's snapshot", s.getSlot)
	nodeRoute(r, "POST "+progress+"/charge", "charge", "Open a purchase, or ask what has become of it", s.charge)
	nodeRoute(r, "PUT "+progress+"/parts", "putPart", "Send a piece of a save that is too large for one request", s.putPart)
	nodeRoute(r, "PUT "+progress+"/recording", "putRecording", "Keep the recording of a game that crashed", s.putRecording)
	nodeRoute(r, "POST /api/v1/node/journals", "putJournals", "Add to the journals of many autosaves", s.putBatch)
}

// RecordingRoutes adds the routes by which operators reach the recordings of crashes.
func (s *Store) RecordingRoutes(r httpapi.Router) {
	const recordings = "/api/v1/admin/recordings"
	httpapi.Handle(r, httpapi.Op{
		Route: "GET " + recordings, ID: "listRecordings", Summary: "List the recordings of games that crashed, newest first",
		Description: "Each lasts 7 days, and goes with its player's account.",
	}, s.listRecordings)
	httpapi.Raw(r, httpapi.Op{
		Route: "GET " + recordings + "/{id}", ID: "downloadRecording", Summary: "Download a recording, for tilecast run --replay",
		Description: "It holds the game's code, and the player's saves. Errors: recording_withheld (403), unknown_recording (404).",
		Produces:    "application/octet-stream",
	}, s.downloadRecording)
}

// PlayerRoutes adds the routes by which players reach their own saves.
func (s *Store) PlayerRoutes(r httpapi.Router) {
	const all, one = "/api/v1/me/saves", "/api/v1/me/saves/{game}"
	httpapi.Handle(r, httpapi.Op{
		Route: "GET " + all, ID: "listSaves", Summary: "List the games that the caller has played, the most recent first",
	}, s.listGames)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET " + one, ID: "getSaves", Summary: "List one game's slots and versions",
		Description: "Both are empty for a game that the caller has not played. Errors: unknown_game (404).",
	}, s.describe)
	httpapi.Act(r, httpapi.Op{
		Route: "DELETE " + one, ID: "deleteSaves", Summary: "Delete one game's files, versions, autosave and slots",
		Description: "Ends the caller's live session of the game. A kept version can bring it all back.",
	}, s.deleteOwn)
	httpapi.Act(r, httpapi.Op{Route: "DELETE " + one + "/slots/{slot}", ID: "emptySlot", Summary: "Empty a slot"}, s.deleteSlot)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + one + "/restore", ID: "restoreSaves", Summary: "Make an older or a kept version current",
		Description: "Keeps what it replaces, and ends the caller's live session unless only slots change. " +
			"Errors: unknown_version (404), too_large (413).",
	}, s.restore)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + one + "/decline", ID: "declineOffer", Summary: "Stop offering a kept version, which then lasts 14 days like any other",
		Description: "Errors: unknown_version (404).",
	}, s.decline)
	httpapi.Raw(r, httpapi.Op{
		Route: "GET " + one + "/export", ID: "exportSaves", Summary: "Download the game's own files as a zip", Produces: "application/zip",
		Description: "Errors: no_saves and unknown_version (404).",
	}, s.export)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + one + "/import", ID: "importSaves", Consumes: httpapi.FileForm,
		Summary: "Replace the game's own files from an export, a zip of a phone's mythroad folder, or a console's save",
		Description: "Ends the caller's live session. The files and the autosave from before become a kept version. " +
			"Errors: other_buyer (403), too_large (413), bad_zip and no_saves (422), rate_limited (429).",
	}, s.importSaves)
}
