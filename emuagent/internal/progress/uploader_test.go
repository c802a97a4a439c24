package progress

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

var ann = Key{"ann", "snake"}

// store stands in for the control plane, behind a proxy.
type store struct {
	mu sync.Mutex
	// refuse may answer in place of the store, and delay say how long any answer takes.
	refuse func(bodyBytes int) *api.Error
	delay  func(path string) time.Duration

	leases     uint64
	parts      []byte
	saves      map[uint64]*ctlpb.Progress
	batches    []*ctlpb.Batch
	received   int
	reinstated bool
	backlog    *ctlpb.Backlog
}

func (s *store) RoundTrip(r *http.Request) (*http.Response, error) {
	if s.delay != nil && r.Method == http.MethodPut {
		select {
		case <-time.After(s.delay(r.URL.Path)):
		case <-r.Context().Done():
			return nil, r.Context().Err()
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	body, err := io.ReadAll(r.Body)
	s.received += len(body)
	s.reinstated = s.reinstated || strings.HasSuffix(r.URL.Path, "/reinstate") && bytes.Contains(body, []byte("her grant"))
	w := httptest.NewRecorder()
	if s.refuse != nil && s.refuse(len(body)) != nil {
		httpapi.WriteError(w, s.refuse(len(body)))
		return w.Result(), err
	}
	w.Header().Set("Content-Type", "application/protobuf")
	part, save := new(ctlpb.Part), new(ctlpb.Progress)
	switch {
	case strings.HasSuffix(r.URL.Path, "/claim"):
		s.leases++
		body, err = proto.Marshal(&ctlpb.Progress{Lease: s.leases})
		_, _ = w.Write(body)
	case strings.HasSuffix(r.URL.Path, "/reinstate"):
	case strings.HasSuffix(r.URL.Path, "/journals"):
		batch := new(ctlpb.Batch)
		err = proto.Unmarshal(body, batch)
		s.batches = append(s.batches, batch)
		body, _ = proto.Marshal(&ctlpb.BatchReceipt{Stored: slices.Repeat([]bool{true}, len(batch.GetItems()))})
		_, _ = w.Write(body)
	case strings.HasSuffix(r.URL.Path, "/parts"):
		err = proto.Unmarshal(body, part)
		s.parts = append(s.parts[:part.GetOffset()], part.GetData()...)
	default:
		err = proto.Unmarshal(body, save)
		if save.GetUpload() != nil {
			err = proto.Unmarshal(s.parts, save)
		}
		s.saves[save.GetLease()] = save
	}
	return w.Result(), err
}

func (s *store) answer(refusal *api.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refuse = func(int) *api.Error { return refusal }
}

// look returns the last save of the first lease as it was sent, the bytes received since the last look, and the backlog.
func (s *store) look() (save *ctlpb.Progress, received int, backlog string) {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	received, s.received = s.received, 0
	return s.saves[1], received, fmt.Sprint(s.backlog.GetWaiting(), s.backlog.GetRefused(), s.backlog.GetDiskFailing())
}

func (s *store) uploader(t *testing.T, dir string) *Uploader {
	s.saves = map[uint64]*ctlpb.Progress{}
	client, err := apiclient.New("store.test", "token", &http.Client{Transport: s})
	testenv.Must(t, err)
	u, err := NewUploader(Config{
		Client: client, Dir: dir, Log: slog.New(slog.DiscardHandler),
		Report: func(backlog *ctlpb.Backlog) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.backlog = backlog
		},
	})
	testenv.Must(t, err)
	t.Cleanup(func() { _ = u.Close() })
	return u
}

func claim(t *testing.T, u *Uploader, key Key) *Lease {
	l, _, err := u.Claim(t.Context(), key, []byte("her grant"), func() {})
	testenv.Must(t, err)
	return l
}

func saveOf(level string, resources []byte) *ctlpb.Progress {
	save := new(ctlpb.Progress)
	save.Files = save.AddContents(map[string][]byte{"save": []byte(level), "resources": resources})
	return save
}

func levelIn(save *ctlpb.Progress) string { return string(save.Read(save.GetFiles())["save"]) }

func spoolDir(t *testing.T) string { return filepath.Join(t.TempDir(), "unsent") }

func wantFiles(t *testing.T, dir, suffix string, want int) {
	t.Helper()
	if files, _ := filepath.Glob(filepath.Join(dir, "*"+suffix)); len(files) != want {
		t.Errorf("the disk holds %v; want %d %s", files, want, suffix)
	}
}

func TestALargeSavePassesAProxyAndIsSentOnce(t *testing.T) {
	resources := bytes.Repeat([]byte("art"), 1<<20)
	for _, limit := range []int{1 << 20, 100 << 10} {
		synctest.Test(t, func(t *testing.T) {
			s := &store{refuse: func(bodyBytes int) *api.Error {
				if bodyBytes > limit {
					return &api.Error{Status: http.StatusRequestEntityTooLarge}
				}
				return nil
			}}
			l := claim(t, s.uploader(t, ""), ann)
			l.Put(saveOf("level 1", resources))
			if save, _, _ := s.look(); !bytes.Equal(save.Read(save.GetFiles())["resources"], resources) {
				t.Errorf("behind a limit of %d, the store lacks the large file", limit)
			}
			l.Put(saveOf("level 2", resources))
			if save, received, _ := s.look(); levelIn(save) != "level 2" || received > 1000 {
				t.Errorf("a small change took %d bytes, and stored %q", received, levelIn(save))
			}
		})
	}
}

func TestASaveIsGivenUpOnlyWhenItsOwnerIsGone(t *testing.T) {
	for refusal, want := range map[api.Error]struct {
		backlog         string
		unsent, orphans int
	}{
		{Status: http.StatusGone, Code: "owner_gone"}:                 {"[] [] false", 0, 0},
		{Status: http.StatusForbidden, Code: "bad_grant"}:             {"[] [] false", 0, 1},
		{Status: http.StatusRequestEntityTooLarge, Code: "too_large"}: {"[] [1] false", 1, 0},
		{Status: http.StatusBadRequest, Code: "bad_request"}:          {"[] [] false", 0, 1},
		{Status: http.StatusRequestEntityTooLarge}:                    {"[1] [] false", 1, 0},
		{Status: http.StatusNotFound, Code: "unknown_route"}:          {"[1] [] false", 1, 0},
		{Status: http.StatusUnauthorized, Code: "bad_token"}:          {"[1] [] false", 1, 0},
		{Status: http.StatusInternalServerError, Code: "internal"}:    {"[1] [] false", 1, 0},
		{Status: http.StatusNoContent}:                                {"[1] [] false", 1, 0},
		{Status: http.StatusOK}:                                       {"[1] [] false", 1, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			s, dir := &store{}, spoolDir(t)
			l := claim(t, s.uploader(t, dir), ann)
			s.answer(&refusal)
			l.Put(saveOf("level 9", nil))
			time.Sleep(time.Minute)
			if _, _, backlog := s.look(); backlog != want.backlog {
				t.Errorf("after %d %q, the backlog is %s", refusal.Status, refusal.Code, backlog)
			}
			wantFiles(t, dir, spoolSuffix, want.unsent)
			wantFiles(t, dir, orphanSuffix, want.orphans)
		})
	}
}

