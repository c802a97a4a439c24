package testenv

import (
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func addresses(t *testing.T) []string {
	t.Helper()
	all, err := net.InterfaceAddrs()
	Must(t, err)
	var found []string
	for _, address := range all {
		if ip := address.(*net.IPNet).IP; !ip.Equal(net.IPv6loopback) {
			found = append(found, ip.String())
		}
	}
	slices.Sort(found)
	return found
}

func TestIsolatedNetworks(t *testing.T) {
	t.Run("LAN (the default)", func(t *testing.T) {
		if !Isolated(t) {
			return
		}
		if got, want := addresses(t), []string{"127.0.0.1", LANAddress}; !slices.Equal(got, want) {
			t.Errorf("addresses are %v, want %v", got, want)
		}
	})
	t.Run("loopback", func(t *testing.T) {
		if !Isolated(t, LoopbackOnly) {
			return
		}
		if got, want := addresses(t), []string{"127.0.0.1"}; !slices.Equal(got, want) {
			t.Errorf("addresses are %v, want %v", got, want)
		}
	})
}

func TestIsolatedRelaysTheResult(t *testing.T) {
	const verdictVariable = "TILECAST_TEST_VERDICT"
	if verdict := os.Getenv(verdictVariable); verdict != "" {
		if Isolated(t) {
			map[string]func(...any){"PASS": t.Log, "SKIP": t.Skip, "FAIL": t.Error}[verdict]("words from inside")
		}
		return
	}
	if !Isolated(t) {
		return
	}
	for _, verdict := range []string{"PASS", "SKIP", "FAIL"} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), verdictVariable+"="+verdict, isolatedVariable+"=")
		output, err := cmd.CombinedOutput()
		// The inner run's lines are indented.
		relayed := strings.Contains(string(output), "\n--- "+verdict) && strings.Contains(string(output), "words from inside")
		if !relayed || (err != nil) != (verdict == "FAIL") {
			t.Errorf("an inner %s ended with error %v and output:\n%s", verdict, err, output)
		}
	}
}
