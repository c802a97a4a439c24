package draw

// copyKeyedRows is copyKeyedRowsPlain in SSE2, which every amd64 has. Steps must not be negative.
func copyKeyedRows(to, from strip, size, rows int, key uint16) {
	const vector = 16
	target, source := to.pixels[:(rows-1)*to.step+size], from.pixels[:(rows-1)*from.step+size]
	// Where the two overlap, the result depends on how many pixels are taken at a time.
	if size < vector || overlap(target, source) {
		copyKeyedRowsPlain(to, from, size, rows, key)
		return
	}
	copyKeyedVectors(&target[0], &source[0], to.step, from.step, size, rows, key)
}

// overlap is for slices whose capacity reaches the end of their array.
func overlap(a, b []byte) bool {
	sameArray := &a[:cap(a)][cap(a)-1] == &b[:cap(b)][cap(b)-1]
	return sameArray && cap(a)-len(a) < cap(b) && cap(b)-len(b) < cap(a)
}

//go:noescape
func copyKeyedVectors(to, from *byte, toStep, fromStep, size, rows int, key uint16)
