package ctlpb

import (
	"crypto/sha256"
	"encoding/hex"
)

// Digest names bytes as a Progress does.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// AddContents adds the bytes of some files, and returns their digests by name.
func (p *Progress) AddContents(files map[string][]byte) map[string]string {
	if p.Contents == nil {
		p.Contents = map[string][]byte{}
	}
	digests := make(map[string]string, len(files))
	for name, data := range files {
		digests[name] = Digest(data)
		p.Contents[digests[name]] = data
	}
	return digests
}

// Read returns the files with the given digests, from a Progress that has all its contents.
func (p *Progress) Read(digests map[string]string) map[string][]byte {
	files := make(map[string][]byte, len(digests))
	for name, digest := range digests {
		files[name] = p.GetContents()[digest]
	}
	return files
}
