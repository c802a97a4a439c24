-- What --https keeps. See internal/tlsconfig.

-- +goose Up
CREATE TABLE acme_keys (
    name TEXT PRIMARY KEY,
    pem  TEXT NOT NULL -- a private key, and its certificates if it has any
);
