// Provider runs the example billing service, with the secret in TILECAST_BILLING_SECRET. See docs/billing.md.
package main

import (
	"log"
	"net/http"
	"time"

	"github.com/alecthomas/kong"

	"github.com/tilecast/tilecast/internal/billing/example"
)

func main() {
	var flags struct {
		Listen   string       `default:"127.0.0.1:8090" help:"Where to take requests."`
		Tilecast string       `default:"http://127.0.0.1:8080" help:"The server to tell about payments."`
		Mode     example.Mode `default:"page" enum:"approve,decline,page,hang,twice" help:"How to treat payments: ${enum}."`
		Secret   string       `required:"" env:"TILECAST_BILLING_SECRET" help:"The same as the server's --billing-secret."`
	}
	kong.Parse(&flags)
	service, err := example.New(flags.Secret)
	if err != nil {
		log.Fatal(err)
	}
	service.SetMode(flags.Mode)
	service.SetTilecast(flags.Tilecast)
	server := &http.Server{Addr: flags.Listen, Handler: service, ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
