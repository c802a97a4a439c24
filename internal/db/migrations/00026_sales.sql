-- Indexes for the views of sales, in internal/billing.

-- +goose Up
-- A balance, and the sum of all wallets, come from this index alone.
DROP INDEX ledger_by_player;
CREATE INDEX ledger_by_player ON ledger (player, from_book, to_book, amount);
CREATE INDEX purchases_by_game ON purchases (game, confirmed_at);
