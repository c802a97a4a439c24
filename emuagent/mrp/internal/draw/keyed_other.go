//go:build !amd64

package draw

func copyKeyedRows(to, from strip, size, rows int, key uint16) {
	copyKeyedRowsPlain(to, from, size, rows, key)
}
