-- The table of internal/grant.

-- +goose Up
-- It has one row, once a server has started.
CREATE TABLE grant_key (
    id     BIGINT PRIMARY KEY,
    secret BYTEA NOT NULL
);
