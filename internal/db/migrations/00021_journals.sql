-- More of catalog/saves: the journals of autosaves, and the recordings of games that crashed.

-- +goose Up
-- What came after the data, as far as it is not in pieces. It counts in bytes.
ALTER TABLE save_snapshots ADD COLUMN journal BYTEA NOT NULL DEFAULT '';
-- The game's memory and files may hold a password.
ALTER TABLE saves ADD COLUMN typed_password BOOLEAN NOT NULL DEFAULT FALSE;

-- Where the pieces of a current autosave's journal begin. It is apart from the snapshot, whose row is costly to change.
CREATE TABLE save_journals (
    player     TEXT NOT NULL,
    game       TEXT NOT NULL,
    lease      BIGINT NOT NULL,
    first      BIGINT NOT NULL, -- the link of the first piece
    needed     BIGINT NOT NULL, -- the pieces must lead to this link, or the files and purchases are newer than they
    charge_key TEXT NOT NULL,   -- in place of the snapshot's
    PRIMARY KEY (player, game),
    FOREIGN KEY (player, game) REFERENCES saves ON DELETE CASCADE
);
CREATE INDEX save_journals_by_lease ON save_journals (lease);

-- A link is about the time of writing, so a batch adds to the last few pages. An index by player or lease,
-- which a foreign key would need, costs a page for each piece. Pieces that no journal leads to are pruned.
CREATE TABLE save_pieces (
    link  BIGINT NOT NULL,
    lease BIGINT NOT NULL,
    next  BIGINT NOT NULL,
    data  BYTEA NOT NULL,
    PRIMARY KEY (link, lease)
);

CREATE TABLE save_recordings (
    id         TEXT PRIMARY KEY,
    player     TEXT NOT NULL,
    game       TEXT NOT NULL,
    package    TEXT NOT NULL,
    crashed_at BIGINT NOT NULL,
    fault      TEXT NOT NULL,
    bytes      BIGINT NOT NULL, -- 0 if it is withheld
    data       BYTEA NOT NULL,
    FOREIGN KEY (player, game) REFERENCES saves ON DELETE CASCADE
);
CREATE INDEX save_recordings_by_player ON save_recordings (player, game);
