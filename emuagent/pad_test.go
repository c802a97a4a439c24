package emuagent_test

import (
	"context"
	"net/http"
	"net/http/cookiejar"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/internal/rtc"
	"github.com/tilecast/tilecast/internal/testenv/simnet"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

// settle is long enough for a message and its answer.
const settle = 300 * time.Millisecond

func (b *bed) allocate(host *simnet.Host, player, game, offer string) (api.Session, error) {
	return b.post(host, player, api.SessionRequest{Game: game, Offer: offer, Client: "pad"})
}

func (b *bed) post(host *simnet.Host, player string, request api.SessionRequest) (seat api.Session, err error) {
	err = b.clientOf(host, player).Call(context.Background(), http.MethodPost, "/api/v1/sessions", request, &seat)
	return seat, err
}

func (b *bed) clientOf(host *simnet.Host, player string) *apiclient.Client {
	client := b.apiClient(host)
	client.HTTP.Jar, _ = cookiejar.New(nil)
	client.HTTP.Jar.SetCookies(client.Server, []*http.Cookie{{Name: "player", Value: player}})
	return client
}

func (b *bed) apiClient(host *simnet.Host) *apiclient.Client {
	client, err := apiclient.New(serverURL, "", b.httpClient(host))
	b.must(err)
	return client
}

// pad is a player that a test drives message by message.
type pad struct {
	bed     *bed
	host    *simnet.Host
	seat    api.Session
	carrier transport.Carrier
	conn    *transport.Conn
	inputs  uint32
	// wireBytes estimates the packets of what was received.
	wireBytes, repeats atomic.Int64

	mu       sync.Mutex
	received []*playpb.Down
	picture  tile.Picture
	closedBy error
}

// connect opens a transport to a seat, and says nothing yet.
func (b *bed) connect(player, game string, path transport.Path) *pad {
	b.t.Helper()
	host := b.phone(fortyMS)
	if path == transport.WebSocket {
		seat, err := b.allocate(host, player, game, "")
		b.must(err)
		return b.openSocket(host, seat)
	}
	endpoint := rtc.NewPlayerEndpoint(host.ListenUDP(0))
	b.t.Cleanup(endpoint.Close)
	peer, offer, err := endpoint.Offer(b.t.Context())
	b.must(err)
	seat, err := b.allocate(host, player, game, offer)
	b.must(err)
	b.must(peer.Accept(seat.Answer))
	b.must(peer.Open(b.t.Context()))
	return b.newPad(host, seat, peer)
}

func (b *bed) openSocket(host *simnet.Host, seat api.Session) *pad {
	b.t.Helper()
	socket, err := b.apiClient(host).Dial(b.t.Context(), seat.Socket)
	b.must(err)
	return b.newPad(host, seat, transport.NewWebSocket(socket))
}

// join connects over a data channel and shows the ticket.
func (b *bed) join(player, game string) *pad {
	b.t.Helper()
	p := b.connect(player, game, transport.Direct)
	p.hello(p.seat.Ticket)
	return p
}

func (b *bed) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bed) newPad(host *simnet.Host, seat api.Session, carrier transport.Carrier) *pad {
	p := &pad{bed: b, host: host, seat: seat, carrier: carrier}
	p.conn = transport.NewPlayerEnd(tap{carrier, p})
	b.t.Cleanup(p.conn.Abort)
	go p.listen()
	return p
}

// tap counts the pieces that a pad receives.
type tap struct {
	transport.Carrier
	pad *pad
}

func (t tap) Receive() ([]byte, error) {
	const packetOverhead = 97
	datagram, err := t.Carrier.Receive()
	var piece playpb.Piece
	if proto.Unmarshal(datagram, &piece) == nil && piece.GetRepeat() {
		t.pad.repeats.Add(1)
	}
	t.pad.wireBytes.Add(int64(len(datagram) + packetOverhead))
	return datagram, err
}

