package scaling

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/control"
	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/kube"
	"github.com/tilecast/tilecast/nodemgr/autoscale"
)

const (
	kubeCore        = "/api/v1/namespaces/tilecast"
	kubeNodes       = "/apis/apps/v1/namespaces/tilecast/deployments/tilecast-node"
	podDeletionCost = "controller.kubernetes.io/pod-deletion-cost"
)

type kubeObject = map[string]any

// deployed is a cluster that has been given the manifests.
type deployed struct {
	*kube.Cluster
	t *testing.T
	// account is what a kubelet would mount in control's pods.
	account  string
	provider autoscale.Provider
}

// TestKubernetes is one story, since a cluster takes long to start.
func TestKubernetes(t *testing.T) {
	if os.Getenv("TILECAST_TEST_ISOLATED") == "" {
		t.Parallel() // Inside, it sets the environment.
	}
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	t.Setenv("KUBERNETES_SERVICE_HOST", kube.Host)
	t.Setenv("KUBERNETES_SERVICE_PORT", kube.Port)
	d := &deployed{Cluster: kube.Start(t), t: t, account: t.TempDir()}
	d.applyManifests()
	d.mountAccount()
	d.provider = d.providerFor("tilecast-node")

	d.checkPodsThatAreNotMadeYetCount()
	d.StartControllers()
	for app, replicas := range map[string]int{"tilecast-control": 2, "tilecast-turn": 1, "tilecast-node": 4} {
		d.awaitPods(app, replicas)
	}
	d.checkTheNamedPodGoes()
	d.checkTheTokenIsReadAgain()
	d.checkControlDrainsANodeAndDeletesItsPod()
	d.checkZeroAndBack()
	d.checkNothingIsRemovedDuringARollout()
}

func (d *deployed) applyManifests() {
	d.Call(http.MethodPost, "/api/v1/namespaces", kubeObject{"metadata": kubeObject{"name": "tilecast"}}, nil)
	for _, object := range e2e.Documents[kubeObject](d.t, append(e2e.Manifests(d.t), "kubernetes/optional/ingress.yaml")...) {
		path, plural := kubeCore, strings.ToLower(object["kind"].(string))+"s"
		if object["apiVersion"] != "v1" {
			path = fmt.Sprint("/apis/", object["apiVersion"], "/namespaces/tilecast")
		}
		d.Call(http.MethodPost, path+"/"+strings.Replace(plural, "sss", "sses", 1)+"?fieldValidation=Strict", object, nil)
	}
}

func (d *deployed) mount(name, text string) {
	testenv.Must(d.t, os.WriteFile(filepath.Join(d.account, name), []byte(text), 0o600))
}

func (d *deployed) mountAccount() {
	var granted struct{ Status struct{ Token string } }
	account := e2e.FindManifest(d.t, "Deployment", "tilecast-control").Spec.Template.Spec.Account
	d.Call(http.MethodPost, kubeCore+"/serviceaccounts/"+account+"/token", kubeObject{}, &granted)
	authority, err := os.ReadFile(d.CAFile)
	testenv.Must(d.t, err)
	d.mount("token", granted.Status.Token)
	d.mount("ca.crt", string(authority))
	d.mount("namespace", "tilecast")
}

func (d *deployed) providerFor(deployment string) autoscale.Provider {
	provider, err := control.KubernetesConfig{Deployment: deployment}.Provider(d.account)
	testenv.Must(d.t, err)
	return provider
}

func (d *deployed) pool() autoscale.Pool {
	d.t.Helper()
	pool, err := d.provider.List(d.t.Context())
	testenv.Must(d.t, err)
	return pool
}

// awaitPods returns their names in order, once there are so many.
func (d *deployed) awaitPods(app string, count int) (names []string) {
	d.t.Helper()
	testenv.Await(d.t, fmt.Sprintf("%s has %d pods", app, count), func() bool {
		var list struct {
			Items []struct{ Metadata struct{ Name string } }
		}
		d.Call(http.MethodGet, kubeCore+"/pods?labelSelector=app%3D"+app, nil, &list)
		names = nil
		for _, pod := range list.Items {
			names = append(names, pod.Metadata.Name)
		}
		return len(names) == count
	})
	return names
}