func TestTheNewestSaveOutlivesTheAgentAndComesBeforeAClaim(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, dir := &store{}, spoolDir(t)
		first := s.uploader(t, dir)
		l := claim(t, first, ann)
		s.answer(&api.Error{Status: http.StatusBadGateway})
		for _, level := range []string{"level 8", "level 9"} {
			l.Put(saveOf(level, nil))
			synctest.Wait()
		}
		testenv.Must(t, first.Close())

		second := s.uploader(t, dir)
		if _, _, backlog := s.look(); backlog != "[1] [] false" {
			t.Errorf("after a restart, the backlog is %s", backlog)
		}
		s.answer(nil)
		claim(t, second, ann)
		if save, _, backlog := s.look(); levelIn(save) != "level 9" || backlog != "[] [] false" {
			t.Errorf("the store has %q, and the backlog is %s", levelIn(save), backlog)
		}
		wantFiles(t, dir, "", 0)
	})
}

func TestAnUnsentSaveOfVersion1IsSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The first release wrote these bytes for ann in snake: lease 1, sequence 7, a file and a snapshot.
		const file = "\x08\x01\x12\x03ann\x1a\x05snake\x22\x20\x08\x01\x10\x07\x1a\x0f\x0a\x04save\x12\x07level 9\x22\x09\x0a\x01p\x12\x04cave"
		s, dir := &store{}, t.TempDir()
		testenv.Must(t, os.WriteFile(filepath.Join(dir, "old"+spoolSuffix), []byte(file), 0o600))
		s.uploader(t, dir)
		if save, _, _ := s.look(); levelIn(save) != "level 9" || save.GetSequence() != 7 || string(save.GetSnapshot().GetData()) != "cave" {
			t.Errorf("the store has {%v}", save)
		}
		wantFiles(t, dir, "", 0)
	})
}

