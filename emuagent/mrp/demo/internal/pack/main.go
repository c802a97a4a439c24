// Command pack compiles a game's assets, and joins them with its code into an MRP package.
//
//	pack SOURCE_DIR CODE.ext OUTPUT.mrp
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: pack SOURCE_DIR CODE.ext OUTPUT.mrp")
	}
	if err := run(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal("pack: ", err)
	}
}

func run(dir, codePath, output string) error {
	manifestPath := filepath.Join(dir, "game.json")
	text, err := os.ReadFile(manifestPath)
	if err != nil {
		return err
	}
	game := manifest{Version: 1, Code: "cfunction.ext"}
	if err := json.Unmarshal(text, &game); err != nil {
		return fmt.Errorf("%s: %w", manifestPath, err)
	}
	code, err := os.ReadFile(codePath)
	if err != nil {
		return err
	}
	assets, err := compileAssets(filepath.Join(dir, "assets"))
	if err != nil {
		return err
	}
	file, err := container(filepath.Base(output), game, append([]member{{game.Code, code}}, assets...))
	if err != nil {
		return err
	}
	return os.WriteFile(output, file, 0o644)
}

// compileAssets goes in name order. All .art files share the colours defined so far.
func compileAssets(dir string) ([]member, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	var members []member
	colours := palette{}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		compiled, err := compile(entry.Name(), source, colours)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		members = append(members, compiled...)
	}
	return members, nil
}

func compile(name string, source []byte, colours palette) ([]member, error) {
	kind := filepath.Ext(name)
	stem := strings.TrimSuffix(name, kind)
	switch kind {
	case ".art":
		return compileArt(string(source), colours)
	case ".song":
		midi, err := compileSong(string(source))
		return []member{{stem + ".mid", midi}}, err
	case ".sfx":
		wav, err := compileEffect(string(source))
		return []member{{stem + ".wav", wav}}, err
	default:
		return []member{{name, source}}, nil
	}
}
