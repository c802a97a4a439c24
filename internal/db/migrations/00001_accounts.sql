-- The tables of signaling/account. Times are Unix milliseconds, and secrets are stored as SHA-256 digests.

-- +goose Up
CREATE TABLE accounts (
    id         TEXT PRIMARY KEY,
    role       TEXT NOT NULL,
    name       TEXT NOT NULL,
    name_key   TEXT UNIQUE, -- the name as it is compared; NULL for a guest
    password   TEXT NOT NULL, -- an Argon2id hash in PHC form; empty for a guest
    disabled   BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    seen_at    BIGINT NOT NULL
);
