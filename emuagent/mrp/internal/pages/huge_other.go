//go:build unix && !linux

package pages

func refuseHugePages([]byte) {}
