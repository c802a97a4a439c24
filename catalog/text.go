package catalog

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/unicode/norm"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/proto/api"
)

// These count characters.
const (
	maxTitle       = gamepack.MaxTitle
	maxVendor      = gamepack.MaxVendor
	maxDescription = gamepack.MaxDescription
	maxTag         = gamepack.MaxTag
	maxReason      = 1000
)

const maxTags = gamepack.MaxTags

// fold gives one spelling to texts that differ only in case, width, accents or spacing.
func fold(text string) string {
	isAccent := func(r rune) bool { return '\u0300' <= r && r <= '\u036f' }
	plain := strings.Map(func(r rune) rune {
		if isAccent(r) {
			return -1
		}
		return r
	}, norm.NFKD.String(cases.Fold().String(norm.NFKC.String(db.Text(text)))))
	return oneLine(norm.NFC.String(plain))
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// tagKeys puts a line end on both sides of each tag, so that LIKE can match a whole one.
func tagKeys(tags ...string) string {
	keys := []string{""}
	for _, tag := range tags {
		keys = append(keys, fold(tag))
	}
	return strings.Join(append(keys, ""), "\n")
}

// sortKey is bytes, so that no database's locale has a say. GB 18030 orders common Chinese characters by pinyin.
func (e entry) sortKey() []byte {
	key := []byte{1}
	if e.Bundled {
		key[0] = 0
	}
	// No order, which is 0, wraps round to the end.
	key = binary.BigEndian.AppendUint32(key, uint32(e.order-1))
	// GB 18030 encodes all of Unicode.
	title, _ := simplifiedchinese.GB18030.NewEncoder().String(clip(fold(e.Title), maxTitle))
	return append(key, title...)
}

// clip makes text from a package fit, since its author cannot be asked to.
func clip(text string, limit int) string {
	runes := []rune(strings.TrimSpace(db.Text(text)))
	return string(runes[:min(len(runes), limit)])
}

// checkText is for what an operator typed, which is refused rather than cut.
func checkText(what, text string, limit int) (string, error) {
	text = strings.TrimSpace(db.Text(text))
	if utf8.RuneCountInString(text) > limit {
		return "", api.BadRequest.Errorf("%s may have %d characters", what, limit)
	}
	return text, nil
}

// checkTags drops the tags that are empty or repeated.
func checkTags(given []string) ([]string, error) {
	tags := []string{}
	for _, tag := range given {
		tag, err := checkText("a tag", oneLine(tag), maxTag)
		if err != nil {
			return nil, err
		}
		if key := fold(tag); key != "" && !slices.ContainsFunc(tags, func(t string) bool { return fold(t) == key }) {
			tags = append(tags, tag)
		}
		if len(tags) > maxTags {
			return nil, api.BadRequest.Errorf("a game may have %d tags", maxTags)
		}
	}
	return tags, nil
}
