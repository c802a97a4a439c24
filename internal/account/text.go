package account

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/secure/precis"
	"golang.org/x/text/unicode/norm"

	"github.com/tilecast/tilecast/proto/api"
)

const (
	maxNameLength        = 32
	maxTokenNameLength   = 64
	maxDisplayNameLength = 64
)

// cleanName returns a name as it is shown. The nickname rules of RFC 8266 allow every script,
// tidy spaces and widths, and refuse control and invisible characters.
func cleanName(name string, maxLength int) (string, error) {
	clean, err := precis.Nickname.String(name)
	if err != nil || strings.IndexFunc(clean, isVisible) < 0 || utf8.RuneCountInString(clean) > maxLength {
		return "", api.BadName.Errorf(
			"a name has 1 to %d characters, with no control or invisible ones", maxLength)
	}
	return clean, nil
}

// cleanDisplayName returns a company's name for a player as it is shown, or "" if none of it shows. It refuses nothing,
// since a nickname must not keep anybody out, but drops what would disturb the text around it.
func cleanDisplayName(name string) string {
	name = strings.Map(func(r rune) rune {
		if !unicode.IsSpace(r) && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return -1
		}
		return r
	}, name)
	runes := []rune(strings.Join(strings.Fields(name), " "))
	name = strings.TrimSpace(string(runes[:min(len(runes), maxDisplayNameLength)]))
	if strings.IndexFunc(name, isVisible) < 0 {
		return ""
	}
	return name
}

func isVisible(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S) }

// fold returns text as it is compared and searched. Its results are stored, so it must not change.
func fold(text string) string {
	folded := norm.NFKC.String(cases.Fold().String(norm.NFKC.String(text)))
	return strings.Join(strings.Fields(folded), " ")
}

// newSecret returns 130 random bits, in letters and digits that are safe in a URL and a file name.
func newSecret() string { return strings.ToLower(rand.Text()) }

// newID is shorter than a secret, since people read and type it.
func newID() string { return newSecret()[:16] }

// digest is how a secret is stored. Secrets are random, so a slow hash would add nothing.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
