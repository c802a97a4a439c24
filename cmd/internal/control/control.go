// Package control builds the control server, which is everything that answers HTTP, from the parts in the service trees.
package control

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/assignments"
	"github.com/tilecast/tilecast/catalog/brand"
	"github.com/tilecast/tilecast/catalog/saves"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/account"
	"github.com/tilecast/tilecast/internal/billing"
	"github.com/tilecast/tilecast/internal/clock"
	"github.com/tilecast/tilecast/internal/disk"
	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/internal/telemetry"
	"github.com/tilecast/tilecast/internal/usage"
	"github.com/tilecast/tilecast/nodemgr/autoscale"
	"github.com/tilecast/tilecast/nodemgr/fleet"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/signaling"
	"github.com/tilecast/tilecast/signaling/alloc"
	"github.com/tilecast/tilecast/turn"
)

const (
	shutdownTimeout = 2 * time.Second
	pruneEvery      = 20 * time.Minute
	// shortToken is the length below which a fixed token could be guessed.
	shortToken = 16
)

// Server is a control server that answers requests. Its exported fields are for an agent in the same process.
type Server struct {
	// URL, HTTP and NodeToken reach the server, on whichever replica leads. HTTP is nil without TLS.
	URL       string
	HTTP      *http.Client
	NodeToken string
	// GameSocket is for every player's WebRTC.
	GameSocket net.PacketConn
	// Fetch returns a package in its stored form.
	Fetch func(ctx context.Context, digest string) ([]byte, error)

	// Router has every route.
	Router httpapi.Router

	config   Config
	sockets  *sockets
	clock    *clock.Clock
	grantKey grant.Key
	parts    parts
	// failed gets the error with which serving ends.
	failed  chan error
	cleanup cleanups
}

