package main

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

type file struct {
	name string
	data []byte
	mode fs.FileMode
}

// shipped are the files and folders of the checkout that go beside the program.
var shipped = []string{
	"README.md", "CHANGELOG.md", "LICENSE", "NOTICE", "docs", "deploy", "emuagent/mrp/internal/font/LICENSES.txt",
	"emuagent/sdk/c", "proto/ctlpb/ctl.proto", "proto/emupb/emu.proto", "proto/playpb/play.proto",
}

func companions(ctx context.Context, info *buildinfo.BuildInfo) ([]file, error) {
	licences, err := linkedLicences(ctx, info)
	if err != nil {
		return nil, err
	}
	files, err := readShipped(os.DirFS("."), shipped)
	return append(files, file{"THIRD-PARTY-LICENSES.txt", licences, 0o644}), err
}

// readShipped passes over hidden files, such as the deploy/.env in which Compose keeps its secrets.
func readShipped(checkout fs.FS, roots []string) (files []file, err error) {
	for _, root := range roots {
		err := fs.WalkDir(checkout, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.Contains(name, "/.") || strings.HasSuffix(name, ".go") {
				return err
			}
			data, err := fs.ReadFile(checkout, name)
			files = append(files, file{name, data, 0o644})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// linkedLicences has the texts that must go with a copy of the libraries in the program.
func linkedLicences(ctx context.Context, info *buildinfo.BuildInfo) ([]byte, error) {
	args := []string{"list", "-m", "-f", "{{.Path}} {{.Dir}}"}
	for _, module := range info.Deps {
		args = append(args, module.Path)
	}
	modules, err := exec.CommandContext(ctx, "go", args...).Output()
	if err != nil {
		return nil, fmt.Errorf("listing modules: %w", err)
	}
	var texts bytes.Buffer
	for line := range strings.Lines(string(modules)) {
		module, folder, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		before := texts.Len()
		for _, entry := range entries {
			if entry.IsDir() || !licenceName.MatchString(entry.Name()) {
				continue
			}
			text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(&texts, "==== %s: %s\n\n%s\n", module, entry.Name(), text)
		}
		if texts.Len() == before {
			return nil, fmt.Errorf("%s has no licence file", module)
		}
	}
	return texts.Bytes(), nil
}
