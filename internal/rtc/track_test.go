package rtc

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/simnet"
)

// withOpenPeers runs a test on the two ends of a data channel, on a network in memory.
func withOpenPeers(t *testing.T, test func(t *testing.T, player *Peer, agentPeer *AgentPeer)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		network := simnet.New(1)
		agent := NewAgentEndpoint(AgentConfig{Socket: network.Host("192.0.2.2", simnet.Link{}).ListenUDP(8080), Log: slog.Default()})
		defer agent.Close()
		endpoint := NewPlayerEndpoint(network.Host("198.51.100.1", simnet.Link{}).ListenUDP(0))
		defer endpoint.Close()
		player, offer, err := endpoint.Offer(t.Context())
		testenv.Must(t, err)
		defer player.Close(0)
		agentPeer, answer, err := agent.Answer(t.Context(), offer)
		testenv.Must(t, err)
		defer agentPeer.Close(0)
		for _, err := range []error{player.Accept(answer), player.Open(t.Context()), agentPeer.Open(t.Context())} {
			testenv.Must(t, err)
		}
		test(t, player, agentPeer)
	})
}

func TestTrackCarriesPacketsWithTheirTimes(t *testing.T) {
	withOpenPeers(t, func(t *testing.T, player *Peer, agentPeer *AgentPeer) {
		received := make(chan TrackPacket, 2)
		offer, err := player.OfferTrack(func(packet TrackPacket) { received <- packet })
		testenv.Must(t, err)
		// A browser's offer has no NACK.
		offer = strings.NewReplacer("a=rtcp-fb:111 nack\r\n", "", "a=rtcp-fb:111 nack \r\n", "").Replace(offer)
		track, answer, err := agentPeer.AnswerTrack(offer)
		if err != nil || strings.Contains(offer, "nack") || !strings.Contains(answer, "a=rtcp-fb:111 nack") || len(candidatesIn(answer)) > 0 {
			t.Fatalf("%v, with the offer\n%s\nand the answer\n%s", err, offer, answer)
		}
		testenv.Must(t, player.Accept(answer))
		time.Sleep(time.Second)
		track.Send([]byte("one"), time.Hour, true)
		track.Send([]byte("two"), 20*time.Hour, true)
		if one, two := <-received, <-received; string(one.Opus) != "one" || string(two.Opus) != "two" || two.Time-one.Time != 19*time.Hour {
			t.Errorf("received %+v and %+v", one, two)
		}
		if _, _, err := agentPeer.AnswerTrack(offer); err == nil {
			t.Error("a second track was accepted")
		}
	})
}

func TestTrackOfferMayChangeNothingElse(t *testing.T) {
	for cause, edit := range map[string]*strings.Replacer{
		"one audio section": strings.NewReplacer("m=audio", "m=video"),
		"only receive":      strings.NewReplacer("a=recvonly", "a=sendrecv"),
		"restarts ICE":      strings.NewReplacer("a=ice-ufrag:", "a=ice-ufrag:new"),
		"no Opus":           strings.NewReplacer("opus/", "G722/"),
		"syntax":            strings.NewReplacer("v=0", "nonsense"),
	} {
		withOpenPeers(t, func(t *testing.T, player *Peer, agentPeer *AgentPeer) {
			offer, err := player.OfferTrack(func(TrackPacket) {})
			testenv.Must(t, err)
			_, _, err = agentPeer.AnswerTrack(edit.Replace(offer))
			testenv.WantError(t, err, cause)
			testenv.Must(t, agentPeer.Send([]byte("on")))
			if datagram, err := player.Receive(); string(datagram) != "on" {
				t.Errorf("the channel then gives %q, %v", datagram, err)
			}
		})
	}
}
