-- The table of internal/replica.

-- +goose Up
-- It has one row, once a replica has started.
CREATE TABLE leadership (
    id      BIGINT PRIMARY KEY,
    secret  TEXT NOT NULL,  -- by which replicas know one another
    leader  TEXT NOT NULL,  -- a random id, or empty for none
    address TEXT NOT NULL,  -- where the other replicas reach the leader
    beat    BIGINT NOT NULL -- rises for as long as the leader lives
);
