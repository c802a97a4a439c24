package billing

import (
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

// sheet is an answer in CSV.
type sheet struct {
	w             http.ResponseWriter
	name, heading string
	zone          *time.Location
	log           *slog.Logger
}

func (s *Service) sheet(w http.ResponseWriter, name, heading string) sheet {
	return sheet{w, name, heading, s.zone, s.config.Log}
}

// fill writes a line for each row of a query, as the rows come.
func (s sheet) fill(b books, cells func(*sql.Rows) ([]any, error), query string, args ...any) error {
	rows, err := b.tx.QueryContext(b.ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	s.write(func(line func(...any)) error {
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

// write breaks the connection if lines fails, so that a part cannot pass for the whole.
func (s sheet) write(lines func(line func(...any)) error) {
	s.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	s.w.Header().Set("Content-Disposition", `attachment; filename="`+s.name+`.csv"`)
	s.w.Header().Set("Cache-Control", "no-store")
	s.w.Header().Set("X-Content-Type-Options", "nosniff")
	fmt.Fprint(s.w, byteOrderMark, s.heading, "\n")
	out := csv.NewWriter(s.w)
	defer out.Flush()
	err := lines(func(values ...any) {
		cells := make([]string, len(values))
		for i, value := range values {
			cells[i] = s.cell(value)
		}
		_ = out.Write(cells) // It fails only for a caller who has gone.
	})
	if err != nil {
		s.log.Warn("an export was cut short", "export", s.name, "error", err)
		panic(http.ErrAbortHandler)
	}
}

func (s sheet) cell(value any) string {
	switch value := value.(type) {
	case string:
		return asText(value)
	case time.Time:
		if value.IsZero() {
			return ""
		}
		return value.In(s.zone).Format(time.RFC3339)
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
