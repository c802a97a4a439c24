package signaling

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/tilecast/tilecast/internal/controlconn"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	helloTimeout = 10 * time.Second
	readmitEvery = time.Minute
)

func (s *Server) serveAgent(w http.ResponseWriter, r *http.Request, _ *struct{}) error {
	s.withSocket(w, r, func(ctx context.Context, socket *websocket.Conn) {
		conn := controlconn.New(ctx, socket)
		defer conn.Close()
		// The request ends with this replica's term as the leader.
		defer context.AfterFunc(r.Context(), conn.Close)()
		err := s.followAgent(r.Context(), conn, r.Host)
		if ctx.Err() == nil {
			s.config.Log.Info("an agent left", "cause", err)
		}
	})
	return nil
}

// followAgent admits an agent, and passes its messages to the allocator until its connection ends.
func (s *Server) followAgent(ctx context.Context, conn *controlconn.Conn, host string) error {
	hello, err := receiveHello(conn)
	if err != nil {
		return err
	}
	if err := s.config.AdmitNode(ctx, hello.GetName(), hello.GetLabels()); err != nil {
		return err
	}
	go s.keepAdmitted(ctx, conn, hello.GetName(), hello.GetLabels())
	key, _ := s.ticketKey.Public().(ed25519.PublicKey)
	handle, disconnect := s.Connect(hello, conn, &ctlpb.Welcome{TicketKey: key})
	defer disconnect()
	s.config.Log.Info("an agent joined", "name", hello.GetName(), "seats", len(hello.GetSeats()))
	for {
		var message ctlpb.Up
		if err := conn.Receive(&message); errors.Is(err, io.EOF) {
			return fmt.Errorf("%s closed its connection", hello.GetName())
		} else if err != nil {
			return fmt.Errorf("%s: %w", hello.GetName(), err)
		}
		handle(&message)
		if message.GetAddresses() != nil {
			conn.Send(s.config.TURN.forAgent(host, hello.GetAgent()))
		}
	}
}

// keepAdmitted keeps an agent's name in use for as long as it is connected, and disconnects it once that is another's.
func (s *Server) keepAdmitted(ctx context.Context, conn *controlconn.Conn, name string, labels map[string]string) {
	for {
		select {
		case <-conn.Done():
			return
		case <-time.After(readmitEvery):
		}
		if _, refused := errors.AsType[*api.Error](s.config.AdmitNode(ctx, name, labels)); refused {
			conn.Close()
		}
	}
}

func (s *Server) listAddresses(context.Context, *struct{}) (api.AgentAddresses, error) {
	list := api.AgentAddresses{Addresses: []string{}}
	for _, address := range s.AgentAddresses() {
		list.Addresses = append(list.Addresses, address.String())
	}
	return list, nil
}

func receiveHello(conn *controlconn.Conn) (*ctlpb.Hello, error) {
	defer time.AfterFunc(helloTimeout, conn.Close).Stop()
	var first ctlpb.Up
	if err := conn.Receive(&first); err != nil {
		return nil, err
	}
	hello := first.GetHello()
	switch {
	case hello.GetAgent() == "":
		return nil, errors.New("the first message was not a Hello with an id")
	case hello.GetVersion() != ctlpb.Version:
		return nil, fmt.Errorf("the node %s speaks protocol %d, and this server %d; run the same tilecast on both",
			hello.GetName(), hello.GetVersion(), ctlpb.Version)
	}
	return hello, nil
}

func asksToUpgrade(r *http.Request) bool {
	return r.ProtoAtLeast(1, 1) && r.Header.Get("Upgrade") != "" && strings.Contains(strings.ToLower(r.Header.Get("Connection")), "upgrade")
}

// withSocket upgrades a request, and serves the socket until serve returns or the server closes.
func (s *Server) withSocket(w http.ResponseWriter, r *http.Request, serve func(context.Context, *websocket.Conn)) {
	s.sockets.RLock()
	defer s.sockets.RUnlock()
	if r.Header.Get("Sec-Websocket-Key") != "" && !asksToUpgrade(r) {
		s.upgradeWarnings.Do(func() {
			s.config.Log.Warn("a proxy lets no WebSocket through, so players without WebRTC cannot play: " +
				"have it speak HTTP/1.1 to this server, and pass on the Upgrade and Connection headers")
		})
	}
	// No socket here goes by a cookie, so the origin proves nothing, and a proxy may rewrite the host.
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return // Accept has answered.
	}
	defer func() { _ = socket.CloseNow() }()
	serve(s.closing, socket)
}
