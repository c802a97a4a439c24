package gamepack

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tilecast/tilecast/internal/textfile"
)

// These count characters, but for MaxTags.
const (
	MaxTitle       = 200
	MaxVendor      = 200
	MaxDescription = 4000
	MaxTag         = 40
	MaxTags        = 20
)

// Listing is what the files beside a game say of it, for the catalog's list. It is no part of its package.
type Listing struct {
	// Title is that of a gamelist.xml. The parameters' outranks it.
	Title string
	// Called is for a game that has no title at all: the name of its archive, if that holds no other.
	Called              string
	Vendor, Description string
	Tags                []string
	Cover               *Picture
	Hidden              bool
}

// or takes from other what l lacks.
func (l Listing) or(other Listing) Listing {
	if len(l.Tags) == 0 {
		l.Tags = other.Tags
	}
	return Listing{
		Title: cmp.Or(l.Title, other.Title), Called: cmp.Or(l.Called, other.Called), Vendor: cmp.Or(l.Vendor, other.Vendor),
		Description: cmp.Or(l.Description, other.Description), Tags: l.Tags, Cover: cmp.Or(l.Cover, other.Cover), Hidden: l.Hidden || other.Hidden,
	}
}

// writtenListing is the part of a parameter file that is not kept in a package.
type writtenListing struct {
	Vendor      string          `json:"vendor"`
	Description string          `json:"description"`
	Tags        json.RawMessage `json:"tags"`
}

// listing takes tags as a list, or as one text with commas.
func (w writtenListing) listing() (Listing, error) {
	var tags []string
	var line string
	if json.Unmarshal(w.Tags, &line) == nil {
		tags = textfile.SplitList(line)
	} else if w.Tags != nil && json.Unmarshal(w.Tags, &tags) != nil {
		return Listing{}, errors.New(`tags must be a list of texts, such as ["puzzle", "1990"]`)
	}
	l := Listing{Vendor: tidy(w.Vendor), Description: tidy(w.Description), Tags: tidyTags(tags)}
	err := cmp.Or(checkLength("the vendor", l.Vendor, MaxVendor), checkLength("the description", l.Description, MaxDescription))
	for _, tag := range l.Tags {
		err = cmp.Or(err, checkLength("a tag", tag, MaxTag))
	}
	if len(l.Tags) > MaxTags {
		err = fmt.Errorf("there may be %d tags", MaxTags)
	}
	return l, err
}

func checkLength(what, text string, limit int) error {
	if utf8.RuneCountInString(text) > limit {
		return fmt.Errorf("%s may have %d characters", what, limit)
	}
	return nil
}

// tidy is for what escapes may stand for: padding, or characters that textfile.Decode tidies.
func tidy(text string) string { return strings.TrimSpace(oddSpaces.Replace(text)) }

var oddSpaces = strings.NewReplacer("\u00a0", " ", "\ufeff", " ", "\x00", " ")

func tidyTags(tags []string) []string {
	for i, tag := range tags {
		tags[i] = tidy(tag)
	}
	return slices.DeleteFunc(tags, func(tag string) bool { return tag == "" })
}
