-- Assets: the files that a game unpacks for every player. See catalog/assets.go.

-- +goose Up
-- A version has a row once its assets are known.
CREATE TABLE game_scans (
    game       TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
    package    TEXT NOT NULL,
    export_key TEXT NOT NULL, -- in hex; it seals what an export must not show
    rules      TEXT NOT NULL, -- JSON: catalog.SaveRules
    PRIMARY KEY (game, package)
);

-- The assets of all versions of a game.
CREATE TABLE game_assets (
    game   TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
    digest TEXT NOT NULL,
    PRIMARY KEY (game, digest)
);

-- The bytes of those that a trial or a player's game has written. Players' manifests name them.
CREATE TABLE asset_contents (
    game   TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
    digest TEXT NOT NULL,
    bytes  BIGINT NOT NULL,
    data   BYTEA NOT NULL,
    PRIMARY KEY (game, digest)
);
