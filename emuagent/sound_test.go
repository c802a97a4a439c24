package emuagent_test

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/testenv/simnet"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/webclient/headless"
)

func onEachSoundPath(t *testing.T, game hummer, test func(*testing.T, *bed, headless.Config)) {
	t.Helper()
	for name, config := range soundPaths {
		t.Run(name, func(t *testing.T) {
			inBed(t, func(t *testing.T, b *bed) { test(t, b, config) }, game.install)
		})
	}
}

func TestSoundArrivesAtItsPitch(t *testing.T) {
	onEachSoundPath(t, hummer{}, func(t *testing.T, b *bed, config headless.Config) {
		heard, result := b.record(b.phone(fortyMS), config, 4*time.Second)
		heard.wantHum(t)
		if onTrack := strings.HasSuffix(t.Name(), "/track"); heard[0].OnTrack != onTrack {
			t.Errorf("on a track: %v", heard[0].OnTrack)
		}
		if heard.length() < 3*time.Second || heard.gaps() > 0 || result.SoundBytes < 5000 {
			t.Errorf("%v of sound came in %d bytes, with %d gaps", heard.length(), result.SoundBytes, heard.gaps())
		}
	})
}

func TestSoundTrackGoesThroughRelays(t *testing.T) {
	inRelayBed(t, simnet.Link{UDPBlocked: true}, func(t *testing.T, b *bed) {
		heard, result := b.record(b.phone(simnet.Link{Delay: fortyMS.Delay, UDPBlocked: true}), headless.Config{}, 4*time.Second)
		heard.wantHum(t)
		if result.Transport != headless.Relay || !heard[0].OnTrack {
			t.Errorf("by %s; on a track: %v", result.Transport, heard[0].OnTrack)
		}
	}, hummer{}.install)
}

func TestSoundFollowsTheConnectionUpAndDown(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		phone := b.phone(fortyMS)
		time.AfterFunc(2*time.Second, func() { phone.SetLink(simnet.Link{Delay: fortyMS.Delay, UDPBlocked: true}) })
		var onTrack []bool
		config := headless.Config{Game: "hummer", Duration: 7 * time.Second}
		config.Sound.Hear = func(sound headless.Sound) { onTrack = append(onTrack, sound.OnTrack) }
		result := b.play(phone, config)
		if got := slices.Compact(onTrack); !slices.Equal(got, []bool{false, true, false}) || result.Reconnects != 0 {
			t.Errorf("on a track: %v, with %+v", got, result.Counters)
		}
	}, hummer{}.install)
}

// steadyCost is the bytes a second, down and up, that a session goes on to cost after its first five seconds.
func (b *bed) steadyCost(config headless.Config) (down, up int) {
	b.t.Helper()
	_, short := b.record(b.phone(fortyMS), config, 5*time.Second)
	_, long := b.record(b.phone(fortyMS), config, 15*time.Second)
	return (long.WireBytesDown - short.WireBytesDown) / 10, (long.WireBytesUp - short.WireBytesUp) / 10
}

func TestSoundCostsNothingWhileSilentOrMuted(t *testing.T) {
	var plainDown, plainUp int
	inBed(t, func(_ *testing.T, b *bed) { plainDown, plainUp = b.steadyCost(headless.Config{}) }, hummer{noSamples: true}.install)
	for name, c := range map[string]struct {
		game  hummer
		sound headless.SoundConfig
	}{
		"after a track's sound":    {game: hummer{quietFrom: time.Second}},
		"after sound in a channel": {hummer{quietFrom: time.Second}, headless.SoundConfig{NoTrack: true}},
		"muted":                    {sound: headless.SoundConfig{Muted: true}},
	} {
		inBed(t, func(t *testing.T, b *bed) {
			// A heartbeat more or less may fall within the time.
			const slack = 25
			if down, up := b.steadyCost(headless.Config{Sound: c.sound}); down > plainDown+slack || up > plainUp+slack {
				t.Errorf("%s: %d B/s down and %d up, against %d and %d with no sound at all", name, down, up, plainDown, plainUp)
			}
		}, c.game.install)
	}
}

