package nodemgr

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

// validateByName goes by a package's main file: "needs a core" cannot run, and "KIND: ..." has an agent of that kind.
func validateByName(_ context.Context, p gamepack.Package) (kind string, err error) {
	switch main := string(p.Main); {
	case main == "needs a core":
		return "", errors.New("no core is installed")
	case main == "trips the parser":
		panic("index out of range")
	case strings.Contains(main, ":"):
		kind, _, _ = strings.Cut(main, ":")
	}
	return kind, nil
}

// testCache is a cache that a test drives step by step, in virtual time.
type testCache struct {
	*cache
	t      *testing.T
	server *fakeServer
}

func withCache(t *testing.T, test func(t *testing.T, r *testCache)) {
	synctest.Test(t, func(t *testing.T) {
		server := newFakeServer()
		r := &testCache{t: t, server: server, cache: &cache{config: Config{
			Dir: t.TempDir(), Validate: validateByName, PollEvery: 5 * time.Second, Log: slog.New(slog.DiscardHandler),
		}}}
		r.restart()
		test(t, r)
	})
}

func (r *testCache) restart() {
	opened, err := openCache(r.t.Context(), r.config, clientOf(r.t, "control", r.server))
	testenv.Must(r.t, err)
	r.cache = opened
}

// round is a poll and all that follows from it, once no agent has asked for anything lately.
func (r *testCache) round(inUse ...string) {
	time.Sleep(lastRetry)
	r.want(r.server.list())
	r.fill(r.t.Context())
	testenv.Must(r.t, r.tidy(inUse))
}

func (r *testCache) wantChoice(current, want string) {
	r.t.Helper()
	if got, err := r.choose(r.t.Context(), ordinary, "game", current); got != want {
		r.t.Errorf("asked for %.6s, it chose %.6s (%v), want %.6s", current, got, err, want)
	}
}

func (r *testCache) wantOnDisk(want ...string) {
	r.t.Helper()
	if got, err := r.dir.list(); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		r.t.Errorf("the disk has %.6s (%v), want %.6s", got, err, want)
	}
}

func TestAVersionStaysForAsLongAsItIsNeeded(t *testing.T) {
	withCache(t, func(t *testing.T, r *testCache) {
		first := r.server.publish("game", "first")
		r.round()
		r.wantOnDisk(first)

		second := r.server.publish("game", "second")
		r.round(first)
		r.wantChoice(second, second)
		r.wantOnDisk(first, second)
		r.round()
		r.wantOnDisk(second)

		// A snapshot pins the first.
		testenv.Must(t, r.provide(t.Context(), first, false))
		testenv.Must(t, r.tidy(nil))
		r.wantOnDisk(first, second)

		r.server.change(func() { delete(r.server.games, "game") })
		testenv.Must(t, os.WriteFile(r.dir.path(strings.Repeat("a", 64))+partialSuffix, nil, 0o600))
		r.restart()
		r.round()
		r.wantOnDisk()
	})
}

func TestABadVersionLeavesTheOldServingEvenAfterARestart(t *testing.T) {
	for cause, publish := range map[string]func(s *fakeServer) string{
		"no core is installed":     func(s *fakeServer) string { return s.publish("game", "needs a core") },
		"reading it crashed":       func(s *fakeServer) string { return s.publish("game", "trips the parser") },
		"not a deployment package": func(s *fakeServer) string { return s.publishBytes("game", []byte("rubbish")) },
		"the store failed": func(s *fakeServer) string {
			digest := s.publish("game", "lost")
			delete(s.packages, digest)
			return digest
		},
		"does not match its digest": func(s *fakeServer) string {
			digest := s.publish("game", "altered")
			s.packages[digest][0]++
			return digest
		},
		"is not a digest": func(s *fakeServer) string {
			s.games["game"] = "../serving.json"
			return s.games["game"]
		},
	} {
		t.Run(cause, func(t *testing.T) {
			withCache(t, func(t *testing.T, r *testCache) {
				good := r.server.publish("game", "good")
				r.round()
				bad := publish(r.server)
				r.server.games["new"] = bad
				for range 2 {
					r.round()
					r.wantChoice(bad, good)
					report := (&Manager{cache: r.cache}).report()
					if p := report.Problems; len(p) != 2 || p[0].Serving != good || p[0].Package != bad || !strings.Contains(p[0].Error, cause) || p[1].Serving != "" {
						t.Errorf("the problems are %+v", p)
					}
					if lacks := r.inventories()[ordinary].Lacks; !slices.Equal(lacks, []string{"new"}) {
						t.Errorf("the node lacks %q, want the game with no good version alone", lacks)
					}
					r.restart()
				}

				mended := r.server.publish("game", "mended")
				r.server.games["new"] = mended
				r.round()
				r.wantOnDisk(mended)
				if report := (&Manager{cache: r.cache}).report(); report.Packages != (api.PackageCounts{Ready: 2}) || r.inventories()[ordinary].Lacks != nil {
					t.Errorf("once it is mended, the report is %+v", report.NodeSummary)
				}
			})
		})
	}
}

func TestPlayersWaitForANewGameButNotForASlowUpgrade(t *testing.T) {
	withCache(t, func(t *testing.T, r *testCache) {
		r.server.download = func(w http.ResponseWriter, request *http.Request, data []byte) {
			time.Sleep(3 * upgradeWait / 2)
			serveRange(w, request, data)
		}
		// No poll has told of either.
		first := r.server.publish("game", "first")
		r.wantChoice(first, first)
		second := r.server.publish("game", "second")
		r.wantChoice(second, first)
		r.wantChoice(second, second)
		if downloads := len(r.server.ranges); downloads != 2 {
			t.Errorf("%d downloads for two versions", downloads)
		}
	})
}

func TestAFailedDownloadIsTriedAgainEverLessOften(t *testing.T) {
	withCache(t, func(t *testing.T, r *testCache) {
		digest := r.server.publish("game", "good")
		r.server.download = func(w http.ResponseWriter, request *http.Request, _ []byte) { serveRange(w, request, nil) }
		for range 100 {
			r.wantChoice(digest, "")
			time.Sleep(time.Second)
		}
		if tries := len(r.server.ranges); tries != 7 {
			t.Errorf("%d tries in 100 seconds, want those at 0, 1, 3, 7, 15, 31 and 63", tries)
		}
		r.server.download = nil
		r.retryDownloads()
		r.wantChoice(digest, digest)
	})
}
