// Package kube gives a test a real Kubernetes control plane with no kubelet, so pods are only objects.
package kube

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/testenv"
)

// The API server's address.
const (
	Host = "127.0.0.1"
	Port = "6443"
	URL  = "https://" + Host + ":" + Port
)

const adminToken = "the-admin-of-the-test-cluster"

// Cluster lasts until its test ends.
type Cluster struct {
	// CAFile holds the API server's certificate.
	CAFile string

	t      *testing.T
	dir    string
	client *http.Client
}

func tool(t *testing.T, name string) string {
	return testenv.Tool(t, name, "/opt/kubernetes/bin/"+name)
}

// Start runs etcd and an API server that enforces RBAC. Their ports are fixed, so call it inside testenv.Isolated.
func Start(t *testing.T) *Cluster {
	t.Helper()
	tool(t, "kube-controller-manager")
	c := &Cluster{t: t, dir: t.TempDir()}
	c.CAFile = filepath.Join(c.dir, "certs", "apiserver.crt")
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	c.check(err)
	c.write("accounts.key", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	c.write("tokens.csv", adminToken+",admin,1,system:masters\n")

	const etcd = "http://" + Host + ":2379"
	c.run("etcd", "--data-dir=etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd, "--listen-peer-urls=http://"+Host+":2380")
	c.run("kube-apiserver", "--etcd-servers="+etcd, "--bind-address="+Host, "--advertise-address="+Host, "--secure-port="+Port,
		"--endpoint-reconciler-type=none", "--cert-dir=certs", "--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
		"--service-account-issuer="+URL, "--service-cluster-ip-range=10.77.1.0/24")
	if err := testenv.Poll(5*time.Minute, c.ready); err != nil {
		t.Fatalf("the API server did not start: %v", err)
	}
	return c
}

func (c *Cluster) ready() error {
	certificate, err := os.ReadFile(c.CAFile)
	if err != nil {
		return err
	}
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(certificate)
	c.client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, DisableKeepAlives: true}}
	return c.try(http.MethodGet, "/readyz", nil, nil)
}

// StartControllers has Deployments make their pods, from now on.
func (c *Cluster) StartControllers() {
	c.write("kubeconfig", fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "test",
		"clusters": [{"name": "test", "cluster": {"server": %q, "certificate-authority": %q}}],
		"users": [{"name": "test", "user": {"token": %q}}],
		"contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}`, URL, c.CAFile, adminToken))
	c.run("kube-controller-manager", "--kubeconfig=kubeconfig", "--controllers=deployment,replicaset,serviceaccount", "--leader-elect=false", "--secure-port=0")
}

// Call makes a request as the cluster's administrator, and fails the test on an error or a warning.
// A PATCH is a merge patch. Body and answer may be nil.
func (c *Cluster) Call(method, path string, body, answer any) {
	c.t.Helper()
	c.check(c.try(method, path, body, answer))
}

func (c *Cluster) try(method, path string, body, answer any) (err error) {
	var text []byte
	if body != nil {
		if text, err = json.Marshal(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(c.t.Context(), method, URL+path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+adminToken)
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := c.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch text, err = io.ReadAll(response.Body); {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, text)
	case response.Header.Get("Warning") != "":
		return fmt.Errorf("%s %s: warned: %s", method, path, response.Header.Values("Warning"))
	case answer != nil:
		return json.Unmarshal(text, answer)
	default:
		return nil
	}
}

func (c *Cluster) run(name string, args ...string) {
	var log bytes.Buffer
	cmd := exec.CommandContext(c.t.Context(), tool(c.t, name), args...)
	// With no environment, none of them can learn of a cluster in which the tests themselves run.
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.dir, []string{}, &log, &log
	endWithTest(cmd)
	c.check(cmd.Start())
	c.t.Cleanup(func() {
		_ = cmd.Wait() // The end of the test's context has killed it.
		if c.t.Failed() {
			c.t.Logf("the end of %s's log:\n%s", name, log.Bytes()[max(0, log.Len()-1500):])
		}
	})
}

func (c *Cluster) write(name, text string) {
	c.check(os.WriteFile(filepath.Join(c.dir, name), []byte(text), 0o600))
}

func (c *Cluster) check(err error) {
	c.t.Helper()
	testenv.Must(c.t, err)
}
