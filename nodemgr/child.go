package nodemgr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/internal/pause"
)

// orphanTimeout is how long an agent whose manager was killed may take to drain, and then again to stop.
const orphanTimeout = 5 * time.Second

var errOrphaned = errors.New("the node manager has gone")

// Agent is what runs in a child process.
type Agent interface {
	// SetInventory must not block. It is called before Run, and on each change.
	SetInventory(Inventory)
	// Run serves players until ctx ends. It fails if it then has a save that is neither stored nor on its disk.
	Run(ctx context.Context) error
	// Drain begins the stopping phase, and returns once no game or unsent save is left, or ctx ends.
	Drain(ctx context.Context) error
	// Responsive reports whether the agent still does its work. One that does not for long is killed.
	Responsive(ctx context.Context) bool
	Status() nodeapi.AgentStatus
}

// Child is an agent's end of the link to its manager.
type Child struct {
	Orders
	start   start
	manager sender[up]
	// orphaned ends with the manager.
	orphaned context.Context
	leave    chan time.Duration

	requests atomic.Uint64
	// answers holds a chan answer for each open request, by its id.
	answers sync.Map
	// statusMu keeps statuses in order.
	statusMu sync.Mutex
}

// RunAgent is the body of the process that Config.Command starts, with its standard input and output.
// It drains the agent and returns when ctx ends, or the manager says so or is gone. The process should
// then exit. The agent's own failure goes to the manager, which logs it.
func RunAgent(ctx context.Context, in io.Reader, out io.Writer, build func(*Child) (Agent, error)) error {
	messages := json.NewDecoder(in)
	var first down
	if err := messages.Decode(&first); err != nil || first.Start == nil || first.Inventory == nil {
		return errors.New("only a node manager starts agents; run tilecast node")
	}
	orphaned, orphan := context.WithCancel(context.WithoutCancel(ctx))
	defer orphan()
	c := &Child{
		Orders: first.Start.Orders, start: *first.Start, manager: sender[up]{out: out},
		orphaned: orphaned, leave: make(chan time.Duration, 1),
	}

	var agent Agent
	err := errors.New("the binary has been replaced by one that this manager cannot drive; restart the node")
	if c.start.Version == pipeVersion {
		agent, err = build(c)
	}
	if err == nil {
		agent.SetInventory(*first.Inventory)
		go func() {
			defer orphan()
			c.listen(messages, agent)
		}()
		err = c.run(ctx, agent)
		c.sendStatus(agent)
	}
	if err != nil && orphaned.Err() == nil {
		c.manager.send(up{Failure: err.Error()})
		return nil
	}
	return err
}

func (c *Child) listen(messages *json.Decoder, agent Agent) {
	for {
		var message down
		switch err := messages.Decode(&message); {
		case err != nil:
			return
		case message.Inventory != nil:
			agent.SetInventory(*message.Inventory)
		case message.Answer != nil:
			if asker, waits := c.answers.LoadAndDelete(message.Answer.ID); waits {
				asker.(chan answer) <- *message.Answer
			}
		case message.Leave != nil && len(c.leave) == 0:
			c.leave <- *message.Leave
		}
	}
}

// heartbeat sends the status again and again. It falls silent while the agent is unresponsive, so that the manager
// kills it, unless the agent is storing its games or has saves that would end with it.
func (c *Child) heartbeat(running context.Context, agent Agent) {
	var stuck atomic.Bool
	go func() {
		for c.orphaned.Err() == nil {
			ctx, cancel := context.WithTimeout(c.orphaned, c.start.StuckAfter)
			stuck.Store(!agent.Responsive(ctx))
			cancel()
			pause.For(c.orphaned, 4*c.start.HeartbeatEvery)
		}
	}()
	for ; c.orphaned.Err() == nil; pause.For(c.orphaned, c.start.HeartbeatEvery) {
		if !stuck.Load() || running.Err() != nil || agent.Status().HasSavesInMemoryOnly() {
			c.sendStatus(agent)
		}
	}
}

func (c *Child) sendStatus(agent Agent) {
	c.statusMu.Lock()
	defer c.statusMu.Unlock()
	c.manager.send(up{Status: new(agent.Status())})
}

func (c *Child) run(signalled context.Context, agent Agent) error {
	running, stop := context.WithCancel(context.WithoutCancel(signalled))
	defer stop()
	go c.heartbeat(running, agent)
	ended := make(chan error, 1)
	go func() {
		defer stop()
		ended <- agent.Run(running)
	}()

	limit := c.start.DrainTimeout
	select {
	case err := <-ended:
		return err
	case limit = <-c.leave:
	case <-signalled.Done():
	case <-c.orphaned.Done():
	}
	go func() {
		defer stop()
		draining, cancel := context.WithTimeout(running, limit)
		defer cancel()
		// What it cannot move in time, Run stores.
		_ = agent.Drain(draining)
	}()

	select {
	case err := <-ended:
		return err
	case <-c.orphaned.Done():
	}
	// Nobody is left to kill this process, should it hang.
	defer time.AfterFunc(orphanTimeout, stop).Stop()
	for {
		before := agent.Status()
		select {
		case err := <-ended:
			return err
		case <-time.After(2 * orphanTimeout):
		}
		if !agent.Status().IsStoring(before) {
			return fmt.Errorf("%w, and the agent did not stop in time", errOrphaned)
		}
	}
}

// Choose returns the version in which a new session to a game begins: the given one, or the one
// before while that is bad or still coming.
func (c *Child) Choose(ctx context.Context, game, digest string) (string, error) {
	return c.ask(ctx, request{Game: game, Digest: digest})
}

// Fetch returns any version of any game in its stored form, checked against the digest.
func (c *Child) Fetch(ctx context.Context, digest string) (data []byte, err error) {
	for _, again := range []bool{false, true} {
		if _, err := c.ask(ctx, request{Digest: digest, Again: again}); err != nil {
			return nil, err
		}
		data, err = c.start.Packages.read(digest)
		if err == nil {
			break
		}
	}
	return data, err
}

func (c *Child) ask(ctx context.Context, q request) (digest string, err error) {
	q.ID = c.requests.Add(1)
	answered := make(chan answer, 1)
	c.answers.Store(q.ID, answered)
	defer c.answers.Delete(q.ID)
	go c.manager.send(up{Request: &q})
	select {
	case a := <-answered:
		if a.Error != "" {
			return "", errors.New(a.Error)
		}
		return a.Digest, nil
	case <-c.orphaned.Done():
		return "", errOrphaned
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
