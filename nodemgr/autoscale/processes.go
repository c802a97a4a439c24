package autoscale

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/tilecast/tilecast/internal/atomicfile"
	"github.com/tilecast/tilecast/internal/datadir"
)

const (
	recordVersion = 1
	// claimTimeout is how long a node may take to claim its folder.
	claimTimeout = 15 * time.Second
)

// Processes is a Provider of nodes on this machine. Each has a numbered data folder, which the
// next node inherits with its packages, and beside it a record. So nodes outlive a control process
// that is killed, and any that opens the same folder manages them.
type Processes struct {
	dir     string
	command func(name, dataDir string) *exec.Cmd
	// presence is shared by all that have the folder open.
	presence *flock.Flock

	mu sync.Mutex
	// children says of each node that this process started whether it still runs.
	children map[string]bool
}

// record is what is known of a node that runs.
type record struct {
	Version int       `json:"version"`
	Name    string    `json:"name"`
	PID     int       `json:"pid"`
	Started time.Time `json:"started"`
	// Ending is set once it has been asked to end.
	Ending bool `json:"ending"`

	dataDir string
}

func (r record) path() string { return r.dataDir + ".json" }

func (r record) write() error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return atomicfile.Write(r.path(), text)
}

// OpenProcesses manages the nodes in a folder. The command must claim the data folder that it is given.
func OpenProcesses(ctx context.Context, dir string, command func(name, dataDir string) *exec.Cmd) (*Processes, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	p := &Processes{dir: dir, command: command, presence: flock.New(filepath.Join(dir, "replicas.lock")), children: map[string]bool{}}
	if _, err := p.presence.TryRLockContext(ctx, 100*time.Millisecond); err != nil {
		return nil, err
	}
	return p, nil
}

// Name implements Provider.
func (*Processes) Name() string { return "processes" }

// List implements Provider.
func (p *Processes) List(context.Context) (pool Pool, err error) {
	records, err := p.running()
	for _, r := range records {
		pool.Names = append(pool.Names, r.Name)
	}
	return pool, err
}

// running deletes the records of nodes that have ended.
func (p *Processes) running() (records []record, err error) {
	entries, err := os.ReadDir(p.dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		number, isRecord := strings.CutSuffix(entry.Name(), ".json")
		if _, err := strconv.Atoi(number); err != nil || !isRecord {
			continue
		}
		r, err := readRecord(filepath.Join(p.dir, number))
		if err != nil {
			return nil, err
		}
		runs, err := p.runs(r)
		if runs {
			records = append(records, r)
		} else if err == nil {
			err = os.Remove(r.path())
		}
		if err != nil {
			return nil, err
		}
	}
	return records, nil
}

func readRecord(dataDir string) (record, error) {
	r := record{dataDir: dataDir}
	text, err := os.ReadFile(r.path())
	if err == nil && (json.Unmarshal(text, &r) != nil || r.Version != recordVersion || r.PID <= 1) {
		err = fmt.Errorf("%s is damaged, or was written by a newer tilecast; end that node and delete the file", r.path())
	}
	return r, err
}

// runs goes by the folder's lock for another's child, since its process id may have been given out again.
func (p *Processes) runs(r record) (bool, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if runs, ours := p.children[r.Name]; ours {
		if !runs {
			delete(p.children, r.Name)
		}
		return runs, nil
	}
	if time.Since(r.Started).Abs() < claimTimeout && exists(r.PID) {
		return true, nil
	}
	return datadir.InUse(r.dataDir)
}

// Add implements Provider.
func (p *Processes) Add(ctx context.Context, count int) error {
	for number := 1; count > 0 && ctx.Err() == nil; number++ {
		r := record{Version: recordVersion, Name: newName(), dataDir: filepath.Join(p.dir, strconv.Itoa(number))}
		if _, err := os.Stat(r.path()); !errors.Is(err, fs.ErrNotExist) {
			if err != nil {
				return err
			}
			continue
		}
		taken, err := datadir.InUse(r.dataDir)
		if err == nil && !taken {
			err = p.start(r)
			count--
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (p *Processes) start(r record) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	cmd := p.command(r.Name, r.dataDir)
	detach(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	p.children[r.Name] = true
	go func() {
		_ = cmd.Wait() // The node has said why it ended.
		p.mu.Lock()
		defer p.mu.Unlock()
		p.children[r.Name] = false
	}()
	r.PID, r.Started = cmd.Process.Pid, time.Now()
	if err := r.write(); err != nil {
		return errors.Join(err, cmd.Process.Kill())
	}
	return nil
}

// Remove implements Provider. It asks a node to end, and kills one that has been asked before.
func (p *Processes) Remove(_ context.Context, names []string) error {
	records, err := p.running()
	for _, r := range records {
		if slices.Contains(names, r.Name) {
			err = errors.Join(err, r.end())
		}
	}
	return err
}

func (r record) end() error {
	process, err := os.FindProcess(r.PID)
	if err != nil {
		return err
	}
	defer func() { _ = process.Release() }()
	if r.Ending {
		err = process.Kill()
	} else if err = terminate(process); err == nil {
		r.Ending = true
		err = r.write()
	}
	if errors.Is(err, os.ErrProcessDone) {
		return nil
	}
	return err
}

// Close ends every node and waits for it, unless another process has the folder open.
// Nodes that still run when ctx ends are killed.
func (p *Processes) Close(ctx context.Context) error {
	if err := p.presence.Unlock(); err != nil {
		return err
	}
	if last, err := p.presence.TryLock(); !last {
		return err
	}
	defer func() { _ = p.presence.Unlock() }()
	for {
		overdue := ctx.Err() != nil
		records, err := p.running()
		for _, r := range records {
			if !r.Ending || overdue {
				r.Ending = overdue
				err = errors.Join(err, r.end())
			}
		}
		if err != nil || len(records) == 0 || overdue {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}
