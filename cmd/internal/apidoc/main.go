// Apidoc prints the OpenAPI document of the real router, from which `make generate` derives the pages' types.
package main

import (
	"context"
	"log"
	"log/slog"
	"os"

	"github.com/tilecast/tilecast/cmd/internal/control"
	"github.com/tilecast/tilecast/cmd/internal/storage"
	"github.com/tilecast/tilecast/emuagent/runtimes"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	data, err := os.MkdirTemp("", "apidoc")
	if err != nil {
		return err
	}
	defer os.RemoveAll(data)
	games, err := runtimes.New(runtimes.Config{})
	if err != nil {
		return err
	}
	server, err := control.Start(context.Background(), control.Config{
		Listen: "127.0.0.1:0", Storage: storage.Config{Data: data}, Runtimes: games, Log: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return err
	}
	defer server.Stop()
	document, err := server.Router.Document()
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(document)
	return err
}
