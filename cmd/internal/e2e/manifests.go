package e2e

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/tilecast/tilecast/internal/testenv"
)

// DeployFolder has the files for Docker, systemd and Kubernetes.
var DeployFolder = InRepository("deploy")

func ReadDeployed(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(DeployFolder, name))
	testenv.Must(t, err)
	return string(text)
}

// Documents decodes each document of the YAML files.
func Documents[Document any](t *testing.T, names ...string) (all []Document) {
	t.Helper()
	for _, name := range names {
		for decoder := yaml.NewDecoder(strings.NewReader(ReadDeployed(t, name))); ; {
			var document Document
			err := decoder.Decode(&document)
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			all = append(all, document)
		}
	}
	return all
}

// Manifests names the files that `kubectl apply -k` takes.
func Manifests(t *testing.T) (names []string) {
	for _, name := range Documents[struct{ Resources []string }](t, "kubernetes/kustomization.yaml")[0].Resources {
		names = append(names, "kubernetes/"+name)
	}
	return names
}

type podTemplate struct {
	Spec struct {
		Account string `yaml:"serviceAccountName"`
		Grace   int    `yaml:"terminationGracePeriodSeconds"`
		Volumes []struct {
			Name     string
			HostPath *struct{} `yaml:"hostPath"`
		}
		Containers []struct {
			Mounts []struct {
				Name string
				Path string `yaml:"mountPath"`
			} `yaml:"volumeMounts"`
			Args    []string
			Env     []struct{ Name, Value string }
			EnvFrom []struct {
				ConfigMap struct{ Name string } `yaml:"configMapRef"`
			} `yaml:"envFrom"`
		}
	}
}

// Manifest is the parts of a Deployment or a ConfigMap that bear on a command.
type Manifest struct {
	Kind     string
	Metadata struct{ Name string }
	Data     map[string]string
	Spec     struct{ Template podTemplate }
}

func FindManifest(t *testing.T, kind, name string) Manifest {
	t.Helper()
	for _, m := range Documents[Manifest](t, Manifests(t)...) {
		if m.Kind == kind && m.Metadata.Name == name {
			return m
		}
	}
	t.Fatalf("there is no %s %s", kind, name)
	return Manifest{}
}
