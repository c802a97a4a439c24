package admin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/tilecast/tilecast/internal/terminal"
	"github.com/tilecast/tilecast/proto/api"
)

type billingCommands struct {
	Wallet    walletCommand    `cmd:"" help:"Show an account's wallet."`
	Credit    creditCommand    `cmd:"" help:"Put money into a wallet."`
	Debit     debitCommand     `cmd:"" help:"Take money out of a wallet."`
	Codes     codesCommands    `cmd:"" help:"Make, export and revoke redeem codes."`
	Purchases purchasesCommand `cmd:"" help:"List purchases, newest first."`
	Refund    refundCommand    `cmd:"" help:"Return a purchase's price."`
	Revenue   revenueCommand   `cmd:"" help:"Show the revenue by day and game."`
	Export    exportCommand    `cmd:"" help:"Print the purchases, the revenue or the ledger as CSV."`
}

// download prints an answer as it comes.
func (a *Client) download(path string) error {
	response, err := a.API.Send(a.Context, http.MethodGet, "/api/v1/admin"+path, nil, nil)
	if err != nil {
		return explain(err)
	}
	defer response.Body.Close()
	_, err = io.Copy(a.Out, response.Body)
	return err
}

func fen(amount int64) string { return fmt.Sprint(amount, " fen") }

func walletFields(w api.Wallet) [][]string {
	return [][]string{{"balance", fen(w.BalanceFen)}, {"spent today", fen(w.SpentTodayFen)}, {"this month", fen(w.SpentMonthFen)}}
}

type walletCommand struct{ userArgument }

func (c walletCommand) Run(a *Client) error {
	return showOf(a, c.userArgument, walletFields, http.MethodGet, "/wallet", nil)
}

type amountArguments struct {
	userArgument
	Fen       int64  `arg:"" help:"The amount. 100 fen are one yuan."`
	Reference string `required:"" placeholder:"TEXT" help:"Your own name for it, such as an order's number. The same one counts once."`
}

func (c amountArguments) post(a *Client, list string) error {
	return showOf(a, c.userArgument, walletFields, http.MethodPost, list, api.Credit{AmountFen: c.Fen, Reference: c.Reference})
}

type creditCommand struct{ amountArguments }

func (c creditCommand) Run(a *Client) error { return c.post(a, "/credits") }

type debitCommand struct{ amountArguments }

func (c debitCommand) Run(a *Client) error { return c.post(a, "/debits") }

type codesCommands struct {
	List   listBatchesCommand `cmd:"" default:"withargs" help:"List the batches, newest first."`
	Create createBatchCommand `cmd:"" help:"Make a batch of codes."`
	Export exportCodesCommand `cmd:"" help:"Print a batch's codes as CSV."`
	Revoke revokeBatchCommand `cmd:"" help:"Void a batch's unused codes."`
}

func batchFields(b api.CodeBatch) [][]string {
	return [][]string{
		{"id", b.ID}, {"label", b.Label}, {"each", fen(b.AmountFen)}, {"codes", fmt.Sprint(b.Count)},
		{"redeemed", fmt.Sprint(b.Redeemed)}, {"revoked", fmt.Sprint(b.Revoked)},
	}
}

type listBatchesCommand struct{}

func (listBatchesCommand) Run(a *Client) error {
	return listing[api.CodeBatch]{
		path: "/code-batches", key: "batches", heading: []string{"ID", "CREATED", "FEN", "CODES", "REDEEMED", "REVOKED", "LABEL"},
		row: func(b api.CodeBatch) []string {
			return []string{b.ID, localTime(b.CreatedAt), fmt.Sprint(b.AmountFen), fmt.Sprint(b.Count), fmt.Sprint(b.Redeemed), fmt.Sprint(b.Revoked), b.Label}
		},
	}.show(a)
}

type createBatchCommand struct {
	Count int    `required:"" placeholder:"N" help:"How many codes."`
	Fen   int64  `required:"" placeholder:"FEN" help:"The value of each."`
	Label string `placeholder:"TEXT" help:"What they are for."`
}

