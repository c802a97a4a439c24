-- The table of nodemgr/fleet. Times are Unix milliseconds.

-- +goose Up
-- A node has a row while it is to drain, or has unsent saves.
CREATE TABLE nodes (
    name           TEXT PRIMARY KEY,
    drain_by       TEXT NOT NULL DEFAULT '', -- 'operator' or 'autoscaler'; '' for no drain
    drain_operator TEXT NOT NULL DEFAULT '',
    drain_since    BIGINT NOT NULL DEFAULT 0,
    removed_at     BIGINT NOT NULL DEFAULT 0, -- when the autoscaler last asked its provider to end the node
    unsent         BIGINT NOT NULL DEFAULT 0
);

-- The drains that this recorded ended with the nodes' upgrade. The autoscaler decides on those nodes again.
DROP TABLE scale_ledger;
