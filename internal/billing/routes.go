package billing

import (
	"net/http"

	"github.com/tilecast/tilecast/internal/httpapi"
)

// ProviderRoutes adds the route that the provider calls. Its signature is its only guard.
func (s *Service) ProviderRoutes(r httpapi.Router) {
	httpapi.Act(r, httpapi.Op{
		Route: "POST /api/v1/billing/webhook", ID: "updatePayment", Summary: "Say what has become of a payment", Consumes: "*/*",
		Description: "For the service of --billing URL. The body is the JSON of a payment.updated, signed by Standard Webhooks. " +
			"Errors: bad_signature (401), unknown_purchase (404).",
	}, s.receiveUpdate)
}

// PlayerRoutes adds the routes by which players reach their own wallet and purchases.
func (s *Service) PlayerRoutes(r httpapi.Router) {
	const one = "/api/v1/me/purchases/{id}"
	httpapi.Handle(r, httpapi.Op{Route: "GET /api/v1/me/wallet", ID: "getWallet", Summary: "Get the caller's balance and limits"}, s.getOwnWallet)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST /api/v1/me/wallet/redeem", ID: "redeemCode", Summary: "Put a redeem code's value into the wallet",
		Description: "Errors: unknown_code (404), code_used, guest and cannot_buy (409), rate_limited (429).",
	}, s.redeem)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET /api/v1/me/purchases", ID: "listPurchases", Summary: "List the purchases that the caller confirmed, newest first",
	}, s.listOwn)
	httpapi.Handle(r, httpapi.Op{
		Route: "GET " + one, ID: "getPurchase", Summary: "Get a purchase, and whether it can be bought", Description: "Errors: unknown_purchase (404).",
	}, s.getCheckout)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + one + "/confirm", ID: "confirmPurchase", Summary: "Buy",
		Description: "It changes only a pending purchase, so it is safe to repeat. Errors: unknown_purchase (404), cannot_buy (409).",
	}, s.confirm)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + one + "/decline", ID: "declinePurchase", Summary: "Say no to a purchase",
		Description: "A payment that came first wins: see the state in the answer. Errors: unknown_purchase (404).",
	}, s.decline)
}

// AdminRoutes adds the operators' routes.
func (s *Service) AdminRoutes(r httpapi.Router) {
	const admin, csv = "/api/v1/admin", "text/csv"
	httpapi.Handle(r, httpapi.Op{Route: "GET " + admin + "/users/{id}/wallet", ID: "getUserWallet", Summary: "Get an account's wallet"}, s.getWallet)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + admin + "/users/{id}/credits", ID: "creditWallet", Summary: "Put money into an account's wallet",
		Description: "The same reference counts once. Errors: guest, and conflict for a reference with another amount (409).",
	}, s.credit)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + admin + "/users/{id}/debits", ID: "debitWallet", Summary: "Take money out of an account's wallet",
		Description: "The same reference counts once. Errors: conflict (409), also for more than the wallet holds.",
	}, s.debit)

	httpapi.Handle(r, httpapi.Op{Route: "GET " + admin + "/purchases", ID: "listSales", Summary: "List confirmed purchases, newest first"}, s.listSales)
	httpapi.Raw(r, httpapi.Op{
		Route: "GET " + admin + "/purchases.csv", ID: "exportSales", Summary: "Download confirmed purchases", Produces: csv,
	}, s.exportSales)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + admin + "/purchases/{id}/refund", ID: "refundSale", Summary: "Return a purchase's price",
		Description: "It is safe to repeat. Errors: unknown_purchase (404), and conflict for one that was not paid (409).",
	}, s.refundSale)
	httpapi.Handle(r, httpapi.Op{Route: "GET " + admin + "/revenue", ID: "getRevenue", Summary: "Get the revenue by day and game"}, s.getRevenue)
	httpapi.Raw(r, httpapi.Op{
		Route: "GET " + admin + "/revenue.csv", ID: "exportRevenue", Summary: "Download the revenue by day and game", Produces: csv,
	}, s.exportRevenue)
	httpapi.Raw(r, httpapi.Op{
		Route: "GET " + admin + "/ledger.csv", ID: "exportLedger", Summary: "Download every movement of money", Produces: csv,
	}, s.exportLedger)

	const batches = admin + "/code-batches"
	httpapi.Handle(r, httpapi.Op{Route: "GET " + batches, ID: "listCodeBatches", Summary: "List batches of redeem codes, newest first"}, s.listBatches)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + batches, ID: "createCodeBatch", Summary: "Make a batch of redeem codes", Status: http.StatusCreated,
	}, s.createBatch)
	httpapi.Raw(r, httpapi.Op{Route: "GET " + batches + "/{id}/codes.csv", ID: "exportCodes", Summary: "Download a batch's codes", Produces: csv}, s.exportCodes)
	httpapi.Handle(r, httpapi.Op{
		Route: "POST " + batches + "/{id}/revoke", ID: "revokeCodeBatch", Summary: "Void those of a batch's codes that are unused",
	}, s.revokeBatch)
}
