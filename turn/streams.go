package turn

import (
	"errors"
	"maps"
	"net"
	"slices"
	"sync"
	"time"
)

const (
	// anonymousTimeout is how long a connection may stay without having made an allocation.
	anonymousTimeout = 15 * time.Second
	// silenceTimeout is past the longest wait between two refreshes that clients are known to choose.
	silenceTimeout = 10 * time.Minute
	writeTimeout   = 10 * time.Second
	acceptPause    = 100 * time.Millisecond
)

// streams bounds the TCP and TLS connections in number and in time, which pion does not.
type streams struct {
	limit int

	mu     sync.Mutex
	open   map[*stream]bool
	closed bool
}

func newStreams(limit int) *streams {
	return &streams{limit: limit, open: map[*stream]bool{}}
}

func (s *streams) watch(listener net.Listener) net.Listener {
	return streamListener{listener, s}
}

// admit returns nil when there is no room. One that has not authenticated makes way, so that idle connections shut nobody out.
func (s *streams) admit(conn net.Conn) *stream {
	if oldest := s.oldestStrangerIfFull(); oldest != nil {
		_ = oldest.Close()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || len(s.open) >= s.limit {
		return nil
	}
	admitted := &stream{Conn: conn, streams: s, client: conn.RemoteAddr().String(), since: time.Now()}
	admitted.eviction = time.AfterFunc(anonymousTimeout, func() { _ = conn.Close() })
	s.open[admitted] = false
	return admitted
}

func (s *streams) oldestStrangerIfFull() (oldest *stream) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.open) < s.limit {
		return nil
	}
	for candidate, trusted := range s.open {
		if !trusted && (oldest == nil || candidate.since.Before(oldest.since)) {
			oldest = candidate
		}
	}
	return oldest
}

// trust lets the connection of a client who has made an allocation stay.
func (s *streams) trust(client net.Addr) {
	if _, isStream := client.(*net.TCPAddr); !isStream {
		return
	}
	address := client.String()
	s.mu.Lock()
	defer s.mu.Unlock()
	for candidate := range s.open {
		if candidate.client == address {
			candidate.eviction.Stop()
			s.open[candidate] = true
		}
	}
}

func (s *streams) closeAll() {
	s.mu.Lock()
	s.closed = true
	open := slices.Collect(maps.Keys(s.open))
	s.mu.Unlock()
	for _, each := range open {
		_ = each.Close()
	}
}

type streamListener struct {
	net.Listener
	streams *streams
}

// Accept outlasts a passing failure, such as a lack of file descriptors, at which pion would stop for good.
func (l streamListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil, err
		}
		if err != nil {
			time.Sleep(acceptPause)
			continue
		}
		if admitted := l.streams.admit(conn); admitted != nil {
			return admitted, nil
		}
		_ = conn.Close()
	}
}

type stream struct {
	net.Conn
	streams  *streams
	client   string
	since    time.Time
	eviction *time.Timer
}

func (s *stream) Read(buffer []byte) (int, error) {
	_ = s.SetReadDeadline(time.Now().Add(silenceTimeout))
	return s.Conn.Read(buffer)
}

func (s *stream) Write(data []byte) (int, error) {
	_ = s.SetWriteDeadline(time.Now().Add(writeTimeout))
	n, err := s.Conn.Write(data)
	if err != nil {
		// After half a frame, the client could not find the next.
		_ = s.Close()
	}
	return n, err
}

func (s *stream) Close() error {
	s.streams.mu.Lock()
	delete(s.streams.open, s)
	s.streams.mu.Unlock()
	s.eviction.Stop()
	return s.Conn.Close()
}
