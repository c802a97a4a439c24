-- The tables of signaling/invitestore.go.

-- +goose Up
CREATE TABLE invites (
    id         TEXT PRIMARY KEY,
    digest     TEXT NOT NULL UNIQUE, -- of its code
    host       TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    game       TEXT NOT NULL,
    role       TEXT NOT NULL,
    only_for   TEXT NOT NULL,        -- once it is closed, the ids of those whom it still lets in, with spaces between
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL       -- put off for as long as the host has a seat in the game
);
CREATE INDEX invites_by_host ON invites (host);
