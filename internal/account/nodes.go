package account

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	// nodeNameLife is how long a name stays its token's after a node that stopped without releasing it.
	nodeNameLife = 10 * time.Minute
	// nodeCheckEvery bounds the database's work, however often nodes call.
	nodeCheckEvery   = time.Minute
	nodeCheckTimeout = 3 * time.Second
)

// words is a list that is stored with spaces between.
type words []string

func (w *words) Scan(value any) error {
	var text sql.NullString
	err := text.Scan(value)
	*w = strings.Fields(text.String)
	return err
}

// tidyReservations checks the node name and the labels that a new token reserves, and gives them their one spelling.
func tidyReservations(t *api.NewToken) error {
	if t.Role != access.Node && (t.Node != "" || len(t.Labels) > 0) {
		return api.BadRequest.Errorf("only a node token can be tied to a node or to labels")
	}
	if t.Node != "" {
		t.Node = strings.TrimSpace(t.Node)
		if err := nodeapi.CheckName(t.Node); err != nil {
			return api.BadRequest.Errorf("%v", err)
		}
	}
	for i, label := range t.Labels {
		key, value, err := nodeapi.ParseLabel(label)
		if err != nil {
			return api.BadRequest.Errorf("%v", err)
		}
		t.Labels[i] = key + "=" + value
	}
	return nil
}

// nodeClaim is who a token says that it is.
type nodeClaim struct{ token, name, labels string }

// admittedNodes holds when each claim was last found good.
type admittedNodes struct {
	mu      sync.Mutex
	at      map[nodeClaim]time.Time
	pruneAt time.Time
}

func (a *admittedNodes) get(claim nodeClaim) (at time.Time, known bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	at, known = a.at[claim]
	return at, known
}

func (a *admittedNodes) put(claim nodeClaim, now time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.at == nil {
		a.at = map[nodeClaim]time.Time{}
	}
	a.at[claim] = now
	if now.After(a.pruneAt) {
		maps.DeleteFunc(a.at, func(_ nodeClaim, at time.Time) bool { return now.Sub(at) > nodeNameLife })
		a.pruneAt = now.Add(nodeCheckEvery)
	}
}

func (a *admittedNodes) forget(token, name string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.at, func(claim nodeClaim, _ time.Time) bool { return claim.token == token && claim.name == name })
}

// AdmitNode refuses a name or a label that is not for the caller's token. A name that is free becomes
// that token's while it is in use. An empty one claims nothing. The router must use the guard Nodes.
func (s *Service) AdmitNode(ctx context.Context, name string, labels map[string]string) error {
	var pairs []string
	for key, value := range labels {
		pairs = append(pairs, key+"="+value)
	}
	slices.Sort(pairs)
	token, now := access.From(ctx).ID, s.now()
	claim := nodeClaim{token, name, digest(strings.Join(pairs, "\x00"))}
	checkedAt, known := s.nodes.get(claim)
	if known && now.Sub(checkedAt) < nodeCheckEvery {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, nodeCheckTimeout)
	defer cancel()
	tied, err := s.checkTies(ctx, token, name, pairs)
	if err == nil && name != "" && !tied {
		err = s.takeNodeName(ctx, token, name, now)
	}
	// A database that is down takes nothing from a node.
	if _, refused := errors.AsType[*api.Error](err); refused || err != nil && !known {
		s.nodes.forget(token, name)
		return err
	}
	s.nodes.put(claim, now)
	return nil
}

// checkTies reports whether the token is tied to the name.
func (s *Service) checkTies(ctx context.Context, id, name string, labels []string) (tied bool, err error) {
	tokens, err := db.Collect(ctx, s.db, scanToken,
		`SELECT `+tokenColumns+` FROM tokens WHERE id = $1 OR labels <> '' OR node = $2 AND node <> ''`, id, db.Text(name))
	if err != nil {
		return false, err
	}
	var own api.Token
	if i := slices.IndexFunc(tokens, func(t api.Token) bool { return t.ID == id }); i >= 0 {
		own = tokens[i]
	}
	if name != "" && own.Node != "" && own.Node != name {
		return false, api.WrongNode.Errorf("this token is for the node %s; give that as --name", own.Node)
	}
	for _, other := range tokens {
		if name != "" && other.Node == name && own.Node != name {
			return false, api.WrongNode.Errorf("the name %s is reserved for another token", name)
		}
		for _, label := range other.Labels {
			if slices.Contains(labels, label) && !slices.Contains(own.Labels, label) {
				return false, api.WrongNode.Errorf("the label %s is reserved for other tokens", label)
			}
		}
	}
	return own.Node != "", nil
}

func (s *Service) takeNodeName(ctx context.Context, token, name string, now time.Time) error {
	const isAnothers = `node_names.token <> $2 AND node_names.used_at > $3
		AND (node_names.token = '` + fixedID + `' OR node_names.token IN (SELECT id FROM tokens))`
	refusal := api.WrongNode.Errorf("another token is using the name %.60s; choose another --name, or revoke that token", name)
	lapsed := now.Add(-nodeNameLife).UnixMilli()
	var taken bool
	err := s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM node_names WHERE name = $1 AND `+isAnothers+`)`,
		db.Text(name), token, lapsed).Scan(&taken)
	if err != nil {
		return err
	}
	if taken {
		return refusal
	}
	err = s.db.Tx(ctx, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `INSERT INTO node_names (name, token, used_at) VALUES ($1, $2, $4)
			ON CONFLICT (name) DO UPDATE SET token = $2, used_at = $4 WHERE NOT (`+isAnothers+`) RETURNING name`,
			db.Text(name), token, lapsed, now.UnixMilli()).Scan(new(string))
	})
	if errors.Is(err, sql.ErrNoRows) {
		return refusal
	}
	// With a full disk the node must still link, to tell of the saves that it holds.
	if err != nil {
		s.log.Warn("cannot note a node's name", "name", name, "error", err)
	}
	return nil
}

// ReleaseNode frees the name of the caller's node, which has stopped, so that it can start with another token.
func (s *Service) ReleaseNode(ctx context.Context, name string) error {
	token := access.From(ctx).ID
	s.nodes.forget(token, name)
	_, err := s.db.ExecContext(ctx, `DELETE FROM node_names WHERE name = $1 AND token = $2`, db.Text(name), token)
	return err
}
