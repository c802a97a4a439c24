package textfile

import (
	"encoding/pem"
	"fmt"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	pemBlock  = regexp.MustCompile(`(?s)-----BEGIN ([^-\n]+)-----(.*?)-----END [^-\n]+-----`)
	pemMarker = regexp.MustCompile(`(?i)--\s*(BEGIN|END)\s`)
	// comments may hold a block that is no longer wanted.
	comments = regexp.MustCompile(`(?m)^\s*#.*$`)
)

// ReadPEM returns a file's blocks in their plain form. Package pem would pass over one in silence that follows a
// byte order mark, is indented or is damaged, and so serve half a chain or trust half a bundle.
func ReadPEM(path string) (plain []byte, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// Comments between the blocks may be in any encoding.
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	text := comments.ReplaceAllString(tidy.Replace(string(data)), "")
	blocks := pemBlock.FindAllStringSubmatch(text, -1)
	for i, found := range blocks {
		block, _ := pem.Decode(fmt.Appendf(nil, "-----BEGIN %s-----\n%s\n-----END %[1]s-----\n", found[1], strings.TrimSpace(found[2])))
		if block == nil {
			return nil, fmt.Errorf("%s: its PEM block %d is damaged or cut short; copy the file again", path, i+1)
		}
		plain = append(plain, pem.EncodeToMemory(block)...)
	}
	switch {
	case blocks == nil:
		return nil, fmt.Errorf("%s holds no PEM certificate or key; save it as PEM text, in UTF-8", path)
	case pemMarker.MatchString(pemBlock.ReplaceAllString(text, "")):
		return nil, fmt.Errorf("%s: one of its PEM blocks is damaged or cut short; copy the file again", path)
	}
	return plain, nil
}
