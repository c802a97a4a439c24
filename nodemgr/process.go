package nodemgr

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	// silentChecks is into how many checks Config.HungAfter is cut. They are counted, not timed,
	// so that a manager that was itself suspended blames no agent.
	silentChecks = 10
	// startFactor gives an agent that many times as long for its first heartbeat.
	startFactor = 5
	// stopTimeout is how long an agent may take to store its games after a drain, and again while it is storing.
	// An agent of another kind gets ownStopTimeout, since it has devices to stop.
	stopTimeout, ownStopTimeout = 20 * time.Second, 3 * time.Minute
)

func stopTimeoutOf(kind string) time.Duration {
	if kind == ordinary {
		return stopTimeout
	}
	return ownStopTimeout
}

// process is one run of an agent.
type process struct {
	*supervisor
	command *exec.Cmd
	agent   sender[down]
	// checksLeft counts down to when it is taken for hung. Each heartbeat resets it.
	checksLeft atomic.Int32
	// exitErr and failedToStop may be read once listen has returned.
	exitErr      error
	failedToStop bool
}

// runProcess returns nil only for an agent that left in good order.
func (s *supervisor) runProcess(ctx context.Context) error {
	p := &process{supervisor: s, command: s.config.Command()}
	isolate(p.command)
	// A grandchild may keep the agent's standard error open.
	p.command.WaitDelay = time.Second
	in, inErr := p.command.StdinPipe()
	out, outErr := p.command.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := p.command.Start(); err != nil {
		return err
	}
	p.agent.out = in
	p.checksLeft.Store(startFactor * silentChecks)
	s.update(func(state *agentState) { state.pid = p.command.Process.Pid })
	defer s.update(func(state *agentState) { state.pid, state.hasHeartbeat, state.status = 0, false, nodeapi.AgentStatus{} })

	alive, died := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer died()
		p.listen(alive, out)
	}()
	go p.instruct(ctx, alive)
	killedFor := p.watch(ctx, alive)
	// This comes before Wait, after which another process could get the id.
	killTree(p.command.Process)
	exit := p.command.Wait()
	<-alive.Done()
	err := cmp.Or(killedFor, p.exitErr, exit)
	last := p.state().status
	if err != nil && ctx.Err() != nil && (p.failedToStop || last.InUse > 0 || last.HasSavesInMemoryOnly()) {
		p.update(func(state *agentState) { state.stopFailure = fmt.Errorf("%w: %w", ErrUncleanStop, err) })
	}
	return err
}

// instruct sends the agent its orders. It needs a goroutine to itself, since a hung agent does not read.
func (p *process) instruct(wanted, alive context.Context) {
	p.agent.send(down{Start: p.startMessage(), Inventory: new(p.state().inventory)})
	for {
		select {
		case <-p.inventoryChanged:
			p.agent.send(down{Inventory: new(p.state().inventory)})
		case <-wanted.Done():
			p.agent.send(down{Leave: new(p.drainTimeout(wanted))})
			return
		case <-alive.Done():
			return
		}
	}
}

// drainTimeout is how long the agent may drain: no time if the node has lost its token, without which no game can move.
func (p *process) drainTimeout(wanted context.Context) time.Duration {
	if errors.Is(context.Cause(wanted), apiclient.ErrTokenRefused) {
		return 0
	}
	return p.config.DrainTimeout
}

func (p *process) listen(alive context.Context, out io.Reader) {
	for messages := json.NewDecoder(out); ; {
		var message up
		err := messages.Decode(&message)
		if _, garbled := errors.AsType[*json.SyntaxError](err); garbled {
			p.exitErr = fmt.Errorf("its output is garbled: %w", err)
		}
		switch {
		case err != nil:
			return
		case message.Status != nil:
			p.checksLeft.Store(silentChecks)
			p.heartbeat(*message.Status)
		case message.Request != nil:
			go p.answer(alive, *message.Request)
		case message.Failure != "":
			p.exitErr, p.failedToStop = errors.New(message.Failure), p.state().status.Phase == ctlpb.Phase_PHASE_STOPPING
		}
	}
}

func (p *process) answer(ctx context.Context, q request) {
	reply := answer{ID: q.ID, Digest: q.Digest}
	var err error
	if q.Game == "" {
		err = p.cache.provide(ctx, q.Digest, q.Again)
	} else {
		if current, _ := p.cache.versionsOf(q.Game); current != q.Digest {
			p.syncNow.notify()
		}
		reply.Digest, err = p.cache.choose(ctx, p.kind, q.Game, q.Digest)
	}
	if err != nil {
		reply.Error = err.Error()
	}
	p.agent.send(down{Answer: &reply})
}

// watch returns nil once the agent has ended, or else why it must be killed.
func (p *process) watch(wanted, alive context.Context) error {
	checks := time.NewTicker(p.config.HungAfter / silentChecks)
	defer checks.Stop()
	dismissed := wanted.Done()
	var overdue <-chan time.Time
	var before nodeapi.AgentStatus
	limit := p.stopTimeoutOf(p.kind)
	for {
		select {
		case <-alive.Done():
			return nil
		case <-checks.C:
			if p.checksLeft.Add(-1) < 0 {
				return fmt.Errorf("it hung: no sign of life for %v", p.config.HungAfter)
			}
		case <-dismissed:
			dismissed, overdue, before = nil, time.After(p.drainTimeout(wanted)+limit), p.state().status
		case <-overdue:
			status := p.state().status
			if !status.IsStoring(before) {
				return errors.New("it did not stop in time")
			}
			overdue, before = time.After(limit), status
		}
	}
}
