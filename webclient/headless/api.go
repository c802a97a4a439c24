package headless

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/proto/api"
)

// remote calls the server's REST routes as one player, who is known by a cookie.
type remote struct {
	*apiclient.Client
	// id and reconnecting keep a reconnection from taking the seat back from another device.
	id           string
	reconnecting bool
	region       string
	wait         bool
	hadSeat      bool
	// invite is the code to join by, if any.
	invite string
}

func newAPI(config Config, network *meteredNetwork) (*remote, error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{DialContext: network.Dial, TLSClientConfig: &tls.Config{RootCAs: network.RootCAs}}
	client, err := apiclient.New(config.Server, config.AdminToken, &http.Client{Jar: jar, Transport: transport})
	return &remote{Client: client, id: rand.Text(), region: config.Region, wait: config.Wait, invite: inviteCode(config.Join)}, err
}

func (a *remote) close() {
	a.HTTP.CloseIdleConnections()
}

func (a *remote) login(ctx context.Context, name, password string) error {
	err := a.call(ctx, http.MethodPost, "/api/v1/login", api.Credentials{Name: name, Password: password}, nil)
	if err != nil {
		return fmt.Errorf("logging in: %w", err)
	}
	return nil
}

func (a *remote) signUp(ctx context.Context, name, password string) error {
	err := a.call(ctx, http.MethodPost, "/api/v1/signup", api.Credentials{Name: name, Password: password}, nil)
	if err != nil {
		return fmt.Errorf("signing up: %w", err)
	}
	return nil
}

func (a *remote) allocate(ctx context.Context, game, offer string) (api.Session, error) {
	if a.invite != "" {
		return a.join(ctx, offer)
	}
	var seat api.Session
	request := api.SessionRequest{Game: game, Offer: offer, Client: a.id, Reconnect: a.reconnecting, Region: a.region, Wait: a.wait || a.reconnecting}
	err := a.call(ctx, http.MethodPost, "/api/v1/sessions", request, &seat)
	a.hadSeat = a.hadSeat || err == nil
	return seat, err
}

func (a *remote) join(ctx context.Context, offer string) (api.Session, error) {
	var way api.Session
	err := a.call(ctx, http.MethodPost, "/api/v1/joins", api.JoinRequest{Code: a.invite, Offer: offer}, &way)
	a.hadSeat = a.hadSeat || err == nil
	return way, err
}

// inviteCode takes a code, or a link that has one.
func inviteCode(invite string) string {
	if _, code, isLink := strings.Cut(invite, "#join="); isLink {
		invite = code
	}
	return strings.TrimSpace(invite)
}

// sendCandidate reports no failure: a path that needed the candidate then fails, and says so itself.
func (a *remote) sendCandidate(ctx context.Context, seat api.Session, candidate string) {
	_ = a.call(ctx, http.MethodPost, seat.Candidates, api.Candidates{Candidates: []string{candidate}}, nil)
}

// addedGames returns up to limit of the games that the operator added.
func (a *remote) addedGames(ctx context.Context, limit int) ([]string, error) {
	var ids []string
	for page := 1; page != 0 && len(ids) < limit; {
		var list api.GamePage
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

// call is Call, with advice if the server does not answer at all.
func (a *remote) call(ctx context.Context, method, path string, body, answer any) error {
	err := a.Call(ctx, method, path, body, answer)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach %s (%w); check that the server runs at that address", a.Server.Redacted(), failure.Err)
	}
	return err
}
