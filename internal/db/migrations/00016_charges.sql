-- How a version charges. See catalog/charges.go.

-- +goose Up
-- JSON: api.GameCharges. It is empty until a trial has looked, so the MRP games that are stored are tried again.
ALTER TABLE game_versions ADD COLUMN charges TEXT NOT NULL DEFAULT '';
UPDATE game_versions SET charges = '{}' WHERE kind <> 'mrp' AND verdict <> '';
