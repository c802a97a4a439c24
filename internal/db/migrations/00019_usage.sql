-- The tables of internal/usage. Times are Unix milliseconds.
-- They refer to no other table, so that records outlive accounts and games.

-- +goose Up
CREATE TABLE usage_records (
    started_at BIGINT NOT NULL,
    id         TEXT NOT NULL,
    player     BIGINT NOT NULL,
    game       BIGINT NOT NULL,
    seconds    BIGINT NOT NULL,
    bytes      BIGINT NOT NULL,
    path       TEXT NOT NULL,   -- empty if the player never connected
    ending     TEXT NOT NULL,   -- empty while the session runs
    seen_at    BIGINT NOT NULL, -- the time of its last report
    PRIMARY KEY (started_at, id)
);
CREATE INDEX usage_records_by_player ON usage_records (player);
CREATE INDEX usage_records_running ON usage_records (ending) WHERE ending = '';

CREATE TABLE usage_players (
    number    BIGINT PRIMARY KEY,
    account   TEXT UNIQUE,     -- NULL once it is deleted
    first_at  BIGINT NOT NULL, -- the start of their first session, or 0
    load_test BOOLEAN NOT NULL
);
-- Those who played before there were records are not new.
INSERT INTO usage_players
SELECT row_number() OVER (ORDER BY player), player, min(played_at), FALSE
FROM first_plays WHERE player IN (SELECT id FROM accounts WHERE NOT throwaway) GROUP BY player;

-- Guests who have logged in lately, whose last records may still be on their way.
CREATE TABLE usage_guests (
    guest   TEXT PRIMARY KEY,
    account TEXT NOT NULL
);

CREATE TABLE usage_games (
    number BIGINT PRIMARY KEY,
    id     TEXT NOT NULL UNIQUE,
    title  TEXT NOT NULL -- as it was at the last session
);

-- A row for each quarter of an hour in which a record began.
CREATE TABLE usage_quarters (
    number  BIGINT PRIMARY KEY,
    summary BYTEA -- NULL while it is outdated
);
CREATE INDEX usage_quarters_outdated ON usage_quarters (number) WHERE summary IS NULL;
