package main

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
)

// invocation is a command line and its environment, as a file in deploy/ gives them.
type invocation struct {
	source string
	args   []string
	env    map[string]string
	// grace is how long it has between SIGTERM and SIGKILL.
	grace time.Duration
}

// sampleValue stands in for a secret, and for whatever else is only known on the spot. It suits them all.
const sampleValue = "192.0.2.1"

func TestDeployedCommandsParse(t *testing.T) {
	checked := map[string]bool{}
	for _, in := range slices.Concat(dockerInvocations(t), composeInvocations(t), systemdInvocations(t), kubernetesInvocations(t)) {
		t.Run(in.source, func(t *testing.T) {
			for name, value := range in.env {
				t.Setenv(name, value)
			}
			all, parsed, err := parse(t.Context(), in.args, console{t.Output(), t.Output()})
			testenv.Must(t, err)
			var read []string
			for _, flag := range parsed.Flags() {
				read = append(read, flag.Envs...)
			}
			for name := range in.env {
				checked[name] = true
				if strings.HasPrefix(name, "TILECAST_") && !slices.Contains(read, name) {
					t.Errorf("%s does not read %s", in.args[0], name)
				}
			}
			if err := all.Control.policy().Validate(); in.args[0] == "control" && err != nil {
				t.Error(err)
			}
			if needed := all.Node.DrainLimit + 30*time.Second; in.args[0] == "node" && in.grace < needed {
				t.Errorf("it is killed after %v, and may need %v", in.grace, needed)
			}
		})
	}

	err := fs.WalkDir(os.DirFS(e2e.DeployFolder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == ".env" {
			return err
		}
		for _, variable := range regexp.MustCompile(`TILECAST_\w+`).FindAllString(e2e.ReadDeployed(t, name), -1) {
			if !checked[variable] {
				t.Errorf("%s names %s, which no command there is given", name, variable)
			}
		}
		return nil
	})
	testenv.Must(t, err)
}

func listDeployed(t *testing.T, pattern string) []string {
	t.Helper()
	names, _ := fs.Glob(os.DirFS(e2e.DeployFolder), pattern)
	if len(names) == 0 {
		t.Fatalf("there is no %s", pattern)
	}
	return names
}

// setting returns the rest of the line that begins so.
func setting(t *testing.T, text, start string) string {
	t.Helper()
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(start) + `(.*)$`).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("no line begins with %q", start)
	}
	return match[1]
}

// assignments includes those that are commented out, which operators are meant to take up.
func assignments(text string) map[string]string {
	env := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^(?:#|ENV )?(\w+)=(.*)$`).FindAllStringSubmatch(text, -1) {
		env[match[1]] = match[2]
	}
	return env
}

func dockerInvocations(t *testing.T) []invocation {
	text := e2e.ReadDeployed(t, "Dockerfile")
	in := invocation{source: "Dockerfile", env: assignments(text)}
	testenv.Must(t, json.Unmarshal([]byte(setting(t, text, "CMD ")), &in.args))
	module, err := os.ReadFile("../../go.mod")
	if version, _, _ := strings.Cut(setting(t, text, "FROM golang:"), "-"); err != nil || !strings.Contains(string(module), "\ngo "+version) {
		t.Errorf("the image is built with Go %s, and go.mod asks for another (%v)", version, err)
	}
	return []invocation{in}
}

func composeInvocations(t *testing.T) (all []invocation) {
	type file struct {
		Services map[string]struct {
			Image       string
			Command     []string
			Environment map[string]string
			Grace       time.Duration `yaml:"stop_grace_period"`
		}
	}
	fill := func(text string) string { return os.Expand(text, func(string) string { return sampleValue }) }
	files := e2e.Documents[file](t, "compose.yaml", "compose.https.yaml")
	services := files[0].Services
	for name, override := range files[1].Services {
		service := services[name]
		service.Command = override.Command
		services[name+" with HTTPS"] = service
	}
	for name, service := range services {
		in := invocation{source: "compose " + name, env: map[string]string{}, grace: service.Grace}
		for _, arg := range service.Command {
			in.args = append(in.args, fill(arg))
		}
		for variable, value := range service.Environment {
			in.env[variable] = fill(value)
		}
		if service.Image == "tilecast" {
			all = append(all, in)
		}
	}
	if len(all) == 0 {
		t.Error("no service of compose.yaml has the image tilecast")
	}
	return all
}

