package headless

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

// api calls the server's REST routes as one player, who is known by a cookie.
type remote struct {
	// client and reconnecting keep a reconnection from taking the seat back from another device.
	client       string
	reconnecting bool
	region       string
	wait         bool
	// invited is set once the player has been given a seat.
	invited bool

	server *url.URL
	token  string
	http   *http.Client
}

func newAPI(config Config, network *meteredNetwork) (*remote, error) {
	server, err := httpapi.ParseServer(config.Server)
	if err != nil {
		return nil, err
	}
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{DialContext: network.Dial, TLSClientConfig: &tls.Config{RootCAs: network.RootCAs}}
	client := &http.Client{Jar: jar, Transport: transport}
	return &remote{client: rand.Text(), region: config.Region, wait: config.Wait, server: server, token: config.AdminToken, http: client}, nil
}

func (a *remote) close() {
	a.http.CloseIdleConnections()
}

func (a *remote) login(ctx context.Context, name, password string) error {
	err := a.call(ctx, http.MethodPost, "/api/v1/login", map[string]string{"name": name, "password": password}, nil)
	if err != nil {
		return fmt.Errorf("logging in: %w", err)
	}
	return nil
}

type invitation struct {
	Ticket string `json:"ticket"`
	Answer string `json:"answer"`
	Socket string `json:"socket"`
	// Candidates is where to post addresses that are found later.
	Candidates string          `json:"candidates"`
	ICEServers []api.ICEServer `json:"ice_servers"`
}

func (a *remote) allocate(ctx context.Context, game, offer string) (invitation, error) {
	var invited invitation
	request := map[string]any{
		"game": game, "offer": offer, "client": a.client, "reconnect": a.reconnecting,
		"region": a.region, "wait": a.wait || a.reconnecting,
	}
	err := a.call(ctx, http.MethodPost, "/api/v1/sessions", request, &invited)
	a.invited = a.invited || err == nil
	return invited, err
}

// sendCandidate reports no failure: a path that needed the candidate then fails, and says so itself.
func (a *remote) sendCandidate(ctx context.Context, invited invitation, candidate string) {
	_ = a.call(ctx, http.MethodPost, invited.Candidates, map[string][]string{"candidates": {candidate}}, nil)
}

// addedGames returns up to limit of the games that the operator added.
func (a *remote) addedGames(ctx context.Context, limit int) ([]string, error) {
	var ids []string
	for page := 1; page != 0 && len(ids) < limit; {
		var list struct {
			Games []struct {
				ID      string `json:"id"`
				Bundled bool   `json:"bundled"`
			} `json:"games"`
			NextPage int `json:"next_page"`
		}
		if err := a.call(ctx, http.MethodGet, fmt.Sprintf("/api/v1/games?page=%d", page), nil, &list); err != nil {
			return nil, fmt.Errorf("listing games: %w", err)
		}
		for _, game := range list.Games {
			if !game.Bundled {
				ids = append(ids, game.ID)
			}
		}
		page = list.NextPage
	}
	return ids, nil
}

func (a *remote) call(ctx context.Context, method, path string, send, receive any) error {
	var body bytes.Buffer
	if send != nil {
		if err := json.NewEncoder(&body).Encode(send); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, a.server.String()+path, &body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if a.token != "" {
		request.Header.Set("Authorization", "Bearer "+a.token)
	}
	response, err := a.http.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach %s (%w); check that the server runs at that address", a.server.Redacted(), failure.Err)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := httpapi.ResponseError(response); err != nil || receive == nil {
		return err
	}
	if err := json.NewDecoder(http.MaxBytesReader(nil, response.Body, 4<<20)).Decode(receive); err != nil {
		return fmt.Errorf("%s does not answer as tilecast does: %w", a.server.Redacted(), err)
	}
	return nil
}
