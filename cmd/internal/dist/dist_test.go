package main

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tilecast/tilecast/internal/testenv"
)

var install = flag.Bool("install", false, "also try `go install` of the last commit, through git")

func output(t *testing.T, command *exec.Cmd) []byte {
	t.Helper()
	command.Stderr = t.Output()
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command.Args, err, out)
	}
	return out
}

func inFolder(folder, program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir = folder
	return command
}

func playsDemo(t *testing.T, program string) {
	t.Helper()
	elsewhere := t.TempDir()
	server := inFolder(elsewhere, program, "serve", "--listen", "127.0.0.1:0")
	announcements, err := server.StdoutPipe()
	if err != nil || server.Start() != nil {
		t.Fatal("cannot start ", program)
	}
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	for lines := bufio.NewScanner(announcements); lines.Scan(); {
		if url, found := strings.CutPrefix(lines.Text(), "Play at "); found {
			var played struct {
				Frames   int
				Failures int `json:"checksum_failures"`
			}
			out := output(t, inFolder(elsewhere, program, "play", "--server", url, "--game", "demo", "--seconds", "3", "--json"))
			if json.Unmarshal(out, &played) != nil || played.Frames == 0 || played.Failures != 0 {
				t.Errorf("play printed %s", out)
			}
			return
		}
	}
	t.Fatal("the server did not start")
}

func TestUnpackedArchiveWorks(t *testing.T) {
	tar, sha256sum := testenv.Tool(t, "tar"), testenv.Tool(t, "sha256sum")
	out := t.TempDir()
	t.Chdir("../../..")
	testenv.Must(t, run(t.Context(), []string{out, runtime.GOOS + "/" + runtime.GOARCH}))
	archive, _, _ := strings.Cut(string(output(t, inFolder(out, sha256sum, "-c", "SHA256SUMS"))), ":")
	output(t, inFolder(out, tar, "xzf", archive))
	unpacked := filepath.Join(out, strings.TrimSuffix(archive, ".tar.gz"))
	if licences, _ := os.ReadFile(filepath.Join(unpacked, "THIRD-PARTY-LICENSES.txt")); !bytes.Contains(licences, []byte("==== github.com/pion/webrtc")) {
		t.Error("a library's licence is missing")
	}
	playsDemo(t, filepath.Join(unpacked, "tilecast"))

	for shell, script := range map[string]string{
		"bash": `eval "$(tilecast completion bash)"; COMP_WORDS=(tilecast play --transport w); COMP_CWORD=3; _tilecast tilecast; echo "${COMPREPLY[@]}"`,
		"zsh":  `compdef() { :; }; compadd() { print ${(P)2}; }; eval "$(tilecast completion zsh)"; words=(tilecast play --transport w); CURRENT=4; _tilecast`,
		"fish": `tilecast completion fish | source; complete -C 'tilecast play --transport w'`,
	} {
		t.Run(shell+" completes", func(t *testing.T) {
			command := exec.Command(testenv.Tool(t, shell), "-c", script)
			command.Env = []string{"PATH=" + unpacked + ":" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
			if got := string(output(t, command)); got != "websocket\n" {
				t.Errorf("got %q", got)
			}
		})
	}

	if *install {
		playsDemo(t, installFromGit(t))
	}
}

// installFromGit has git serve this checkout under the module's address.
func installFromGit(t *testing.T) (program string) {
	const module = "github.com/tilecast/tilecast"
	checkout, _ := os.Getwd()
	commit, bin := strings.TrimSpace(string(output(t, exec.Command("git", "rev-parse", "HEAD")))), t.TempDir()
	command := inFolder(bin, "go", "install", module+"/cmd/tilecast@"+commit)
	command.Env = append(os.Environ(), "GOBIN="+bin, "GOPRIVATE="+module, "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+checkout+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	output(t, command)
	return filepath.Join(bin, "tilecast")
}

func TestZipHoldsItsFiles(t *testing.T) {
	data, err := zipOf("top", []file{{"docs/page.md", []byte("text"), 0o644}}, time.Now())
	testenv.Must(t, err)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	testenv.Must(t, err)
	if got, err := fs.ReadFile(archive, "top/docs/page.md"); string(got) != "text" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestHiddenFilesAreNotShipped(t *testing.T) {
	checkout := fstest.MapFS{"deploy/compose.yaml": {}, "deploy/.env": {}, "deploy/.old/secrets": {}}
	files, err := readShipped(checkout, []string{"deploy"})
	if err != nil || len(files) != 1 || files[0].name != "deploy/compose.yaml" {
		t.Errorf("got %v, %v", files, err)
	}
}
