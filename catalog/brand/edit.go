package brand

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	maxLinks = 8
	// These count characters.
	maxName     = 40
	maxLinkText = 80
	maxLinkURL  = 2000
)

func (s *Store) edit(ctx context.Context, in *struct{ Body api.BrandEdit }) (api.Brand, error) {
	name, err := checkIfGiven(in.Body.Name, func(name string) (string, error) { return checkLine(api.BadBrandName, "the name", name, maxName) })
	if err != nil {
		return api.Brand{}, err
	}
	color, err := checkIfGiven(in.Body.Color, checkColor)
	if err != nil {
		return api.Brand{}, err
	}
	links, err := checkIfGiven(in.Body.Links, encodeLinks)
	if err != nil {
		return api.Brand{}, err
	}
	for field, value := range map[string]*string{"name": name, "color": color} {
		if value != nil {
			access.Note(ctx, field, *value)
		}
	}
	if links != nil {
		access.Note(ctx, "links", describeLinks(*in.Body.Links))
	}
	return s.change(ctx, `UPDATE brand SET name = COALESCE($1, name), color = COALESCE($2, color), links = COALESCE($3, links)`, name, color, links)
}

// checkIfGiven returns what to store of a field, or nil to leave it.
func checkIfGiven[T any](given *T, check func(T) (string, error)) (*string, error) {
	if given == nil {
		return nil, nil
	}
	stored, err := check(*given)
	return &stored, err
}

func checkLine(code api.Code, what, text string, most int) (string, error) {
	text = strings.TrimSpace(text)
	switch {
	case strings.ContainsFunc(text, unicode.IsControl):
		return "", code.Errorf("%s must be one line, with no control characters", what)
	case utf8.RuneCountInString(text) > most:
		return "", code.Errorf("%s may have %d characters", what, most)
	}
	return text, nil
}

func checkColor(text string) (string, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return "", nil
	}
	color, isColor := parseColor(text)
	if !isColor {
		return "", api.BadColor.Errorf("%.40q is not a colour like #1565c0", text)
	}
	return color.String(), nil
}

func encodeLinks(links []api.FooterLink) (_ string, err error) {
	if len(links) > maxLinks {
		return "", api.BadFooterLink.Errorf("the footer may have %d links", maxLinks)
	}
	for i, link := range links {
		if links[i], err = checkLink(fmt.Sprint("link ", i+1), link); err != nil {
			return "", err
		}
	}
	encoded, err := json.Marshal(links)
	return string(encoded), err
}

func describeLinks(links []api.FooterLink) string {
	described := make([]string, len(links))
	for i, link := range links {
		described[i] = strings.TrimSpace(link.Text + " " + link.URL)
	}
	return strings.Join(described, ", ")
}

func checkLink(which string, link api.FooterLink) (_ api.FooterLink, err error) {
	if link.Text, err = checkLine(api.BadFooterLink, "the text of "+which, link.Text, maxLinkText); err != nil {
		return link, err
	}
	if link.URL, err = checkLine(api.BadFooterLink, "the address of "+which, link.URL, maxLinkURL); err != nil {
		return link, err
	}
	switch {
	case link.Text == "":
		return link, api.BadFooterLink.Errorf("%s has no text", which)
	case link.URL != "" && !isSafe(link.URL):
		return link, api.BadFooterLink.Errorf("the address of %s must be like https://example.com/terms, mailto:help@example.com or tel:+123456", which)
	}
	return link, nil
}

// isSafe admits no scheme that could run a script.
func isSafe(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	switch parsed.Scheme {
	case "https", "http":
		return parsed.Host != ""
	case "mailto", "tel":
		return parsed.Opaque != ""
	}
	return false
}
