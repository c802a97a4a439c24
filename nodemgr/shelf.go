package nodemgr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tilecast/tilecast/internal/atomicfile"
	"github.com/tilecast/tilecast/internal/nodeapi"
)

const (
	// downloadsAtOnce does not count those that a player waits for.
	downloadsAtOnce = 2
	// upgradeWait is how long a player waits for a new version while an old one could serve.
	upgradeWait = 2 * time.Second
	// askedPolls is for how many polls a version stays once an agent has asked for it.
	askedPolls = 3
)

// shelf holds a node's packages, and knows which version of each game serves.
type shelf struct {
	config Config
	client *client
	cache  cache
	// life bounds the attempts.
	life     context.Context
	attempts sync.WaitGroup
	// changed rings when what the node can play may have.
	changed bell
	// saved is the copy of serving that is on disk. Only tidy uses it.
	saved map[string]string

	mu     sync.Mutex
	closed bool
	// wanted maps each assigned game to its current version. It has these sums.
	wanted map[string]string
	sums   nodeapi.Sums
	// serving maps a game to the last of its current versions that was ready.
	serving  map[string]string
	versions map[string]*version
}

// servingFile lets an old version serve on after a restart, while the new one is still bad.
type servingFile struct {
	Version int               `json:"version"`
	Games   map[string]string `json:"games"`
}

const servingVersion = 1

func (s *shelf) servingPath() string { return filepath.Join(s.config.Dir, "serving.json") }

func openShelf(life context.Context, config Config, from *client) (*shelf, error) {
	s := &shelf{
		config: config, client: from, cache: cache(filepath.Join(config.Dir, "cache")), life: life, changed: newBell(),
		wanted: map[string]string{}, serving: map[string]string{}, versions: map[string]*version{},
	}
	digests, err := s.cache.list()
	if err != nil {
		return nil, err
	}
	for _, digest := range digests {
		s.version(digest)
	}
	var file servingFile
	switch data, err := os.ReadFile(s.servingPath()); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case json.Unmarshal(data, &file) != nil || file.Version != servingVersion:
		config.Log.Warn("passing over a file that is damaged or from a newer version", "file", s.servingPath())
	default:
		s.saved = file.Games
		maps.Copy(s.serving, file.Games)
	}
	return s, nil
}

func (s *shelf) have() nodeapi.Sums {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sums
}

func (s *shelf) want(parts []nodeapi.Part) {
	if len(parts) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var replaced [nodeapi.Parts]bool
	for _, part := range parts {
		replaced[part.Number], s.sums[part.Number] = true, part.Sum
	}
	maps.DeleteFunc(s.wanted, func(game, _ string) bool { return replaced[nodeapi.PartOf(game)] })
	for _, part := range parts {
		maps.Copy(s.wanted, part.Games)
	}
	s.changed.ring()
}

// fill prepares each game's current version, and the one before where that fails.
func (s *shelf) fill(ctx context.Context) {
	var unready []string
	s.mu.Lock()
	for game, digest := range s.wanted {
		if !s.isReady(digest) {
			unready = append(unready, game)
		}
	}
	s.mu.Unlock()

	var downloads errgroup.Group
	downloads.SetLimit(downloadsAtOnce)
	for _, game := range unready {
		downloads.Go(func() error {
			// A first fill can take hours, in which the game may change or go.
			if current, old := s.versionsOf(game); ctx.Err() == nil && current != "" && s.prepare(ctx, current) != nil && old != "" {
				_ = s.prepare(ctx, old)
			}
			return nil
		})
	}
	_ = downloads.Wait()
}

func (s *shelf) versionsOf(game string) (current, serving string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.wanted[game], s.serving[game]
}

