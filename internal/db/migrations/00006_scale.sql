-- The tables of signaling/scale. Times are Unix milliseconds.

-- +goose Up
-- One row: what a leader has begun, for the next to finish.
CREATE TABLE scale_ledger (
    id     BIGINT PRIMARY KEY,
    owner  TEXT NOT NULL, -- random, and new for each term; only the owner may write
    ledger TEXT NOT NULL  -- JSON, with a version
);

CREATE TABLE scale_decisions (
    id         BIGINT PRIMARY KEY,
    decided_at BIGINT NOT NULL,
    action     TEXT NOT NULL,
    nodes      TEXT NOT NULL, -- JSON: a list of names
    size_from  BIGINT NOT NULL,
    size_to    BIGINT NOT NULL,
    reason     TEXT NOT NULL,
    failure    TEXT NOT NULL
);
