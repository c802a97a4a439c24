package api

import "time"

// Money is in fen, of which 100 are one yuan. The routes are in internal/billing/routes.go.

// BillingMode says who takes payments.
type BillingMode string

const (
	BillingOff      BillingMode = "off"
	BillingWallet   BillingMode = "wallet"
	BillingProvider BillingMode = "provider"
)

// PurchaseState is how far a purchase has come.
type PurchaseState string

const (
	// PurchasePending waits for the player.
	PurchasePending PurchaseState = "pending"
	// PurchaseConfirming waits for the provider's answer.
	PurchaseConfirming PurchaseState = "confirming"
	// PurchaseAwaitingPayment waits for the player to pay on the provider's page.
	PurchaseAwaitingPayment PurchaseState = "awaiting_payment"
	PurchasePaid            PurchaseState = "paid"
	PurchaseDeclined        PurchaseState = "declined"
	// PurchaseRefunding waits for the provider to return the money.
	PurchaseRefunding PurchaseState = "refunding"
	PurchaseRefunded  PurchaseState = "refunded"
)

// IsOpen reports whether the purchase is still to be paid or declined.
func (s PurchaseState) IsOpen() bool {
	return s == PurchasePending || s == PurchaseConfirming || s == PurchaseAwaitingPayment
}

// Purchase is one thing that a game offered to a player.
type Purchase struct {
	ID        string        `json:"id"`
	Game      string        `json:"game" doc:"The game's id."`
	GameTitle string        `json:"game_title" doc:"As it was at the time."`
	Kind      string        `json:"kind" enum:"registration,item"`
	Title     string        `json:"title" doc:"The game's own words, which may be empty."`
	Text      string        `json:"text" doc:"The game's own words, which may be empty."`
	PriceFen  int64         `json:"price_fen"`
	State     PurchaseState `json:"state" enum:"pending,confirming,awaiting_payment,paid,declined,refunding,refunded"`
	Reason    string        `json:"reason,omitempty" enum:"player,provider,expired,owned,undelivered,operator,late_payment,account_deleted" doc:"Why it was declined or refunded."`
	Method    BillingMode   `json:"method,omitempty" enum:"wallet,provider" doc:"Absent until the player confirms."`
	Delivered bool          `json:"delivered" doc:"Whether a stored save holds the goods. A registration is delivered once it is paid."`
	CreatedAt time.Time     `json:"created_at"`
	PaidAt    time.Time     `json:"paid_at,omitzero"`
}

// Checkout is a purchase with all that its player needs in order to decide.
type Checkout struct {
	Purchase
	Wallet      Wallet `json:"wallet"`
	Unavailable string `json:"unavailable,omitempty" enum:"billing_off,not_sold,guest,daily_limit,monthly_limit,insufficient_funds,in_debt" doc:"Why a pending purchase cannot be bought now."`
	PaymentURL  string `json:"payment_url,omitempty" doc:"The provider's page, while the state is awaiting_payment."`
	Message     string `json:"message,omitempty" doc:"The provider's own words on why it declined."`
}

// PurchasePath names a purchase.
type PurchasePath struct {
	ID string `path:"id"`
}

// PurchasePage is one page of a player's purchases.
type PurchasePage struct {
	Purchases []Purchase `json:"purchases" doc:"Newest first."`
	Paging
}

// Wallet is an account's money and limits.
type Wallet struct {
	BalanceFen      int64       `json:"balance_fen" doc:"Below 0 only if goods arrived after their price had been returned."`
	Billing         BillingMode `json:"billing" enum:"off,wallet,provider" doc:"Who takes payments on this server."`
	SpentTodayFen   int64       `json:"spent_today_fen"`
	SpentMonthFen   int64       `json:"spent_month_fen"`
	DailyLimitFen   int64       `json:"daily_limit_fen" doc:"0 is no limit."`
	MonthlyLimitFen int64       `json:"monthly_limit_fen" doc:"0 is no limit."`
}

// Credit is money that an operator puts into a wallet, or takes out of it.
type Credit struct {
	AmountFen int64  `json:"amount_fen" minimum:"1" maximum:"100000000"`
	Reference string `json:"reference" minLength:"1" maxLength:"200" doc:"For one account, the same reference counts once."`
}

// Redemption hands in a redeem code.
type Redemption struct {
	Code string `json:"code" maxLength:"100" doc:"Case, spaces and dashes do not matter."`
}

// Redeemed is a wallet after a code was handed in.
type Redeemed struct {
	AmountFen int64 `json:"amount_fen"`
	Wallet
}

// NewCodeBatch asks for redeem codes of one value.
type NewCodeBatch struct {
	Count     int    `json:"count" minimum:"1" maximum:"10000"`
	AmountFen int64  `json:"amount_fen" minimum:"1" maximum:"100000000"`
	Label     string `json:"label,omitempty" maxLength:"200"`
}

// CodeBatch is redeem codes that were made together. Its CSV has the codes.
type CodeBatch struct {
	ID        string    `json:"id"`
	Label     string    `json:"label"`
	AmountFen int64     `json:"amount_fen"`
	Count     int       `json:"count"`
	Redeemed  int       `json:"redeemed"`
	Revoked   bool      `json:"revoked"`
	CreatedAt time.Time `json:"created_at"`
}

// CodeBatchPage is one page of the batches.
type CodeBatchPage struct {
	Batches []CodeBatch `json:"batches" doc:"Newest first."`
	Paging
}

// Sale is a purchase as an operator sees it.
type Sale struct {
	Purchase
	Player     string `json:"player" doc:"The account's id."`
	PlayerName string `json:"player_name" doc:"Empty if the account has been deleted."`
}

// SalePage is one page of all players' purchases.
type SalePage struct {
	Purchases []Sale `json:"purchases" doc:"Newest first."`
	Paging
}

// Days is a span of the days by which billing counts.
type Days struct {
	From string `query:"from" format:"date" doc:"The first day, such as 2027-01-31."`
	To   string `query:"to" format:"date" doc:"The last day."`
}

// SaleQuery chooses purchases.
type SaleQuery struct {
	Days
	Game   string `query:"game"`
	Player string `query:"player" doc:"An account's id."`
}

// Revenue is what the games took in a span of days.
type Revenue struct {
	Billing BillingMode  `json:"billing" enum:"off,wallet,provider"`
	Rows    []RevenueRow `json:"rows" doc:"The newest day first."`
	RevenueSum
	WalletsFen    int64 `json:"wallets_fen" doc:"What all wallets hold now."`
	DebtsFen      int64 `json:"debts_fen" doc:"What wallets below 0 owe now."`
	RefundsDueFen int64 `json:"refunds_due_fen" doc:"What the provider has yet to return."`
}

// RevenueRow is one game on one day. A refund counts on the day on which it was made.
type RevenueRow struct {
	Day       string `json:"day" format:"date"`
	Game      string `json:"game"`
	GameTitle string `json:"game_title"`
	RevenueSum
}

// RevenueSum adds up payments and refunds.
type RevenueSum struct {
	Purchases   int64 `json:"purchases"`
	PaidFen     int64 `json:"paid_fen"`
	RefundedFen int64 `json:"refunded_fen"`
	NetFen      int64 `json:"net_fen"`
}
