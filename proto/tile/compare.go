package tile

// unlikePlain masks the pixels in which the tiles at the start of two planes differ. Bit 8y+x is for the pixel at x, y.
func unlikePlain[P pixel](p, q []P, stride int) (mask uint64) {
	for y := range tileSize {
		a, b := line(p, y*stride), line(q, y*stride)
		if *a != *b {
			bits := one(a[0] != b[0]) | one(a[1] != b[1])<<1 | one(a[2] != b[2])<<2 | one(a[3] != b[3])<<3 |
				one(a[4] != b[4])<<4 | one(a[5] != b[5])<<5 | one(a[6] != b[6])<<6 | one(a[7] != b[7])<<7
			mask |= uint64(bits) << (y * tileSize)
		}
	}
	return mask
}