// choose returns the version in which a new visit begins in an agent of that kind: the one that the
// server asks for, which may be newer than the last poll, or else the one that served before it.
func (s *shelf) choose(ctx context.Context, kind, game, digest string) (string, error) {
	_, old := s.versionsOf(game)
	fallback := old != "" && old != digest
	patience := ctx
	if fallback {
		var cancel context.CancelFunc
		patience, cancel = context.WithTimeout(ctx, upgradeWait)
		defer cancel()
	}
	if err := s.provide(patience, digest, false); err != nil {
		if !fallback || s.provide(ctx, old, false) != nil {
			return "", err
		}
		digest = old
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.version(digest).kind != kind {
		return "", fmt.Errorf("another of this node's agents plays %s", game)
	}
	if digest != old {
		s.serving[game] = digest
	}
	return digest, nil
}

// tidy switches games to the versions that have become ready, and removes those that nothing needs.
func (s *shelf) tidy(inUse []string) error {
	// A full disk is cleared before it is written to.
	return errors.Join(s.sweep(inUse), s.save())
}

func (s *shelf) sweep(inUse []string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	askedFor := func(digest string) bool {
		v := s.version(digest)
		return v.attempt != nil || time.Since(v.askedAt) < askedPolls*s.config.PollEvery
	}
	needed := make(map[string]bool, len(s.versions))
	for game, digest := range s.wanted {
		if needed[digest] = true; s.isReady(digest) {
			s.serving[game] = digest
		}
	}
	maps.DeleteFunc(s.serving, func(game, digest string) bool { return s.wanted[game] == "" && !askedFor(digest) })
	for _, digest := range slices.AppendSeq(slices.Clone(inUse), maps.Values(s.serving)) {
		needed[digest] = true
	}

	var errs []error
	for digest := range s.versions {
		if needed[digest] || askedFor(digest) {
			continue
		}
		delete(s.versions, digest)
		if isDigest(digest) {
			errs = append(errs, s.cache.remove(digest))
		}
	}
	return errors.Join(errs...)
}

// save writes without the lock, for which players wait.
func (s *shelf) save() error {
	var serving map[string]string
	s.mu.Lock()
	if !maps.Equal(s.serving, s.saved) {
		serving = maps.Clone(s.serving)
	}
	s.mu.Unlock()
	if serving == nil {
		return nil
	}
	data, err := json.Marshal(servingFile{servingVersion, serving})
	if err == nil {
		err = atomicfile.Write(s.servingPath(), data)
	}
	if err == nil {
		s.saved = serving
	}
	return err
}

// playable returns the version of an assigned game that is ready to serve, or "".
func (s *shelf) playable(game string) string {
	for _, digest := range [...]string{s.wanted[game], s.serving[game]} {
		if s.isReady(digest) {
			return digest
		}
	}
	return ""
}

// stocks returns what each kind of agent plays. The ordinary one fetches on demand,
// so it lacks only what is another's, or has failed.
func (s *shelf) stocks() map[string]Stock {
	s.mu.Lock()
	defer s.mu.Unlock()
	stocks := map[string]Stock{}
	var lacks []string
	for game, current := range s.wanted {
		digest := s.playable(game)
		if digest == "" {
			if s.version(current).failure != nil {
				lacks = append(lacks, game)
			}
		} else if kind := s.versions[digest].kind; kind != ordinary {
			if stocks[kind].Games == nil {
				stocks[kind] = Stock{Games: map[string]string{}}
			}
			stocks[kind].Games[game], lacks = digest, append(lacks, game)
		}
	}
	slices.Sort(lacks)
	stocks[ordinary] = Stock{Lacks: lacks}
	return stocks
}

// survey returns what is wrong with the current versions, and which are still coming.
func (s *shelf) survey() (have nodeapi.Sums, games int, pending []string, problems []Problem) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for game, digest := range s.wanted {
		switch v := s.version(digest); {
		case v.failure != nil:
			problems = append(problems, Problem{Game: game, Package: digest, Serving: s.playable(game), Error: v.failure.Error()})
		case !v.ready:
			pending = append(pending, game)
		}
	}
	return s.sums, len(s.wanted), pending, problems
}
