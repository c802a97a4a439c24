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
	"github.com/tilecast/tilecast/proto/api"
)

const (
	// downloadsAtOnce does not count those that a player waits for.
	downloadsAtOnce = 2
	// upgradeWait is how long a player waits for a new version while an old one could serve.
	upgradeWait = 2 * time.Second
	// askedPolls is for how many polls a version stays once an agent has asked for it.
	askedPolls = 3
)

// cache holds a node's packages, and knows which version of each game serves.
type cache struct {
	config Config
	client *client
	dir    packageDir
	// life ends the downloads, which attempts counts.
	life     context.Context
	attempts sync.WaitGroup
	// changed is notified when the games that the node can play may have changed.
	changed notifier
	// saved is the copy of serving that is on disk. Only tidy uses it.
	saved map[string]string

	mu     sync.Mutex
	closed bool
	// wanted maps each assigned game to its current version. The server's list had this etag.
	wanted map[string]string
	etag   string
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

func (c *cache) servingPath() string { return filepath.Join(c.config.Dir, "serving.json") }

func openCache(life context.Context, config Config, from *client) (*cache, error) {
	c := &cache{
		config: config, client: from, dir: packageDir(filepath.Join(config.Dir, "cache")), life: life, changed: newNotifier(),
		wanted: map[string]string{}, serving: map[string]string{}, versions: map[string]*version{},
	}
	digests, err := c.dir.list()
	if err != nil {
		return nil, err
	}
	for _, digest := range digests {
		c.version(digest)
	}
	var file servingFile
	switch data, err := os.ReadFile(c.servingPath()); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case json.Unmarshal(data, &file) != nil || file.Version != servingVersion:
		config.Log.Warn("passing over a file that is damaged or from a newer version", "file", c.servingPath())
	default:
		c.saved = file.Games
		maps.Copy(c.serving, file.Games)
	}
	return c, nil
}

// want takes the server's list of the node's games.
func (c *cache) want(list api.NodeGames) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if list.ETag != c.etag {
		c.wanted, c.etag = list.Games, list.ETag
		c.changed.notify()
	}
}

// fill prepares each game's current version, and the one before where that fails.
func (c *cache) fill(ctx context.Context) {
	var unready []string
	c.mu.Lock()
	for game, digest := range c.wanted {
		if !c.isReady(digest) {
			unready = append(unready, game)
		}
	}
	c.mu.Unlock()

	var downloads errgroup.Group
	downloads.SetLimit(downloadsAtOnce)
	for _, game := range unready {
		downloads.Go(func() error {
			// A first fill can take hours, in which the game may change or go.
			if current, old := c.versionsOf(game); ctx.Err() == nil && current != "" && c.prepare(ctx, current) != nil && old != "" {
				_ = c.prepare(ctx, old)
			}
			return nil
		})
	}
	_ = downloads.Wait()
}

func (c *cache) versionsOf(game string) (current, serving string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.wanted[game], c.serving[game]
}

// choose returns the version in which a new session begins in an agent of that kind: the one that the
// server asks for, which may be newer than the last poll, or else the one that served before it.
func (c *cache) choose(ctx context.Context, kind, game, digest string) (string, error) {
	_, old := c.versionsOf(game)
	fallback := old != "" && old != digest
	waiting := ctx
	if fallback {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, upgradeWait)
		defer cancel()
	}
	if err := c.provide(waiting, digest, false); err != nil {
		if !fallback || c.provide(ctx, old, false) != nil {
			return "", err
		}
		digest = old
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.version(digest).kind != kind {
		return "", fmt.Errorf("another of this node's agents plays %s", game)
	}
	if digest != old {
		c.serving[game] = digest
	}
	return digest, nil
}

// tidy switches games to the versions that have become ready, and removes those that nothing needs.
func (c *cache) tidy(inUse []string) error {
	// A full disk is cleared before it is written to.
	return errors.Join(c.sweep(inUse), c.save())
}

func (c *cache) sweep(inUse []string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	askedFor := func(digest string) bool {
		v := c.version(digest)
		return v.attempt != nil || time.Since(v.askedAt) < askedPolls*c.config.PollEvery
	}
	needed := make(map[string]bool, len(c.versions))
	for game, digest := range c.wanted {
		needed[digest] = true
		if c.isReady(digest) {
			c.serving[game] = digest
		}
	}
	maps.DeleteFunc(c.serving, func(game, digest string) bool { return c.wanted[game] == "" && !askedFor(digest) })
	for _, digest := range slices.AppendSeq(slices.Clone(inUse), maps.Values(c.serving)) {
		needed[digest] = true
	}

	var errs []error
	for digest := range c.versions {
		if needed[digest] || askedFor(digest) {
			continue
		}
		delete(c.versions, digest)
		if isDigest(digest) {
			errs = append(errs, c.dir.remove(digest))
		}
	}
	return errors.Join(errs...)
}

// save writes servingFile if it has changed. It does so without the lock, for which players wait.
func (c *cache) save() error {
	var serving map[string]string
	c.mu.Lock()
	if !maps.Equal(c.serving, c.saved) {
		serving = maps.Clone(c.serving)
	}
	c.mu.Unlock()
	if serving == nil {
		return nil
	}
	data, err := json.Marshal(servingFile{servingVersion, serving})
	if err == nil {
		err = atomicfile.Write(c.servingPath(), data)
	}
	if err == nil {
		c.saved = serving
	}
	return err
}

// playable returns the version of an assigned game that is ready to serve, or "".
func (c *cache) playable(game string) string {
	for _, digest := range [...]string{c.wanted[game], c.serving[game]} {
		if c.isReady(digest) {
			return digest
		}
	}
	return ""
}

// inventories returns what each kind of agent plays. The ordinary one fetches on demand,
// so it lacks only what is another's, or has failed.
func (c *cache) inventories() map[string]Inventory {
	c.mu.Lock()
	defer c.mu.Unlock()
	inventories := map[string]Inventory{}
	var lacks []string
	for game, current := range c.wanted {
		digest := c.playable(game)
		if digest == "" {
			if c.version(current).failure != nil {
				lacks = append(lacks, game)
			}
		} else if kind := c.versions[digest].kind; kind != ordinary {
			if inventories[kind].Games == nil {
				inventories[kind] = Inventory{Games: map[string]string{}}
			}
			inventories[kind].Games[game], lacks = digest, append(lacks, game)
		}
	}
	slices.Sort(lacks)
	inventories[ordinary] = Inventory{Lacks: lacks}
	return inventories
}

// survey returns what is wrong with the current versions, and which are still coming.
func (c *cache) survey() (etag string, games int, pending []string, problems []api.Problem) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for game, digest := range c.wanted {
		switch v := c.version(digest); {
		case v.failure != nil:
			problems = append(problems, api.Problem{Game: game, Package: digest, Serving: c.playable(game), Error: v.failure.Error()})
		case !v.ready:
			pending = append(pending, game)
		}
	}
	return c.etag, len(c.wanted), pending, problems
}
