package e2e

const (
	// BackupFixture holds the probe game. FixturePlayer saved it in each of two sessions, and filled a slot
	// in the first. A guest saved it once, and has a preference. FixtureOperator is an operator.
	BackupFixture   = "backup.zip"
	FixtureOperator = "老板"
	FixtureSlot     = 2
	// BackupNotesFixture is a BackupNotes.
	BackupNotesFixture = "backup.json"
)

// BackupNotes is what the release told its players, who kept it outside the backup.
type BackupNotes struct {
	Game        string
	GuestCookie string
	Saves       FixtureSaves
}

type FixtureSaves struct {
	HasPlace bool `json:"has_place"`
	Slots    []struct {
		Slot    int
		SavedAt string `json:"saved_at"`
	}
	Versions []struct {
		Version, Files, Bytes int
		SavedAt               string `json:"saved_at"`
	}
}

// Each folder below ReleasesFolder holds what one release stored. cmd/internal/e2e/record adds one,
// and none may ever change.
const (
	ReleasesFolder = "cmd/internal/e2e/storage/testdata/releases"

	// DataFixture is a data folder in which FixturePlayer has saved the probe game twice, and left it.
	DataFixture   = "data.zip"
	FixturePlayer = "ann"
	// SnapshotFixture is the ctlpb.Snapshot in which a session of demo ended, and PictureFixture its last frame.
	SnapshotFixture = "snapshot.bin"
	PictureFixture  = "picture.png"
)
