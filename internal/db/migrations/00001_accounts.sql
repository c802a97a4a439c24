-- The tables of signaling/account. Times are Unix milliseconds, and secrets are stored as SHA-256 digests.

-- +goose Up
CREATE TABLE accounts (
    id         TEXT PRIMARY KEY,
    role       TEXT NOT NULL,
    name       TEXT NOT NULL,
    name_key   TEXT UNIQUE,      -- the name as it is compared, and NULL for a guest
    password   TEXT NOT NULL,    -- an Argon2id hash in PHC form, and empty for a guest
    disabled   BOOLEAN NOT NULL,
    throwaway  BOOLEAN NOT NULL, -- a guest made for a load test
    created_at BIGINT NOT NULL,
    seen_at    BIGINT NOT NULL
);
CREATE INDEX accounts_by_role ON accounts (role, created_at, id);
CREATE INDEX accounts_with_names ON accounts (created_at, id, name_key) WHERE name_key IS NOT NULL;

CREATE TABLE logins (
    digest     TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    renewed_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX logins_by_account ON logins (account_id);
CREATE INDEX logins_by_expiry ON logins (expires_at);

CREATE TABLE preferences (
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    name       TEXT NOT NULL,
    value      TEXT NOT NULL,
    size       BIGINT NOT NULL,
    PRIMARY KEY (account_id, name)
);

-- Accounts that are gone, until what other packages hold for them has gone too.
CREATE TABLE deleted_accounts (
    id         TEXT PRIMARY KEY,
    deleted_at BIGINT NOT NULL
);

CREATE TABLE setup_codes (
    digest     TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

CREATE TABLE tokens (
    id         TEXT PRIMARY KEY,
    digest     TEXT NOT NULL UNIQUE,
    role       TEXT NOT NULL,
    name       TEXT NOT NULL,
    name_key   TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    used_at    BIGINT NOT NULL -- 0 until the first use
);

CREATE TABLE audit (
    id         TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL,
    actor_id   TEXT NOT NULL,
    actor      TEXT NOT NULL,
    address    TEXT NOT NULL,
    method     TEXT NOT NULL,
    path       TEXT NOT NULL,
    status     BIGINT NOT NULL,
    detail     TEXT NOT NULL, -- a JSON object of strings
    search     TEXT NOT NULL  -- the text of the entry as it is compared
);
CREATE INDEX audit_by_time ON audit (created_at, id);
