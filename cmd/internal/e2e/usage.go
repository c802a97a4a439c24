package e2e

import (
	"bytes"
	"encoding/csv"
	"net/http"

	"github.com/tilecast/tilecast/internal/testenv"
)

// UsageRecords returns the rows of the export, each by its columns' names.
func (c Caller) UsageRecords() (records []map[string]string) {
	c.T.Helper()
	body := bytes.TrimPrefix(c.Must(http.MethodGet, "/api/v1/admin/usage.csv", nil), []byte("\uFEFF"))
	lines, err := csv.NewReader(bytes.NewReader(body)).ReadAll()
	testenv.Must(c.T, err)
	for _, line := range lines[1:] {
		record := map[string]string{}
		for i, name := range lines[0] {
			record[name] = line[i]
		}
		records = append(records, record)
	}
	return records
}
