package transport

import (
	"fmt"
	"net"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/proto/playpb"
)

// Conn is one end of a connection. One goroutine may receive while others send.
type Conn struct {
	isAgent bool
	flood   *rate.Limiter
	// arrivals brings pieces from the carriers' readers to Receive.
	arrivals chan *playpb.Piece
	readers  sync.WaitGroup
	// failed is closed once err is set.
	failed   chan struct{}
	switched chan struct{}

	mu        sync.Mutex
	err       error
	outbox    outbox
	assembler assembler
	// carriers are read, and current is the one that is sent on. An agent's is nil until the player has chosen.
	carriers []Carrier
	current  Carrier
	// lastSwitch is the number of the newest Switch that the player has sent.
	lastSwitch uint32
	// followedSwitch is that of the one which chose the current carrier.
	followedSwitch uint32
	closing        bool
}

// NewPlayerEnd returns the end that receives pictures.
func NewPlayerEnd(carrier Carrier) *Conn {
	c := newConn(rate.NewLimiter(rate.Inf, 0), 4<<20)
	c.current, c.outbox.shares = carrier, true
	c.attach(carrier, nil)
	return c
}

// NewAgentEnd returns the end that receives inputs, for a player who keeps to one carrier.
func NewAgentEnd(carrier Carrier) *Conn {
	c := newAgentConn()
	c.current = carrier
	c.attach(carrier, nil)
	return c
}

// newAgentConn accepts much less than a player's end.
func newAgentConn() *Conn {
	c := newConn(rate.NewLimiter(1000, 2000), 64<<10)
	c.isAgent = true
	return c
}

func newConn(flood *rate.Limiter, maxMessageBytes int) *Conn {
	return &Conn{
		flood: flood, arrivals: make(chan *playpb.Piece), failed: make(chan struct{}), switched: make(chan struct{}, 1),
		assembler: assembler{maxMessageBytes: maxMessageBytes},
	}
}

// Carrier is what the connection runs on now, for what it can carry besides. It is nil before the first piece.
func (c *Conn) Carrier() Carrier {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current
}

// Path is the way that the connection takes now.
func (c *Conn) Path() Path {
	if carrier := c.Carrier(); carrier != nil {
		return carrier.Path()
	}
	return ""
}

// Sent tells where a message lies in the stream of pieces.
type Sent struct {
	// Pieces counts all pieces up to the message's last.
	Pieces uint32
	Bytes  int
	// Repeated says that copies follow.
	Repeated bool
}

// Send is Queue and then Flush.
func (c *Conn) Send(message proto.Message, repeatAfter ...time.Duration) (Sent, error) {
	sent, err := c.Queue(message, repeatAfter...)
	if err != nil {
		return Sent{}, err
	}
	return sent, c.Flush()
}

// Queue sends a message, but for its last piece, which the next messages may share until Flush.
// If it fits in one piece, a copy follows after each of the delays, except on a WebSocket,
// where a copy could never overtake.
func (c *Conn) Queue(message proto.Message, repeatAfter ...time.Duration) (Sent, error) {
	data, err := proto.Marshal(message)
	if err != nil {
		return Sent{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == nil {
		return Sent{}, net.ErrClosed
	}
	if len(repeatAfter) > 0 && (len(data) > PieceBytes || c.current.Path() == WebSocket) {
		repeatAfter = nil
	}
	for _, full := range c.outbox.add(data, repeatAfter) {
		if err := c.transmit(full); err != nil {
			return Sent{}, err
		}
	}
	return Sent{Pieces: c.outbox.numbered, Bytes: len(data), Repeated: len(repeatAfter) > 0}, nil
}

// Flush sends the piece that Queue has left open.
func (c *Conn) Flush() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if open := c.outbox.takeOpen(); open != nil {
		return c.transmit(open)
	}
	return nil
}

// transmit needs the lock.
func (c *Conn) transmit(out *outgoing) error {
	if c.isAgent {
		out.piece.Loss = c.assembler.takeLoss()
	}
	datagram := encode(out.piece)
	c.outbox.keep(datagram, time.Now())
	if len(out.repeatAfter) > 0 {
		out.piece.Repeat = true
		spare, carrier := encode(out.piece), c.current
		for _, delay := range out.repeatAfter {
			// A copy that fails is no loss: the original was queued.
			time.AfterFunc(delay, func() { _ = carrier.Send(spare) })
		}
	}
	return c.current.Send(datagram)
}

func encode(piece *playpb.Piece) []byte {
	// Only a string can fail to encode, and a piece has none.
	datagram, _ := proto.Marshal(piece)
	return datagram
}

// Receive waits for the next message.
func (c *Conn) Receive(message proto.Message) error {
	var piece *playpb.Piece
	for {
		whole, err := c.assemble(piece, message)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrProtocol, err)
		}
		if whole {
			return nil
		}
		select {
		case piece = <-c.arrivals:
		case <-c.failed:
			return c.err
		}
	}
}

// assemble takes a piece, or nil, and fills the message if the next one is whole.
func (c *Conn) assemble(piece *playpb.Piece, message proto.Message) (whole bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if piece != nil {
		if err := c.assembler.add(piece, time.Now()); err != nil {
			return false, err
		}
	}
	data, whole, err := c.assembler.next()
	if !whole {
		return false, err
	}
	err = proto.Unmarshal(data, message)
	if up, isUp := message.(*playpb.Up); isUp {
		c.outbox.forget(up.GetReport().GetPieces())
		c.assembler.hearOfLoss(up.GetReport().GetLoss(), time.Now())
	}
	return true, err
}

// ReportDue says whether the player should report now, and not wait for its heartbeat.
func (c *Conn) ReportDue() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.assembler.reportDue()
}

// Unreported is how many bytes have arrived since the last report.
func (c *Conn) Unreported() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.assembler.unreported
}

// Lossy says whether a piece was lost within LossMemory, in either direction.
func (c *Conn) Lossy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Now().Before(c.assembler.lossUntil)
}

// LastProgress is when the piece that was next in turn last arrived, or the zero time.
// Pieces beyond a gap do not count: a path may let small packets through, and no picture.
func (c *Conn) LastProgress() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.assembler.lastProgress
}

// TakeReport returns what has arrived, and counts it as reported.
func (c *Conn) TakeReport() *playpb.Report {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.assembler.takeReport(time.Now())
}

// Done is closed once nothing more can be received.
func (c *Conn) Done() <-chan struct{} {
	return c.failed
}

// Close waits briefly for what was sent to arrive, and ends the connection.
func (c *Conn) Close() {
	c.close(flushTimeout)
}

// Abort ends the connection at once.
func (c *Conn) Abort() {
	c.close(0)
}

func (c *Conn) close(flush time.Duration) {
	c.mu.Lock()
	c.closing = true
	current := c.current
	c.mu.Unlock()
	// The others stay open meanwhile: a player who is switching still reads the old one.
	if current != nil {
		current.Close(flush)
	}
	c.mu.Lock()
	others := c.othersThan(current)
	c.mu.Unlock()
	for _, other := range others {
		other.Close(0)
	}
	c.fail(net.ErrClosed)
	c.readers.Wait()
}

func (c *Conn) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = err
		close(c.failed)
	}
}