func TestSoundAndSixtyFramesASecondFitTheirBudget(t *testing.T) {
	playsLong(t)
	for _, path := range []string{"track", "websocket"} {
		inBed(t, func(t *testing.T, b *bed) {
			if down, _ := b.steadyCost(soundPaths[path]); down > 12_000 {
				t.Errorf("%s: %d B/s down", path, down)
			}
		}, hummer{blinks: true}.install)
	}
}

func TestSoundIsSentOnlyToThoseWhoAsk(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "hummer")
		time.Sleep(3 * time.Second)
		news, samples := countHeard(p, (*playpb.Down).GetSoundStream), countHeard(p, (*playpb.Down).GetSamples)
		if news != 1 || samples != 0 {
			t.Errorf("a player who knows nothing of it was told of sound %d times, and sent %d stretches", news, samples)
		}
	}, hummer{}.install)
}

// lossyTrack is a socket that loses the RTP packets that it is told to, counted from 1, and nothing else.
type lossyTrack struct {
	net.PacketConn
	loses   func(number int) bool
	arrived int
}

func (l *lossyTrack) ReadFrom(packet []byte) (int, net.Addr, error) {
	const rtpVersion, opusPayloadType = 2, 111
	for {
		size, from, err := l.PacketConn.ReadFrom(packet)
		if err != nil || packet[0]>>6 != rtpVersion || packet[1]&0x7f != opusPayloadType {
			return size, from, err
		}
		l.arrived++
		if !l.loses(l.arrived) {
			return size, from, nil
		}
	}
}

func TestSoundThatIsLostIsSentAgainAndCounted(t *testing.T) {
	for name, c := range map[string]struct {
		loses              func(int) bool
		gaps               int
		nacks, least, most uint64
	}{
		"ten packets, one by one": {loses: func(n int) bool { return n%10 == 0 && n <= 100 }, nacks: 10, most: 2},
		// The agent keeps 16 packets, so most of these are gone for good.
		"two seconds": {loses: func(n int) bool { return n > 50 && n <= 100 }, gaps: 1, nacks: 1, least: 30, most: 50},
	} {
		inBed(t, func(t *testing.T, b *bed) {
			phone := b.phone(fortyMS)
			var heard recording
			config := headless.Config{Server: serverURL, Game: "hummer", Duration: 10 * time.Second, Network: networkOf(phone)}
			config.Sound.Hear = heard.add
			config.Network.ListenUDP = func(context.Context, string) (net.PacketConn, error) {
				return &lossyTrack{PacketConn: phone.ListenUDP(0), loses: c.loses}, nil
			}
			counted := make(chan *ctlpb.SoundStats, 1)
			time.AfterFunc(9*time.Second, func() { counted <- b.signaling.Agents()[0].Seats[0].Status.GetSound() })
			_, err := headless.Play(t.Context(), config)
			b.must(err)

			heard.wantHum(t)
			stats := <-counted
			lost := stats.GetPacketsLost()
			if heard.gaps() != c.gaps || stats.GetNacks() < c.nacks || lost < c.least || lost > c.most || stats.GetPacketsSent() < 150 {
				t.Errorf("losing %s leaves %d gaps, and the statistics {%v}", name, heard.gaps(), stats)
			}
		}, hummer{}.install)
	}
}

func TestSoundDoesNotDrift(t *testing.T) {
	// Left alone, these clocks would be 360 ms off by the end.
	for _, c := range []struct {
		path  string
		speed float64
	}{{"track", 1.003}, {"websocket", 0.997}} {
		t.Run(fmt.Sprint(c.path, c.speed), func(t *testing.T) {
			t.Parallel()
			inBed(t, func(t *testing.T, b *bed) {
				heard, _ := b.record(b.phone(fortyMS), soundPaths[c.path], 2*time.Minute)
				heard.wantHum(t)
				first, last := heard[0], heard[len(heard)-1]
				drift := last.arrival.Sub(first.arrival) - heard[:len(heard)-1].length()
				if drift.Abs() > 50*time.Millisecond || heard.gaps() > 0 || heard.length() < 119*time.Second {
					t.Errorf("%v of sound drifted by %v, with %d gaps", heard.length(), drift, heard.gaps())
				}
			}, hummer{speed: c.speed}.install)
		})
	}
}

