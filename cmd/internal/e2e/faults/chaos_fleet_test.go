package faults

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
)

// balancerConfig leaves nginx's limit of 1 MB as it is. Each connection seems to come from another address,
// since the players log in more often than one address may.
const balancerConfig = `daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {}
http {
	access_log off;
	client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
	map $remote_port $somewhere { "~(\d\d)(\d\d)$" 10.0.1$1.1$2; }
	upstream replicas { server %s max_fails=0; server %s max_fails=0; }
	server {
		listen ` + balancerAddress + `;
		location / {
			proxy_pass http://replicas;
			proxy_http_version 1.1;
			proxy_set_header Host $http_host;
			proxy_set_header Upgrade $http_upgrade;
			proxy_set_header Connection $http_connection;
			proxy_set_header X-Forwarded-For $somewhere;
		}
	}
}`

const (
	balancerAddress = "127.0.0.1:8080"
	balancerURL     = "http://" + balancerAddress
)

// realFleet is two replicas on PostgreSQL behind nginx, and nodes with disks of their own. Every part can be broken.
type realFleet struct {
	t     *testing.T
	admin e2e.Caller
	// game is the probe game.
	game string

	database       string
	databaseOutage func(meanwhile func())
	databaseCable  *testenv.Cable
	store          string
	replicas       []*e2e.Process
	nginxDir       string
	nginx          *exec.Cmd
	nodes          []*fleetNode
}

type fleetNode struct {
	*e2e.Process
	name  string
	disk  testenv.Disk
	cable *testenv.Cable
}

// startRealFleet returns nil outside the namespace in which it has the test run again.
func startRealFleet(t *testing.T, nodes int) *realFleet {
	testenv.Tool(t, "nginx", "/usr/sbin/nginx")
	if os.Geteuid() != 0 {
		testenv.Missing(t, "root, to run PostgreSQL in a namespace")
	}
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return nil
	}
	f := &realFleet{t: t, store: filepath.Join(t.TempDir(), "store"), nginxDir: t.TempDir(), admin: e2e.NewCaller(t, balancerURL, e2e.AdminToken)}
	f.database, f.databaseOutage = dbtest.OwnPostgres(t)
	direct, _ := url.Parse(f.database)
	f.databaseCable = testenv.NewCable(t, "unix", filepath.Join(direct.Query().Get("host"), ".s.PGSQL.5432"))
	var addresses []any
	for range 2 {
		replica := e2e.StartControl(t, "--db", "postgres://test@"+f.databaseCable.Address+"/postgres?sslmode=disable",
			"--store", f.store, "--trusted-proxies", "127.0.0.1", "--log-level", "warn")
		f.replicas, addresses = append(f.replicas, replica), append(addresses, strings.TrimPrefix(replica.URL, "http://"))
	}
	testenv.Must(f.t, os.WriteFile(filepath.Join(f.nginxDir, "nginx.conf"), fmt.Appendf(nil, balancerConfig, addresses...), 0o600))
	f.startNginx()
	f.game = f.admin.Upload(probe.Package()).ID
	for range nodes {
		f.addNode()
	}
	return f
}

func (f *realFleet) startNginx() {
	f.nginx = exec.CommandContext(f.t.Context(), testenv.Tool(f.t, "nginx", "/usr/sbin/nginx"), "-p", f.nginxDir, "-c", "nginx.conf", "-e", "stderr")
	f.nginx.Stderr = f.t.Output()
	e2e.StartListening(f.t, f.nginx, balancerAddress)
}

func (f *realFleet) killNginx() {
	_, _ = f.nginx.Process.Signal(syscall.SIGKILL), f.nginx.Wait()
}

func (f *realFleet) addNode() {
	n := &fleetNode{name: fmt.Sprint("node-", len(f.nodes)), disk: testenv.NewDisk(f.t, 32), cable: testenv.NewCable(f.t, "tcp", balancerAddress)}
	n.Process = e2e.StartNode(f.t, "http://"+n.cable.Address, n.name, "--data", n.data(), "--drain-limit", "2s")
	f.nodes = append(f.nodes, n)
}

func (n *fleetNode) data() string { return filepath.Join(n.disk.Path, "node") }

// spooled lists the unsent saves on the node's disk.
func (n *fleetNode) spooled() []string {
	files, _ := filepath.Glob(filepath.Join(n.data(), "unsent", "*.unsent"))
	return files
}

// stopDatabase kills PostgreSQL until start is called.
func (f *realFleet) stopDatabase() (start func()) {
	down, wanted, up := make(chan struct{}), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(up)
		f.databaseOutage(func() { close(down); <-wanted })
	}()
	<-down
	return func() { close(wanted); <-up }
}
