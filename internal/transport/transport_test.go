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

// tape is a transport that plays back what was sent, in whatever order a test leaves it.
type tape struct {
	path      Path
	datagrams chan []byte
}

func newTape(path Path, datagrams ...[]byte) *tape {
	t := &tape{path: path, datagrams: make(chan []byte, 1<<16)}
	for _, datagram := range datagrams {
		t.datagrams <- datagram
	}
	return t
}

func (t *tape) Send(datagram []byte) error { t.datagrams <- datagram; return nil }
func (t *tape) Close(time.Duration)        {}
func (t *tape) Path() Path                 { return t.path }

func (t *tape) Receive() ([]byte, error) {
	if len(t.datagrams) == 0 {
		return nil, io.EOF
	}
	return <-t.datagrams, nil
}

func (t *tape) takeAll() (all [][]byte) {
	for len(t.datagrams) > 0 {
		all = append(all, <-t.datagrams)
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
		var sent [][]byte
		for i := range 20 {
			// Sizes cluster around whole pieces.
			data := bytes.Repeat([]byte{byte(i)}, max(0, rng.IntN(4)*PieceBytes+rng.IntN(16)-12))
			if _, err := sender.Send(frame(data)); err != nil {
				t.Fatal(err)
			}
			sent = append(sent, data)
		}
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
		wire := newTape(Direct)
		for _, p := range c.pieces {
			wire.datagrams <- piece(t, p)
		}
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
		wire := newTape(Direct)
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
		conn := NewAgentEnd(&tape{datagrams: make(chan []byte, len(data)+1)})
		for datagram := range bytes.SplitSeq(data, []byte{0xfe}) {
			_ = conn.transport.Send(datagram)
		}
		var err error
		for err == nil {
			err = conn.Receive(&playpb.Up{})
		}
		if !errors.Is(err, io.EOF) && !errors.Is(err, ErrProtocol) {
			t.Errorf("an error that blames nobody: %v", err)
		}
	})
}
