//go:build unix

package dbtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tilecast/tilecast/internal/testenv"
)

// keeper runs the server for as long as its own input stays open. The test binary holds the other
// end, so the server and its folder go however that binary ends, with no need for a TestMain.
// Each line of input kills the server, or starts it again.
const keeper = `
"$1/initdb" --no-sync --auth=trust --username=test --encoding=UTF8 --locale=C -D "$2/data" || exit
while :; do
	"$1/postgres" -D "$2/data" -k "$2" -p 5432 -c listen_addresses= -c fsync=off -c shared_buffers=32MB -c max_connections=200 &
	read -r line || break
	kill -STOP $!
	kill -KILL $(ps -A -o pid= -o ppid= | awk -v parent=$! '$2 == parent { print $1 }') $!
	wait
	read -r line || break
done
kill -QUIT $!
wait
rm -rf "$2"`

// nobody is the user who runs the server for root, whom PostgreSQL refuses.
const nobody = 65534

// postgres listens on a Unix socket only.
type postgres struct {
	folder   string
	lifeline io.WriteCloser
	ended    chan error
}

var shared struct {
	postgres
	once      sync.Once
	err       error
	databases atomic.Int64
}

// PostgresURL makes an empty database that lasts until the test ends, or skips the test.
// The whole test binary shares the server.
func PostgresURL(t testing.TB) string {
	t.Helper()
	programs := findPrograms(t)
	shared.once.Do(func() { shared.err = shared.start(programs) })
	if shared.err != nil {
		t.Fatalf("starting PostgreSQL: %v", shared.err)
	}
	name := fmt.Sprint("test", shared.databases.Add(1))
	testenv.Must(t, shared.administer("CREATE DATABASE "+name))
	t.Cleanup(func() {
		if err := shared.administer("DROP DATABASE " + name + " WITH (FORCE)"); err != nil {
			t.Error(err)
		}
	})
	return shared.urlOf(name)
}

// OwnPostgres starts a server for one test. Its outage kills the server, calls meanwhile, and brings it back.
func OwnPostgres(t testing.TB) (url string, outage func(meanwhile func())) {
	t.Helper()
	var server postgres
	if err := server.start(findPrograms(t)); err != nil {
		t.Fatalf("starting PostgreSQL: %v", err)
	}
	t.Cleanup(func() { _, _ = server.lifeline.Close(), <-server.ended })
	turn := func(up bool) {
		t.Helper()
		if _, err := io.WriteString(server.lifeline, "\n"); err != nil {
			t.Fatal(err)
		}
		testenv.Must(t, server.await(up))
	}
	return server.urlOf("postgres"), func(meanwhile func()) {
		turn(false)
		meanwhile()
		turn(true)
	}
}

func findPrograms(t testing.TB) string {
	t.Helper()
	// Debian keeps the server's programs off the PATH.
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	slices.Reverse(debian)
	initdb, err := filepath.EvalSymlinks(testenv.Tool(t, append([]string{"initdb"}, debian...)...))
	testenv.Must(t, err)
	return filepath.Dir(initdb)
}

func (server *postgres) start(programs string) (err error) {
	// TMPDIR may be closed to other users, or too long for a socket's name.
	if server.folder, err = os.MkdirTemp("/tmp", "tilecast-postgres-"); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(server.folder, "log"))
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command("sh", "-c", keeper, "sh", programs, server.folder)
	cmd.Dir, cmd.Stdout, cmd.Stderr = "/", log, log
	// In a group of its own, the keeper outlives a Ctrl-C and can clean up.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(server.folder, nobody, nobody); err != nil {
			return err
		}
	}
	if server.lifeline, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	server.ended = make(chan error, 1)
	go func() { server.ended <- cmd.Wait() }()
	if err := server.await(true); err != nil {
		output, _ := os.ReadFile(log.Name())
		_ = os.RemoveAll(server.folder)
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

func (server *postgres) await(up bool) error {
	timeout := time.After(3 * time.Minute)
	for {
		err := server.administer("SELECT 1")
		if (err == nil) == up {
			return nil
		}
		select {
		case err := <-server.ended:
			return fmt.Errorf("initdb failed: %w", err)
		case <-timeout:
			return errors.Join(errors.New("PostgreSQL takes too long"), err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (server *postgres) administer(statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server.urlOf("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

func (server *postgres) urlOf(database string) string {
	return "postgres://test@/" + database + "?port=5432&host=" + url.QueryEscape(server.folder)
}
