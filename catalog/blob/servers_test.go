package blob

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/tilecast/tilecast/internal/testenv"
)

// password holds what a URL must escape.
const password = "s3cret/with#odd?signs%"

func TestDisk(t *testing.T) {
	root := t.TempDir()
	testStore(t, server{address: func(dir, _ string) string { return filepath.Join(root, dir) }})
}

func TestFTP(t *testing.T) {
	for _, kind := range []string{"plain", "awkward", "tls"} {
		t.Run(kind, func(t *testing.T) { testStore(t, startFTP(t, kind)) })
	}
}

func TestS3(t *testing.T) {
	weed := testenv.Tool(t, "weed", "/opt/seaweedfs/bin/weed")
	if testenv.Isolated(t, testenv.LoopbackOnly) {
		testStore(t, startSeaweed(t, weed))
	}
}

func startFTP(t *testing.T, kind string) server {
	python := testenv.Tool(t, "/usr/bin/python3", "python3")
	scheme, query, needs := "ftp", "", "pyftpdlib"
	args := []string{"testdata/ftpd.py", kind, t.TempDir(), password}
	if kind == "tls" {
		certificate := writeCertificate(t)
		scheme, query, needs = "ftps", "ca="+url.QueryEscape(certificate), "pyftpdlib, OpenSSL"
		args = append(args, certificate)
	}
	if exec.Command(python, "-c", "import "+needs).Run() != nil {
		testenv.Missing(t, "Python's "+needs)
	}
	cmd := exec.CommandContext(t.Context(), python, args...)
	output, err := cmd.StdoutPipe()
	testenv.Must(t, err)
	start(t, cmd)
	port, err := bufio.NewReader(output).ReadString('\n')
	testenv.Must(t, err)
	return server{remote: true, address: func(dir, password string) string {
		host := "127.0.0.1:" + strings.TrimSpace(port)
		return (&url.URL{Scheme: scheme, User: url.UserPassword("tilecast", password), Host: host, Path: "/" + dir, RawQuery: query}).String()
	}}
}

func startSeaweed(t *testing.T, weed string) server {
	dir := t.TempDir()
	identities := filepath.Join(dir, "s3.json")
	testenv.Must(t, os.WriteFile(identities, fmt.Appendf(nil, `{"identities": [{"name": "tilecast", "actions": ["Admin"],
		"credentials": [{"accessKey": "tilecast", "secretKey": %q}]}]}`, password), 0o600))
	// It names sockets in /tmp after its ports, so those differ from one run to the next.
	base := 10000 + os.Getpid()%2000*5
	cmd := exec.CommandContext(t.Context(), weed, "server", "-dir="+dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=0",
		"-s3", "-s3.config="+identities, "-s3.port.iceberg=0", fmt.Sprint("-s3.port=", base), fmt.Sprint("-master.port=", base+1),
		fmt.Sprint("-volume.port=", base+2), fmt.Sprint("-filer.port=", base+3))
	cmd.Dir = dir
	t.Cleanup(func() {
		for i, part := range []string{"s3", "master", "volume", "filer"} {
			_ = os.Remove(fmt.Sprintf("/tmp/seaweedfs-%s-%d.sock", part, base+i))
			_ = os.Remove(fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", part, base+i+10000))
		}
	})
	start(t, cmd)
	s := server{remote: true, address: func(dir, password string) string {
		host := fmt.Sprint("127.0.0.1:", base)
		return (&url.URL{Scheme: "s3+http", User: url.UserPassword("tilecast", password), Host: host, Path: "/games/" + dir}).String()
	}}
	probe := s.open(t, nil)
	testenv.Eventually(t, func() error {
		_ = probe.backend.(*s3Bucket).client.MakeBucket(t.Context(), "games", minio.MakeBucketOptions{})
		return probe.backend.put(t.Context(), "ready", []byte("?"))
	})
	return s
}

// start runs a server until the test's context ends, and shows its log if the test failed.
func start(t *testing.T, cmd *exec.Cmd) {
	var log strings.Builder
	cmd.Stderr = &log
	testenv.Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait()
		if t.Failed() {
			t.Log(log.String()[max(0, log.Len()-4000):])
		}
	})
}

func writeCertificate(t *testing.T) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	testenv.Must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	template.Subject.CommonName = "test"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	testenv.Must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	testenv.Must(t, err)
	path := filepath.Join(t.TempDir(), "server.pem")
	testenv.Must(t, os.WriteFile(path, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...), 0o600))
	return path
}
