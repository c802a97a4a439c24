//go:build !unix

package pages

func mapPages(int) []byte { return nil }
func unmapPages([]byte)   {}
