//go:build !amd64

package tile

func unlike[P pixel](p, q []P, stride int) uint64 { return unlikePlain(p, q, stride) }
