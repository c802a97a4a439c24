package transport

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/playpb"
)

// tape is a carrier that plays back the given datagrams, and keeps what it is sent.
type tape struct {
	path            Path
	datagrams, sent chan []byte
}

func newTape(path Path, datagrams ...[]byte) *tape {
	t := newOpenTape(path)
	for _, datagram := range datagrams {
		t.datagrams <- datagram
	}
	close(t.datagrams)
	return t
}

func newOpenTape(path Path) *tape {
	return &tape{path: path, datagrams: make(chan []byte, 1<<12), sent: make(chan []byte, 1<<12)}
}

func (t *tape) Send(datagram []byte) error { t.sent <- datagram; return nil }
func (t *tape) Close(time.Duration)        {}
func (t *tape) Path() Path                 { return t.path }

func (t *tape) Receive() ([]byte, error) {
	if datagram, open := <-t.datagrams; open {
		return datagram, nil
	}
	return nil, io.EOF
}

func (t *tape) takeAll() (all [][]byte) {
	for len(t.sent) > 0 {
		all = append(all, <-t.sent)
	}
	return all
}

func frame(data []byte) *playpb.Down {
	return &playpb.Down{Kind: &playpb.Down_Frame{Frame: &playpb.Frame{Data: data}}}
}

func piece(t testing.TB, p *playpb.Piece) []byte {
	datagram, err := proto.Marshal(p)
	testenv.Must(t, err)
	return datagram
}

func TestMessagesSurviveReorderingAndDuplicates(t *testing.T) {
	for seed := range uint64(50) {
		rng := rand.New(rand.NewPCG(seed, 0))
		wire := newTape(Direct)
		sender := NewAgentEnd(wire)
		sender.outbox.shares = seed%2 == 0
		var sent [][]byte
		for i := range 20 {
			// Sizes cluster around whole pieces.
			data := bytes.Repeat([]byte{byte(i)}, max(0, rng.IntN(4)*PieceBytes+rng.IntN(16)-12))
			if _, err := sender.Queue(frame(data)); err != nil {
				t.Fatal(err)
			}
			sent = append(sent, data)
		}
		testenv.Must(t, sender.Flush())
		datagrams := wire.takeAll()
		pieces := len(datagrams)
		datagrams = append(datagrams, datagrams[:rng.IntN(pieces)]...)
		rng.Shuffle(len(datagrams), func(i, j int) { datagrams[i], datagrams[j] = datagrams[j], datagrams[i] })

		receiver := NewPlayerEnd(newTape(Direct, datagrams...))
		var got playpb.Down
		for i, want := range sent {
			if err := receiver.Receive(&got); err != nil || !bytes.Equal(got.GetFrame().GetData(), want) {
				t.Fatalf("seed %d: message %d differs: %v", seed, i, err)
			}
		}
		if err := receiver.Receive(&got); !errors.Is(err, io.EOF) {
			t.Fatalf("seed %d: after the last message came %v, %v", seed, &got, err)
		}
		if report := receiver.TakeReport(); int(report.GetPieces()) != pieces || !report.GetLoss() {
			t.Fatalf("seed %d: after %d shuffled pieces the report is {%v}", seed, pieces, report)
		}
	}
}

func TestOnlySmallMessagesOnAChannelAreRepeated(t *testing.T) {
	for _, c := range []struct {
		path        Path
		size, wants int
	}{{Direct, 10, 3}, {Relay, 10, 3}, {Direct, PieceBytes, 2}, {WebSocket, 10, 1}} {
		synctest.Test(t, func(t *testing.T) {
			wire := newTape(c.path)
			sent, err := NewAgentEnd(wire).Send(frame(make([]byte, c.size)), time.Millisecond, 2*time.Millisecond)
			time.Sleep(time.Second)
			if got := len(wire.takeAll()); err != nil || got != c.wants || sent.Repeated != (c.wants == 3) {
				t.Errorf("%+v: %d datagrams, %+v, %v", c, got, sent, err)
			}
		})
	}
}

func TestMessagesShareAPieceOnlyForAPlayerWhoHasGreeted(t *testing.T) {
	key := NewKey()
	for want, first := range map[int]*playpb.Piece{1: {Greeting: &playpb.Greeting{Key: key[:]}}, 3: {}} {
		wire := newTape(WebSocket, piece(t, first), piece(t, &playpb.Piece{}))
		conn := new(Switchboard).Accept(t.Context(), wire)
		testenv.Must(t, conn.Receive(&playpb.Up{}))
		for range 3 {
			_, err := conn.Queue(frame([]byte{1}))
			testenv.Must(t, err)
		}
		testenv.Must(t, conn.Flush())
		conn.Abort()
		if got := len(wire.takeAll()); got != want {
			t.Errorf("after {%v} three messages took %d datagrams", first, got)
		}
	}
}

