package db

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
)

// A statement for PostgreSQL takes so many rows, or ends with the row that brings it to so many bytes.
const (
	rowsAtOnce  = 500
	bytesAtOnce = 1 << 20
)

// Inserter adds very many rows to one table, in the way that is quickest on the engine.
type Inserter struct {
	ctx     context.Context
	tx      *sql.Tx
	head    string
	columns int
	// most rows go into a statement, which is then full.
	most int
	full string

	waiting []any
	bytes   int
}

// NewInserter leaves an SQLite connection with a large cache, so it is for a command and not for a server.
func (d *DB) NewInserter(ctx context.Context, tx *sql.Tx, table string, columns []string) (_ *Inserter, err error) {
	quoted := make([]string, len(columns))
	for i, name := range columns {
		quoted[i] = Quote(name)
	}
	in := &Inserter{
		ctx: ctx, tx: tx, columns: len(columns), most: rowsAtOnce,
		head: "INSERT INTO " + Quote(table) + " (" + strings.Join(quoted, ", ") + ") VALUES ",
	}
	if d.Engine == SQLite {
		// There is no round trip to save. To watch the context costs as much as a row, and tx ends with it anyway.
		in.most, in.ctx = 1, context.WithoutCancel(ctx)
		// Indexes take their keys at random, and with the default 2 MB each row would read and write their pages.
		_, err = tx.ExecContext(ctx, `PRAGMA cache_size = -65536`)
	}
	in.full = in.statement(in.most)
	return in, err
}

// Add takes a value for each column. The row may wait until Flush.
func (in *Inserter) Add(row []any) error {
	in.waiting = append(in.waiting, row...)
	for _, value := range row {
		switch value := value.(type) {
		case string:
			in.bytes += len(value)
		case []byte:
			in.bytes += len(value)
		}
	}
	if len(in.waiting) < in.most*in.columns && in.bytes < bytesAtOnce {
		return nil
	}
	return in.Flush()
}

// Flush inserts the rows that wait.
func (in *Inserter) Flush() error {
	if len(in.waiting) == 0 {
		return nil
	}
	statement := in.full
	if rows := len(in.waiting) / in.columns; rows < in.most {
		statement = in.statement(rows)
	}
	_, err := in.tx.ExecContext(in.ctx, statement, in.waiting...)
	in.waiting, in.bytes = in.waiting[:0], 0
	return err
}

func (in *Inserter) statement(rows int) string {
	lists, parameters := make([]string, rows), make([]string, in.columns)
	for row := range lists {
		for column := range parameters {
			parameters[column] = fmt.Sprint("$", row*in.columns+column+1)
		}
		lists[row] = "(" + strings.Join(parameters, ", ") + ")"
	}
	return in.head + strings.Join(lists, ", ")
}

// Quote makes a name safe to use in a statement.
func Quote(identifier string) string { return `"` + strings.ReplaceAll(identifier, `"`, `""`) + `"` }
