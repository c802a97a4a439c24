-- More of catalog/saves: leases that outlast their successors, and kept versions.

-- +goose Up
-- It refers to no table, so that a node can be told that a save's owner is gone.
CREATE TABLE save_leases (
    lease       BIGINT PRIMARY KEY,
    claimed_for TEXT NOT NULL,    -- the player as the node knows them, who may have been a guest
    player      TEXT NOT NULL,
    game        TEXT NOT NULL,
    node        TEXT NOT NULL,    -- empty if it is not known
    granted_at  BIGINT NOT NULL,
    sequence    BIGINT NOT NULL,  -- of the last save, or -1
    ended       BOOLEAN NOT NULL, -- the session has stored its last save
    kept        BIGINT NOT NULL   -- once it is superseded: the kept version that takes its saves, or 0
);
CREATE INDEX save_leases_by_player ON save_leases (player, game);
CREATE INDEX save_leases_by_age ON save_leases (granted_at);
INSERT INTO save_leases SELECT lease, player, player, game, '', played_at, sequence, FALSE, 0 FROM saves WHERE lease <> 0;
ALTER TABLE saves DROP COLUMN sequence;

-- Pieces of a save that is too large for one request.
CREATE TABLE save_parts (
    lease   BIGINT NOT NULL REFERENCES save_leases ON DELETE CASCADE,
    is_save BOOLEAN NOT NULL,
    start   BIGINT NOT NULL,
    sent_at BIGINT NOT NULL,
    data    BYTEA NOT NULL,
    PRIMARY KEY (lease, is_save, start)
);

-- Progress that was replaced, deleted or came late. It has the versions and snapshots whose column kept is its number.
CREATE TABLE save_kept (
    player  TEXT NOT NULL,
    game    TEXT NOT NULL,
    number  BIGINT NOT NULL,
    reason  TEXT NOT NULL,
    offered BOOLEAN NOT NULL,
    kept_at BIGINT NOT NULL,
    PRIMARY KEY (player, game, number),
    FOREIGN KEY (player, game) REFERENCES saves ON DELETE CASCADE
);
CREATE INDEX save_kept_by_age ON save_kept (kept_at) WHERE NOT offered;

ALTER TABLE save_versions ADD COLUMN kept BIGINT NOT NULL DEFAULT 0;

-- Its key gains a column, which SQLite allows only in a new table.
CREATE TABLE new_snapshots (
    player   TEXT NOT NULL,
    game     TEXT NOT NULL,
    kept     BIGINT NOT NULL,
    slot     BIGINT NOT NULL, -- 0 is the autosave
    package  TEXT NOT NULL,
    saved_at BIGINT NOT NULL,
    manifest TEXT NOT NULL,   -- as a version's, or empty if the data holds the files
    digest   TEXT NOT NULL,   -- of the data, or empty if it is not known
    bytes    BIGINT NOT NULL,
    data     BYTEA NOT NULL,
    PRIMARY KEY (player, game, kept, slot),
    FOREIGN KEY (player, game) REFERENCES saves ON DELETE CASCADE
);
INSERT INTO new_snapshots SELECT player, game, 0, slot, package, saved_at, '', '', bytes, data FROM save_snapshots;
DROP TABLE save_snapshots;
ALTER TABLE new_snapshots RENAME TO save_snapshots;

-- The last number given to a version, kept or not.
ALTER TABLE saves ADD COLUMN numbered BIGINT NOT NULL DEFAULT 0;
-- A session was cut off, and none has played since.
ALTER TABLE saves ADD COLUMN interrupted BOOLEAN NOT NULL DEFAULT FALSE;
-- What the current progress takes, and what the kept versions add, offers aside.
ALTER TABLE saves ADD COLUMN bytes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE saves ADD COLUMN kept_bytes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE saves ADD COLUMN guest BOOLEAN NOT NULL DEFAULT FALSE;
-- The address from which a guest last played.
ALTER TABLE saves ADD COLUMN network TEXT NOT NULL DEFAULT '';
UPDATE saves SET
    numbered = (SELECT coalesce(max(number), 0) FROM save_versions v WHERE v.player = saves.player AND v.game = saves.game),
    bytes = (SELECT coalesce(sum(bytes), 0) FROM save_contents c WHERE c.player = saves.player AND c.game = saves.game) +
        (SELECT coalesce(sum(bytes), 0) FROM save_snapshots p WHERE p.player = saves.player AND p.game = saves.game),
    guest = EXISTS (SELECT 1 FROM accounts WHERE id = saves.player AND role = 'guest');
CREATE INDEX saves_of_guests ON saves (network) WHERE guest;

-- What each import of the last day added.
CREATE TABLE save_imports (
    network     TEXT NOT NULL,
    imported_at BIGINT NOT NULL,
    bytes       BIGINT NOT NULL
);
CREATE INDEX save_imports_by_network ON save_imports (network);
