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

	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	// silentChecks is into how many checks Config.HungAfter is cut. They are counted, not timed,
	// so that a manager that was itself suspended blames no agent.
	silentChecks = 10
	// startFactor gives an agent that many times as long for its first beat.
	startFactor = 5
	// stopLimit is how long an agent may take to store its games after a drain, and again while it is storing. The other kinds have devices to stop.
	stopLimit, ownStopLimit = 20 * time.Second, 3 * time.Minute
)

func stopLimitOf(kind string) time.Duration {
	if kind == ordinary {
		return stopLimit
	}
	return ownStopLimit
}

// process is one life of an agent.
type process struct {
	*supervisor
	command *exec.Cmd
	agent   sender[down]
	// patience is the number of checks left before it counts as hung.
	patience atomic.Int32
	// lastWords and failedToStop may be read once listen has returned.
	lastWords    error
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
	p.patience.Store(startFactor * silentChecks)
	s.update(func(state *agentState) { state.pid = p.command.Process.Pid })
	defer s.update(func(state *agentState) { state.pid, state.beaten, state.status = 0, false, AgentStatus{} })

	alive, died := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer died()
		p.listen(alive, out)
	}()
	go p.instruct(ctx, alive)
	verdict := p.watch(ctx, alive)
	// Until Wait, no other process can get its id.
	killTree(p.command.Process)
	exit := p.command.Wait()
	<-alive.Done()
	err := cmp.Or(verdict, p.lastWords, exit)
	last := p.state().status
	if err != nil && ctx.Err() != nil && (p.failedToStop || last.InUse > 0 || last.hasSavesInMemoryOnly()) {
		p.update(func(state *agentState) { state.stopFailure = fmt.Errorf("%w: %w", ErrUncleanStop, err) })
	}
	return err
}

// instruct has a goroutine to itself, since a hung agent does not read.
func (p *process) instruct(wanted, alive context.Context) {
	p.agent.send(down{Start: p.startMessage(), Stock: new(p.state().stock)})
	for {
		select {
		case <-p.restocked:
			p.agent.send(down{Stock: new(p.state().stock)})
		case <-wanted.Done():
			p.agent.send(down{Leave: new(p.drainLimit(wanted))})
			return
		case <-alive.Done():
			return
		}
	}
}

// drainLimit is nothing when the node has lost its token, without which no game can move.
func (p *process) drainLimit(wanted context.Context) time.Duration {
	if errors.Is(context.Cause(wanted), ErrTokenRefused) {
		return 0
	}
	return p.config.DrainLimit
}

func (p *process) listen(alive context.Context, out io.Reader) {
	for messages := json.NewDecoder(out); ; {
		var message up
		err := messages.Decode(&message)
		if _, garbled := errors.AsType[*json.SyntaxError](err); garbled {
			p.lastWords = fmt.Errorf("its output is garbled: %w", err)
		}
		switch {
		case err != nil:
			return
		case message.Status != nil:
			p.patience.Store(silentChecks)
			p.beat(*message.Status)
		case message.Question != nil:
			go p.answer(alive, *message.Question)
		case message.Failure != "":
			p.lastWords, p.failedToStop = errors.New(message.Failure), p.state().status.Phase == ctlpb.Phase_PHASE_STOPPING
		}
	}
}

func (p *process) answer(ctx context.Context, q question) {
	reply := answer{ID: q.ID, Digest: q.Digest}
	var err error
	if q.Game == "" {
		err = p.shelf.provide(ctx, q.Digest, q.Again)
	} else {
		if current, _ := p.shelf.versionsOf(q.Game); current != q.Digest {
			p.pollNow.ring()
		}
		reply.Digest, err = p.shelf.choose(ctx, p.kind, q.Game, q.Digest)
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
	var before AgentStatus
	limit := p.stopLimitOf(p.kind)
	for {
		select {
		case <-alive.Done():
			return nil
		case <-checks.C:
			if p.patience.Add(-1) < 0 {
				return fmt.Errorf("it hung: no sign of life for %v", p.config.HungAfter)
			}
		case <-dismissed:
			dismissed, overdue, before = nil, time.After(p.drainLimit(wanted)+limit), p.state().status
		case <-overdue:
			status := p.state().status
			if !status.isStoring(before) {
				return errors.New("it did not stop in time")
			}
			overdue, before = time.After(limit), status
		}
	}
}
