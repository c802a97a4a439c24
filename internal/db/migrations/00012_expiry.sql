-- What ends, and when: logins, the clock that expiry goes by, and deleted games. Times are Unix milliseconds.

-- +goose Up
-- It is no secret, and stays when a browser gets a new cookie for the same account.
ALTER TABLE logins ADD COLUMN login_id TEXT NOT NULL DEFAULT '';
UPDATE logins SET login_id = substr(digest, 1, 16);

-- The table of internal/clock. It has one row, once a server has started.
CREATE TABLE clock (
    id         BIGINT PRIMARY KEY,
    trusted_at BIGINT NOT NULL,
    stored_at  BIGINT NOT NULL -- by the machine's clock
);
INSERT INTO clock (id, trusted_at, stored_at) SELECT 1, seen_at, seen_at FROM accounts ORDER BY seen_at DESC LIMIT 1;

-- A deleted game is not published. It stays, with all that refers to it, until purge_at.
ALTER TABLE games ADD COLUMN purge_at BIGINT NOT NULL DEFAULT 0; -- 0 unless it is deleted
ALTER TABLE games ADD COLUMN was_published BOOLEAN NOT NULL DEFAULT FALSE; -- when it was deleted
