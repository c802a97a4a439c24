package saves

import (
	"bytes"
	"compress/flate"
	"crypto/aes"
	"crypto/cipher"
	"encoding/json"
	"errors"
	"io"
)

// An export keeps the game's own content from the player in one sealed entry: JSON, deflated, and encrypted
// with AES-GCM under a key that is made from the game's files. So any server that has the game can open it, and
// a player can neither read it nor have an asset put under another name, from which the game might save it.
// Every form that was ever written must stay readable.
const (
	sealedName  = "tilecast-assets.bin"
	sealedMagic = "tilecast sealed 1\n"
	// maxSealedBytes has room for the largest import in Base64, and for its names.
	maxSealedBytes = 12 << 20
)

// sealedFiles is what the entry holds.
type sealedFiles struct {
	// Assets are digests by name.
	Assets map[string]string `json:"assets"`
	// Derived are the files that hold some of the game's content, and that no server could make again.
	Derived map[string][]byte `json:"derived"`
}

func newCipher(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (s sealedFiles) seal(key []byte) ([]byte, error) {
	gcm, err := newCipher(key)
	if err != nil {
		return nil, err
	}
	var plain bytes.Buffer
	compressor, _ := flate.NewWriter(&plain, flate.DefaultCompression) // The level is valid.
	if err := errors.Join(json.NewEncoder(compressor).Encode(s), compressor.Close()); err != nil {
		return nil, err
	}
	return gcm.Seal([]byte(sealedMagic), nil, plain.Bytes(), []byte(sealedMagic)), nil
}

// unseal returns nil if none of the keys opens the entry.
func unseal(entry []byte, keys [][]byte) (*sealedFiles, error) {
	for _, key := range keys {
		gcm, err := newCipher(key)
		if err != nil {
			return nil, err
		}
		plain, err := gcm.Open(nil, nil, bytes.TrimPrefix(entry, []byte(sealedMagic)), []byte(sealedMagic))
		if err != nil {
			continue
		}
		var s sealedFiles
		if err := json.NewDecoder(io.LimitReader(flate.NewReader(bytes.NewReader(plain)), maxSealedBytes)).Decode(&s); err != nil {
			return nil, badZip("%s in the zip is damaged or too large: %v", sealedName, err)
		}
		return &s, nil
	}
	return nil, nil
}