const installedProgram = "/usr/local/bin/tilecast"

func systemdInvocations(t *testing.T) (all []invocation) {
	for _, name := range listDeployed(t, "systemd/*.service") {
		unit := e2e.ReadDeployed(t, name)
		grace, _ := time.ParseDuration(assignments(unit)["TimeoutStopSec"] + "s")
		all = append(all, invocation{
			source: name, args: strings.Fields(setting(t, unit, "ExecStart="+installedProgram)), grace: grace,
			env: assignments(e2e.ReadDeployed(t, "systemd/"+setting(t, unit, "EnvironmentFile=/etc/tilecast/"))),
		})
	}
	return all
}

func kubernetesInvocations(t *testing.T) (all []invocation) {
	for _, m := range e2e.Documents[e2e.Manifest](t, e2e.Manifests(t)...) {
		pod := m.Spec.Template.Spec
		for _, container := range pod.Containers {
			in := invocation{source: "kubernetes " + m.Metadata.Name, args: container.Args, env: map[string]string{}, grace: time.Duration(pod.Grace) * time.Second}
			for _, from := range container.EnvFrom {
				maps.Copy(in.env, e2e.FindManifest(t, "ConfigMap", from.ConfigMap.Name).Data)
			}
			for _, variable := range container.Env {
				in.env[variable.Name] = variable.Value
				if variable.Value == "" {
					in.env[variable.Name] = sampleValue
				}
			}
			all = append(all, in)
		}
	}
	return all
}

func TestANodesDataOutlivesItsPod(t *testing.T) {
	pod := e2e.FindManifest(t, "Deployment", "tilecast-node").Spec.Template.Spec
	node := pod.Containers[0]
	for _, volume := range pod.Volumes {
		for _, mount := range node.Mounts {
			if mount.Name == volume.Name && volume.HostPath != nil && slices.Contains(node.Args, "--data="+mount.Path) {
				return
			}
		}
	}
	t.Error("--data is not on the machine's own disk")
}

func TestSystemdTakesTheUnits(t *testing.T) {
	t.Parallel()
	check := exec.CommandContext(t.Context(), testenv.Tool(t, "systemd-analyze"), "verify", "--recursive-errors=no")
	folder := t.TempDir()
	for _, name := range listDeployed(t, "systemd/*.service") {
		// It insists that the program exists.
		unit, path := strings.ReplaceAll(e2e.ReadDeployed(t, name), installedProgram, "/bin/true"), filepath.Join(folder, filepath.Base(name))
		testenv.Must(t, os.WriteFile(path, []byte(unit), 0o644))
		check.Args = append(check.Args, path)
	}
	if complaints, err := check.CombinedOutput(); err != nil || strings.Contains(string(complaints), "tilecast-") {
		t.Errorf("%v: %s", err, complaints)
	}
}

func TestComposeTakesItsFile(t *testing.T) {
	t.Parallel()
	check := exec.CommandContext(t.Context(), testenv.Tool(t, "/opt/docker-compose/bin/docker-compose", "docker-compose"),
		"--file", filepath.Join(e2e.DeployFolder, "compose.yaml"), "config", "--quiet")
	// These are what docs/deploying.md puts in .env.
	for _, name := range []string{"PUBLIC_ADDRESS", "POSTGRES_PASSWORD", "TILECAST_ADMIN_TOKEN", "TILECAST_NODE_TOKEN", "TILECAST_TURN_SECRET"} {
		check.Env = append(check.Env, name+"="+sampleValue)
	}
	if complaints, err := check.CombinedOutput(); err != nil || len(complaints) > 0 {
		t.Errorf("%v: %s", err, complaints)
	}
}
