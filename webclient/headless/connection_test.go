package headless

import (
	"io"
	"net"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
)

// closedChannel takes nothing more, but still holds the agent's last message.
type closedChannel struct{ unread *playpb.Down }

func (*closedChannel) Send([]byte) error    { return net.ErrClosed }
func (*closedChannel) Close(time.Duration)  {}
func (*closedChannel) Path() transport.Path { return transport.Direct }

func (c *closedChannel) Receive() ([]byte, error) {
	if c.unread == nil {
		return nil, io.EOF
	}
	data, err := proto.Marshal(c.unread)
	c.unread = nil
	if err != nil {
		return nil, err
	}
	return proto.Marshal(&playpb.Piece{Data: data})
}

func TestGoodbyeIsReadAfterTheAgentHasClosed(t *testing.T) {
	end := &playpb.End{Reason: playpb.EndReason_END_REASON_TAKEN_OVER}
	p := &player{}
	over := &search{opened: make(chan transport.Carrier), cancel: func() {}}
	close(over.opened)
	err := newConnection(p, &closedChannel{&playpb.Down{Kind: &playpb.Down_End{End: end}}}, over).run(t.Context())
	if err != nil || !proto.Equal(p.result.End, end) {
		t.Errorf("the end is {%v}, with %v", p.result.End, err)
	}
}
