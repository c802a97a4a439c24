package check

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tilecast/tilecast/internal/terminal"
)

// String is the report as a table, one line for each file, and then the totals.
func (r Report) String() string {
	rows := [][]string{{"FILE", "TITLE", "VERDICT", "BILLING", "REASON"}}
	for _, game := range r.Games {
		rows = append(rows, []string{game.Path, game.Title, game.Verdict.Words(), cmp.Or(game.Selling(), "-"), game.Explanation()})
	}
	var totals []string
	for _, verdict := range r.Summary.Given() {
		totals = append(totals, fmt.Sprintf("%s %d", verdict.Words(), r.Summary.Verdicts[verdict]))
	}
	return fmt.Sprintf("%s\n%s\n%s", terminal.Table(rows), r.Summary, strings.Join(totals, ", "))
}
