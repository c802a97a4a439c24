-- The table of catalog/nodes. A game with no row goes to every node.

-- +goose Up
CREATE TABLE assignments (
    game       TEXT PRIMARY KEY REFERENCES games ON DELETE CASCADE,
    nodes      TEXT NOT NULL, -- names, one a line
    labels     TEXT NOT NULL, -- KEY=VALUE, one a line
    updated_at BIGINT NOT NULL -- Unix milliseconds; rises with every change
);
