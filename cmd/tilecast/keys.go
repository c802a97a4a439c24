package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/textfile"
)

const maxKeysBytes = 4 << 20

var seededScripts = map[string]func(uint64) keyscript.Script{"random": keyscript.Random, "explore": keyscript.Explore}

// loadKeys takes the value of --keys: "random:SEED", "explore:SEED" or the path of a file.
func loadKeys(value string) (keyscript.Script, error) {
	if kind, digits, ok := strings.Cut(value, ":"); ok && seededScripts[kind] != nil {
		seed, err := strconv.ParseUint(digits, 10, 64)
		if err != nil {
			return keyscript.Script{}, fmt.Errorf("--keys: the seed in %q is not a whole number; try random:1", value)
		}
		return seededScripts[kind](seed), nil
	}
	text, err := textfile.Read(value, maxKeysBytes)
	if err != nil {
		return keyscript.Script{}, fmt.Errorf("--keys: %w; give random:SEED or a file", err)
	}
	script, err := keyscript.Parse(text)
	if err != nil {
		return keyscript.Script{}, fmt.Errorf("--keys: %s: %w", value, err)
	}
	return script, nil
}
