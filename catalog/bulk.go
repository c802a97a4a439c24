package catalog

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/proto/api"
)

const maxBulkBytes = 1 << 20

// editGames changes all the games or none.
func (c *Catalog) editGames(ctx context.Context, in *struct{ Body api.GamesEdit }) (answer api.ChangedGames, err error) {
	edit := in.Body
	if edit.AddTags, err = checkTags(edit.AddTags); err != nil {
		return answer, err
	}
	if edit.Published == nil && len(edit.AddTags)+len(edit.RemoveTags) == 0 {
		return answer, api.BadRequest.Errorf("nothing to change; send published, add_tags or remove_tags")
	}
	noteBulkEdit(ctx, edit)
	err = c.db.Tx(ctx, func(tx *sql.Tx) error {
		answer.Changed = []string{}
		for _, id := range edit.Games {
			changed, err := applyToGame(ctx, tx, id, edit)
			if err != nil {
				return err
			}
			if changed {
				answer.Changed = append(answer.Changed, id)
			}
		}
		return nil
	})
	if err == nil {
		access.Note(ctx, "changed", len(answer.Changed))
	}
	return answer, err
}

func noteBulkEdit(ctx context.Context, edit api.GamesEdit) {
	access.Note(ctx, "games", strings.Join(edit.Games, " "))
	if edit.Published != nil {
		access.Note(ctx, "published", *edit.Published)
	}
	for key, tags := range map[string][]string{"add_tags": edit.AddTags, "remove_tags": edit.RemoveTags} {
		if len(tags) > 0 {
			access.Note(ctx, key, strings.Join(tags, ", "))
		}
	}
}

func applyToGame(ctx context.Context, tx *sql.Tx, id string, edit api.GamesEdit) (changed bool, err error) {
	e, err := anyEntry(ctx, tx, id)
	if errors.Is(err, ErrUnknownGame) {
		return false, api.UnknownGame.Errorf("there is no such game as %q, so none was changed", clip(id, maxTitle))
	}
	if err != nil {
		return false, err
	}
	staying := slices.DeleteFunc(slices.Clone(e.Tags), func(tag string) bool {
		return slices.ContainsFunc(edit.RemoveTags, func(removed string) bool { return fold(removed) == fold(tag) })
	})
	tags, err := checkTags(append(staying, edit.AddTags...))
	if err != nil {
		return false, api.BadRequest.Errorf("%q has no room, so no game was changed: %v", e.Title, err)
	}
	published := valueOr(edit.Published, e.published)
	if published == e.published && slices.Equal(tags, e.Tags) {
		return false, nil
	}
	e.Tags, e.published = tags, published
	return true, e.write(ctx, tx)
}
