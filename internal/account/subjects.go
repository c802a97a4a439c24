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

// nameSubjects adds the titles of the games and the name of the account that the request gave only by their ids.
func (s *Service) nameSubjects(ctx context.Context, r *http.Request, notes map[string]string) {
	idBelow := func(list string) string {
		if strings.Contains(r.URL.Path, "/admin/"+list+"/") {
			return chi.URLParam(r, "id")
		}
		return ""
	}
	fill := func(key, ids string, nameOf func(context.Context, string) (string, error)) {
		if notes[key] != "" || nameOf == nil {
			return
		}
		var names []string
		for id := range strings.FieldsSeq(ids) {
			// An entry without a name is better than none.
			if name, err := nameOf(ctx, id); err == nil && name != "" {
				names = append(names, name)
			}
		}
		if len(names) > 0 {
			notes[key] = strings.Join(names, ", ")
		}
	}
	fill("title", cmp.Or(notes["game"], notes["games"], idBelow("games")), s.config.GameTitle)
	fill("name", cmp.Or(notes["player"], idBelow("users")), s.Name)
}
