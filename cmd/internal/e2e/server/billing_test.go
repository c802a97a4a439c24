package server

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/proto/api"
)

func TestAdminFillsAWallet(t *testing.T) {
	t.Parallel()
	s := e2e.AdminShell{T: t, Server: e2e.StartServe(t, append([]string{"--billing", "wallet"}, e2e.TokenFlags...)...)}
	ann := e2e.NewCaller(t, s.Server.URL, "")
	id := ann.Enter("signup", "ann")
	for range 2 {
		s.Wants([]string{"billing", "credit", id, "1000", "--reference", "order 1"}, "balance 1000 fen")
	}
	s.Wants([]string{"billing", "debit", id, "300", "--reference", "a mistake"}, "balance 700 fen")
	s.Fails("holds only 700", "billing", "debit", id, "701", "--reference", "too much")

	batch := e2e.AdminJSON[api.CodeBatch](s, "billing", "codes", "create", "--count", "3", "--fen", "50")
	exported, err := e2e.Run(t, s.Args([]string{"billing", "codes", "export", batch.ID})...)
	codes := regexp.MustCompile(`(?m)^[A-Z2-9-]{19}`).FindAllString(exported, -1)
	if err != nil || len(codes) != 3 {
		t.Fatalf("exported %q: %v", exported, err)
	}
	ann.Must(http.MethodPost, "/api/v1/me/wallet/redeem", api.Redemption{Code: codes[0]})
	s.Wants([]string{"billing", "codes", "revoke", batch.ID}, "redeemed 1", "revoked true")
	s.Wants([]string{"billing", "codes"}, batch.ID, "50 3 1 true")
	s.Wants([]string{"billing", "wallet", id}, "balance 750 fen")
	s.Wants([]string{"billing", "revenue"}, "wallets hold 750")
	s.Wants([]string{"billing", "purchases"}, "no purchases")
	s.Fails("no such purchase", "billing", "refund", "none")

	ann.Must(http.MethodPost, "/api/v1/me/delete", map[string]string{"password": e2e.Password})
	s.Wants([]string{"billing", "export", "ledger"}, "order 1,operator,wallet,1000", "wallet,forfeited,750")
}

func TestBadBillingFlagsAreNamed(t *testing.T) {
	t.Parallel()
	for flags, cause := range map[string]string{
		"--billing wallets":            "off, wallet, or",
		"--billing http://127.0.0.1:1": "--billing-secret",
		"--sms-tariff 1066":            "--sms-tariff",
		"--billing-utc-offset 15":      "from -12 to 14",
	} {
		_, err := e2e.Run(t, append([]string{"control", "--listen", "127.0.0.1:0", "--data", t.TempDir()}, strings.Fields(flags)...)...)
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", flags, err, cause)
		}
	}
}
