package account

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"
)

// What an entry of the audit log is about, in the words by which an operator would look for it.

// actionOf is the id of the request's operation, unless an edit did one thing that has a name of its own.
func (s *Service) actionOf(r *http.Request, notes map[string]string) string {
	action := s.routes.OperationID(r)
	switch {
	case notes["action"] != "":
		return notes["action"]
	case action == "editGame" && notes["change"] == `{"published":true}`:
		return "publishGame"
	case action == "editGame" && notes["change"] == `{"published":false}`:
		return "hideGame"
	case action == "editGames" && notes["published"] == "true":
		return "publishGames"
	case action == "editGames" && notes["published"] == "false":
		return "hideGames"
	default:
		return action
	}
}

// idBelow returns the id in a path such as /api/v1/admin/games/ID/cover, if it is below that list.
func idBelow(r *http.Request, list string) string {
	if strings.Contains(r.URL.Path, "/admin/"+list+"/") {
		return chi.URLParam(r, "id")
	}
	return ""
}

// addTitles names the games that the request gave only by their ids.
func (s *Service) addTitles(ctx context.Context, r *http.Request, detail map[string]string) {
	if detail["title"] != "" || s.config.GameTitle == nil {
		return
	}
	var titles []string
	for id := range strings.FieldsSeq(cmp.Or(detail["game"], detail["games"], idBelow(r, "games"))) {
		// An entry without a title is better than none.
		if title, err := s.config.GameTitle(ctx, id); err == nil && title != "" {
			titles = append(titles, title)
		}
	}
	if len(titles) > 0 {
		detail["title"] = strings.Join(titles, ", ")
	}
}

// addName names the account that the request was about, if there is one, and returns its id. A guest's name is empty.
func (s *Service) addName(ctx context.Context, r *http.Request, detail map[string]string) string {
	id := cmp.Or(detail["user"], detail["player"], chi.URLParam(r, "player"), idBelow(r, "users"))
	if id == "" {
		return ""
	}
	u, err := userByID(ctx, s.db, id)
	if err == nil {
		detail["name"] = u.Name
	}
	return u.ID
}
