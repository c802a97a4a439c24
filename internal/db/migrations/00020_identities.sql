-- Accounts that a company vouches for, and login links, in internal/account. Times are Unix milliseconds.

-- +goose Up
-- An account with an identity has no password. Its name need not be unique, so its name_key is NULL.
ALTER TABLE accounts ADD COLUMN issuer TEXT NOT NULL DEFAULT '';  -- a provider's URL, or '' for the company's back end
ALTER TABLE accounts ADD COLUMN subject TEXT NOT NULL DEFAULT ''; -- '' for an account with no identity
ALTER TABLE accounts ADD COLUMN display_key TEXT;                 -- its name as it is searched, or else NULL
-- When an operator's role that a provider's claim gave runs out, or 0.
ALTER TABLE accounts ADD COLUMN role_until BIGINT NOT NULL DEFAULT 0;
CREATE UNIQUE INDEX accounts_by_identity ON accounts (subject, issuer) WHERE subject <> '';
DROP INDEX accounts_with_names;
CREATE INDEX accounts_with_names ON accounts (created_at, id, name_key, display_key, subject) WHERE role <> 'guest';

CREATE TABLE login_links (
    digest     TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    used       BOOLEAN NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX login_links_by_account ON login_links (account_id);
CREATE INDEX login_links_by_expiry ON login_links (expires_at);