func (p *pad) report() {
	_, _ = p.conn.Send(&playpb.Up{Kind: &playpb.Up_Report{Report: p.conn.TakeReport()}})
}

// listen reports once a second from the first message on, and sooner when one is due.
func (p *pad) listen() {
	decoder := tile.NewDecoder(nil)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	beginReports := sync.OnceFunc(func() {
		go func() {
			for pause.For(ctx, time.Second) {
				p.report()
			}
		}()
	})
	for {
		message := &playpb.Down{}
		err := p.conn.Receive(message)
		p.mu.Lock()
		p.closedBy = err
		if err != nil {
			p.mu.Unlock()
			return
		}
		p.received = append(p.received, message)
		if frame := message.GetFrame(); frame != nil {
			picture, err := decoder.Decode(frame.GetData())
			if err != nil {
				p.bed.t.Errorf("decoding: %v", err)
			}
			p.picture = picture.CopyTo(tile.Picture{})
		}
		p.mu.Unlock()
		beginReports()
		if p.conn.ReportDue() {
			p.report()
		}
	}
}

func (p *pad) send(message *playpb.Up) {
	p.bed.t.Helper()
	_, err := p.conn.Send(message)
	p.bed.must(err)
	time.Sleep(settle)
}

func (p *pad) hello(ticket string) {
	p.send(&playpb.Up{Kind: &playpb.Up_Hello{Hello: &playpb.Hello{Version: playpb.Version, Ticket: ticket}}})
}

func (p *pad) input(input *playpb.Input) {
	p.inputs++
	input.Number = p.inputs
	p.send(&playpb.Up{Kind: &playpb.Up_Input{Input: input}})
}

func (p *pad) hold(key playpb.Key) {
	p.input(&playpb.Input{Kind: &playpb.Input_KeyDown{KeyDown: key}})
}

func (p *pad) press(key playpb.Key) {
	p.hold(key)
	p.input(&playpb.Input{Kind: &playpb.Input_KeyUp{KeyUp: key}})
}

func (p *pad) quit() {
	p.send(&playpb.Up{Kind: &playpb.Up_Quit{Quit: &playpb.Quit{}}})
}

// vanish takes the pad off the network without a word.
func (p *pad) vanish() {
	p.host.SetLink(simnet.Link{Down: true})
}

func (p *pad) shown() tile.Picture {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.picture
}

func (p *pad) probe() probe.State {
	return probe.ReadPicture(p.shown())
}

// received returns the messages of one kind, as chosen by its getter.
func received[M proto.Message](p *pad, get func(*playpb.Down) M) []M {
	p.mu.Lock()
	defer p.mu.Unlock()
	var all []M
	for _, message := range p.received {
		if m := get(message); m.ProtoReflect().IsValid() {
			all = append(all, m)
		}
	}
	return all
}

// lastReceived returns nil if there was none.
func lastReceived[M proto.Message](p *pad, get func(*playpb.Down) M) (last M) {
	if all := received(p, get); len(all) > 0 {
		last = all[len(all)-1]
	}
	return last
}

func (p *pad) wantEnd(reason playpb.EndReason) (detail string) {
	p.bed.t.Helper()
	end := lastReceived(p, (*playpb.Down).GetEnd)
	if end.GetReason() != reason {
		p.bed.t.Errorf("the connection's end is {%v}, want %v", end, reason)
	}
	return end.GetDetail()
}

func (p *pad) wantNotice(kind playpb.NoticeKind) {
	p.bed.t.Helper()
	if got := lastReceived(p, (*playpb.Down).GetNotice).GetKind(); got != kind {
		p.bed.t.Errorf("the last notice is %v, want %v", got, kind)
	}
}

func (p *pad) wantClosed() {
	p.bed.t.Helper()
	time.Sleep(3 * time.Second)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closedBy == nil {
		p.bed.t.Error("the connection is still open")
	}
}

func (p *pad) resumed() bool {
	return lastReceived(p, (*playpb.Down).GetWelcome).GetResumed()
}
