package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/gamepack"
)

// listed is what the files beside a game last said of it. A field that has another value is an operator's, and stays so.
type listed struct {
	Title       string `json:"title,omitempty"`
	Vendor      string `json:"vendor,omitempty"`
	Description string `json:"description,omitempty"`
	// Tags has one a line.
	Tags string `json:"tags,omitempty"`
	// Picture is the digest of the file, and Cover that of the cover made from it.
	Picture string `json:"picture,omitempty"`
	Cover   string `json:"cover,omitempty"`
}

// relist gives a game the title, texts and cover that lie beside its files, where those have changed.
// What they no longer say is kept, so a list that is half copied takes nothing away.
func (c *Catalog) relist(ctx context.Context, e entry, given gamepack.Game) (_ entry, notes []string, err error) {
	was, l := e.listed, given.Listing
	now := listed{
		Title: cmp.Or(clip(l.Title, maxTitle), was.Title), Vendor: cmp.Or(clip(l.Vendor, maxVendor), was.Vendor),
		Description: cmp.Or(clip(l.Description, maxDescription), was.Description), Tags: cmp.Or(clipTags(l.Tags), was.Tags),
		Picture: was.Picture, Cover: was.Cover,
	}
	cover, err := c.newCover(ctx, l.Cover, &now)
	if err != nil {
		notes = []string{fmt.Sprintf("%s was not taken as its cover: %v", path.Base(l.Cover.Name), err)}
	}
	if now == was || e.Bundled {
		return e, notes, ctx.Err()
	}
	// Until files said otherwise, the game had these. It has been inspected before.
	own, _ := c.inspect(ctx, Package{Main: given.Package.Main}, false)
	e, err = c.change(ctx, e.ID, func(tx *sql.Tx, e *entry) error {
		was := e.listed
		follow := func(field *string, before, after string, others ...string) {
			if after != before && (before != "" && *field == before || slices.Contains(others, *field)) {
				*field = after
			}
		}
		if e.current.parameters.Title == "" {
			follow(&e.Title, was.Title, now.Title, e.ID, clip(own.Title, maxTitle), titleOfFile(given.Name), clip(l.Called, maxTitle))
		}
		follow(&e.Vendor, was.Vendor, now.Vendor, clip(own.Vendor, maxVendor))
		follow(&e.Description, was.Description, now.Description, clip(own.Description, maxDescription))
		tags := strings.Join(e.Tags, "\n")
		follow(&tags, was.Tags, now.Tags, "")
		e.Tags, e.listed = splitLines(tags), now
		if cover != nil && (e.uploadedCover == was.Cover || e.uploadedCover == "") {
			return e.setCover(ctx, tx, cover)
		}
		return nil
	})
	return e, notes, err
}

// newCover returns nil unless there is a picture, and it is not the one that l has. It then notes it there.
func (c *Catalog) newCover(ctx context.Context, picture *gamepack.Picture, l *listed) ([]byte, error) {
	if picture == nil {
		return nil, nil
	}
	data, err := picture.Read(maxCoverUpload)
	digest := blob.Digest(data)
	if err != nil || digest == l.Picture {
		return nil, err
	}
	cover, err := c.encodeCoverInTurn(ctx, data)
	if err != nil {
		return nil, err
	}
	l.Picture, l.Cover = digest, blob.Digest(cover)
	return cover, nil
}

// clipTags makes tags fit, as clip does a text.
func clipTags(given []string) string {
	var tags []string
	for _, tag := range given[:min(len(given), maxTags)] {
		tags = append(tags, clip(oneLine(tag), maxTag))
	}
	tags, _ = checkTags(tags)
	return strings.Join(tags, "\n")
}
