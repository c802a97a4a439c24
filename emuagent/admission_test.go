package emuagent_test

import (
	"crypto/ed25519"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/ticket"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

const refused = playpb.EndReason_END_REASON_REFUSED

func onEachPath(t *testing.T, test func(*testing.T, *bed, transport.Path)) {
	for _, path := range []transport.Path{transport.Direct, transport.WebSocket} {
		t.Run(string(path), func(t *testing.T) {
			inBed(t, func(t *testing.T, b *bed) { test(t, b, path) })
		})
	}
}

func TestSeatGoesThroughItsStates(t *testing.T) {
	onEachPath(t, func(t *testing.T, b *bed, path transport.Path) {
		b.wantSeats(idle, idle)
		p := b.connect("ann", "probe", path)
		b.wantSeats(waiting, idle)
		if starts, _ := b.library.counts(); starts != 0 {
			t.Error("the game started before the ticket was shown")
		}
		p.hello(p.seat.Ticket)
		b.wantSeats(busy, idle)
		if status := b.signaling.Agents()[0].Seats[0].Status; status.GetPath() != string(path) || !p.probe().Valid {
			t.Errorf("status {%v}, picture %+v", status, p.probe())
		}
		p.quit()
		p.wantEnd(playpb.EndReason_END_REASON_QUIT)
		b.wantSeats(idle, idle)
		p.wantClosed()
	})
}

func TestWaitingSeatIsFreedWhenNobodyComes(t *testing.T) {
	onEachPath(t, func(_ *testing.T, b *bed, path transport.Path) {
		p := b.connect("ann", "probe", path)
		time.Sleep(19 * time.Second)
		b.wantSeats(waiting)
		time.Sleep(time.Second)
		b.wantSeats(idle)
		p.wantClosed()
	})
}

func TestBadTicketClosesOnlyItsConnection(t *testing.T) {
	tickets := map[string]func(b *bed, bystander *pad) string{
		"not from this server": func(b *bed, _ *pad) string {
			_, key, _ := ed25519.GenerateKey(nil)
			forged, err := ticket.Sign(key, &ctlpb.Ticket{
				Agent: b.signaling.Agents()[0].ID, Seat: 1, Epoch: 1, Player: "ann", ExpiresUnix: time.Now().Unix() + 60,
			})
			b.must(err)
			return forged
		},
		"for another seat": func(_ *bed, bystander *pad) string { return bystander.seat.Ticket },
		"used or replaced": func(b *bed, _ *pad) string {
			first := b.join("ann", "probe")
			first.quit()
			return first.seat.Ticket
		},
		"expired": func(b *bed, _ *pad) string {
			seat, err := b.allocate(b.phone(fortyMS), "ann", "probe", "")
			b.must(err)
			time.Sleep(6 * time.Minute)
			return seat.Ticket
		},
	}
	for cause, badTicket := range tickets {
		t.Run(cause, func(t *testing.T) {
			onEachPath(t, func(t *testing.T, b *bed, path transport.Path) {
				bystander := b.join("bob", "probe")
				text := badTicket(b, bystander)
				startsBefore, _ := b.library.counts()
				p := b.connect("ann", "probe", path)
				p.hello(text)
				if detail := p.wantEnd(refused); !strings.Contains(detail, cause) {
					t.Errorf("refused because %q", detail)
				}
				p.wantClosed()
				if starts, _ := b.library.counts(); starts != startsBefore {
					t.Error("a game started")
				}
				b.wantSeats(busy, waiting)

				// The true ticket still works.
				second := b.openSocket(p.host, p.seat)
				second.hello(p.seat.Ticket)
				b.wantSeats(busy, busy)
			})
		})
	}
}

func TestTicketWorksOnOnePathOnly(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		channel := b.connect("ann", "probe", transport.Direct)
		socket := b.openSocket(channel.host, channel.seat)
		socket.hello(channel.seat.Ticket)
		channel.hello(channel.seat.Ticket)
		channel.wantClosed()
		if received(channel, (*playpb.Down).GetWelcome) != nil {
			t.Error("the ticket worked twice")
		}
		if !socket.probe().Valid {
			t.Error("the WebSocket shows no game")
		}
	})
}

