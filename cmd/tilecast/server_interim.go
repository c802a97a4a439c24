package main

// This file holds the catalog, guests and saves in memory, until the database takes them over.

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"sync"

	"github.com/go-chi/chi/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/gamefile"
	"github.com/tilecast/tilecast/emuagent/mrp"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/signaling"
)

type interimEntry struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Vendor      string `json:"vendor"`
	Description string `json:"description"`
	Bundled     bool   `json:"bundled"`
	game        emu.Game
}

type interimLibrary struct {
	runtime emu.Runtime
	list    []interimEntry
	byID    map[string]interimEntry
}

func loadInterimLibrary(runtime emu.Runtime, dir string, log *slog.Logger) (*interimLibrary, error) {
	l := &interimLibrary{runtime: runtime, byID: map[string]interimEntry{}}
	add := func(id string, game emu.Game, bundled bool) error {
		info, err := mrp.Inspect(game.Package)
		if err == nil {
			l.byID[id] = interimEntry{id, info.Title, info.Vendor, info.Description, bundled, game}
			l.list = append(l.list, l.byID[id])
		}
		return err
	}
	for _, id := range []string{"demo", "flash"} {
		if err := add(id, emu.Game{Package: demo.Package(id)}, true); err != nil {
			return nil, err
		}
	}
	if dir == "" {
		return l, nil
	}
	paths, err := gamefile.Find(dir)
	if paths == nil && err != nil {
		return nil, fmt.Errorf("--games: %w", err)
	}
	for _, path := range paths {
		file, err := gamefile.Load(path)
		if err == nil {
			err = add(fmt.Sprintf("%.8x", sha256.Sum256(file.Game.Package)), file.Game, false)
		}
		if err != nil {
			log.Warn("skipping a game", "file", path, "error", err)
		}
	}
	return l, nil
}

var errInterimUnknown = httpapi.Errorf(http.StatusNotFound, "unknown_game", "there is no such game")

func (l *interimLibrary) digest(_ context.Context, id string) (string, error) {
	if _, known := l.byID[id]; !known {
		return "", errInterimUnknown
	}
	return id, nil
}

func (l *interimLibrary) Open(_ context.Context, id string) (emu.Runtime, emu.Game, error) {
	return l.runtime, l.byID[id].game, nil
}

func (l *interimLibrary) routes(r chi.Router) {
	r.Get("/api/v1/games", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		page = max(page, 1)
		body := map[string]any{"games": l.list[min(len(l.list), 100*page-100):min(len(l.list), 100*page)], "total": len(l.list)}
		if 100*page < len(l.list) {
			body["next_page"] = page + 1
		}
		httpapi.WriteJSON(w, http.StatusOK, body)
	})
	r.Get("/api/v1/games/{id}", func(w http.ResponseWriter, r *http.Request) {
		if entry, known := l.byID[chi.URLParam(r, "id")]; known {
			httpapi.WriteJSON(w, http.StatusOK, entry)
			return
		}
		httpapi.WriteError(w, errInterimUnknown)
	})
}

func interimIdentify(w http.ResponseWriter, r *http.Request) (signaling.Visitor, error) {
	cookie, err := r.Cookie("tilecast")
	if err != nil {
		cookie = &http.Cookie{Name: "tilecast", Value: rand.Text(), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
		http.SetCookie(w, cookie)
	}
	return signaling.Visitor{Player: fmt.Sprintf("%.8x", sha256.Sum256([]byte(cookie.Value)))}, nil
}

func interimRequireToken(token string) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if sha256.Sum256([]byte(httpapi.BearerToken(r))) != sha256.Sum256([]byte(token)) {
				httpapi.WriteError(w, httpapi.Errorf(http.StatusUnauthorized, "unauthorized", "a node token is needed"))
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

func interimProgressRoutes(r chi.Router) {
	var stored sync.Map
	r.HandleFunc("/api/v1/node/progress/*", func(w http.ResponseWriter, r *http.Request) {
		key := r.URL.Path
		switch r.Method {
		case http.MethodPut:
			body, _ := io.ReadAll(r.Body)
			var progress ctlpb.Progress
			if proto.Unmarshal(body, &progress) == nil {
				stored.Store(key, body)
			}
			return
		case http.MethodPost:
			key = key[:len(key)-len("/claim")]
		}
		value, _ := stored.Load(key)
		body, _ := value.([]byte)
		_, _ = w.Write(body)
	})
}
