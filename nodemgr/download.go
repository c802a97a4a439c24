package nodemgr

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	partialSuffix = ".partial"
	// maxPackageBytes leaves room for the names of a package's files.
	maxPackageBytes = 2 * gamepack.MaxBytes
	// stallTimeout is how long a download may bring nothing. One that trickles may take any time.
	stallTimeout = 30 * time.Second
)

var (
	errMismatch = errors.New("its content does not match its digest")
	errStalled  = fmt.Errorf("nothing came for %v", stallTimeout)
)

// packageDir is a folder of packages, each named by its digest. Every reading checks that, so no file
// needs to be flushed, and one that a power cut or a bad disk has damaged is fetched again.
type packageDir string

func isDigest(text string) bool {
	return len(text) == 2*sha256.Size && strings.Trim(text, "0123456789abcdef") == ""
}

func (d packageDir) path(digest string) string { return filepath.Join(string(d), digest) }

func (d packageDir) read(digest string) ([]byte, error) { return readChecked(d.path(digest), digest) }

func readChecked(path, digest string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err == nil && fmt.Sprintf("%x", sha256.Sum256(data)) != digest {
		return nil, errMismatch
	}
	return data, err
}

// list names the packages that are there, whole or in part.
func (d packageDir) list() (digests []string, err error) {
	entries, err := os.ReadDir(string(d))
	for _, entry := range entries {
		if digest := strings.TrimSuffix(entry.Name(), partialSuffix); isDigest(digest) {
			digests = append(digests, digest)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return digests, err
}

func (d packageDir) remove(digest string) error {
	return errors.Join(os.RemoveAll(d.path(digest)), os.RemoveAll(d.path(digest)+partialSuffix))
}

// fetch returns a package, and downloads it first if need be. Only one may run for a digest.
func (d packageDir) fetch(ctx context.Context, from *client, digest string) ([]byte, error) {
	if data, err := d.read(digest); err == nil {
		return data, nil
	}
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, err
	}
	partial := d.path(digest) + partialSuffix
	data, resumed, err := from.download(ctx, digest, partial)
	if errors.Is(err, errMismatch) && resumed {
		// The fault may lie in the part that was here.
		data, _, err = from.download(ctx, digest, partial)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot download it: %w", err)
	}
	return data, os.Rename(partial, d.path(digest))
}

// download completes a file, and goes on after each cut for as long as the file grows.
// It removes a file that turns out wrong.
func (c *client) download(ctx context.Context, digest, path string) (data []byte, resumed bool, err error) {
	for longest, whole := sizeOf(path), false; !whole; {
		resumed = longest > 0
		err = c.extend(ctx, digest, path)
		size := sizeOf(path)
		whole = err == nil
		if !whole && size <= longest {
			return nil, resumed, err
		}
		longest = size
	}
	data, err = readChecked(path, digest)
	if errors.Is(err, errMismatch) {
		_ = os.Remove(path)
	}
	return data, resumed, err
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// extend asks once for what the file lacks.
func (c *client) extend(ctx context.Context, digest, partial string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(errStalled) })
	defer stall.Stop()

	have, header := sizeOf(partial), http.Header{}
	if have > 0 {
		header.Set("Range", fmt.Sprintf("bytes=%d-", have))
	}
	path := nodeapi.PackagePath + digest + "?" + nodeapi.Identity(c.name, c.labels).Encode()
	response, err := c.Send(ctx, http.MethodGet, path, header, nil)
	if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.Status == http.StatusRequestedRangeNotSatisfiable {
		return nil // The file lacks nothing.
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()

	mode := os.O_APPEND
	if response.StatusCode != http.StatusPartialContent {
		// A proxy may ignore the range.
		mode, have = os.O_TRUNC, 0
	}
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, io.LimitReader(watchedReader{response.Body, stall}, maxPackageBytes-have))
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return errors.Join(err, file.Close())
}

// watchedReader puts a timer off each time that it is read.
type watchedReader struct {
	reader io.Reader
	stall  *time.Timer
}

func (w watchedReader) Read(buffer []byte) (int, error) {
	w.stall.Reset(stallTimeout)
	return w.reader.Read(buffer)
}
