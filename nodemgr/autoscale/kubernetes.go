package autoscale

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/tilecast/tilecast/internal/pause"
)

const (
	deletionCost = "controller.kubernetes.io/pod-deletion-cost"
	// cheapest is the least that the annotation can be.
	cheapest = "-2147483647"
	// markDelay lets the ReplicaSet controller see the costs before it sees the new size.
	markDelay     = time.Second
	conflictTries = 5
)

// Kubernetes is a Provider of the pods of one Deployment. Each must run a node that has the pod's name.
type Kubernetes struct {
	API                   KubernetesAPI
	Namespace, Deployment string
}

// deployment is what we may see of one.
type deployment struct {
	version  string
	replicas int
	pods     []pod
}

type pod struct {
	Metadata struct {
		Name                string
		Labels, Annotations map[string]string
		DeletionTimestamp   string
	}
}

// pool names the pods that have not been made yet too, so that they are not ordered again,
// and are given up on if a quota keeps them from being made.
func (d deployment) pool() Pool {
	pool := Pool{Unsettled: len(d.pods) > d.replicas}
	for _, p := range d.pods {
		pool.Names = append(pool.Names, p.Metadata.Name)
		// During a rollout, costs are compared only within each ReplicaSet.
		const revision = "pod-template-hash"
		pool.Unsettled = pool.Unsettled || p.Metadata.Labels[revision] != d.pods[0].Metadata.Labels[revision]
	}
	for len(pool.Names) < d.replicas {
		pool.Names = append(pool.Names, fmt.Sprintf("(pod %d, not made yet)", len(pool.Names)+1))
	}
	return pool
}

func (k Kubernetes) scalePath() string {
	return "/apis/apps/v1/namespaces/" + url.PathEscape(k.Namespace) + "/deployments/" + url.PathEscape(k.Deployment) + "/scale"
}

func (k Kubernetes) podsPath() string {
	return "/api/v1/namespaces/" + url.PathEscape(k.Namespace) + "/pods"
}

func (k Kubernetes) read(ctx context.Context) (deployment, error) {
	var scale struct {
		Metadata struct{ ResourceVersion string }
		Spec     struct{ Replicas int }
		Status   struct{ Selector string }
	}
	if err := k.API.get(ctx, k.scalePath(), "application/json", &scale); err != nil {
		return deployment{}, err
	}
	if scale.Status.Selector == "" {
		return deployment{}, fmt.Errorf("the Deployment %s has no selector", k.Deployment)
	}
	query := url.Values{"labelSelector": {scale.Status.Selector}, "fieldSelector": {"status.phase!=Failed,status.phase!=Succeeded"}}
	const metadataOnly = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
	var list struct{ Items []pod }
	if err := k.API.get(ctx, k.podsPath()+"?"+query.Encode(), metadataOnly, &list); err != nil {
		return deployment{}, err
	}
	pods := slices.DeleteFunc(list.Items, func(p pod) bool { return p.Metadata.DeletionTimestamp != "" })
	return deployment{scale.Metadata.ResourceVersion, scale.Spec.Replicas, pods}, nil
}

// Name implements Provider.
func (Kubernetes) Name() string { return "kubernetes" }

// List implements Provider.
func (k Kubernetes) List(ctx context.Context) (Pool, error) {
	d, err := k.read(ctx)
	return d.pool(), err
}

// Add implements Provider.
func (k Kubernetes) Add(ctx context.Context, count int) error {
	return k.resize(ctx, func(d deployment) (int, error) { return d.replicas + count, nil })
}

// Remove implements Provider.
func (k Kubernetes) Remove(ctx context.Context, names []string) error {
	if err := k.mark(ctx, names); err != nil {
		return err
	}
	if !pause.For(ctx, markDelay) {
		return ctx.Err()
	}
	return k.resize(ctx, func(d deployment) (int, error) {
		pool := d.pool()
		if pool.Unsettled {
			return 0, fmt.Errorf("the Deployment %s is changing, and might delete another pod", k.Deployment)
		}
		return len(slices.DeleteFunc(pool.Names, func(name string) bool { return slices.Contains(names, name) })), nil
	})
}

// mark makes the named pods the cheapest, and clears the marks that an unfinished removal has left.
func (k Kubernetes) mark(ctx context.Context, names []string) error {
	d, err := k.read(ctx)
	if err != nil {
		return err
	}
	for _, p := range d.pods {
		chosen, marked := slices.Contains(names, p.Metadata.Name), p.Metadata.Annotations[deletionCost] == cheapest
		if chosen == marked {
			continue
		}
		annotations := object{deletionCost: nil}
		if chosen {
			annotations[deletionCost] = cheapest
		}
		err := k.API.patch(ctx, k.podsPath()+"/"+url.PathEscape(p.Metadata.Name), object{"metadata": object{"annotations": annotations}})
		if err != nil && !hasStatus(err, http.StatusNotFound) {
			return err
		}
	}
	return nil
}

// resize changes the size only from the one that it has read.
func (k Kubernetes) resize(ctx context.Context, size func(deployment) (int, error)) error {
	for try := 1; ; try++ {
		d, err := k.read(ctx)
		if err != nil {
			return err
		}
		replicas, err := size(d)
		if err != nil || replicas == d.replicas {
			return err
		}
		err = k.API.patch(ctx, k.scalePath(), object{"metadata": object{"resourceVersion": d.version}, "spec": object{"replicas": replicas}})
		if try == conflictTries || !hasStatus(err, http.StatusConflict) {
			return err
		}
	}
}

func hasStatus(err error, status int) bool {
	refusal, refused := errors.AsType[*kubernetesError](err)
	return refused && refusal.status == status
}