func TestASaveReachesTheDiskInASecondThoughTheStoreHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, dir := &store{delay: func(path string) time.Duration {
			if strings.Contains(path, "/ann/") {
				return time.Hour
			}
			return 100 * time.Millisecond
		}}, spoolDir(t)
		u := s.uploader(t, dir)
		claim(t, u, ann).Put(saveOf("level 9", nil))
		time.Sleep(time.Second)
		synctest.Wait()
		wantFiles(t, dir, spoolSuffix, 1)

		// Nor does it hold up the others.
		for seat := range 60 {
			claim(t, u, Key{fmt.Sprint(seat), "snake"}).Put(saveOf("level 1", nil))
		}
		time.Sleep(time.Second)
		if _, _, backlog := s.look(); backlog != "[1] [] false" {
			t.Errorf("the backlog is %s", backlog)
		}
	})
}

func TestCloseFailsForASaveThatIsNowhere(t *testing.T) {
	for _, storeReturns := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			s, dir := &store{}, spoolDir(t)
			u := s.uploader(t, dir)
			l := claim(t, u, ann)
			testenv.Must(t, os.WriteFile(dir, []byte("not a folder"), 0o600))
			s.answer(&api.Error{Status: http.StatusBadGateway})
			l.Put(saveOf("level 9", nil))
			if _, _, backlog := s.look(); backlog != "[1] [] true" || l.Status().Save != Unsafe {
				t.Errorf("the backlog is %s, and the lease %+v", backlog, l.Status())
			}
			if storeReturns {
				time.AfterFunc(stopTimeout/2, func() { s.answer(nil) })
			}
			if err := u.Close(); (err == nil) != storeReturns || err != nil && !strings.Contains(err.Error(), "ann in snake") {
				t.Errorf("with the store back: %t, Close gave %v", storeReturns, err)
			}
		})
	}
}

func FuzzUnsent(f *testing.F) {
	seed, _ := proto.Marshal(&ctlpb.Unsent{Version: spoolVersion, Progress: saveOf("level 9", nil)})
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		save := decodeUnsent(data).save
		for digest, content := range save.GetContents() {
			if ctlpb.Digest(content) != digest {
				t.Error("a damaged file was taken")
			}
		}
	})
}

func TestALeaseThatTheStoreHasLostIsReinstated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &store{}
		l := claim(t, s.uploader(t, spoolDir(t)), ann)
		s.refuse = func(int) *api.Error {
			if s.reinstated {
				return nil
			}
			return api.UnknownLease.Errorf("no such lease")
		}
		l.Put(saveOf("level 9", nil))
		if save, _, _ := s.look(); levelIn(save) != "level 9" || l.Status() != (Status{}) {
			t.Errorf("the store has {%v}, and the lease is %+v", save, l.Status())
		}
	})
}