func TestAbuseClosesOnlyItsConnection(t *testing.T) {
	report := &playpb.Up{Kind: &playpb.Up_Report{Report: &playpb.Report{}}}
	abuses := map[string]func(p *pad){
		"over the limit": func(p *pad) {
			_, _ = p.conn.Send(&playpb.Up{Kind: &playpb.Up_PictureReset{PictureReset: &playpb.Reset{CacheList: make([]byte, 70_000)}}})
		},
		"pieces a second": func(p *pad) {
			for range 4000 {
				_, _ = p.conn.Send(report)
			}
		},
		"too many messages": func(p *pad) {
			for range 4000 {
				_, _ = p.conn.Queue(report)
			}
		},
		"too many resets": func(p *pad) {
			for range 30 {
				_, _ = p.conn.Send(&playpb.Up{Kind: &playpb.Up_PictureReset{PictureReset: &playpb.Reset{}}})
			}
		},
		"protocol error": func(p *pad) { _ = p.carrier.Send([]byte{0xff, 0xff}) },
	}
	for cause, abuse := range abuses {
		t.Run(cause, func(t *testing.T) {
			onEachPath(t, func(t *testing.T, b *bed, path transport.Path) {
				bystander := b.join("bob", "probe")
				p := b.connect("ann", "probe", path)
				p.hello(p.seat.Ticket)
				abuse(p)
				p.wantClosed()
				if detail := p.wantEnd(refused); !strings.Contains(detail, cause) {
					t.Errorf("refused because %q", detail)
				}
				b.wantSeats(busy, held)
				bystander.hold(playpb.Key_KEY_UP)
				if !bystander.probe().Held.Has(playpb.Key_KEY_UP) {
					t.Error("the other player's game stopped")
				}
			})
		})
	}
}

func TestUnusableOfferLeavesTheWebSocket(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		host := b.phone(fortyMS)
		seat, err := b.allocate(host, "ann", "probe", "not a session description")
		b.must(err)
		p := b.openSocket(host, seat)
		p.hello(seat.Ticket)
		if seat.Answer != "" || !p.probe().Valid {
			t.Errorf("answer %q, picture %+v", seat.Answer, p.probe())
		}
	})
}

func TestFullAgentRefusesThenServes(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		ann, _ := b.join("ann", "probe"), b.join("bob", "probe")
		_, err := b.allocate(b.phone(fortyMS), "cat", "probe", "")
		if !api.NoSeat.Is(err) {
			t.Fatalf("a third player got %v", err)
		}
		ann.quit()
		if !b.join("cat", "probe").probe().Valid {
			t.Error("the freed seat does not play")
		}
	})
}

func TestSeatThatNobodyConnectsToGoesToAnotherPlayer(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		b.join("ann", "probe")
		_, err := b.allocate(b.phone(fortyMS), "bob", "probe", "")
		b.must(err)
		time.Sleep(9 * time.Second)
		if !b.join("cat", "probe").probe().Valid {
			t.Error("the seat does not play")
		}
	})
}

func TestWrongNodeTokenStopsTheAgent(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		config := b.config
		config.NodeToken = "a guess"
		if err := b.newAgent(config).Run(t.Context()); !errors.Is(err, apiclient.ErrTokenRefused) {
			t.Errorf("Run returned %v", err)
		}
		if agents := b.signaling.Agents(); len(agents) != 1 {
			t.Errorf("%d agents are connected", len(agents))
		}
	})
}

func TestFailedStartTellsThePlayerAndFreesTheSeat(t *testing.T) {
	for game, cause := range map[string]string{"damaged": "damaged", "panics": "failed in emuagent_test.panickingRuntime.Start"} {
		t.Run(game, func(t *testing.T) {
			inBed(t, func(t *testing.T, b *bed) {
				detail := b.join("ann", game).wantEnd(playpb.EndReason_END_REASON_FAULT)
				if !strings.Contains(detail, cause) {
					t.Errorf("the player is told %q", detail)
				}
				b.wantSeats(idle, idle)
			})
		})
	}
}
