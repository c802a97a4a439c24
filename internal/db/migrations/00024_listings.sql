-- What the files beside a game last said of it, in catalog.

-- +goose Up
ALTER TABLE games ADD COLUMN listed TEXT NOT NULL DEFAULT ''; -- JSON, or empty
