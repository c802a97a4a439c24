package emupb

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"google.golang.org/protobuf/proto"
)

const headerBytes = 8

// ErrMalformed is wrapped by the errors for bytes that are not this protocol.
var ErrMalformed = errors.New("not the emulator protocol")

// Append adds a message to out. The caller must follow it with a payload of the given size.
func Append(out []byte, message proto.Message, payloadBytes int) ([]byte, error) {
	grown, err := proto.MarshalOptions{}.MarshalAppend(append(out, make([]byte, headerBytes)...), message)
	if err != nil {
		return out, err
	}
	messageBytes := len(grown) - len(out) - headerBytes
	if messageBytes > MaxMessageBytes || payloadBytes > MaxPayloadBytes {
		return out, fmt.Errorf("a message of %d bytes with a payload of %d is too large to send", messageBytes, payloadBytes)
	}
	binary.LittleEndian.PutUint32(grown[len(out):], uint32(messageBytes))
	binary.LittleEndian.PutUint32(grown[len(out)+4:], uint32(payloadBytes))
	return grown, nil
}

// Reader takes messages from a stream. After an error from any method but Wait, it is of no more use.
type Reader struct {
	stream  *bufio.Reader
	header  [headerBytes]byte
	message []byte
	// unread is what is left of the last message's payload.
	unread int
}

// NewReader returns a reader that reads ahead.
func NewReader(stream io.Reader) *Reader { return &Reader{stream: bufio.NewReader(stream)} }

// ReadAhead has the reader take up to so many bytes from the stream at a time.
func (r *Reader) ReadAhead(bytes int) { r.stream = bufio.NewReaderSize(r.stream, bytes) }

// HasNext reports whether the next message and its payload can be read without the stream.
func (r *Reader) HasNext() bool {
	held, _ := r.stream.Peek(r.stream.Buffered()) // What is buffered can be seen.
	if len(held) < r.unread+headerBytes {
		return false
	}
	size, payload := lengthsIn(held[r.unread:])
	return uint64(len(held)-r.unread-headerBytes) >= uint64(size)+uint64(payload)
}

func lengthsIn(header []byte) (message, payload uint32) {
	return binary.LittleEndian.Uint32(header), binary.LittleEndian.Uint32(header[4:])
}

// Wait returns once the next message has begun to arrive. Nothing is lost if a deadline ends it.
func (r *Reader) Wait() error {
	skipped, err := r.stream.Discard(r.unread)
	r.unread -= skipped
	if err != nil {
		return withinMessage(err)
	}
	_, err = r.stream.Peek(1)
	return err
}

// Next reads a message, and returns the size of its payload, which is skipped unless it is read.
// The error is io.EOF only between messages.
func (r *Reader) Next(message proto.Message) (payloadBytes int, err error) {
	if err := r.Wait(); err != nil {
		return 0, err
	}
	if _, err := io.ReadFull(r.stream, r.header[:]); err != nil {
		return 0, withinMessage(err)
	}
	size, payload := lengthsIn(r.header[:])
	if size > MaxMessageBytes || payload > MaxPayloadBytes {
		return 0, fmt.Errorf("%w: a message begins with %q, whose lengths are past the limits", ErrMalformed, r.header)
	}
	r.message = slices.Grow(r.message[:0], int(size))[:size]
	if _, err := io.ReadFull(r.stream, r.message); err != nil {
		return 0, withinMessage(err)
	}
	if err := proto.Unmarshal(r.message, message); err != nil {
		return 0, fmt.Errorf("%w: a message of %d bytes does not parse", ErrMalformed, size)
	}
	r.unread = int(payload)
	return r.unread, nil
}

// ReadPayload fills into, which must have the payload's size.
func (r *Reader) ReadPayload(into []byte) error { return r.ScatterPayload([][]byte{into}) }

// ScatterPayload fills the parts in turn. Together they must have the payload's size.
func (r *Reader) ScatterPayload(parts [][]byte) error {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	if size != r.unread {
		return fmt.Errorf("%w: a payload has %d bytes, where %d belong", ErrMalformed, r.unread, size)
	}
	r.unread = 0
	for _, part := range parts {
		if _, err := io.ReadFull(r.stream, part); err != nil {
			return withinMessage(err)
		}
	}
	return nil
}

// Payload returns the payload in new memory, if it is within the limit.
func (r *Reader) Payload(limit int) ([]byte, error) {
	if r.unread > limit {
		return nil, fmt.Errorf("%w: a payload has %d bytes, and the limit is %d", ErrMalformed, r.unread, limit)
	}
	payload := make([]byte, r.unread)
	return payload, r.ReadPayload(payload)
}

func withinMessage(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
