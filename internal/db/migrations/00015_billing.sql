-- The tables of internal/billing. Money is in fen, and times are Unix milliseconds.
-- Purchases and the ledger refer to no other table, so that they outlive accounts and games.

-- +goose Up
CREATE TABLE purchases (
    id           TEXT PRIMARY KEY,
    player       TEXT NOT NULL,
    game         TEXT NOT NULL,
    charge_key   TEXT NOT NULL,
    game_title   TEXT NOT NULL,
    kind         TEXT NOT NULL,
    title        TEXT NOT NULL,
    description  TEXT NOT NULL,
    price        BIGINT NOT NULL CHECK (price > 0),
    created_at   BIGINT NOT NULL,
    state        TEXT NOT NULL,
    reason       TEXT NOT NULL DEFAULT '',
    method       TEXT NOT NULL DEFAULT '',
    confirmed_at BIGINT NOT NULL DEFAULT 0,
    paid_at      BIGINT NOT NULL DEFAULT 0,
    delivered    BOOLEAN NOT NULL DEFAULT FALSE,
    delivered_at BIGINT NOT NULL DEFAULT 0, -- the time of the first save that held an item
    heard_by     BIGINT NOT NULL DEFAULT 0, -- the last lease that was told "paid"
    payment      TEXT NOT NULL DEFAULT '',  -- how things stand at the provider
    ask_at       BIGINT NOT NULL DEFAULT 0, -- when to ask the provider next, or 0
    payment_url  TEXT NOT NULL DEFAULT '',
    message      TEXT NOT NULL DEFAULT '',
    UNIQUE (player, game, charge_key)
);
CREATE UNIQUE INDEX purchases_owned ON purchases (player, game) WHERE kind = 'registration' AND state = 'paid';
CREATE INDEX purchases_by_time ON purchases (confirmed_at);
CREATE INDEX purchases_undelivered ON purchases (paid_at) WHERE state = 'paid' AND NOT delivered;
CREATE INDEX purchases_to_ask ON purchases (ask_at) WHERE ask_at > 0;

-- Each row moves money from one book to another. None is ever changed or deleted.
CREATE TABLE ledger (
    id         TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL,
    kind       TEXT NOT NULL,
    player     TEXT NOT NULL,
    reference  TEXT NOT NULL, -- a purchase's id, a redeem code, or the operator's own
    from_book  TEXT NOT NULL,
    to_book    TEXT NOT NULL,
    amount     BIGINT NOT NULL CHECK (amount > 0)
);
CREATE UNIQUE INDEX ledger_once ON ledger (player, kind, reference) WHERE kind IN ('credit', 'debit', 'redeem', 'payment');
CREATE INDEX ledger_by_player ON ledger (player);
CREATE INDEX ledger_by_time ON ledger (created_at);

CREATE TABLE code_batches (
    id         TEXT PRIMARY KEY,
    label      TEXT NOT NULL,
    amount     BIGINT NOT NULL,
    revoked    BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE redeem_codes (
    code        TEXT PRIMARY KEY,
    batch       TEXT NOT NULL REFERENCES code_batches,
    player      TEXT NOT NULL DEFAULT '', -- who redeemed it
    redeemed_at BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX redeem_codes_by_batch ON redeem_codes (batch);

-- When a player first played a game. Its calendar counts from then, so this outlasts the saves.
CREATE TABLE first_plays (
    player    TEXT NOT NULL,
    game      TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
    played_at BIGINT NOT NULL,
    PRIMARY KEY (player, game)
);
CREATE INDEX first_plays_by_game ON first_plays (game);
INSERT INTO first_plays SELECT player, game, played_at FROM saves;

-- The key of the charge at which the game stands, if it does.
ALTER TABLE save_snapshots ADD COLUMN charge_key TEXT NOT NULL DEFAULT '';
