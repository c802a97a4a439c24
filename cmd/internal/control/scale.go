package control

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/tlsconfig"
	"github.com/tilecast/tilecast/nodemgr/autoscale"
)

const (
	// podAccount is where Kubernetes puts a pod's token, authority and namespace.
	podAccount = "/var/run/secrets/kubernetes.io/serviceaccount"
	// ownNodesTimeout is over a node's default --drain-limit and the time to store what is then left.
	ownNodesTimeout = 90 * time.Second
)

// ScaleConfig sets the autoscaler up.
type ScaleConfig struct {
	// Mode is "" or off, processes, command, kubernetes, or publish, which has no provider.
	Mode   string
	Policy autoscale.Policy
	Every  time.Duration
	// Env is for the processes that a provider starts. It must hold no secret of the server's.
	Env []string

	// Dir and NodeFlags are for processes.
	Dir       string
	NodeFlags []string
	// Command is a program, for command.
	Command    string
	Kubernetes KubernetesConfig
}

// KubernetesConfig names the nodes' Deployment. Without a Server, what is left out comes from the pod.
type KubernetesConfig struct {
	Deployment, Namespace, Server, TokenFile string
	CA                                       tlsconfig.Authorities
}

func (c ScaleConfig) isOn() bool { return c.Mode != "" && c.Mode != "off" }

func (c ScaleConfig) provider(ctx context.Context, nodeToken string, s *sockets) (autoscale.Provider, error) {
	switch c.Mode {
	case "processes":
		return c.ownNodes(ctx, nodeToken, s)
	case "command":
		return c.command(nodeToken)
	case "kubernetes":
		return c.Kubernetes.Provider(podAccount)
	default:
		return nil, nil
	}
}

func (c ScaleConfig) ownNodes(ctx context.Context, nodeToken string, s *sockets) (autoscale.Provider, error) {
	if nodeToken == "" {
		return nil, errors.New("set TILECAST_NODE_TOKEN, with which the nodes will join")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// Games listen where the page does. By default, a node whose server has a loopback URL would listen on loopback alone.
	games := netip.AddrPortFrom(s.address().Addr(), 0)
	args := slices.Concat([]string{"node", "--server", s.nodesURL(), "--game-listen", games.String()}, c.NodeFlags)
	// Nodes hold no credentials for the database or the store.
	env := slices.DeleteFunc(slices.Clone(c.Env), regexp.MustCompile(`^(PG|AWS_|MINIO_)`).MatchString)
	env = append(env, "TILECAST_NODE_TOKEN="+nodeToken)
	return autoscale.OpenProcesses(ctx, c.Dir, func(name, dataDir string) *exec.Cmd {
		cmd := exec.Command(self, slices.Concat(args, []string{"--name", name, "--data", dataDir})...)
		// Files, unlike pipes to us, stay open when we are killed.
		cmd.Env, cmd.Stdin, cmd.Stderr = env, os.Stdin, os.Stderr
		return cmd
	})
}

func stopOwnNodes(own *autoscale.Processes, log *slog.Logger) {
	ctx, cancel := context.WithTimeout(context.Background(), ownNodesTimeout)
	defer cancel()
	if err := own.Close(ctx); err != nil {
		log.Error("cannot end the nodes", "error", err)
	}
}

func (c ScaleConfig) command(nodeToken string) (autoscale.Provider, error) {
	if c.Command == "" {
		return nil, errors.New("give the program as --scale-command")
	}
	program, err := exec.LookPath(c.Command)
	if err != nil {
		return nil, fmt.Errorf("--scale-command must be one program, with no arguments: %w", err)
	}
	return autoscale.Command{Program: program, Env: append(slices.Clone(c.Env), "TILECAST_NODE_TOKEN="+nodeToken)}, nil
}

// Provider reads the pod's account from the given folder. It takes nothing of it for another cluster, which must not see its token.
func (c KubernetesConfig) Provider(account string) (autoscale.Provider, error) {
	if c.Server == "" {
		if err := c.fillFromPod(account); err != nil {
			return nil, fmt.Errorf("%w; outside a pod, give --kube-server, --kube-token-file and --kube-ca", err)
		}
	}
	if !strings.Contains(c.Server, "://") {
		c.Server = "https://" + c.Server
	}
	server, err := apiclient.ParseServer(c.Server)
	if err != nil {
		return nil, fmt.Errorf("--kube-server: %w", err)
	}
	if c.TokenFile != "" {
		if _, err := os.Stat(c.TokenFile); err != nil {
			return nil, fmt.Errorf("--kube-token-file: %w", err)
		}
	}
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: c.CA.Pool}, IdleConnTimeout: time.Minute}
	return autoscale.Kubernetes{
		API:       autoscale.KubernetesAPI{Server: server.String(), TokenFile: c.TokenFile, Transport: transport},
		Namespace: cmp.Or(c.Namespace, "default"), Deployment: c.Deployment,
	}, nil
}

func (c *KubernetesConfig) fillFromPod(account string) error {
	host, port := os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT")
	if host == "" || port == "" {
		return errors.New("KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not set")
	}
	c.Server = net.JoinHostPort(host, port)
	c.TokenFile = cmp.Or(c.TokenFile, filepath.Join(account, "token"))
	if c.Namespace == "" {
		namespace, err := os.ReadFile(filepath.Join(account, "namespace"))
		if err != nil {
			return err
		}
		c.Namespace = strings.TrimSpace(string(namespace))
	}
	if c.CA.Pool != nil {
		return nil
	}
	return c.CA.UnmarshalText([]byte(filepath.Join(account, "ca.crt")))
}
