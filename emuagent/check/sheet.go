package check

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"sync"

	"github.com/tilecast/tilecast/internal/terminal"
)

//go:embed sheet.html
var sheetSource string

var sheet = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("sheet").Funcs(template.FuncMap{
		"printable": terminal.Printable,
		"base64":    base64.StdEncoding.EncodeToString,
	}).Parse(sheetSource))
})

// WriteSheet writes the report as a contact sheet: one HTML page with no script, that loads nothing.
func (r Report) WriteSheet(w io.Writer) error {
	return sheet().Execute(w, r)
}