func (c createBatchCommand) Run(a *Client) error {
	return show(a, batchFields, http.MethodPost, "/code-batches", api.NewCodeBatch{Count: c.Count, AmountFen: c.Fen, Label: c.Label})
}

type batchArgument struct {
	ID string `arg:"" help:"The batch's id, as in the list."`
}

type exportCodesCommand struct{ batchArgument }

func (c exportCodesCommand) Run(a *Client) error {
	return a.download(adminPath("code-batches", c.ID) + "/codes.csv")
}

type revokeBatchCommand struct{ batchArgument }

func (c revokeBatchCommand) Run(a *Client) error {
	return show(a, batchFields, http.MethodPost, adminPath("code-batches", c.ID)+"/revoke", nil)
}

type daysFlags struct {
	From string `placeholder:"DATE" help:"The first day, such as 2027-01-31."`
	To   string `placeholder:"DATE" help:"The last day."`
}

func (f daysFlags) query() url.Values { return url.Values{"from": {f.From}, "to": {f.To}} }

type purchasesCommand struct {
	daysFlags
	Game   string `placeholder:"ID" help:"Only in this game."`
	Player string `placeholder:"USER" help:"Only by this account, by its name or id."`
	Limit  uint32 `placeholder:"N" default:"100" help:"Show at most this many. 0 is all."`
}

func (c purchasesCommand) Run(a *Client) error {
	player, err := a.userID(c.Player)
	if err != nil {
		return err
	}
	query := c.query()
	query.Set("game", c.Game)
	query.Set("player", player)
	return listing[api.Sale]{
		path: "/purchases", query: query, key: "purchases", limit: c.Limit, heading: []string{"ID", "TIME", "PLAYER", "GAME", "KIND", "FEN", "STATE"},
		row: func(s api.Sale) []string {
			return []string{s.ID, localTime(s.CreatedAt), cmp.Or(s.PlayerName, s.Player), s.GameTitle, s.Kind, fmt.Sprint(s.PriceFen), string(s.State)}
		},
	}.show(a)
}

type refundCommand struct {
	ID string `arg:"" help:"The purchase's id, as in the list."`
}

func (c refundCommand) Run(a *Client) error {
	fields := func(s api.Sale) [][]string {
		return [][]string{{"id", s.ID}, {"player", cmp.Or(s.PlayerName, s.Player)}, {"game", s.GameTitle}, {"price", fen(s.PriceFen)}, {"state", string(s.State)}}
	}
	return show(a, fields, http.MethodPost, adminPath("purchases", c.ID)+"/refund", nil)
}

type revenueCommand struct{ daysFlags }

func (c revenueCommand) Run(a *Client) error {
	answer, err := a.call(http.MethodGet, "/revenue?"+c.query().Encode(), nil)
	if err != nil {
		return err
	}
	var revenue api.Revenue
	if err := json.Unmarshal(answer, &revenue); err != nil {
		return err
	}
	rows := [][]string{{"DAY", "GAME", "PURCHASES", "PAID", "REFUNDED", "NET"}}
	for _, r := range append(revenue.Rows, api.RevenueRow{Day: "all", RevenueSum: revenue.RevenueSum}) {
		rows = append(rows, []string{r.Day, r.GameTitle, fmt.Sprint(r.Purchases), fmt.Sprint(r.PaidFen), fmt.Sprint(r.RefundedFen), fmt.Sprint(r.NetFen)})
	}
	return a.print(answer, terminal.Table(rows)+fmt.Sprintf("in fen; wallets hold %d and owe %d, and the billing service has %d to return\n",
		revenue.WalletsFen, revenue.DebtsFen, revenue.RefundsDueFen))
}

type exportCommand struct {
	What string `arg:"" enum:"purchases,revenue,ledger" help:"purchases, revenue or ledger."`
	daysFlags
}

func (c exportCommand) Run(a *Client) error {
	return a.download("/" + c.What + ".csv?" + c.query().Encode())
}