func TestSwitchSendsAgainWhatThePlayerLacks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var board Switchboard
		key := NewKey()
		greeting := piece(t, &playpb.Piece{Greeting: &playpb.Greeting{Key: key[:]}})
		old, better := newOpenTape(WebSocket), newOpenTape(Direct)
		defer close(old.datagrams)
		defer close(better.datagrams)
		old.datagrams <- greeting
		old.datagrams <- piece(t, &playpb.Piece{})
		conn := board.Accept(t.Context(), old)
		testenv.Must(t, conn.Receive(&playpb.Up{}))
		for i := range 3 {
			_, err := conn.Send(frame([]byte{byte(i)}))
			testenv.Must(t, err)
		}

		better.datagrams <- greeting
		better.datagrams <- piece(t, &playpb.Piece{Switch: &playpb.Switch{Number: 2, Pieces: 1}})
		if board.Accept(t.Context(), better) != nil {
			t.Fatal("the same key began a second connection")
		}
		synctest.Wait()
		// One that has been overtaken.
		old.datagrams <- piece(t, &playpb.Piece{Switch: &playpb.Switch{Number: 1}})
		synctest.Wait()
		want := append([][]byte{piece(t, &playpb.Piece{Switch: &playpb.Switch{Number: 2, Pieces: 1}})}, old.takeAll()[1:]...)
		if got := better.takeAll(); conn.Path() != Direct || !slices.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("by %s came %x, want %x", conn.Path(), got, want)
		}
	})
}

func TestReportIsDueAfterLossOrEnoughBytes(t *testing.T) {
	small, _ := proto.Marshal(frame([]byte{1}))
	large, _ := proto.Marshal(frame(make([]byte, ReportBytes/2)))
	for name, c := range map[string]struct {
		pieces    []*playpb.Piece
		due, loss bool
	}{
		"little":              {[]*playpb.Piece{{Data: small}, {Number: 1, Data: large}}, false, false},
		"much":                {[]*playpb.Piece{{Data: large}, {Number: 1, Data: large}}, true, false},
		"a gap":               {[]*playpb.Piece{{Number: 1, Data: small}, {Data: small}}, true, true},
		"a copy came first":   {[]*playpb.Piece{{Data: small, Repeat: true}, {Data: small}}, true, true},
		"a copy came in turn": {[]*playpb.Piece{{Data: small}, {Data: small, Repeat: true}}, false, false},
	} {
		wire := newOpenTape(Direct)
		for _, p := range c.pieces {
			wire.datagrams <- piece(t, p)
		}
		close(wire.datagrams)
		conn := NewPlayerEnd(wire)
		for conn.Receive(&playpb.Down{}) == nil {
		}
		if due, report := conn.ReportDue(), conn.TakeReport(); due != c.due || report.GetLoss() != c.loss || conn.ReportDue() {
			t.Errorf("%s: due %t with {%v}", name, due, report)
		}
	}
}

func TestOnlyAFirstLossIsReportedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wire := newOpenTape(Direct)
		defer close(wire.datagrams)
		conn := NewPlayerEnd(wire)
		for number, c := range []struct {
			after time.Duration
			due   bool
		}{{0, true}, {LossMemory - 1, false}, {LossMemory - 1, false}, {LossMemory, true}} {
			time.Sleep(c.after)
			wire.datagrams <- piece(t, &playpb.Piece{Number: uint32(number), Repeat: true})
			testenv.Must(t, conn.Receive(&playpb.Down{}))
			if due, report := conn.ReportDue(), conn.TakeReport(); due != c.due || !report.GetLoss() || !conn.Lossy() {
				t.Errorf("loss %d: due %t with {%v}", number, due, report)
			}
		}
	})
}

func TestPiecesPastALimitAreRefused(t *testing.T) {
	full := make([]byte, PieceBytes)
	var hoard [][]byte
	for number := range uint32(100) {
		hoard = append(hoard, piece(t, &playpb.Piece{Number: number + 1, Data: full}))
	}
	for name, datagrams := range map[string][][]byte{
		"oversized":  {piece(t, &playpb.Piece{Data: make([]byte, PieceBytes+1)})},
		"overshared": {piece(t, &playpb.Piece{Before: [][]byte{full}, Data: []byte{0}})},
		"far ahead":  {piece(t, &playpb.Piece{Number: 1 << 30})},
		"hoarded":    hoard,
		"no message": {piece(t, &playpb.Piece{Data: []byte{0xff}})},
	} {
		if err := NewAgentEnd(newTape(Direct, datagrams...)).Receive(&playpb.Up{}); !errors.Is(err, ErrProtocol) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestEarlyPieceKeepsNoPadding(t *testing.T) {
	padded := protowire.AppendBytes(protowire.AppendTag(piece(t, &playpb.Piece{Number: 1}), 99, protowire.BytesType), make([]byte, 2000))
	conn := NewAgentEnd(newTape(Direct, padded))
	if err := conn.Receive(&playpb.Up{}); !errors.Is(err, io.EOF) || proto.Size(conn.assembler.early[1]) != 2 {
		t.Errorf("%d bytes are kept: %v", proto.Size(conn.assembler.early[1]), err)
	}
}

func FuzzReceive(f *testing.F) {
	f.Add(slices.Concat(piece(f, &playpb.Piece{Number: 1, Data: []byte{0}}), []byte{0xfe}, piece(f, &playpb.Piece{Data: []byte{0x32}, More: true})))
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) > 1<<11 {
			return
		}
		conn := NewAgentEnd(newTape(Direct, bytes.Split(data, []byte{0xfe})...))
		defer conn.Abort()
		var err error
		for err == nil {
			err = conn.Receive(&playpb.Up{})
		}
		if !errors.Is(err, io.EOF) && !errors.Is(err, ErrProtocol) {
			t.Errorf("an error that blames nobody: %v", err)
		}
	})
}
