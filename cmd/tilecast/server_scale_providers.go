package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/textfile"
	"github.com/tilecast/tilecast/signaling/scale"
)

const (
	// podAccount is where Kubernetes puts a pod's token, authority and namespace.
	podAccount = "/var/run/secrets/kubernetes.io/serviceaccount"
	// ownNodesLimit is over a node's default --drain-limit and the time to store what is then left.
	ownNodesLimit = 90 * time.Second
)

type providerFlags struct {
	ScaleDir       string   `placeholder:"DIR" help:"For processes: the nodes' data. The default is a folder in --data."`
	ScaleNodeFlags []string `placeholder:"FLAG" help:"For processes: more flags for each node, as in --scale-node-flags=--seats=20,--region=eu."`
	ScaleCommand   string   `placeholder:"PROGRAM" help:"For command: what to call with list, add NAME and remove NAME."`

	KubeDeployment string      `default:"tilecast-node" placeholder:"NAME" help:"For kubernetes: the nodes' Deployment. The default is tilecast-node."`
	KubeNamespace  string      `placeholder:"NAME" help:"Its namespace. The default is this pod's."`
	KubeServer     string      `placeholder:"URL" help:"The API server of another cluster than this pod's."`
	KubeTokenFile  string      `placeholder:"FILE" help:"A bearer token, read again for each request. The default is this pod's."`
	KubeCA         authorities `name:"kube-ca" placeholder:"FILE" help:"The API server's certificate authority. The default is this pod's."`
}

// openProvider gives nil for the mode that only publishes.
func (c *controlPlane) openProvider(ctx context.Context) (scale.Provider, error) {
	switch c.scaling.Scale {
	case "processes":
		return c.openOwnNodes(ctx)
	case "command":
		return c.scaling.command(c.NodeToken)
	case "kubernetes":
		return c.scaling.kubernetes(podAccount)
	default:
		return nil, nil
	}
}

func (c *controlPlane) openOwnNodes(ctx context.Context) (scale.Provider, error) {
	if c.NodeToken == "" {
		return nil, errors.New("set TILECAST_NODE_TOKEN, with which the nodes will join")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// Games listen where the page does. A node would take our loopback URL for a wish to stay there.
	games := netip.AddrPortFrom(c.sockets.address().Addr(), 0)
	args := slices.Concat([]string{
		"node", "--server", c.sockets.ownURL(), "--game-listen", games.String(), "--log-level", c.LogLevel.String(), "--log-format", c.LogFormat,
	}, c.scaling.ScaleNodeFlags)
	if _, _, err := parse(ctx, args, console{}); err != nil {
		return nil, fmt.Errorf("--scale-node-flags: %w", err)
	}
	c.ownNodes, err = scale.OpenProcesses(ctx, cmp.Or(c.scaling.ScaleDir, filepath.Join(c.Data, "nodes")), func(name, dataDir string) *exec.Cmd {
		cmd := exec.Command(self, slices.Concat(args, []string{"--name", name, "--data", dataDir})...)
		cmd.Env = append(environmentWithout("PG", "AWS_", "MINIO_"), "TILECAST_NODE_TOKEN="+c.NodeToken)
		// Files, unlike pipes to us, stay open when we are killed.
		cmd.Stdin, cmd.Stderr = os.Stdin, os.Stderr
		return cmd
	})
	return c.ownNodes, err
}

func (c *controlPlane) endOwnNodes() {
	ctx, cancel := context.WithTimeout(context.Background(), ownNodesLimit)
	defer cancel()
	if err := c.ownNodes.Close(ctx); err != nil {
		c.log.Error("cannot end the nodes", "error", err)
	}
}

// environmentWithout leaves out our secrets, and the variables whose names begin so.
func environmentWithout(prefixes ...string) []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(secretVariables, name) || slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
}

func (f providerFlags) command(nodeToken string) (scale.Provider, error) {
	if f.ScaleCommand == "" {
		return nil, errors.New("give the program as --scale-command")
	}
	program, err := exec.LookPath(f.ScaleCommand)
	if err != nil {
		return nil, fmt.Errorf("--scale-command must be one program, with no arguments: %w", err)
	}
	return scale.Command{Program: program, Env: append(environmentWithout(), "TILECAST_NODE_TOKEN="+nodeToken)}, nil
}

// kubernetes takes nothing of the pod's account for another cluster, which must not see its token.
func (f providerFlags) kubernetes(account string) (scale.Provider, error) {
	if f.KubeServer == "" {
		if err := f.fillFromPod(account); err != nil {
			return nil, fmt.Errorf("%w; outside a pod, give --kube-server, --kube-token-file and --kube-ca", err)
		}
	}
	if !strings.Contains(f.KubeServer, "://") {
		f.KubeServer = "https://" + f.KubeServer
	}
	server, err := httpapi.ParseServer(f.KubeServer)
	if err != nil {
		return nil, fmt.Errorf("--kube-server: %w", err)
	}
	if f.KubeTokenFile != "" {
		if _, err := os.Stat(f.KubeTokenFile); err != nil {
			return nil, fmt.Errorf("--kube-token-file: %w", err)
		}
	}
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: f.KubeCA.pool}, IdleConnTimeout: time.Minute}
	return scale.Kubernetes{
		API:       scale.KubernetesAPI{Server: server.String(), TokenFile: f.KubeTokenFile, Transport: transport},
		Namespace: cmp.Or(f.KubeNamespace, "default"), Deployment: f.KubeDeployment,
	}, nil
}

func (f *providerFlags) fillFromPod(account string) error {
	host, port := os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT")
	if host == "" || port == "" {
		return errors.New("KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not set")
	}
	f.KubeServer = net.JoinHostPort(host, port)
	f.KubeTokenFile = cmp.Or(f.KubeTokenFile, filepath.Join(account, "token"))
	if f.KubeNamespace == "" {
		namespace, err := textfile.Read(filepath.Join(account, "namespace"), 1<<10)
		if err != nil {
			return err
		}
		f.KubeNamespace = strings.TrimSpace(namespace)
	}
	if f.KubeCA.pool != nil {
		return nil
	}
	return f.KubeCA.UnmarshalText([]byte(filepath.Join(account, "ca.crt")))
}
