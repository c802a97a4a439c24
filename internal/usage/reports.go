package usage

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	idLength = 16
	// triesApart is the pause after which a refused player's next try is another start. Pages try again unaided.
	triesApart = 30 * time.Second
	// clockSlack allows for replicas whose clocks differ.
	clockSlack = time.Minute
	// maxUnstored bounds the memory that an outage of the database takes.
	maxUnstored = 200_000
)

// inbox holds what has been reported and not stored yet.
type inbox struct {
	mu sync.Mutex
	// unstored goes by the record's id, and refusals by the player's.
	unstored map[string]record
	refusals map[string]refusal
}

// refusal is a run of tries at one game that have not got a seat.
type refusal struct {
	record
	// recorded is false while the player waits, which is no failure unless they give up.
	recorded bool
}

var word = regexp.MustCompile(`^[a-z_]{1,32}$`)

// Report takes an agent's figures for the session that began with a grant. It never waits for the database.
func (s *Service) Report(grant *ctlpb.Grant, figures *ctlpb.Usage) {
	now := s.now().UnixMilli()
	// A node cannot make a game popular with more time than has passed.
	possible := uint64(max(now-grant.GetIssuedUnixMs(), 0) + clockSlack.Milliseconds())
	r := record{id: idOf(grant), startedAt: grant.GetIssuedUnixMs(), account: grant.GetPlayer(), game: grant.GetGame(), progress: progress{
		seconds: int64(min(figures.GetPlayedMs(), possible)+500) / 1000, bytes: int64(min(figures.GetBytesSent(), math.MaxInt64)),
		path: asWord(figures.GetPath()), ending: asWord(figures.GetEnding()), seenAt: now,
	}}
	s.inbox.mu.Lock()
	defer s.inbox.mu.Unlock()
	s.inbox.add(r)
}

// idOf is the same on every replica, and does not give the lease away.
func idOf(grant *ctlpb.Grant) string {
	sum := sha256.Sum256(binary.BigEndian.AppendUint64(nil, grant.GetLease()))
	return base32.StdEncoding.EncodeToString(sum[:])[:idLength]
}

func asWord(text string) string {
	if text != "" && !word.MatchString(text) {
		return "other"
	}
	return text
}

// NoteAnswer takes the outcome of a request for a seat, and records a refusal as a failed start.
// A reconnection is no start.
func (s *Service) NoteAnswer(player, game string, reconnect bool, err error) {
	cause, waits := causeOf(err)
	now := s.now().UnixMilli()
	in := &s.inbox
	in.mu.Lock()
	defer in.mu.Unlock()
	r, known := in.refusals[player]
	if known && (r.game != game || r.isOver(now)) {
		in.close(r)
		known = false
	}
	switch {
	case err == nil:
		delete(in.refusals, player)
		return
	case api.Replaced.Is(err), reconnect && !known:
		return
	case !known:
		r = refusal{record: record{id: rand.Text()[:idLength], startedAt: now, account: player, game: game}}
	}
	r.ending, r.seenAt = cause, now
	if !waits && !r.recorded {
		r.recorded = true
		in.add(r.record)
	}
	in.refusals[player] = r
}

// causeOf names a refusal, and says whether it only asks the player to wait.
func causeOf(err error) (cause string, waits bool) {
	refused, isPublic := errors.AsType[*api.Error](err)
	switch {
	case !isPublic:
		return api.Internal.Name, false
	case refused.Position > 0:
		return leftQueue, true
	default:
		return refused.Code, api.SavesWaiting.Is(refused)
	}
}

func (r refusal) isOver(now int64) bool { return now-r.seenAt > triesApart.Milliseconds() }

// close and add need the lock.
func (in *inbox) close(r refusal) {
	if !r.recorded {
		in.add(r.record)
	}
	delete(in.refusals, r.account)
}

func (in *inbox) add(r record) {
	old, known := in.unstored[r.id]
	if known || len(in.unstored) < maxUnstored {
		r.progress = old.merge(r.progress)
		in.unstored[r.id] = r
	}
}

// take empties the inbox.
func (in *inbox) take(now int64) []record {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, r := range in.refusals {
		if r.isOver(now) {
			in.close(r)
		}
	}
	taken := slices.Collect(maps.Values(in.unstored))
	clear(in.unstored)
	return taken
}

// putBack returns what could not be stored, behind what has been reported since.
func (in *inbox) putBack(records []record) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, r := range records {
		if newer, known := in.unstored[r.id]; known {
			r.progress = r.merge(newer.progress)
		}
		in.unstored[r.id] = r
	}
}
