//go:build unix

package dbtest

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tilecast/tilecast/internal/testenv"
)

const pgBouncerConfig = `[databases]
* = host=%s port=5432 user=test
[pgbouncer]
unix_socket_dir = %s
listen_port = 5432
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
`

// BehindPgBouncer starts that pooler in transaction mode, before a database of PostgresURL's. It returns the URL to use.
func BehindPgBouncer(t testing.TB, direct string) string {
	t.Helper()
	program := testenv.Tool(t, "pgbouncer", "/usr/sbin/pgbouncer")
	database, err := pgx.ParseConfig(direct)
	testenv.Must(t, err)
	folder, err := os.MkdirTemp("/tmp", "tilecast-pgbouncer-") //nolint:usetesting // Another user must reach it, and a socket's path is short.
	testenv.Must(t, err)
	config := filepath.Join(folder, "pgbouncer.ini")
	testenv.Must(t, os.WriteFile(config, fmt.Appendf(nil, pgBouncerConfig, database.Host, folder), 0o644))
	cmd := exec.CommandContext(t.Context(), program, "--quiet", config)
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		testenv.Must(t, os.Chown(folder, nobody, nobody))
	}
	testenv.Must(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Wait(), os.RemoveAll(folder) })
	testenv.Eventually(t, func() error {
		conn, err := net.Dial("unix", filepath.Join(folder, ".s.PGSQL.5432"))
		if err != nil {
			return err
		}
		return conn.Close()
	})
	return "postgres://test@/" + database.Database + "?port=5432&host=" + url.QueryEscape(folder)
}
