package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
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

func TestTimesAndCountsOutOfRangeAreRefusedByName(t *testing.T) {
	for line, want := range map[string]string{
		"serve --idle=-1s":                        "--idle must be above 0",
		"serve --hold=0":                          "--hold must be above 0",
		"serve --seats=-1":                        "--seats must not be below 0",
		"serve --seats=10001":                     "--seats must be from 1 to 10000",
		"control --scale-settle=-1s":              "--scale-settle must not be below 0",
		"node --server=a --snapshot-every=-1s":    "--snapshot-every must not be below 0",
		"node --server=a --hung-after=0":          "--hung-after must be above 0",
		"play --server=a --game=b --patience=-1s": "--patience must not be below 0",
		"node --server=a --snapshot-every=0":      "<nil>",
		"serve --log-level=debug":                 "<nil>",
	} {
		if _, _, err := parse(t.Context(), strings.Fields(line), console{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v, want %s", line, err, want)
		}
	}
}