func (d *deployed) checkPodsThatAreNotMadeYetCount() {
	testenv.Await(d.t, "the role is in force", func() bool {
		_, err := d.provider.List(d.t.Context())
		return err == nil
	})
	testenv.Must(d.t, d.provider.Add(d.t.Context(), 4))
	testenv.Must(d.t, d.provider.Remove(d.t.Context(), d.pool().Names[4:]))
	if pool := d.pool(); len(pool.Names) != 4 {
		d.t.Fatalf("one, four more and one fewer are %+v", pool)
	}
	testenv.WantError(d.t, d.providerFor("tilecast-control").Add(d.t.Context(), 1), "forbidden")
}

func (d *deployed) checkTheNamedPodGoes() {
	// Left to itself, Kubernetes would take the newest. That one also has the mark of an unfinished removal.
	old := d.pool().Names
	testenv.Must(d.t, d.provider.Add(d.t.Context(), 1))
	all := d.awaitPods("tilecast-node", 5)
	newest := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(old, name) })[0]
	d.Call(http.MethodPatch, kubeCore+"/pods/"+newest, kubeObject{"metadata": kubeObject{"annotations": kubeObject{podDeletionCost: "-2147483647"}}}, nil)

	testenv.Must(d.t, d.provider.Remove(d.t.Context(), old[:3]))
	left := d.awaitPods("tilecast-node", 2)
	testenv.Must(d.t, d.provider.Remove(d.t.Context(), old[:3]))
	if want := slices.Sorted(slices.Values([]string{old[3], newest})); !slices.Equal(left, want) || !slices.Equal(d.pool().Names, want) {
		d.t.Fatalf("%q are left, and after a repeat %q, not %q", left, d.pool().Names, want)
	}
}

func (d *deployed) checkTheTokenIsReadAgain() {
	d.mount("token", "expired")
	_, err := d.provider.List(d.t.Context())
	testenv.WantError(d.t, err, "401")
	d.mountAccount()
	d.pool()
}

func (d *deployed) checkControlDrainsANodeAndDeletesItsPod() {
	pods := d.pool().Names
	control := e2e.StartControl(d.t, slices.Concat(quickScaling, []string{
		"--scale=kubernetes", "--scale-shrink-cooldown=0s", "--kube-server", kube.URL, "--kube-namespace=tilecast",
		"--kube-token-file", filepath.Join(d.account, "token"), "--kube-ca", d.CAFile,
	})...)
	for _, pod := range pods {
		e2e.LaunchNode(d.t, control.URL, pod)
	}
	left := d.awaitPods("tilecast-node", 1)
	decisions := decisionsOf(e2e.NewCaller(d.t, control.URL, e2e.AdminToken))
	if story(decisions) != "drain 1, remove 1" || slices.Equal(decisions[0].Nodes, left) {
		d.t.Errorf("%q is left after %+v", left, decisions)
	}
	control.Kill()
}

func (d *deployed) checkZeroAndBack() {
	testenv.Must(d.t, d.provider.Remove(d.t.Context(), d.pool().Names))
	d.awaitPods("tilecast-node", 0)
	testenv.Must(d.t, d.provider.Add(d.t.Context(), 2))
	d.awaitPods("tilecast-node", 2)
}

func (d *deployed) checkNothingIsRemovedDuringARollout() {
	d.Call(http.MethodPatch, kubeNodes, kubeObject{"spec": kubeObject{"template": kubeObject{"metadata": kubeObject{"annotations": kubeObject{"v": "2"}}}}}, nil)
	pods := d.awaitPods("tilecast-node", 3)
	if err := d.provider.Remove(d.t.Context(), pods[:1]); err == nil || !d.pool().Unsettled {
		d.t.Errorf("a removal gave %v, from %+v", err, d.pool())
	}
}
