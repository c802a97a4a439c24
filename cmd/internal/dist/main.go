// Dist builds the release archives and their checksums. Run it from the top of the checkout:
//
//	dist FOLDER [OS/ARCH ...]
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

var allPlatforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errors.New("name the folder for the archives")
	}
	out, platforms := args[0], args[1:]
	if len(platforms) == 0 {
		platforms = allPlatforms
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, platform := range platforms {
		name, archive, err := release(ctx, platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}

func release(ctx context.Context, platform string) (name string, archive []byte, err error) {
	system, arch, _ := strings.Cut(platform, "/")
	program, err := build(ctx, system, arch)
	if err != nil {
		return "", nil, err
	}
	info, err := buildinfo.Read(bytes.NewReader(program))
	if err != nil {
		return "", nil, err
	}
	files, err := companions(ctx, info)
	if err != nil {
		return "", nil, err
	}
	folder := fmt.Sprintf("tilecast-%s-%s-%s", strings.Trim(info.Main.Version, "()"), system, arch)
	if system == "windows" {
		archive, err = zipOf(folder, append(files, file{"tilecast.exe", program, 0o755}), commitTime(info))
		return folder + ".zip", archive, err
	}
	archive, err = tarOf(folder, append(files, file{"tilecast", program, 0o755}), commitTime(info))
	return folder + ".tar.gz", archive, err
}

func build(ctx context.Context, system, arch string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "tilecast-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	program := filepath.Join(scratch, "tilecast")
	command := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", program, "./cmd/tilecast")
	command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := command.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(program)
}

// commitTime dates every file, so that one commit always gives the same archive.
func commitTime(info *buildinfo.BuildInfo) time.Time {
	for _, setting := range info.Settings {
		if when, err := time.Parse(time.RFC3339, setting.Value); setting.Key == "vcs.time" && err == nil {
			return when
		}
	}
	return time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)
}
