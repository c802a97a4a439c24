package tile

// CopyTo returns a copy of the picture that reuses spare's memory where it can.
func (p Picture) CopyTo(spare Picture) Picture {
	if p.RGB565 != nil {
		p.RGB565 = append(spare.RGB565[:0], p.RGB565...)
	}
	if p.XRGB != nil {
		p.XRGB = append(spare.XRGB[:0], p.XRGB...)
	}
	return p
}
