package android

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Version is a package, as a node was told to serve it.
type Version struct {
	Game, Digest string
	App          *App
}

// game has one version that serves. A newer one replaces it only after a trial of one copy,
// so that a version which does not install or connect costs one seat for a moment.
type game struct {
	// serving is nil while the only version is refused.
	serving *Version
	// next is nil unless a version waits for its trial, or is on it.
	next *Version
	// trial is nil unless a device and a copy have been chosen for one.
	trial *trial
	// resting is set for a while after a trial has failed.
	resting  *time.Timer
	failures int
	// problem is why the newest version does not serve.
	problem Problem
}

type trial struct {
	session *session
	copy    *appCopy
}

// placement is what a device should run under one package name.
type placement struct {
	version *Version
	copy    *appCopy
}

// Want names every game to serve. Players of other games and versions finish on those.
func (p *Pool) Want(versions []Version) {
	p.update(func() {
		maps.DeleteFunc(p.games, func(id string, _ *game) bool {
			return !slices.ContainsFunc(versions, func(v Version) bool { return v.Game == id })
		})
		for _, v := range versions {
			if p.games[v.Game] == nil {
				p.games[v.Game] = &game{}
			}
			p.games[v.Game].want(&v, p.clash(v))
		}
	})
}

func (g *game) want(v *Version, refusal string) {
	switch {
	case g.next != nil && g.next.Digest == v.Digest:
	case g.serving != nil && g.serving.Digest == v.Digest:
		*g = game{serving: g.serving}
	case refusal != "":
		*g = game{serving: g.serving, problem: Problem{Game: v.Game, Digest: v.Digest, Text: refusal}}
	case g.serving == nil:
		*g = game{serving: v}
	default:
		*g = game{serving: g.serving, next: v}
	}
}

// clash says why a version cannot share the devices with the other games, or gives "".
func (p *Pool) clash(v Version) string {
	for id, g := range p.games {
		for _, other := range []*Version{g.serving, g.next} {
			for _, c := range v.App.copies {
				if id != v.Game && other != nil && other.App.has(c.name) {
					return fmt.Sprintf("the game %s has an app named %s too; rename it, or assign the games to different nodes", id, c.name)
				}
			}
		}
	}
	return ""
}

// reconcile brings each device's workers closer to its plan. A name passes to a new worker once the old has ended.
func (p *Pool) reconcile() {
	for _, g := range p.games {
		p.placeTrial(g)
	}
	for s := range p.sessions {
		plan := p.plan(s)
		for name, w := range s.workers {
			w.retired = w.retired || plan[name] != w.placement
			if w.retired && w.lease == nil {
				w.stop()
			}
		}
		for name, place := range plan {
			if s.workers[name] == nil && s.ctx.Err() == nil {
				s.startWorker(place)
			}
		}
	}
}

func (p *Pool) sessions(yield func(*session) bool) {
	for _, d := range p.devices {
		if d.session != nil && !yield(d.session) {
			return
		}
	}
}

func (p *Pool) plan(s *session) map[string]placement {
	plan := map[string]placement{}
	for _, g := range p.games {
		if g.serving != nil {
			for i, c := range g.serving.App.copies {
				plan[c.name] = placement{g.serving, &g.serving.App.copies[i]}
			}
		}
		if g.trial != nil && g.trial.session == s {
			plan[g.trial.copy.name] = placement{g.next, g.trial.copy}
		}
	}
	return plan
}

// placeTrial looks for a copy whose name no player is using. Each failure moves it on by a device,
// since the fault may be the device's.
func (p *Pool) placeTrial(g *game) {
	if g.trial != nil && g.trial.session.device.session != g.trial.session {
		g.trial = nil
	}
	if g.next == nil || g.trial != nil || g.resting != nil {
		return
	}
	sessions := slices.Collect(p.sessions)
	for n := range sessions {
		s := sessions[(n+g.failures)%len(sessions)]
		for i, c := range g.next.App.copies {
			if w := s.workers[c.name]; w == nil || w.lease == nil {
				g.trial = &trial{s, &g.next.App.copies[i]}
				return
			}
		}
	}
}

// onTrial returns the worker's game if the worker is its trial, or else nil.
func (p *Pool) onTrial(w *worker) *game {
	if g := p.games[w.version.Game]; g != nil && g.next == w.version && !w.retired {
		return g
	}
	return nil
}

func (p *Pool) passTrial(w *worker) {
	if g := p.onTrial(w); g != nil {
		*g = game{serving: g.next}
	}
}

// trialRestFactor stretches the back-off, since each trial takes a seat away.
const trialRestFactor = 30

func (p *Pool) failTrial(w *worker) {
	g := p.onTrial(w)
	if g == nil {
		return
	}
	g.trial, g.problem = nil, w.report(w.problem)
	g.failures++
	var rest *time.Timer
	rest = time.AfterFunc(trialRestFactor*p.backOff(g.failures), func() {
		p.update(func() {
			if g.resting == rest {
				g.resting = nil
			}
		})
	})
	g.resting = rest
}
