package replica

import (
	"context"
	"errors"
	"sync"
	"syscall"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/pause"
)

const (
	beatEvery = 500 * time.Millisecond
	// deadAfter is how long the beat must be seen to stand still. Each replica times that
	// by its own clock, so clocks need not agree.
	deadAfter    = 3 * time.Second
	queryTimeout = 5 * time.Second
	// resignAfter is how long a leader keeps its agents without the database. The others
	// may still reach that, and have elected another.
	resignAfter = 30 * time.Second
	// stragglerTime, with deadAfter, covers the 12 s in which a link notices silence, and the dialing.
	stragglerTime = 11 * time.Second
)

// record is the row of the table.
type record struct {
	leader, address string
	beat            int64
}

// observer remembers since when a record has stood still.
type observer struct {
	seen  record
	since time.Time
}

func (o *observer) isVacant(latest record) bool {
	if latest != o.seen {
		*o = observer{latest, time.Now()}
	}
	return latest.leader == "" || time.Since(o.since) >= deadAfter
}

func (s *Set) campaign(ctx context.Context) {
	var greetings sync.WaitGroup
	defer greetings.Wait()
	defer s.resign(ctx)
	var watch observer
	var failingSince time.Time
	for {
		latest, err := s.vote(ctx, &watch)
		switch {
		case ctx.Err() != nil:
			return
		case err == nil:
			failingSince = time.Time{}
			if former := watch.seen; latest.leader == s.id && former.leader != s.id && former.leader != "" {
				s.stragglersUntil.Store(new(time.Now().Add(stragglerTime)))
				greetings.Go(func() { s.callOnFormer(ctx, former.address) })
				watch = observer{}
			}
			if s.beginTerm(latest.leader, latest.address) {
				greetings.Go(s.greetLeader)
			}
		case failingSince.IsZero():
			s.config.Log.Warn("cannot tell which replica leads", "error", err)
			failingSince = time.Now()
		case time.Since(failingSince) >= resignAfter && s.accompanied.Load():
			s.beginTerm("", "")
		}
		if err != nil {
			// A leader could not beat either while the database was down. It gets its full time afterwards.
			watch = observer{}
		}
		if !pause.For(ctx, beatEvery) {
			return
		}
	}
}

// vote renews this replica's lead, or takes a vacant one, and returns who leads.
func (s *Set) vote(ctx context.Context, watch *observer) (record, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	latest, err := s.read(ctx)
	if err != nil || latest.leader != s.id && !watch.isVacant(latest) {
		return latest, err
	}
	won, err := db.Change(ctx, s.config.DB,
		`UPDATE leadership SET leader = $1, address = $2, beat = beat + 1 WHERE beat = $3`, s.id, s.config.Address, latest.beat)
	if err == nil && won == 0 {
		return s.read(ctx)
	}
	return record{leader: s.id, address: s.config.Address}, err
}

func (s *Set) read(ctx context.Context) (latest record, err error) {
	err = s.config.DB.QueryRowContext(ctx, `SELECT leader, address, beat FROM leadership`).Scan(&latest.leader, &latest.address, &latest.beat)
	return latest, err
}

// CheckLead fails unless the database names this replica as the leader. In a transaction, it fences off
// the writes of a leader that has been replaced and does not know it yet.
func (s *Set) CheckLead(ctx context.Context, q db.Querier) error {
	if s.transport == nil {
		return nil
	}
	var leader string
	err := q.QueryRowContext(ctx, `SELECT leader FROM leadership`).Scan(&leader)
	if err == nil && leader != s.id {
		return errors.New("another replica has taken over")
	}
	return err
}

// resign spares the others the wait for a beat that will not come.
func (s *Set) resign(ctx context.Context) {
	s.beginTerm("", "")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, _ = s.config.DB.ExecContext(ctx, `UPDATE leadership SET leader = '', address = '', beat = beat + 1 WHERE leader = $1`, s.id)
}

// callOnFormer expects no stragglers from a leader that answers, or whose machine does.
func (s *Set) callOnFormer(ctx context.Context, address string) {
	if err := s.call(ctx, address, greeting, nil, new(any)); err == nil || errors.Is(err, syscall.ECONNREFUSED) {
		s.stragglersUntil.Store(nil)
	}
}

// greetLeader finds a wrong address or a closed port before a player does.
func (s *Set) greetLeader() {
	switch now := s.current(); now.leader {
	case "":
	case s.id:
		s.config.Log.Info("this replica leads")
	default:
		if err := s.call(now.ctx, now.address, greeting, nil, new(any)); err == nil {
			s.config.Log.Info("another replica leads", "address", now.address)
		} else if now.ctx.Err() == nil {
			s.config.Log.Warn("cannot reach the leading replica; unless it has just died, check its --peer-listen and --peer-address",
				"address", now.address, "error", err)
		}
	}
}
