//go:build !linux

package gamepack

// IsBeingWritten cannot be told on this system.
func (Host) IsBeingWritten(string) bool { return false }
