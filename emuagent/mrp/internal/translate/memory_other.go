//go:build !unix

package translate

// memory is zeroed bytes.
type memory struct{ bytes []byte }

func allocate(size int) memory { return memory{make([]byte, size)} }

func (memory) free() {}
