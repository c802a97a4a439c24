package db

import (
	"context"
	"database/sql/driver"
	"errors"
)

// SQLite takes longer to compile most of our statements than to run them, and its driver compiles one
// for every call. So each connection keeps those that it has run.

const (
	keptStatements = 128
	// longestKept leaves out statements that hold their data, and so come only once.
	longestKept = 4 << 10
)

// sqliteConn, sqliteStatement and sqliteRows are what database/sql needs of the driver.
type (
	sqliteConn interface {
		driver.Conn
		driver.ConnBeginTx
		driver.ConnPrepareContext
		driver.Pinger
		driver.SessionResetter
		driver.Validator
	}
	sqliteStatement interface {
		driver.Stmt
		driver.StmtExecContext
		driver.StmtQueryContext
	}
	sqliteRows = driver.RowsColumnTypeDatabaseTypeName
)

type keepingConnector struct{ driver.Connector }

func (c keepingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &keepingConn{conn.(sqliteConn), map[string]sqliteStatement{}}, nil
}

// keepingConn needs no lock, since database/sql makes one call at a time to a connection and its rows.
type keepingConn struct {
	sqliteConn
	// idle lacks a statement while its rows are open, so the same query can run inside their loop.
	idle map[string]sqliteStatement
}

func (c *keepingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	statement, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	result, err := statement.ExecContext(ctx, args)
	c.giveBack(query, statement, err)
	return result, err
}

func (c *keepingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	statement, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.QueryContext(ctx, args)
	if err != nil {
		c.giveBack(query, statement, err)
		return nil, err
	}
	return keptRows{rows.(sqliteRows), c, query, statement}, nil
}

func (c *keepingConn) Close() (err error) {
	for _, statement := range c.idle {
		err = errors.Join(err, statement.Close())
	}
	clear(c.idle)
	return errors.Join(err, c.sqliteConn.Close())
}

func (c *keepingConn) take(ctx context.Context, query string) (sqliteStatement, error) {
	if statement, isKept := c.idle[query]; isKept {
		delete(c.idle, query)
		return statement, nil
	}
	statement, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.(sqliteStatement), nil
}

// giveBack keeps a statement that has not failed, if need be in place of one at random. Closing one only repeats its last error.
func (c *keepingConn) giveBack(query string, statement sqliteStatement, failure error) {
	if failure != nil || len(query) > longestKept || c.idle[query] != nil {
		_ = statement.Close()
		return
	}
	for other, dropped := range c.idle {
		if len(c.idle) < keptStatements {
			break
		}
		_ = dropped.Close()
		delete(c.idle, other)
	}
	c.idle[query] = statement
}

type keptRows struct {
	sqliteRows
	conn      *keepingConn
	query     string
	statement sqliteStatement
}

func (r keptRows) Close() error {
	err := r.sqliteRows.Close()
	r.conn.giveBack(r.query, r.statement, err)
	return err
}
