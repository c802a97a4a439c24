package main

import (
	"strings"
	"testing"
)

func TestCompletionFollowsTheCommands(t *testing.T) {
	for line, want := range map[string]string{
		"co":                            "control completion",
		"ag":                            "",
		"play --tr":                     "--transport",
		"play --transport ":             "auto direct relay websocket",
		"play --transport = r":          "relay",
		"play --json --game serve --js": "--json",
		"serve --no-gu":                 "--no-guests",
		"serve --games ":                "",
		"admin --server games tok":      "tokens",
		"completion z":                  "zsh",
		"--he":                          "--help",
	} {
		out, err := output(t.Context(), append([]string{"complete"}, strings.Split(line, " ")...)...)
		if got := strings.Join(strings.Fields(out), " "); err != nil || got != want {
			t.Errorf("%q gave %q, %v", line, got, err)
		}
	}
}
