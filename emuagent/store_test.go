package emuagent_test

import (
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// memoryStore serves the routes of saves where a database cannot: in virtual time.
// The end-to-end tests join the agent to the real store.
type memoryStore struct {
	mu sync.Mutex
	// stored goes by path, such as "ann/probe" or "ann/probe/slots/1". A late save is under "ann/probe/late".
	stored map[string]*ctlpb.Progress
	// failure is the answer to every request, and refusal to every PUT.
	failure, refusal *api.Error
	ledger           memoryLedger
	// delay is how long each answer takes.
	delay atomic.Int64
	// puts counts the saves that were taken, other than in batches.
	puts int
}

func (s *memoryStore) routes(r httpapi.Router) {
	s.stored = map[string]*ctlpb.Progress{}
	r.HandleFunc("/api/v1/node/journals", func(w http.ResponseWriter, r *http.Request) {
		var batch ctlpb.Batch
		if body, err := io.ReadAll(r.Body); err != nil || proto.Unmarshal(body, &batch) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		answer, failure := s.serveBatch(&batch)
		writeAnswer(w, answer, failure)
	})
	r.HandleFunc("/api/v1/node/saves/{player}/*", func(w http.ResponseWriter, r *http.Request) {
		game, route, _ := strings.Cut(chi.URLParam(r, "*"), "/")
		var sent proto.Message = new(ctlpb.Progress)
		if route == "charge" {
			sent = new(ctlpb.Charge)
		}
		if body, err := io.ReadAll(r.Body); err != nil || route != "claim" && proto.Unmarshal(body, sent) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		time.Sleep(time.Duration(s.delay.Load()))
		answer, failure := s.serve(r.Method, chi.URLParam(r, "player")+"/"+game, route, sent)
		writeAnswer(w, answer, failure)
	})
}

func writeAnswer(w http.ResponseWriter, answer proto.Message, failure *api.Error) {
	if failure != nil {
		httpapi.WriteError(w, failure)
		return
	}
	body, _ := proto.Marshal(answer)
	w.Header().Set("Content-Type", "application/protobuf")
	_, _ = w.Write(body)
}

func (s *memoryStore) serveBatch(batch *ctlpb.Batch) (proto.Message, *api.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	receipt := new(ctlpb.BatchReceipt)
	for _, item := range batch.GetItems() {
		old := s.stored[item.GetPlayer()+"/"+item.GetGame()]
		fits := s.failure == nil && old.GetLease() == item.GetLease() && old.GetLink() == item.GetPiece().GetLink()
		if fits {
			old.Snapshot.Journal, old.Link = append(old.Snapshot.Journal, item.GetPiece().GetData()...), item.GetPiece().GetNext()
			if item.ChargeKey != nil {
				old.Snapshot.ChargeKey = item.GetChargeKey()
			}
		}
		receipt.Stored = append(receipt.Stored, fits)
	}
	return receipt, s.failure
}

func (s *memoryStore) serve(method, key, route string, message proto.Message) (proto.Message, *api.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sent, _ := message.(*ctlpb.Progress)
	old, path, receipt := s.stored[key], strings.TrimSuffix(key+"/"+route, "/"), &ctlpb.Receipt{}
	if sent.GetLease() < old.GetLease() && route != "claim" {
		path, receipt.State = key+"/late", ctlpb.LeaseState_LEASE_STATE_TAKEN_OVER
	}
	switch {
	case s.failure != nil:
		return nil, s.failure
	case route == "charge":
		return s.ledger.charge(message.(*ctlpb.Charge), old)
	case route == "claim":
		s.stored[key] = &ctlpb.Progress{
			Lease: old.GetLease() + 1, Files: old.GetFiles(), Snapshot: old.GetSnapshot(), Contents: old.GetContents(), Interrupted: old != nil && !old.GetLast(),
			Account: &ctlpb.Account{Registered: s.ledger.registered},
		}
		return s.stored[key], nil
	case route == "check":
	case method == http.MethodPost && s.stored[path] == nil:
		return nil, api.EmptySlot.Errorf("the slot is empty")
	case method == http.MethodPost:
		return s.stored[path], nil
	case s.refusal != nil:
		return nil, s.refusal
	case sent.GetUnchanged() && path == key:
		old.Last = true
	case sent.GetPiece() != nil && (path != key || old.GetLink() != sent.GetPiece().GetLink()):
		return nil, api.MissingContents.Errorf("the journal is missing")
	default:
		if sent.GetPiece() != nil {
			sent.Snapshot = proto.CloneOf(old.GetSnapshot())
			sent.Snapshot.Journal, sent.Snapshot.ChargeKey = append(sent.Snapshot.Journal, sent.GetPiece().GetData()...), sent.GetChargeKey()
		}
		s.puts++
		sent.AddContents(nil)
		maps.Copy(sent.GetContents(), old.GetContents())
		for _, digest := range sent.GetFiles() {
			if _, found := sent.GetContents()[digest]; !found {
				return nil, api.MissingContents.Errorf("a file is missing")
			}
		}
		s.stored[path] = sent
		s.ledger.delivered = append(s.ledger.delivered, sent.GetDelivered()...)
	}
	return receipt, nil
}

func (s *memoryStore) get(path string) *ctlpb.Progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	return proto.CloneOf(s.stored[path])
}

func (s *memoryStore) countPuts() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.puts
}

func (s *memoryStore) put(path string, progress *ctlpb.Progress) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stored[path] = progress
}

func (s *memoryStore) setDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failure = nil
	if down {
		s.failure = api.Unavailable.Errorf("the store is down")
	}
}

func (s *memoryStore) setFull(full bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusal = nil
	if full {
		s.refusal = api.TooLarge.Errorf("the player's storage is full")
	}
}
