-- The operator's brand. See catalog/brand.

-- +goose Up
-- It has one row once anything was set. An empty value stands for tilecast's own.
CREATE TABLE brand (
    id       BIGINT PRIMARY KEY CHECK (id = 1),
    name     TEXT NOT NULL DEFAULT '',
    color    TEXT NOT NULL DEFAULT '',
    links    TEXT NOT NULL DEFAULT '[]', -- JSON: a list of api.FooterLink
    logo_tag TEXT NOT NULL DEFAULT '',
    logo     BYTEA
);