// Start builds the server, which answers requests until Stop. The caller goes on to Run.
func Start(ctx context.Context, c Config) (_ *Server, err error) {
	var cleanup cleanups
	defer func() {
		if err != nil {
			cleanup.run()
		}
	}()
	log := c.Log
	// A mistyped folder is found before anything is made.
	if _, err := os.Stat(c.GamesDir); c.GamesDir != "" && err != nil {
		return nil, fmt.Errorf("--games: %w; name a folder of games", err)
	}
	for flag, token := range map[string]string{"--admin-token": c.AdminToken, "--node-token": c.NodeToken} {
		if token != "" && len(token) < shortToken {
			log.Warn("a token is short enough to be guessed", "flag", flag)
		}
	}

	// Ports.
	stopProfiles, err := telemetry.ServeProfiles(c.ProfilePort, log)
	if err != nil {
		return nil, err
	}
	cleanup.add(stopProfiles)
	sockets, err := listen(ctx, c)
	if err != nil {
		return nil, err
	}
	cleanup.add(sockets.close)
	offeredTURN, turnSockets, err := c.TURN.listen(ctx, sockets)
	if err != nil {
		return nil, err
	}
	if turnSockets != nil {
		cleanup.add(turnSockets.Close)
	}

	// The database, and what is kept in it.
	sqliteFolder, onSQLite := c.Storage.SQLiteFolder()
	stored, err := c.Storage.Open(ctx, !onSQLite && !c.HasAgent, log)
	if err != nil {
		return nil, err
	}
	cleanup.add(stored.Close)
	database := stored.DB
	if err := sockets.openCertificate(ctx, database); err != nil {
		return nil, err
	}
	trusted, err := clock.Open(ctx, database, log)
	if err != nil {
		return nil, err
	}
	replicas, err := joinReplicas(ctx, c, database, sockets.address().Addr(), &cleanup)
	if err != nil {
		return nil, err
	}
	ownNodeToken := hex.EncodeToString(replicas.Derive("node token"))
	grantKey, err := grant.LoadKey(ctx, database)
	if err != nil {
		return nil, err
	}

	// Games, purchases, saves and accounts.
	var ender gameEnder
	games, err := catalog.New(catalog.Config{
		DB: database, Store: stored.Store, Inspect: c.Runtimes.Inspect, Parts: c.Runtimes.Parts, Formats: runtimes.Formats(),
		EndGames: ender.gameRemoved, IsIdle: ender.isIdle, Clock: trusted.Read, Log: log,
	})
	if err != nil {
		return nil, err
	}
	if err := games.AddBundled(ctx, runtimes.Bundled()...); err != nil {
		return nil, err
	}
	ledger := billing.New(billing.Config{Policy: c.Billing, DB: database, Sells: games.Sells, MayDeliver: saves.MayDeliver, Log: log})
	progress, err := saves.New(saves.Config{
		DB: database, Catalog: games, Ledger: ledger, GrantKey: grantKey, EndGame: ender.savesChanged, GuestBytes: c.GuestBytes, Log: log,
		LatestTime: func() time.Time { return trusted.Read().Latest },
		DiskIsLow:  func() bool { return onSQLite && disk.IsLow(sqliteFolder) },
	})
	if err != nil {
		return nil, err
	}
	records := usage.New(usage.Config{DB: database, Days: c.UsageDays, Log: log})
	cleanup.background(records.Run)
	accounts := account.New(account.Config{
		DB: database, Guests: c.Guests, Signup: c.Signup, PasswordHelp: c.PasswordHelp, TrustedProxies: c.TrustedProxies,
		AdminToken: c.AdminToken, NodeTokens: []string{c.NodeToken, ownNodeToken}, Clock: trusted.Read, Log: log,
		EndGame: ender.loginEnded, HasProgress: progress.HasProgress, WaysIn: c.WaysIn, GameTitle: games.Title,
		CheckGame: func(ctx context.Context, game string) error {
			// The link is for a player, whoever asks for it.
			_, err := games.Package(access.With(ctx, access.Caller{}), game)
			return err
		},
		Adopt: func(ctx context.Context, tx *sql.Tx, guest, account string) error {
			if err := progress.Adopt(ctx, tx, guest, account); err != nil {
				return err
			}
			if err := records.Adopt(ctx, tx, guest, account); err != nil {
				return err
			}
			return ledger.Adopt(ctx, tx, guest, account)
		},
		Erase: func(ctx context.Context, id string) error {
			return errors.Join(progress.DeletePlayer(ctx, id), ledger.DeletePlayer(ctx, id), records.DeletePlayer(ctx, id))
		},
	})

	// Nodes and sessions.
	assigned := assignments.New(database, log)
	sessions, err := signaling.New(signaling.Config{
		Identify: func(w http.ResponseWriter, r *http.Request) (alloc.Caller, error) {
			who, err := accounts.Identify(w, r)
			return alloc.Caller{Player: who.Player, Name: who.Name, Network: who.Network, Login: who.Login, Guest: who.Guest}, err
		},
		Package: games.Package, AdmitNode: accounts.AdmitNode, GrantKey: grantKey, Admit: progress.Admit, Assigned: assigned.Assigned,
		DB: database, SeatsPerAddress: c.SeatsPerAddress, TURN: offeredTURN, Region: c.Region, Replicas: replicas, Log: log,
		ReportUsage: records.Report, NoteAnswer: records.NoteAnswer,
	})
	if err != nil {
		return nil, err
	}
	cleanup.add(sessions.Close)
	ender.server = sessions
	nodes, err := fleet.New(ctx, fleet.Config{
		DB: database, Links: sessions, Assignments: assigned, Accounts: accounts, GameTitle: games.Title, Log: log,
		EndSession: func(ctx context.Context, player string) bool {
			return sessions.Release(ctx, alloc.ReleaseOrder{Player: player})
		},
	})
	if err != nil {
		return nil, err
	}
	cleanup.background(nodes.Run)

	metrics := telemetry.New(log)
	metrics.CountOutcomes("POST /api/v1/sessions", "tilecast_allocations_total", "Requests for a seat, by outcome.")
	metrics.MustRegister(nodes)
	if turnSockets != nil {
		config := turnSockets.Config(c.publicHost(), c.TURN.Limits)
		config.Secret, config.Agents = offeredTURN.Secret, sessions.AgentAddresses
		relay, err := turn.Start(config)
		if err != nil {
			return nil, err
		}
		cleanup.add(relay.Close)
		metrics.MustRegister(relay)
		log.Info("listening", append([]any{"games_udp", sockets.udp.LocalAddr()}, turnSockets.LogValues()...)...)
	}
	var scaler *autoscale.Scaler
	var provider autoscale.Provider
	if c.Scale.isOn() {
		if provider, err = c.Scale.provider(ctx, c.NodeToken, sockets); err != nil {
			return nil, fmt.Errorf("--scale %s: %w", c.Scale.Mode, err)
		}
		scaler, err = autoscale.New(autoscale.Config{
			Policy: c.Scale.Policy, Every: c.Scale.Every, Fleet: nodes, Provider: provider, DB: database, CheckLead: replicas.CheckLead, Log: log,
		})
		if err != nil {
			return nil, fmt.Errorf("the --scale- flags: %w", err)
		}
		metrics.MustRegister(scaler)
	}

	// Serving. What starts later stops sooner: a replica hands the lead on, and its own nodes store their games, while HTTP is up.
	all := parts{
		accounts: accounts, catalog: games, saves: progress, billing: ledger, assignments: assigned, signaling: sessions,
		usage: records, fleet: nodes, scaler: scaler, replicas: replicas, metrics: metrics,
		health: &health{db: database, diskIsFull: func() bool { return onSQLite && disk.IsFull(sqliteFolder) }, log: log},
	}
	all.brand = brand.New(database)
	if all.pages, err = c.pages(all.brand, games); err != nil {
		return nil, err
	}
	router := all.router(log)
	handler := sockets.public.Serve(router)
	failed := make(chan error, 1)
	cleanup.add(serveHTTP(sockets.tcp, handler, failed, log))
	cleanup.background(func(ctx context.Context) { replicas.Run(ctx, handler) })
	cleanup.background(func(ctx context.Context) { replicas.WhileLeading(ctx, sessions.KeepInvites) })
	if renewer := sockets.renewer; renewer != nil {
		cleanup.add(sockets.redirectHTTP(ctx, c))
		cleanup.background(renewer.Follow)
		cleanup.background(func(ctx context.Context) { replicas.WhileLeading(ctx, renewer.Renew) })
	}
	if own, isOwn := provider.(*autoscale.Processes); isOwn {
		cleanup.add(func() { stopOwnNodes(own, log) })
	}
	if scaler != nil {
		cleanup.background(func(ctx context.Context) { replicas.WhileLeading(ctx, scaler.Run) })
	}
	return &Server{
		URL: sockets.ownURL(), HTTP: sockets.certificate.OwnClient(), NodeToken: ownNodeToken, GameSocket: sockets.udp, Fetch: games.Fetch,
		Router: router, config: c, sockets: sockets, clock: trusted, grantKey: grantKey, parts: all, failed: failed, cleanup: cleanup,
	}, nil
}

