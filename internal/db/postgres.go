package db

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"golang.org/x/sync/semaphore"
)

const (
	connectTimeout = 10 * time.Second
	// connectionLife has even a connection that only reads follow a failover.
	connectionLife = 5 * time.Minute
)

func postgresPool(location string) (*DB, error) {
	config, err := pgx.ParseConfig(location)
	if err != nil {
		// The cause quotes the URL, and cannot reliably hide a password that did not parse.
		return nil, errors.New("the database URL is not valid: write postgres://USER:PASSWORD@HOST:PORT/NAME, " +
			"percent-encode the password, and check the options and the files that they name")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	if !strings.Contains(location, "default_query_exec_mode=") {
		// Named statements belong to a session, which a pooler gives to somebody else after each transaction.
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	followFailovers(&config.Config)
	connections := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(limitIdleTransactions))
	connections.SetConnMaxLifetime(connectionLife)
	name := fmt.Sprintf("the PostgreSQL database %q at %s:%d", config.Database, config.Host, config.Port)
	return &DB{DB: connections, Engine: PostgreSQL, name: name, turns: semaphore.NewWeighted(alone)}, nil
}

// followFailovers drops a connection whose server refuses to write, as a former primary does, and from then on takes
// only servers that can. Until then any will do, so that a backup can read a standby.
func followFailovers(config *pgconn.Config) {
	var wasRefused atomic.Bool
	survives := config.OnPgError
	config.OnPgError = func(conn *pgconn.PgConn, failure *pgconn.PgError) bool {
		if failure.Code == pgReadOnly {
			wasRefused.Store(true)
			return false
		}
		return survives(conn, failure)
	}
	if config.ValidateConnect == nil {
		config.ValidateConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
			if wasRefused.Load() {
				return pgconn.ValidateConnectTargetSessionAttrsReadWrite(ctx, conn)
			}
			return nil
		}
	}
}

// limitIdleTransactions frees the rows of a replica that froze or lost its power, which would
// otherwise stay locked until TCP gives up, hours later. An operator's own setting stands.
func limitIdleTransactions(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `SELECT set_config('idle_in_transaction_session_timeout', '15s', false)
		WHERE current_setting('idle_in_transaction_session_timeout') = '0'`)
	return err
}
