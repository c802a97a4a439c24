package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/db"
)

// output runs a command in this process. The end-to-end tests are in cmd/internal/e2e.
func output(ctx context.Context, args ...string) (string, error) {
	var out bytes.Buffer
	err := execute(ctx, args, console{&out, io.Discard})
	return out.String(), err
}

func TestCheckReportsNothingOnceInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if out, err := output(ctx, "check", "../../emuagent/mrp/demo/demo.mrp"); !errors.Is(err, context.Canceled) || out != "" {
		t.Errorf("printed %q with error %v", out, err)
	}
}

func TestVersion(t *testing.T) {
	out, err := output(t.Context(), "version", "--json")
	var report versionReport
	if err := errors.Join(err, json.Unmarshal([]byte(out), &report)); err != nil || report.Version == "" || report.Schema != db.NewestSchema() {
		t.Errorf("printed %q with error %v", out, err)
	}
	if text, err := output(t.Context(), "version"); !strings.HasPrefix(text, "tilecast "+report.Version+" (go") {
		t.Errorf("printed %q with error %v", text, err)
	}
}
