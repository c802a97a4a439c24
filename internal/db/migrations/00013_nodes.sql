-- What ties a node to its token, in signaling/account, and the table of internal/db's check.

-- +goose Up
-- The one node that a token may run, or ''.
ALTER TABLE tokens ADD COLUMN node TEXT NOT NULL DEFAULT '';
-- The labels that are reserved for it, as KEY=VALUE with spaces between.
ALTER TABLE tokens ADD COLUMN labels TEXT NOT NULL DEFAULT '';

CREATE TABLE node_names (
    name    TEXT PRIMARY KEY,
    token   TEXT NOT NULL, -- 'fixed' for one that a flag sets
    used_at BIGINT NOT NULL
);

-- It is empty outside the transaction of a check.
CREATE TABLE write_checks (
    data BYTEA NOT NULL
);
