package backup

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// In a table that has both of these columns, the first is the SHA-256 of the second, in hex, or empty for none.
var (
	digestColumn = Column{"digest", "text"}
	dataColumn   = Column{"data", "bytes"}
)

// isDamaged reports whether a row's data no longer matches its digest.
func (t Table) isDamaged(row []any) bool {
	digestAt, dataAt := slices.Index(t.Columns, digestColumn), slices.Index(t.Columns, dataColumn)
	if digestAt < 0 || dataAt < 0 {
		return false
	}
	digest, _ := row[digestAt].(string)
	data, _ := row[dataAt].([]byte)
	return digest != "" && digest != fmt.Sprintf("%x", sha256.Sum256(data))
}

// describe names a row by its texts, such as the player and the game.
func (t Table) describe(row []any) string {
	var parts []string
	for i, value := range row {
		if text, _ := value.(string); text != "" {
			parts = append(parts, t.Columns[i].Name+" "+text)
		}
	}
	return t.Name + ": " + strings.Join(parts, ", ")
}

// Damaged names the rows whose data did not match its digest. They are in the archive as they were found.
func (m Manifest) Damaged() (rows []string) {
	for _, table := range m.Tables {
		rows = append(rows, table.Damaged...)
	}
	return rows
}

// HasNewDamage reports whether a row is damaged that an earlier archive may hold whole.
func (m Manifest) HasNewDamage(earlier Manifest) bool {
	known := earlier.Damaged()
	return slices.ContainsFunc(m.Damaged(), func(row string) bool { return !slices.Contains(known, row) })
}
