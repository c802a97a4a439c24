-- The tables of signaling/invitestore.go.

-- +goose Up
CREATE TABLE invites (
    id         TEXT PRIMARY KEY,
    digest     TEXT NOT NULL UNIQUE, -- of its code
    host       TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    game       TEXT NOT NULL,
    role       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL       -- put off for as long as the host has a seat in the game
);
CREATE INDEX invites_by_host ON invites (host);

-- Those whom an invite no longer lets in.
CREATE TABLE invite_removals (
    invite_id TEXT NOT NULL REFERENCES invites (id) ON DELETE CASCADE,
    player    TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    PRIMARY KEY (invite_id, player)
);
CREATE INDEX invite_removals_by_player ON invite_removals (player);
