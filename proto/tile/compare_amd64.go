package tile

import "unsafe"

// unlike is unlikePlain in SSE2, which every amd64 has.
func unlike[P pixel](p, q []P, stride int) uint64 {
	last := (tileSize-1)*stride + tileSize - 1
	_, _ = p[last], q[last]
	if unsafe.Sizeof(p[0]) == 2 {
		return unlike16(unsafe.Pointer(&p[0]), unsafe.Pointer(&q[0]), 2*stride)
	}
	return unlike32(unsafe.Pointer(&p[0]), unsafe.Pointer(&q[0]), 4*stride)
}

//go:noescape
func unlike16(p, q unsafe.Pointer, strideBytes int) uint64

//go:noescape
func unlike32(p, q unsafe.Pointer, strideBytes int) uint64
