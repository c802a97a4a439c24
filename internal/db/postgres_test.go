package db_test

import (
	"database/sql"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
)

func TestWritesWorkAgainAsSoonAsThereIsAPrimary(t *testing.T) {
	url := dbtest.PostgresURL(t)
	operator := dbtest.Open(t, url)
	setReadOnly := func(value string) {
		exec(t, operator, `DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = `+value+`', current_database()); END $$`)
	}
	setReadOnly("on")
	d, err := db.Connect(t.Context(), url)
	testenv.Must(t, err)
	defer d.Close()
	if schema, err := d.Schema(t.Context(), d); err != nil || schema != db.NewestSchema() {
		t.Errorf("a standby cannot be read: schema %d, %v", schema, err)
	}
	testenv.WantError(t, d.CheckWrite(t.Context()), "read only")
	setReadOnly("off")
	testenv.Must(t, d.CheckWrite(t.Context()))

	// The whole pool is now connected to a server that ceases to be the primary.
	var stale []*sql.Conn
	for range 8 {
		conn, err := d.Conn(t.Context())
		testenv.Must(t, err)
		_, err = conn.ExecContext(t.Context(), `SET default_transaction_read_only = on`)
		testenv.Must(t, err)
		stale = append(stale, conn)
	}
	for _, conn := range stale {
		testenv.Must(t, conn.Close())
	}
	testenv.Must(t, d.CheckWrite(t.Context()))
}

func TestReplicasShareAPoolerInTransactionMode(t *testing.T) {
	direct := dbtest.PostgresURL(t)
	pooled := dbtest.BehindPgBouncer(t, direct)
	var replicas errgroup.Group
	for range 4 {
		replicas.Go(func() error {
			d, err := db.Connect(t.Context(), pooled)
			if err != nil {
				return err
			}
			defer d.Close()
			err = d.Migrate(t.Context())
			for i := 0; i < 20 && err == nil; i++ {
				err = d.Write(t.Context(), `INSERT INTO write_checks (data) VALUES ($1)`, []byte{1})
			}
			return err
		})
	}
	testenv.Must(t, replicas.Wait())
	d := dbtest.Open(t, direct)
	if rows := number(t, d, `SELECT count(*) FROM write_checks`); rows != 80 {
		t.Errorf("80 writes left %d rows", rows)
	}
}
