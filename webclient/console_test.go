package webclient

import (
	"regexp"
	"strings"
	"testing"
)

func TestOnlyTheConsolesPageLoadsItsScript(t *testing.T) {
	const ownRoute = "admin/activity"
	for page, want := range map[string]bool{"/admin": true, "/admin/": true, "/": false} {
		script := get(t, regexp.MustCompile(`/assets/(player|console)-[^"]+\.js`).FindString(get(t, page).Body.String()))
		if got := strings.Contains(script.Body.String(), ownRoute); got != want {
			t.Errorf("the script of %s names %s: %v, want %v", page, ownRoute, got, want)
		}
	}
}
