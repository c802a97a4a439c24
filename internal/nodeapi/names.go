package nodeapi

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxWord is the most characters in a name, or on either side of a label. It fits any host's or pod's name.
const MaxWord = 253

// isWord admits what needs no quotes in a shell, a path or a list.
func isWord(text, punctuation string) bool {
	foreign := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune(punctuation, r)
	}
	return strings.Trim(text, ".") != "" && utf8.RuneCountInString(text) <= MaxWord && !strings.ContainsFunc(text, foreign)
}

// CheckName refuses what cannot be a node's name.
func CheckName(name string) error {
	if !isWord(name, "._-:") {
		return fmt.Errorf("%.60q is not a node's name: use letters, digits and . _ - : only, and %d at most", name, MaxWord)
	}
	return nil
}

// ParseLabel reads KEY=VALUE, with any spaces around either.
func ParseLabel(text string) (key, value string, err error) {
	key, value, _ = strings.Cut(text, "=")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	if !isWord(key, "._-:/") || !isWord(value, "._-:/") {
		return "", "", fmt.Errorf("%.60q is not a label like region=eu, with up to %d letters, digits and . _ - : / on each side", text, MaxWord)
	}
	return key, value, nil
}

// Identity is the query with which a node says who it is, where a request has no body.
func Identity(name string, labels map[string]string) url.Values {
	query := url.Values{"node": {name}}
	for key, value := range labels {
		query.Add("label", key+"="+value)
	}
	return query
}

// ParseIdentity reads what Identity wrote. The name may be left out.
func ParseIdentity(query url.Values) (name string, labels map[string]string, err error) {
	name, labels = query.Get("node"), map[string]string{}
	if err := CheckName(name); name != "" && err != nil {
		return "", nil, err
	}
	for _, label := range query["label"] {
		key, value, err := ParseLabel(label)
		if err != nil {
			return "", nil, err
		}
		labels[key] = value
	}
	return name, labels, nil
}
