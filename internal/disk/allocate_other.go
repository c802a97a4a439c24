//go:build !linux

package disk

var allocate = writeZeros
