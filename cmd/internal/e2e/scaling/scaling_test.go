package scaling

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

var quickScaling = []string{"--scale-every=100ms", "--scale-settle=500ms", "--scale-grow-cooldown=0s"}

// decisionsOf returns them oldest first.
func decisionsOf(admin e2e.Caller) []api.ScalingDecision {
	admin.T.Helper()
	decisions := e2e.CallJSON[struct{ Decisions []api.ScalingDecision }](admin, http.MethodGet, "/api/v1/admin/scaling/decisions", nil).Decisions
	slices.Reverse(decisions)
	return decisions
}

// story gives each decision's action, and the size that it led to.
func story(decisions []api.ScalingDecision) string {
	var steps []string
	for _, d := range decisions {
		steps = append(steps, fmt.Sprint(d.Action, " ", d.To))
	}
	return strings.Join(steps, ", ")
}

func TestKEDAFindsTheWantedSizeWhereItsManifestLooks(t *testing.T) {
	t.Parallel()
	type scaledObject struct {
		Spec struct {
			Target   struct{ Name string } `yaml:"scaleTargetRef"`
			Advanced struct {
				Autoscaler struct {
					Behavior map[string]struct{ Tolerance string }
				} `yaml:"horizontalPodAutoscalerConfig"`
			}
			Triggers []struct{ Metadata map[string]string }
		}
	}
	keda := e2e.Documents[scaledObject](t, "kubernetes/optional/keda.yaml")[1].Spec
	e2e.FindManifest(t, "Deployment", keda.Target.Name)
	if behavior := keda.Advanced.Autoscaler.Behavior; behavior["scaleUp"].Tolerance != "0" || behavior["scaleDown"].Tolerance != "0" {
		t.Errorf("a change of one node in many is ignored: %v", behavior)
	}
	trigger := keda.Triggers[0].Metadata
	route, err := url.Parse(trigger["url"])
	testenv.Must(t, err)

	unsettled := e2e.StartControl(t, "--scale=publish", "--scale-settle=1h", "--scale-boot-limit=2h")
	if reply := e2e.NewCaller(t, unsettled.URL, e2e.AdminToken).Send(http.MethodGet, route.Path, nil); reply.Status != http.StatusServiceUnavailable {
		t.Errorf("before nodes could link, the size is %v", reply)
	}
	control := e2e.StartControl(t, append([]string{"--scale=publish", "--scale-min=3"}, quickScaling...)...)
	admin := e2e.NewCaller(t, control.URL, e2e.AdminToken)
	testenv.Await(t, "the size is known", func() bool { return admin.Send(http.MethodGet, route.Path, nil).Status == http.StatusOK })
	if answer := e2e.CallJSON[map[string]int](admin, http.MethodGet, route.Path, nil); answer[trigger["valueLocation"]] != 3 {
		t.Errorf("the answer is %v", answer)
	}
	if metrics := string(admin.Must(http.MethodGet, "/metrics", nil)); !strings.Contains(metrics, "\ntilecast_scale_wanted_nodes 3\n") {
		t.Errorf("the metrics lack the size:\n%s", metrics)
	}
}

func TestAnOperatorSeesWhyTheirCommandFailed(t *testing.T) {
	program := filepath.Join(t.TempDir(), "my nodes")
	script := "#!" + testenv.Tool(t, "sh") + "\n" + `[ "$1" = list ] || { echo "no quota for $TILECAST_NODE_TOKEN$TILECAST_ADMIN_TOKEN." >&2; exit 1; }`
	testenv.Must(t, os.WriteFile(program, []byte(script), 0o700))
	t.Setenv("TILECAST_ADMIN_TOKEN", e2e.AdminToken)
	control := e2e.StartControl(t, "--scale=command", "--scale-command", program, "--scale-high=90", "--scale-every=1h")
	for want, args := range map[string][]string{
		"1 to 10 nodes, with 50% to 90% of the seats in use": {"scaling"},
		"exit status 1: no quota for " + e2e.NodeToken + ".": {"scaling", "show"},
		"the minimum is 1 node; failed: " + program + " add": {"scaling", "decisions"},
	} {
		testenv.Await(t, fmt.Sprintf("admin %s says %q", args, want), func() bool {
			out, _ := e2e.Run(t, append([]string{"admin", "--server", control.URL}, args...)...)
			return strings.Contains(out, want)
		})
	}
}

func TestBadScalingFlagsAreNamed(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for flags, want := range map[string]string{
		"--scale=publish --scale-high=0.8":                           "not a whole percentage",
		"--scale=publish --scale-min=11":                             "the minimum is 11 nodes",
		"--scale=publish --scale-every=0s":                           "must be above 0",
		"--scale=command":                                            "--scale-command",
		"--scale=command --scale-command=./nowhere":                  "one program",
		"--scale=processes":                                          "TILECAST_NODE_TOKEN",
		"--scale=processes --node-token=t --scale-node-flags=--seat": "--scale-node-flags: unknown flag --seat",
		"--scale=kubernetes":                                         "outside a pod, give --kube-server",
	} {
		_, err := e2e.Run(t, append([]string{"control", "--listen=127.0.0.1:0", "--data", t.TempDir()}, strings.Fields(flags)...)...)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, not %q", flags, err, want)
		}
	}
}
