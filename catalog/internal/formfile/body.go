package formfile

import (
	"io"
	"net/http"
	"time"
)

const (
	// stallTimeout is how long an upload may send nothing, and uploadTimeout how long it may take in all.
	stallTimeout  = 30 * time.Second
	uploadTimeout = 10 * time.Minute
)

// timedBody is a request's body that fails once it stalls or takes too long.
// It ignores the errors of deadlines, which not every ResponseWriter has.
type timedBody struct {
	io.ReadCloser
	connection *http.ResponseController
	end        time.Time
}

func newTimedBody(w http.ResponseWriter, r *http.Request) *timedBody {
	return &timedBody{ReadCloser: r.Body, connection: http.NewResponseController(w), end: time.Now().Add(uploadTimeout)}
}

func (b *timedBody) Read(p []byte) (int, error) {
	_ = b.connection.SetReadDeadline(time.Now().Add(min(stallTimeout, time.Until(b.end))))
	return b.ReadCloser.Read(p)
}

// finish lifts the deadline, which would otherwise cancel the request while it is worked on.
func (b *timedBody) finish() { _ = b.connection.SetReadDeadline(time.Time{}) }
