-- The tables of catalog. Times are Unix milliseconds, and digests are SHA-256 in hex.

-- +goose Up
CREATE TABLE games (
    id          TEXT PRIMARY KEY,
    bundled     BOOLEAN NOT NULL,
    published   BOOLEAN NOT NULL,
    version     BIGINT NOT NULL, -- the number of the one in which new visits begin
    position    BIGINT NOT NULL, -- the operator's order; 0 for none
    title       TEXT NOT NULL,
    vendor      TEXT NOT NULL,
    description TEXT NOT NULL,
    tags        TEXT NOT NULL, -- one a line
    cover       TEXT NOT NULL, -- the digest of an uploaded one, or empty
    imported    TEXT NOT NULL, -- the digest of the package as it last lay in a folder, or empty
    sort_key    BYTEA NOT NULL, -- this and the next two follow from the columns above
    search      TEXT NOT NULL,
    tag_keys    TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    updated_at  BIGINT NOT NULL
);
CREATE INDEX games_in_order ON games (sort_key, id, published);
CREATE INDEX games_by_tags ON games (published, tags);

CREATE TABLE game_versions (
    game       TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
    number     BIGINT NOT NULL,
    package    TEXT NOT NULL, -- its digest, under which the package store has it
    main       TEXT NOT NULL, -- the digest of its main file
    bytes      BIGINT NOT NULL,
    resources  BIGINT NOT NULL,
    parameters TEXT NOT NULL, -- a copy of those in the package
    verdict    TEXT NOT NULL, -- empty until its trial
    reason     TEXT NOT NULL,
    cover      TEXT NOT NULL, -- the digest of the one from its trial, or empty
    save_names TEXT NOT NULL, -- one a line
    try_after  BIGINT NOT NULL, -- a replica that begins the trial moves this ahead
    created_at BIGINT NOT NULL,
    PRIMARY KEY (game, number),
    UNIQUE (package, game)
);
CREATE INDEX game_versions_by_main ON game_versions (main);
CREATE INDEX game_versions_untried ON game_versions (created_at) WHERE verdict = '';

CREATE TABLE game_covers (
    game   TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
    digest TEXT NOT NULL,
    image  BYTEA NOT NULL,
    PRIMARY KEY (game, digest)
);

-- Packages that may be in the store with no version that has them.
CREATE TABLE loose_packages (
    package   TEXT PRIMARY KEY,
    marked_at BIGINT NOT NULL
);
