package android

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/emuagent/android/internal/tool"
	"github.com/tilecast/tilecast/internal/atomicfile"
	"github.com/tilecast/tilecast/internal/pause"
)

// clone is a Genymotion device that the pool makes, and deletes again.
type clone struct {
	readyMade
	pool *Pool
	made bool
}

func (c *clone) on(ctx context.Context) error {
	if c.made {
		if err := c.readyMade.on(ctx); !errors.Is(err, errNoSuchVM) {
			return err
		}
	}
	// One that is left from a crash may be half made, or of another template.
	if err := c.reset(ctx); err != nil {
		return err
	}
	if err := c.make(ctx); err != nil {
		return err
	}
	return c.readyMade.on(ctx)
}

func (c *clone) make(ctx context.Context) error {
	c.pool.cloning.Lock()
	defer c.pool.cloning.Unlock()
	template, err := findVM(ctx, c.gmtool, c.pool.config.Template)
	if err == nil && !template.Off {
		err = errors.New("it is running; stop it, so that it can be cloned")
	}
	if err != nil {
		return fmt.Errorf("the template %q: %w", c.pool.config.Template, err)
	}
	err = c.gmtool.Clone(ctx, template, c.name)
	c.made = err == nil
	return err
}

func (c *clone) reset(ctx context.Context) error {
	c.made = false
	vm, err := findVM(ctx, c.gmtool, c.name)
	switch {
	case errors.Is(err, errNoSuchVM):
		return nil
	case err != nil:
		return err
	}
	return destroy(ctx, c.gmtool, vm)
}

func (c *clone) release(ctx context.Context) error { return c.reset(ctx) }

func destroy(ctx context.Context, gmtool tool.GMTool, vm tool.VM) error {
	if !vm.Off {
		if err := gmtool.Stop(ctx, vm); err != nil {
			return err
		}
	}
	return gmtool.Delete(ctx, vm)
}

// clones are known by their names' prefix, which is random, so that no other node's or person's device has it.
type clones struct {
	pool *Pool
	// prefix is empty if this folder's pool has never had a clone.
	prefix string
	inUse  []string
}

const clonePrefixFile = "clone-prefix"

var clonePrefix = regexp.MustCompile(`^tilecast-[a-z2-7]{8}-$`)

// loadClones stores the prefix before any clone is made.
func (p *Pool) loadClones() (*clones, error) {
	path := filepath.Join(p.config.Dir, clonePrefixFile)
	stored, err := os.ReadFile(path)
	c := &clones{pool: p, prefix: strings.TrimSpace(string(stored))}
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && p.config.Clones == 0:
		return c, nil
	case missing:
		c.prefix = "tilecast-" + strings.ToLower(rand.Text()[:8]) + "-"
		return c, atomicfile.Write(path, []byte(c.prefix+"\n"))
	case err == nil && !clonePrefix.MatchString(c.prefix):
		return nil, fmt.Errorf("%s is damaged; delete it, and any Genymotion devices named tilecast-... that this node left", path)
	}
	return c, err
}

// sweep deletes the clones that a crash left, and that the pool no longer has a use for.
func (c *clones) sweep(ctx context.Context) {
	for failures := 1; c.prefix != ""; failures++ {
		err := c.deleteStrays(ctx)
		// With no template, Genymotion may well be gone from this machine.
		if err == nil || ctx.Err() != nil || c.pool.config.Clones == 0 {
			c.pool.update(func() { c.pool.problem = "" })
			return
		}
		c.pool.update(func() { c.pool.problem = "deleting old clones: " + err.Error() })
		pause.For(ctx, c.pool.backOff(failures))
	}
}

// DeleteClones deletes all that a pool in this folder left when it crashed, for a node that may start no
// pool again. It leaves them to a pool that runs there.
func DeleteClones(ctx context.Context, gmtool, dir string) error {
	if _, err := os.Stat(filepath.Join(dir, clonePrefixFile)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	p := &Pool{config: Config{Devices: Devices{GMTool: gmtool}, Dir: dir, BootTimeout: cleanUpTimeout}}
	waiting, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	unlock, err := p.claimDir(waiting)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	} else if err != nil {
		return err
	}
	defer unlock()
	clones, err := p.loadClones()
	if err != nil {
		return err
	}
	return clones.deleteStrays(ctx)
}

func (c *clones) deleteStrays(ctx context.Context) error {
	gmtool := c.pool.gmtool()
	vms, err := gmtool.List(ctx)
	for _, vm := range vms {
		if c.prefix != "" && strings.HasPrefix(vm.Name, c.prefix) && !slices.Contains(c.inUse, vm.Name) {
			err = errors.Join(err, destroy(ctx, gmtool, vm))
		}
	}
	return err
}
