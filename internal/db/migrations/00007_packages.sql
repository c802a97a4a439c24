-- The table of catalog/blob, for replicas that are given no other package store.

-- +goose Up
CREATE TABLE blobs (
    name TEXT PRIMARY KEY, -- the digest of the data
    data BYTEA NOT NULL
);
