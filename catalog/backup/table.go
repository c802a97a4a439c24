package backup

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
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

// cell holds a value or NULL on its way between a row and JSON.
type cell[T any] struct{ sql.Null[T] }

func (c *cell[T]) MarshalJSON() ([]byte, error) {
	if !c.Valid {
		return []byte("null"), nil
	}
	// SQLite's driver gives an empty blob as a nil slice, which is not NULL.
	if data, isBytes := any(c.V).([]byte); isBytes && data == nil {
		return []byte(`""`), nil
	}
	return json.Marshal(c.V)
}

func (c *cell[T]) UnmarshalJSON(data []byte) error {
	c.Valid = string(data) != "null"
	return json.Unmarshal(data, &c.V)
}

func (t Table) newRow() ([]any, error) {
	row := make([]any, len(t.Columns))
	for i, column := range t.Columns {
		switch column.Type {
		case "text":
			row[i] = &cell[string]{}
		case "integer":
			row[i] = &cell[int64]{}
		case "real":
			row[i] = &cell[float64]{}
		case "boolean":
			row[i] = &cell[bool]{}
		case "bytes":
			row[i] = &cell[[]byte]{}
		default:
			return nil, fmt.Errorf("the column %q has a type that a backup cannot hold", column.Name)
		}
	}
	return row, nil
}

func dumpTable(ctx context.Context, out io.Writer, tx *sql.Tx, name string) (Table, error) {
	table := Table{Name: name}
	rows, err := tx.QueryContext(ctx, `SELECT * FROM `+quote(name))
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
	row, err := table.newRow()
	if err != nil {
		return table, err
	}
	for lines := json.NewEncoder(out); rows.Next(); table.Rows++ {
		if err := rows.Scan(row...); err != nil {
			return table, err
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

func loadTable(ctx context.Context, in io.Reader, tx *sql.Tx, table Table) error {
	insert, err := tx.PrepareContext(ctx, table.insertStatement())
	if err != nil {
		return err
	}
	defer insert.Close()
	lines := json.NewDecoder(in)
	for count := 0; ; count++ {
		row, err := table.readRow(lines)
		// Only at the end does the zip's checksum show.
		if errors.Is(err, io.EOF) && count == table.Rows {
			return nil
		}
		if err != nil {
			return fmt.Errorf("%w at row %d of %d: %w", errDamaged, count+1, table.Rows, err)
		}
		if _, err := insert.ExecContext(ctx, row...); err != nil {
			return err
		}
	}
}

func (t Table) readRow(lines *json.Decoder) ([]any, error) {
	var values []json.RawMessage
	if err := lines.Decode(&values); err != nil {
		return nil, err
	}
	row, err := t.newRow()
	if err != nil {
		return nil, err
	}
	if len(values) != len(row) {
		return nil, fmt.Errorf("it has %d values, not %d", len(values), len(row))
	}
	for i, value := range values {
		if err := json.Unmarshal(value, row[i]); err != nil {
			return nil, err
		}
	}
	return row, nil
}

func (t Table) insertStatement() string {
	var names, parameters []string
	for i, column := range t.Columns {
		names, parameters = append(names, quote(column.Name)), append(parameters, fmt.Sprint("$", i+1))
	}
	return fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s)`, quote(t.Name), strings.Join(names, ", "), strings.Join(parameters, ", "))
}

func quote(identifier string) string { return `"` + strings.ReplaceAll(identifier, `"`, `""`) + `"` }
