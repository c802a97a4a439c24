package billing

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	"github.com/tilecast/tilecast/internal/db"
)

// victim is what a fault kills.
type victim int

const (
	theControl victim = iota
	theDatabase
	theAgent
	nobody
)

var errKilled = errors.New("killed")

// faults counts steps, and kills at one of them. A step is the moment before or after a statement, a commit or a request.
type faults struct {
	mu          sync.Mutex
	steps, when int
	victim      victim
	// dead is the victim from its step until revive.
	dead victim
	// crashDatabase, if set, kills and restarts the real server.
	crashDatabase func()
}

// arm returns how many steps there have been since the last time.
func (f *faults) arm(v victim, when int, crashDatabase func()) (steps int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	steps = f.steps
	f.steps, f.when, f.victim, f.crashDatabase = 0, when, v, crashDatabase
	return steps
}

func (f *faults) revive() (was victim) {
	f.mu.Lock()
	defer f.mu.Unlock()
	was, f.dead = f.dead, nobody
	return was
}

// step fails if one of those that it needs is dead.
func (f *faults) step(needs ...victim) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.steps++
	if f.steps == f.when {
		f.dead = f.victim
		if f.dead == theDatabase && f.crashDatabase != nil {
			f.crashDatabase()
		}
	}
	if slices.Contains(needs, f.dead) {
		return errKilled
	}
	return nil
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// transport carries requests to a handler. A death may lose the request, or only its answer.
func (f *faults) transport(handler http.Handler, needs func(*http.Request) []victim) http.RoundTripper {
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		if err := f.step(needs(r)...); err != nil {
			return nil, err
		}
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, r)
		if err := f.step(needs(r)...); err != nil {
			return nil, err
		}
		return answer.Result(), nil
	})
}

// abandon gives a handler a request whose sender has stopped waiting.
func abandon(handler http.Handler, r *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(r.Context())
	cancel()
	handler.ServeHTTP(httptest.NewRecorder(), r.WithContext(ctx))
	return nil, context.DeadlineExceeded
}

// intercept puts the faults between a database and its real driver.
func (f *faults) intercept(d *db.DB, address string) error {
	plain := d.DB
	d.DB = sql.OpenDB(faultyConnector{plain.Driver(), address, f})
	return plain.Close()
}

type faultyConnector struct {
	real    driver.Driver
	address string
	faults  *faults
}

func (c faultyConnector) Driver() driver.Driver { return c.real }

func (c faultyConnector) Connect(context.Context) (driver.Conn, error) {
	conn, err := c.real.Open(c.address)
	if err != nil {
		return nil, err
	}
	return &faultyConn{realConn: conn.(realConn), faults: c.faults}, nil
}

type realConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ExecerContext
	driver.QueryerContext
}

// faultyConn is closed by a death on either side, with no rollback: the database must clear up by itself.
type faultyConn struct {
	realConn
	tx     driver.Tx
	faults *faults
	broken bool
}

func (c *faultyConn) step() error {
	if c.broken || c.faults.step(theControl, theDatabase) != nil {
		c.broken = true
		return errKilled
	}
	return nil
}

// IsValid has the pool close it.
func (c *faultyConn) IsValid() bool { return !c.broken }

func (c *faultyConn) BeginTx(ctx context.Context, options driver.TxOptions) (_ driver.Tx, err error) {
	if err := c.step(); err != nil {
		return nil, err
	}
	c.tx, err = c.realConn.BeginTx(ctx, options)
	return c, err
}

func (c *faultyConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if err := c.step(); err != nil {
		return nil, err
	}
	return c.realConn.ExecContext(ctx, query, args)
}

func (c *faultyConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if err := c.step(); err != nil {
		return nil, err
	}
	return c.realConn.QueryContext(ctx, query, args)
}

// Commit may take effect and still fail.
func (c *faultyConn) Commit() error {
	if err := c.step(); err != nil {
		return err
	}
	return cmp.Or(c.tx.Commit(), c.step())
}

func (c *faultyConn) Rollback() error {
	if c.broken {
		return errKilled
	}
	return c.tx.Rollback()
}
