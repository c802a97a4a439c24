package signaling

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	// inviteLife is how long an invite outlasts its host's seat.
	inviteLife = 10 * time.Minute
	maxInvites = 16
)

var errUnknownInvite = api.UnknownInvite.Errorf("the invite has ended, or there was never such a one; ask the host for a new link")

// inviteStore keeps invites in the database, so that they outlast a seat and a leader.
type inviteStore struct {
	db *db.DB

	mu sync.Mutex
	// over holds the games that have ended, until their invites are deleted. That comes before any invite is read.
	over []gameOver
	// settling lets one caller at a time work on over.
	settling sync.Mutex
}

// gameOver ends a host's invites, but for those to the game that they have begun, if any.
type gameOver struct{ host, begun string }

type invite struct {
	api.Invite
	host string
	// onlyFor are the players whom a closed invite lets in.
	onlyFor []string
}

func (i invite) admits(player string) bool { return !i.Closed || slices.Contains(i.onlyFor, player) }

const selectInvites = `SELECT id, host, game, role, only_for, created_at FROM invites`

func scanInvite(rows *sql.Rows, i *invite) error {
	var created int64
	var onlyFor string
	err := rows.Scan(&i.ID, &i.host, &i.Game, &i.Role, &onlyFor, &created)
	i.CreatedAt, i.Closed, i.onlyFor = time.UnixMilli(created).UTC(), onlyFor != "", strings.Fields(onlyFor)
	return err
}

func digestOf(code string) string {
	digest := sha256.Sum256([]byte(code))
	return hex.EncodeToString(digest[:])
}

// noteOver never waits for the database.
func (st *inviteStore) noteOver(host, begun string) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.db != nil {
		st.over = append(st.over, gameOver{host, begun})
	}
}

// settle deletes the invites of the games that are over.
func (st *inviteStore) settle(ctx context.Context) error {
	st.settling.Lock()
	defer st.settling.Unlock()
	st.mu.Lock()
	over := st.over
	st.mu.Unlock()
	if len(over) == 0 {
		return nil
	}
	// Most players invite nobody, and cost no write.
	hosts, err := db.Column[string](ctx, st.db, `SELECT DISTINCT host FROM invites`)
	if err != nil {
		return err
	}
	invites := map[string]bool{}
	for _, host := range hosts {
		invites[host] = true
	}
	for _, game := range over {
		if !invites[game.host] {
			continue
		}
		if err := st.db.Write(ctx, `DELETE FROM invites WHERE host = $1 AND game <> $2`, game.host, game.begun); err != nil {
			return err
		}
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	st.over = st.over[len(over):]
	return nil
}

// live returns the invites that have not ended, oldest first. The condition's parameters begin at $2.
func (st *inviteStore) live(ctx context.Context, condition string, args ...any) ([]invite, error) {
	if err := st.settle(ctx); err != nil {
		return nil, err
	}
	query := selectInvites + ` WHERE expires_at > $1 AND ` + condition + ` ORDER BY created_at, id`
	return db.Collect(ctx, st.db, scanInvite, query, append([]any{time.Now().UnixMilli()}, args...)...)
}

func (st *inviteStore) add(ctx context.Context, host, game, role string) (_ api.Invite, code string, err error) {
	if err := st.settle(ctx); err != nil {
		return api.Invite{}, "", err
	}
	now := time.Now().UTC().Truncate(time.Millisecond)
	added, code := api.Invite{ID: rand.Text(), Game: game, Role: role, CreatedAt: now}, rand.Text()
	return added, code, st.db.Tx(ctx, func(tx *sql.Tx) error {
		var count int
		err := tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM invites WHERE host = $1 AND expires_at > $2`, host, now.UnixMilli()).Scan(&count)
		if err != nil {
			return err
		}
		if count >= maxInvites {
			return api.TooManyInvites.Errorf("a game may have %d invites; end one first", maxInvites)
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO invites (id, digest, host, game, role, only_for, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, '', $6, $7)`,
			added.ID, digestOf(code), host, game, role, now.UnixMilli(), now.Add(inviteLife).UnixMilli())
		return err
	})
}

// admitting returns the invite that has a code, if it lets the player in.
func (st *inviteStore) admitting(ctx context.Context, code, player string) (invite, error) {
	found, err := st.live(ctx, `digest = $2`, digestOf(code))
	if err != nil {
		return invite{}, err
	}
	if len(found) == 0 || !found[0].admits(player) {
		return invite{}, errUnknownInvite
	}
	return found[0], nil
}

// end ends one of a host's invites, or with no id all.
func (st *inviteStore) end(ctx context.Context, host, id string) error {
	return st.db.Tx(ctx, func(tx *sql.Tx) error {
		ended, err := db.Change(ctx, tx, `DELETE FROM invites WHERE host = $1 AND (id = $2 OR $2 = '')`, host, db.Text(id))
		if err == nil && ended == 0 && id != "" {
			return api.UnknownInvite.Errorf("you have no such invite")
		}
		return err
	})
}

// keepOut closes a host's invites to all but the others who are there, since a player can return as a new guest.
// An invite that is left with nobody ends.
func (st *inviteStore) keepOut(ctx context.Context, host, player string, there []*ctlpb.Joiner) error {
	return st.db.Tx(ctx, func(tx *sql.Tx) error {
		var known bool
		if err := tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM accounts WHERE id = $1)`, db.Text(player)).Scan(&known); err != nil {
			return err
		}
		if !known {
			return api.UnknownJoiner.Errorf("there is no such user")
		}
		invites, err := db.Collect(ctx, tx, scanInvite, selectInvites+` WHERE host = $1`, host)
		for i := 0; err == nil && i < len(invites); i++ {
			var staying []string
			for _, joiner := range there {
				// One who was removed a moment ago may still be listed.
				if other := joiner.GetPlayer(); joiner.GetInvite() == invites[i].ID && other != player && invites[i].admits(other) {
					staying = append(staying, other)
				}
			}
			if len(staying) == 0 {
				_, err = tx.ExecContext(ctx, `DELETE FROM invites WHERE id = $1`, invites[i].ID)
			} else {
				_, err = tx.ExecContext(ctx, `UPDATE invites SET only_for = $2 WHERE id = $1`, invites[i].ID, strings.Join(staying, " "))
			}
		}
		return err
	})
}

// renew gives invites their whole life again, and deletes all that have expired.
func (st *inviteStore) renew(ctx context.Context, ids []string) error {
	now := time.Now()
	return st.db.Tx(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM invites WHERE expires_at <= $1`, now.UnixMilli())
		for _, id := range ids {
			if err == nil {
				_, err = tx.ExecContext(ctx, `UPDATE invites SET expires_at = $1 WHERE id = $2`, now.Add(inviteLife).UnixMilli(), id)
			}
		}
		return err
	})
}
