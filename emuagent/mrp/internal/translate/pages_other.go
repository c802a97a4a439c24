//go:build unix && !linux

package translate

func refuseHugePages([]byte) {}
