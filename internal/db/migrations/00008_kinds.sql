-- What runs a version, so that pages can tell without its package. All that were stored before are MRP games.

-- +goose Up
ALTER TABLE game_versions ADD COLUMN kind TEXT NOT NULL DEFAULT 'mrp';
