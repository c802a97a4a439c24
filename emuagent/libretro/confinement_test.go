//go:build linux && (amd64 || arm64) && !nolibretro

package libretro_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/playpb"
)

func listen(t *testing.T, network, address string) net.Addr {
	t.Helper()
	listener, err := net.Listen(network, address)
	testenv.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr()
}

func TestACoreIsConfined(t *testing.T) {
	t.Setenv("TILECAST_NODE_TOKEN", "made up")
	folder := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(folder, "secret"), []byte("made up"), 0o600))
	// As from a shell, this descriptor passes to every child.
	leftOpen, err := syscall.Open(filepath.Join(folder, "secret"), syscall.O_RDONLY, 0)
	testenv.Must(t, err)
	defer func() { _ = syscall.Close(leftOpen) }()
	listen(t, "unix", filepath.Join(folder, "socket"))
	_, port, _ := net.SplitHostPort(listen(t, "tcp", "127.0.0.1:0").String())
	escape := []string{
		"testdata/escape.c", "-pthread", fmt.Sprintf("-DFOLDER=%q", folder), fmt.Sprint("-DLEFT_OPEN=", leftOpen),
		"-DPORT=" + port, fmt.Sprint("-DTESTER=", os.Getpid()),
	}

	p := start(t, testCore(t, escape...), nesGame("act", "hoard"), nil)
	p.press(playpb.Key_KEY_PAD_A)
	want := []string{"start a thread", "no memory"}
	if !libretro.Confined() {
		t.Log("this kernel has no Landlock")
		want = slices.Insert(want, 1, "read", "read while being loaded", "read in a thread", "list")
	}
	if got := slices.Compact(p.log); !slices.Equal(got, want) {
		t.Errorf("the core could %q, want %q", got, want)
	}

	const attempts = 19
	alone := filepath.Join(t.TempDir(), "escape")
	compile(t, alone, append(escape, "-DALONE")...)
	if out, err := exec.Command(alone).Output(); err != nil || strings.Count(string(out), "\n") != attempts {
		t.Errorf("with no confinement, only this worked: %s%v", out, err)
	}
}
