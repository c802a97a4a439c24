package backup

import (
	"context"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tilecast/tilecast/internal/db"
)

// Table describes the rows of one table.
type Table struct {
	Name    string   `json:"name"`
	Columns []Column `json:"columns"`
	Rows    int      `json:"rows"`
	// Damaged names the rows whose data does not match its digest.
	Damaged []string `json:"damaged,omitempty"`
}

// Column has a type that means the same on both engines: text, integer, real, boolean or bytes.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// columnTypes maps the names that either driver reports.
var columnTypes = map[string]string{
	"TEXT":   "text",
	"BIGINT": "integer", "INTEGER": "integer", "INT8": "integer", "INT4": "integer",
	"DOUBLE PRECISION": "real", "FLOAT8": "real",
	"BOOLEAN": "boolean", "BOOL": "boolean",
	"BYTEA": "bytes",
}

// cell scans a value of a column's type.
type cell interface {
	sql.Scanner
	// value is nil for NULL.
	value() any
}

type cellOf[T any] struct{ sql.Null[T] }

func (c *cellOf[T]) value() any {
	if !c.Valid {
		return nil
	}
	// SQLite's driver gives an empty blob as a nil slice, which is not NULL.
	if data, isBytes := any(c.V).([]byte); isBytes && data == nil {
		return []byte{}
	}
	return c.V
}

func (t Table) newCells() ([]any, error) {
	row := make([]any, len(t.Columns))
	for i, column := range t.Columns {
		switch column.Type {
		case "text":
			row[i] = &cellOf[string]{}
		case "integer":
			row[i] = &cellOf[int64]{}
		case "real":
			row[i] = &cellOf[float64]{}
		case "boolean":
			row[i] = &cellOf[bool]{}
		case "bytes":
			row[i] = &cellOf[[]byte]{}
		default:
			return nil, fmt.Errorf("the column %q has a type that a backup cannot hold", column.Name)
		}
	}
	return row, nil
}

func dumpTable(ctx context.Context, out io.Writer, tx *sql.Tx, name string) (Table, error) {
	table := Table{Name: name}
	rows, err := tx.QueryContext(ctx, `SELECT * FROM `+db.Quote(name))
	if err != nil {
		return table, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return table, err
	}
	for _, column := range columns {
		table.Columns = append(table.Columns, Column{column.Name(), columnTypes[column.DatabaseTypeName()]})
	}
	cells, err := table.newCells()
	if err != nil {
		return table, err
	}
	row := make([]any, len(cells))
	for lines := json.NewEncoder(out); rows.Next(); table.Rows++ {
		if err := rows.Scan(cells...); err != nil {
			return table, err
		}
		for i, scanned := range cells {
			row[i] = scanned.(cell).value()
		}
		if table.isDamaged(row) {
			table.Damaged = append(table.Damaged, table.describe(row))
		}
		if err := lines.Encode(row); err != nil {
			return table, err
		}
	}
	return table, rows.Err()
}

func loadTable(ctx context.Context, in io.Reader, d *db.DB, tx *sql.Tx, table Table) error {
	var names []string
	for _, column := range table.Columns {
		names = append(names, column.Name)
	}
	inserter, err := d.NewInserter(ctx, tx, table.Name, names)
	if err != nil {
		return err
	}
	lines := json.NewDecoder(in)
	lines.UseNumber()
	for count := 0; ctx.Err() == nil; count++ {
		row, err := table.readRow(lines)
		// Only at the end does the zip's checksum show.
		if errors.Is(err, io.EOF) && count == table.Rows {
			return inserter.Flush()
		}
		if err != nil {
			return fmt.Errorf("%w at row %d of %d: %w", errDamaged, count+1, table.Rows, err)
		}
		if err := inserter.Add(row); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (t Table) readRow(lines *json.Decoder) (row []any, err error) {
	row = make([]any, 0, len(t.Columns))
	if err := lines.Decode(&row); err != nil {
		return nil, err
	}
	if len(row) != len(t.Columns) {
		return nil, fmt.Errorf("it has %d values, not %d", len(row), len(t.Columns))
	}
	for i, column := range t.Columns {
		if row[i], err = column.fromJSON(row[i]); err != nil {
			return nil, err
		}
	}
	return row, nil
}

// fromJSON gives a decoded value the column's type.
func (c Column) fromJSON(value any) (any, error) {
	text, isText := value.(string)
	number, isNumber := value.(json.Number)
	_, isBoolean := value.(bool)
	switch {
	case value == nil, isText && c.Type == "text", isBoolean && c.Type == "boolean":
		return value, nil
	case isText && c.Type == "bytes":
		return base64.StdEncoding.DecodeString(text)
	case isNumber && c.Type == "integer":
		return number.Int64()
	case isNumber && c.Type == "real":
		return number.Float64()
	}
	return nil, fmt.Errorf("the value of %q is not of the type %q", c.Name, c.Type)
}
