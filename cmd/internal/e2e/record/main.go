// Record stores what a release leaves behind, as fixtures that every later release must open.
//
//	go run ./cmd/internal/e2e/record PROGRAM NAME
//
// PROGRAM is the release's binary, and NAME the new folder for its fixtures, such as schema-8.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: record PROGRAM NAME")
	}
	folder := filepath.Join(e2e.InRepository(e2e.ReleasesFolder), os.Args[2])
	if err := errors.Join(os.Setenv(e2e.ProgramVariable, os.Args[1]), os.Mkdir(folder, 0o755)); err != nil {
		log.Fatal(err)
	}
	// The harness needs a test to run in.
	testing.Main(func(_, _ string) (bool, error) { return true, nil }, []testing.InternalTest{{Name: "record", F: func(t *testing.T) {
		recordData(t, folder)
		recordBackup(t, folder)
	}}}, nil, nil)
}
