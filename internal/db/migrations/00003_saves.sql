-- The tables of catalog/saves. Times are Unix milliseconds, and digests are SHA-256 in hex.

-- +goose Up
CREATE TABLE saves (
    player    TEXT NOT NULL,
    game      TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
    lease     BIGINT NOT NULL, -- 0 while no seat may write
    sequence  BIGINT NOT NULL,
    played_at BIGINT NOT NULL,
    PRIMARY KEY (player, game)
);
CREATE INDEX saves_by_game ON saves (game);

-- The highest number is the current version of the game's own files.
CREATE TABLE save_versions (
    player   TEXT NOT NULL,
    game     TEXT NOT NULL,
    number   BIGINT NOT NULL,
    lease    BIGINT NOT NULL,
    origin   TEXT NOT NULL,
    saved_at BIGINT NOT NULL,
    manifest TEXT NOT NULL, -- JSON: a list of name, digest and bytes
    PRIMARY KEY (player, game, number),
    FOREIGN KEY (player, game) REFERENCES saves ON DELETE CASCADE
);

-- Versions share the files that did not change.
CREATE TABLE save_contents (
    player TEXT NOT NULL,
    game   TEXT NOT NULL,
    digest TEXT NOT NULL,
    bytes  BIGINT NOT NULL,
    data   BYTEA NOT NULL,
    PRIMARY KEY (player, game, digest),
    FOREIGN KEY (player, game) REFERENCES saves ON DELETE CASCADE
);

CREATE TABLE save_snapshots (
    player   TEXT NOT NULL,
    game     TEXT NOT NULL,
    slot     BIGINT NOT NULL, -- 0 is the place where the player left off
    package  TEXT NOT NULL,
    saved_at BIGINT NOT NULL,
    bytes    BIGINT NOT NULL,
    data     BYTEA NOT NULL,
    PRIMARY KEY (player, game, slot),
    FOREIGN KEY (player, game) REFERENCES saves ON DELETE CASCADE
);
CREATE INDEX save_places_by_age ON save_snapshots (saved_at) WHERE slot = 0;
