// Package spreadsheet answers with CSV that Excel opens rightly: Chinese stays Chinese, and no text runs as a formula.
package spreadsheet

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/csv"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// byteOrderMark has spreadsheets read a file as UTF-8.
const byteOrderMark = "\uFEFF"

// Sheet is an answer in CSV.
type Sheet struct {
	To http.ResponseWriter
	// Name is the file's, without its suffix. Heading is its first line.
	Name, Heading string
	// Zone is the one in which times are written.
	Zone *time.Location
	Log  *slog.Logger
}

// Fill writes a line for each row of a query, as the rows come.
func (s Sheet) Fill(ctx context.Context, tx *sql.Tx, cells func(*sql.Rows) ([]any, error), query string, args ...any) error {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	s.Write(func(line func(...any)) error {
		for rows.Next() {
			values, err := cells(rows)
			if err != nil {
				return err
			}
			line(values...)
		}
		return rows.Err()
	})
	return nil
}

// Write breaks the connection if lines fails, so that a part cannot pass for the whole.
func (s Sheet) Write(lines func(line func(...any)) error) {
	s.To.Header().Set("Content-Type", "text/csv; charset=utf-8")
	s.To.Header().Set("Content-Disposition", `attachment; filename="`+s.Name+`.csv"`)
	s.To.Header().Set("Cache-Control", "no-store")
	s.To.Header().Set("X-Content-Type-Options", "nosniff")
	fmt.Fprint(s.To, byteOrderMark, s.Heading, "\n")
	out := csv.NewWriter(bufio.NewWriterSize(s.To, 64<<10))
	defer out.Flush()
	err := lines(func(values ...any) {
		cells := make([]string, len(values))
		for i, value := range values {
			cells[i] = s.cell(value)
		}
		_ = out.Write(cells) // It fails only for a caller who has gone.
	})
	if err != nil {
		s.Log.Warn("an export was cut short", "export", s.Name, "error", err)
		panic(http.ErrAbortHandler)
	}
}

func (s Sheet) cell(value any) string {
	switch value := value.(type) {
	case string:
		return asText(value)
	case time.Time:
		if value.IsZero() {
			return ""
		}
		return value.In(s.Zone).Format(time.RFC3339)
	default:
		return fmt.Sprint(value)
	}
}

// asText keeps a spreadsheet from running a cell as a formula.
func asText(cell string) string {
	first, _ := utf8.DecodeRuneInString(cell)
	if strings.ContainsRune("=+-@＝＋－＠", first) || unicode.IsSpace(first) {
		return "'" + cell
	}
	return cell
}
