package apk

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/rsa"
	_ "crypto/sha256" // for crypto.SHA256
	_ "crypto/sha512" // for crypto.SHA512
	"crypto/x509"
	"encoding/binary"
	"slices"
)

// Signature schemes v2 and v3 put a block before the zip's central directory, and sign all the rest.
// See https://source.android.com/security/apksigning/v2.
const (
	blockMagic = "APK Sig Block 42"
	schemeV2   = 0x7109871a
	schemeV3   = 0xf05368c0

	endSignature      = "PK\x05\x06"
	endDirectoryField = 16
	digestChunkBytes  = 1 << 20
)

type algorithm struct {
	hash crypto.Hash
	pss  bool
}

var algorithms = map[uint64]algorithm{
	0x0101: {crypto.SHA256, true},
	0x0102: {crypto.SHA512, true},
	0x0103: {crypto.SHA256, false},
	0x0104: {crypto.SHA512, false},
	0x0201: {crypto.SHA256, false},
	0x0202: {crypto.SHA512, false},
	0x0301: {crypto.SHA256, false},
}

var errBrokenBlock = damaged("its signature cannot be read")

// checkSigningBlock checks the first signer of the newest scheme.
func checkSigningBlock(data []byte) error {
	endAt := bytes.LastIndex(data, []byte(endSignature))
	if endAt < 0 {
		return ErrUnsigned
	}
	directoryAt := newCursor(data[endAt:]).from(endDirectoryField).number(4)
	const footerBytes = 8 + uint64(len(blockMagic))
	if directoryAt > uint64(endAt) || directoryAt < 8+footerBytes || !bytes.HasSuffix(data[:directoryAt], []byte(blockMagic)) {
		return ErrUnsigned
	}
	size := binary.LittleEndian.Uint64(data[directoryAt-footerBytes:])
	if size < footerBytes || size > directoryAt-8 {
		return errBrokenBlock
	}
	blockAt := directoryAt - size - 8
	block, schemes := newCursor(data[blockAt:directoryAt-footerBytes]), map[uint64]*cursor{}
	if block.number(8) != size {
		return errBrokenBlock
	}
	for block.more() {
		pair := block.cut(block.number(8))
		if id := pair.number(4); id == schemeV2 || id == schemeV3 {
			schemes[id] = pair
		}
	}
	// The end record is signed as it was before the block moved the directory.
	end := slices.Clone(data[endAt:])
	binary.LittleEndian.PutUint32(end[endDirectoryField:], uint32(blockAt))
	sections := [][]byte{data[:blockAt], data[directoryAt:endAt], end}
	for _, scheme := range []uint64{schemeV3, schemeV2} {
		if signers := schemes[scheme]; signers != nil {
			return checkSigner(signers.field().field(), scheme, sections)
		}
	}
	return ErrUnsigned
}

func checkSigner(signer *cursor, scheme uint64, sections [][]byte) error {
	signed := signer.field()
	if scheme == schemeV3 {
		signer.cut(8) // the range of Android versions
	}
	signatures, key, digests := signer.field(), signer.field().rest, signed.from(0).field()
	// The two lists name the same algorithms in the same order.
	for signatures.more() {
		signature, digest := signatures.field(), digests.field()
		id := signature.number(4)
		algorithm, known := algorithms[id]
		switch {
		case !known:
			continue
		case digest.number(4) != id || !algorithm.verifies(key, signed.rest, signature.field().rest):
			return damaged("its signature is not valid")
		case !bytes.Equal(digest.field().rest, contentDigest(algorithm.hash, sections)):
			return damaged("it was changed after it was signed")
		}
		return nil
	}
	return errBrokenBlock
}

func (a algorithm) verifies(encodedKey, message, signature []byte) bool {
	key, err := x509.ParsePKIXPublicKey(encodedKey)
	if err != nil {
		return false
	}
	hash := a.hash.New()
	hash.Write(message)
	switch key := key.(type) {
	case *rsa.PublicKey:
		const androidsLongestKeyBytes = 16384 / 8
		if key.Size() > androidsLongestKeyBytes {
			return false
		}
		if a.pss {
			return rsa.VerifyPSS(key, a.hash, hash.Sum(nil), signature, nil) == nil
		}
		return rsa.VerifyPKCS1v15(key, a.hash, hash.Sum(nil), signature) == nil
	case *ecdsa.PublicKey:
		return ecdsa.VerifyASN1(key, hash.Sum(nil), signature)
	}
	// Go has given up DSA. The digest still shows damage, and the device checks the rest.
	return true
}

func contentDigest(kind crypto.Hash, sections [][]byte) []byte {
	sum := func(tag byte, count int, content []byte) []byte {
		hash := kind.New()
		hash.Write(binary.LittleEndian.AppendUint32([]byte{tag}, uint32(count)))
		hash.Write(content)
		return hash.Sum(nil)
	}
	var sums []byte
	for _, section := range sections {
		for chunk := range slices.Chunk(section, digestChunkBytes) {
			sums = append(sums, sum(0xa5, len(chunk), chunk)...)
		}
	}
	return sum(0x5a, len(sums)/kind.Size(), sums)
}