// Run follows the folder of games, prints where to go, and does the periodic work until ctx ends.
func (s *Server) Run(ctx context.Context, out io.Writer) error {
	err := s.importAndAnnounce(ctx, out)
	if err == nil {
		s.cleanup.background(s.parts.catalog.Run)
		s.cleanup.background(s.parts.billing.Run)
		s.cleanup.background(s.prune)
		select {
		case err = <-s.failed:
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		return nil //nolint:nilerr // To be stopped, even while starting, is no failure.
	}
	return err
}

// ReportUsage takes the last reports of an agent in the same process, which has stopped.
func (s *Server) ReportUsage(reports []*ctlpb.Usage) {
	for _, report := range reports {
		if granted, err := s.grantKey.Verify(report.GetGrant()); err == nil {
			s.parts.usage.Report(granted, report)
		}
	}
}

// Stop returns when every part has stopped. Run must have returned.
func (s *Server) Stop() { s.cleanup.run() }

func (s *Server) importAndAnnounce(ctx context.Context, out io.Writer) error {
	if s.config.GamesDir != "" {
		folder := s.parts.catalog.Folder(s.config.GamesDir)
		count, err := folder.Import(ctx)
		if err != nil {
			return fmt.Errorf("--games: %w", err)
		}
		s.config.Log.Info("read the folder of games", "added", count.Added, "known", count.Known, "skipped", count.Skipped)
		s.cleanup.background(folder.Watch)
	}
	if renewer := s.sockets.renewer; renewer != nil {
		if err := renewer.Await(ctx); err != nil {
			return err
		}
	}
	s.parts.health.started.Store(true)
	code, err := s.parts.accounts.NewSetupCode(ctx)
	if err != nil {
		return err
	}
	if code != "" {
		fmt.Fprintf(out, "To become the operator, open %s/admin#setup=%s\n", s.sockets.playersURL(), code)
	}
	s.sockets.announce(out)
	return nil
}

// prune deletes what has expired, until ctx ends.
func (s *Server) prune(ctx context.Context) {
	for ctx.Err() == nil {
		now := s.clock.Read().Earliest
		err := errors.Join(s.clock.Store(ctx), s.parts.saves.Prune(ctx, now), s.parts.accounts.Prune(ctx),
			s.parts.catalog.Prune(ctx, now), s.parts.billing.Prune(ctx, now), s.parts.usage.Prune(ctx, now))
		switch {
		case err == nil:
			s.config.Log.Debug("cleared away what has expired")
		case ctx.Err() == nil:
			s.config.Log.Warn("cannot clear away what has expired", "error", err)
		}
		pause.For(ctx, pruneEvery)
	}
}

func serveHTTP(listener net.Listener, handler http.Handler, failed chan<- error, log *slog.Logger) (stop func()) {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	go func() { failed <- server.Serve(listener) }()
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
	}
}

// cleanups stop what has been started, last first.
type cleanups []func()

func (c *cleanups) add(stop func()) { *c = append(*c, stop) }

// background runs work until its turn to stop, and then waits for it.
func (c *cleanups) background(work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	c.add(func() { cancel(); running.Wait() })
}

func (c *cleanups) run() {
	for _, stop := range slices.Backward(*c) {
		stop()
	}
}
