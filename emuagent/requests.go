package emuagent

import (
	"context"
	"time"
)

// How a running game uses the store without waiting for it. A request runs on the seat's goroutine, and may call the
// store in the background. The reply comes back to the seat as an event, and the next request begins after it.

// storeTimeout is short of the silence after which a player gives the connection up.
const storeTimeout = 3 * time.Second

// requests is a session's queue of work that needs the store. The participants' rate limit bounds it.
type requests struct {
	queue   []func()
	calling bool
	replies chan func()
}

// add runs a request once those before it are done.
func (r *requests) add(request func()) {
	r.queue = append(r.queue, request)
	r.runQueued()
}

func (r *requests) runQueued() {
	for !r.calling && len(r.queue) > 0 {
		request := r.queue[0]
		r.queue = r.queue[1:]
		request()
	}
}

// inBackground does the slow part of a request. call must not touch the session, and then may use inBackground again.
func (r *requests) inBackground(call func(context.Context) error, then func(error)) {
	r.calling = true
	go func() {
		// An agent that is stopping still gets its try.
		ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
		defer cancel()
		err := call(ctx)
		r.replies <- func() { then(err) }
	}()
}

func (r *requests) handleReply(reply func()) {
	r.calling = false
	reply()
	r.runQueued()
}

// drain is for a game that no longer runs. It waits for the requests, and begins no more once the store proves slow.
func (r *requests) drain() {
	for began := time.Now(); r.calling; {
		reply := <-r.replies
		if time.Since(began) >= storeTimeout {
			r.queue = nil
		}
		r.handleReply(reply)
	}
}
