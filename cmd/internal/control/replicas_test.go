package control

import (
	"net/netip"
	"testing"
)

func TestPeerAddress(t *testing.T) {
	listening := netip.MustParseAddrPort("10.0.0.7:8081")
	for given, want := range map[string]string{
		"": "10.0.0.7:8081", "control-1": "control-1:8081", "control-1:9": "control-1:9", ":9": "10.0.0.7:9",
		"2001:db8::7": "[2001:db8::7]:8081", "[2001:db8::7]": "[2001:db8::7]:8081", "http://control-1": "", "control-1:many": "",
	} {
		if got, err := peerAddress(given, listening); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v", given, got, err)
		}
	}
}
