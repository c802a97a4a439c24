package billing

import (
	"database/sql"
	"errors"

	"github.com/google/uuid"

	"github.com/tilecast/tilecast/internal/access"
)

// book is somewhere that money can be. Every entry takes from one what it gives to another, so together they hold 0.
type book string

const (
	// walletBook is that of the entry's player. A balance is the sum of its entries, and is stored nowhere else.
	walletBook book = "wallet"
	salesBook  book = "sales"
	// refundsDueBook holds what the provider has yet to return.
	refundsDueBook book = "refunds_due"
	// forfeitedBook holds what was in the wallets of deleted accounts.
	forfeitedBook book = "forfeited"

	// Money comes in through these three.
	operatorBook book = "operator"
	codesBook    book = "codes"
	providerBook book = "provider"
)

// entry moves money. Its kinds are listed in docs/billing.md.
type entry struct {
	kind, player, reference string
	from, to                book
	amount                  int64
}

// newID returns ids that rise, and so keep the order of rows within a millisecond.
func newID() string { return uuid.Must(uuid.NewV7()).String() }

func (b books) post(e entry) error {
	return b.exec(`INSERT INTO ledger (id, created_at, kind, player, reference, from_book, to_book, amount) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		newID(), b.now.UnixMilli(), e.kind, e.player, e.reference, e.from, e.to, e.amount)
}

// sumOf is the SQL for what some entries leave in a book.
func sumOf(in book) string {
	name := "'" + string(in) + "'"
	return `CAST(coalesce(sum(CASE WHEN to_book = ` + name + ` THEN amount WHEN from_book = ` + name + ` THEN -amount END), 0) AS BIGINT)`
}

func (b books) balance(player string) (fen int64, err error) {
	err = b.row(`SELECT `+sumOf(walletBook)+` FROM ledger WHERE player = $1`, player).Scan(&fen)
	return fen, err
}

// role is Anonymous for an account that does not exist.
func (b books) role(player string) (role access.Role, err error) {
	err = b.row(`SELECT role FROM accounts WHERE id = $1`, player).Scan(&role)
	if errors.Is(err, sql.ErrNoRows) {
		return access.Anonymous, nil
	}
	return role, err
}

// forfeitIfDeleted empties the wallet of an account that is gone.
func (b books) forfeitIfDeleted(player string) error {
	role, err := b.role(player)
	if err != nil || role != access.Anonymous {
		return err
	}
	switch fen, err := b.balance(player); {
	case err != nil, fen == 0:
		return err
	case fen < 0:
		return b.post(entry{"forfeit", player, "", forfeitedBook, walletBook, -fen})
	default:
		return b.post(entry{"forfeit", player, "", walletBook, forfeitedBook, fen})
	}
}
