package formfile

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"sync"

	"github.com/tilecast/tilecast/proto/api"
)

// ErrBusy is for an upload that may be sent again in a moment.
var ErrBusy = api.RateLimited.Errorf("other saves are being imported; try again in a moment")

// Spool receives the uploads of callers who are not trusted, into temporary files. An upload holds only
// the room that it has filled. When room runs out, the address that holds the most loses its oldest
// unfinished upload, so slow ones cannot keep others out.
type Spool struct {
	room int64

	mu sync.Mutex
	// files is in the order of arrival.
	files []*File
	used  int64
}

// NewSpool returns a spool whose files together take at most room bytes.
func NewSpool(room int64) *Spool { return &Spool{room: room} }

// File is an upload on disk. The caller closes it.
type File struct {
	*io.SectionReader

	spool           *Spool
	temporary       *os.File
	sender, network string

	// These are guarded by the spool's lock.
	size     int64
	received bool
	failure  error
}

// Receive is Read into a temporary file. A sender has one upload at a time.
func (s *Spool) Receive(w http.ResponseWriter, r *http.Request, limit int, sender, network string) (*File, error) {
	f := &File{spool: s, sender: sender, network: network}
	err := s.add(f)
	if err == nil {
		err = f.receive(w, r, limit)
	}
	if err == nil {
		return f, nil
	}
	f.Close()
	if errors.Is(err, ErrBusy) {
		w.Header().Set("Retry-After", "5")
	}
	return nil, err
}

func (s *Spool) add(f *File) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.ContainsFunc(s.files, func(other *File) bool { return other.sender == f.sender }) {
		return ErrBusy
	}
	s.files = append(s.files, f)
	return nil
}

func (f *File) receive(w http.ResponseWriter, r *http.Request, limit int) (err error) {
	if f.temporary, err = os.CreateTemp("", "tilecast-upload-"); err != nil {
		return fmt.Errorf("cannot make a temporary file for an upload: %w", err)
	}
	// Where an open file can be removed, not even a crash leaves it behind.
	_ = os.Remove(f.temporary.Name())
	err = eachFile(w, r, limit, 1, func(_ string, content io.Reader) (int64, error) { return io.Copy(fileWriter{f}, content) })

	f.spool.mu.Lock()
	defer f.spool.mu.Unlock()
	f.received = true
	if f.failure != nil {
		return f.failure
	}
	f.SectionReader = io.NewSectionReader(f.temporary, 0, f.size)
	return err
}

type fileWriter struct{ *File }

// Write discards the rest of an upload that has failed, since few clients read an answer while they still send.
func (f fileWriter) Write(data []byte) (int, error) {
	if !f.spool.reserve(f.File, int64(len(data))) {
		return len(data), nil
	}
	if _, err := f.temporary.Write(data); err != nil {
		f.spool.mu.Lock()
		defer f.spool.mu.Unlock()
		f.failure = fmt.Errorf("cannot write an upload to its temporary file: %w", err)
	}
	return len(data), nil
}

// reserve makes room for more of a file, and reports false if that file has failed or is the one to go.
func (s *Spool) reserve(f *File, bytes int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.failure != nil {
		return false
	}
	f.size, s.used = f.size+bytes, s.used+bytes
	for s.used > s.room {
		dropped := s.firstToDrop()
		s.used, dropped.size, dropped.failure = s.used-dropped.size, 0, ErrBusy
		_ = dropped.temporary.Truncate(0) // Otherwise its room is free once it is closed.
	}
	return f.failure == nil
}

// firstToDrop needs an unfinished upload that holds some room.
func (s *Spool) firstToDrop() (first *File) {
	held := map[string]int64{}
	for _, f := range s.files {
		held[f.network] += f.size
	}
	for _, f := range s.files {
		if !f.received && f.size > 0 && (first == nil || held[f.network] > held[first.network]) {
			first = f
		}
	}
	return first
}

// Close deletes the file and frees its room.
func (f *File) Close() {
	if f.temporary != nil {
		_ = f.temporary.Close()
		_ = os.Remove(f.temporary.Name())
	}
	s := f.spool
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used, f.size = s.used-f.size, 0
	s.files = slices.DeleteFunc(s.files, func(other *File) bool { return other == f })
}