func TestSoundStartsAfreshAfterAHold(t *testing.T) {
	onEachSoundPath(t, hummer{}, func(t *testing.T, b *bed, config headless.Config) {
		phone := b.phone(fortyMS)
		time.AfterFunc(2*time.Second, func() { phone.SetLink(simnet.Link{Down: true}) })
		time.AfterFunc(12*time.Second, func() { phone.SetLink(fortyMS) })
		heard, result := b.record(phone, config, 17*time.Second)
		heard.wantHum(t)
		if wait := heard.longestWait(); result.Reconnects != 1 || wait > 50*time.Millisecond || heard[len(heard)-1].OnTrack != heard[0].OnTrack {
			t.Errorf("after %d reconnects, sound queues for %v", result.Reconnects, wait)
		}
	})
}

func TestSoundKeepsToTheDataSaver(t *testing.T) {
	playsLong(t)
	for budget, wantSound := range map[int]bool{4000: true, 2000: false} {
		inBed(t, func(t *testing.T, b *bed) {
			config := headless.Config{BytesPerSecond: uint32(budget)}
			heard, result := b.record(b.phone(fortyMS), config, 5*time.Second)
			if wantSound {
				heard.wantHum(t)
			}
			if (len(heard) > 0) != wantSound || heard.gaps() > 0 || result.Frames < 60 {
				t.Errorf("%d B/s: %v of sound with %d gaps, and %d frames", budget, heard.length(), heard.gaps(), result.Frames)
			}
			// The budget leaves out acknowledgements and keep-alives.
			if down, _ := b.steadyCost(config); down > budget+400 {
				t.Errorf("%d B/s were sent on a budget of %d", down, budget)
			}
		}, hummer{blinks: true}.install)
	}
}

func TestSoundYieldsOnASlowLink(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		slow := simnet.Link{Delay: fortyMS.Delay, BitsPerSecond: 56_000}
		heard, result := b.record(b.phone(slow), soundPaths["websocket"], 30*time.Second)
		first := heard[0]
		var delay time.Duration
		for _, s := range heard {
			delay = max(delay, s.arrival.Sub(first.arrival)-(s.Time-first.Time))
		}
		if delay > 2*time.Second || result.Reconnects > 0 || heard.length() < 15*time.Second {
			t.Errorf("%v of sound came up to %v late, with %d reconnects", heard.length(), delay, result.Reconnects)
		}
	}, hummer{}.install)
}

func TestSoundStaysInTheChannelWhenATrackIsRefused(t *testing.T) {
	for _, path := range []transport.Path{transport.Direct, transport.WebSocket} {
		inBed(t, func(t *testing.T, b *bed) {
			p := b.connect("ann", "hummer", path)
			p.hello(p.seat.Ticket)
			for _, up := range []*playpb.Up{
				{Kind: &playpb.Up_TrackOffer{TrackOffer: &playpb.Track{Sdp: "v=0"}}},
				{Kind: &playpb.Up_Listen{Listen: &playpb.Listen{Path: playpb.SoundPath_SOUND_PATH_TRACK}}},
			} {
				_, err := p.conn.Send(up)
				b.must(err)
			}
			time.Sleep(time.Second)
			answers, samples := countHeard(p, (*playpb.Down).GetTrackAnswer), countHeard(p, (*playpb.Down).GetSamples)
			if answers != 1 || samples < 20 {
				t.Errorf("%s: %d answers, and %d stretches of sound", path, answers, samples)
			}
		}, hummer{}.install)
	}
}

func countHeard[Kind any](p *pad, get func(*playpb.Down) *Kind) (count int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, message := range p.received {
		if get(message) != nil {
			count++
		}
	}
	return count
}
