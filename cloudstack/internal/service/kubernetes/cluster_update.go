package kubernetes

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// updateCluster sends one job per kind of change, since the server silently drops parts of a combined one. Each step
// compares with the live cluster, so a repeated apply goes on where a failed one stopped.
func updateCluster(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChangesExcept("timeouts") {
		return nil
	}
	// The plan lets these through where they only put back what has drifted.
	if d.HasChange("description") {
		return fixedDescription(d)
	}
	if d.HasChange("node_offerings") {
		if err := checkRelease(ctx, tf.ConfigOf(d), m.Client); err != nil {
			return err
		}
	}
	t, err := takeTurn(ctx, d, m.Client)
	if err != nil {
		return err
	}
	defer t.end()
	if t.cluster.State == stateError {
		return fmt.Errorf("the Kubernetes cluster %q is in state Error, in which CloudStack can only delete it. Apply with -replace", t.cluster.Name)
	}
	for _, step := range []func(context.Context) error{
		t.shrinkFirst, t.changeOfferings, t.startIfWanted, t.upgrade, t.disableAutoscaling, t.resize, t.enableAutoscaling, t.stopIfWanted,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// wantedState is the configured state, or "" if the cluster is to stay as it is.
func (t *turn) wantedState() string {
	if !tf.ConfigOf(t.d).Given("state") {
		return ""
	}
	return tf.Canonical(tf.Get[string](t.d, "state"), stateRunning, stateStopped)
}

func (t *turn) startIfWanted(ctx context.Context) error {
	if t.wantedState() != stateRunning {
		return nil
	}
	return t.start(ctx)
}

func (t *turn) stopIfWanted(ctx context.Context) error {
	if t.wantedState() != stateStopped {
		return nil
	}
	return t.stop(ctx)
}

func (t *turn) start(ctx context.Context) error {
	if t.cluster.State == stateRunning {
		return nil
	}
	err := t.run(ctx, api.Build(api.SDK.Kubernetes.StartKubernetesCluster, api.SDK.Kubernetes.NewStartKubernetesClusterParams(t.cluster.ID)))
	return explainShortage(ctx, t.client, err, t.cluster.ZoneID, t.cluster.offerings().ids(), 1)
}

func (t *turn) stop(ctx context.Context) error {
	if t.cluster.State == stateStopped {
		return nil
	}
	return t.run(ctx, api.Build(api.SDK.Kubernetes.StopKubernetesCluster, api.SDK.Kubernetes.NewStopKubernetesClusterParams(t.cluster.ID)))
}

func (t *turn) upgrade(ctx context.Context) error {
	if !t.d.HasChange("kubernetes_version") {
		return nil
	}
	id, err := lookup.ID(ctx, t.client, kinds.KubernetesVersion, tf.Get[string](t.d, "kubernetes_version"), api.Params{"zoneid": t.cluster.ZoneID})
	if err != nil || id == t.cluster.VersionID {
		return err
	}
	if err := t.needRunning("kubernetes_version"); err != nil {
		return err
	}
	return t.run(ctx, api.Build(api.SDK.Kubernetes.UpgradeKubernetesCluster, api.SDK.Kubernetes.NewUpgradeKubernetesClusterParams(t.cluster.ID, id)))
}

// shrinkFirst removes workers before a change of offering would have to find GPUs for them.
func (t *turn) shrinkFirst(ctx context.Context) error {
	if t.cluster.State != stateRunning || !t.wantsResize() || tf.Get[int](t.d, "size") > t.cluster.Size {
		return nil
	}
	if err := t.disableAutoscaling(ctx); err != nil {
		return err
	}
	return t.resize(ctx)
}

func (t *turn) wantsResize() bool {
	return !tf.Get[bool](t.d, "autoscaling_enabled") && t.d.HasChanges("size", "autoscaling_enabled") && tf.Get[int](t.d, "size") != t.cluster.Size
}

func (t *turn) resize(ctx context.Context) error {
	if !t.wantsResize() {
		return nil
	}
	size := tf.Get[int](t.d, "size")
	added := size - t.cluster.Size
	err := t.scaleWorkers(ctx, "size", func(p *cloudstack.ScaleKubernetesClusterParams) { p.SetSize(int64(size)) })
	return explainShortage(ctx, t.client, err, t.cluster.ZoneID, t.cluster.offerings().ids(), added)
}

func (t *turn) disableAutoscaling(ctx context.Context) error {
	if tf.Get[bool](t.d, "autoscaling_enabled") || !t.d.HasChange("autoscaling_enabled") || !t.cluster.Autoscaling {
		return nil
	}
	return t.scaleWorkers(ctx, "autoscaling_enabled", func(p *cloudstack.ScaleKubernetesClusterParams) { p.SetAutoscalingenabled(false) })
}

func (t *turn) enableAutoscaling(ctx context.Context) error {
	low, high := tf.Get[int](t.d, "min_size"), tf.Get[int](t.d, "max_size")
	if !tf.Get[bool](t.d, "autoscaling_enabled") || !t.d.HasChanges("autoscaling_enabled", "min_size", "max_size") ||
		t.cluster.Autoscaling && t.cluster.MinSize == low && t.cluster.MaxSize == high {
		return nil
	}
	return t.scaleWorkers(ctx, "autoscaling_enabled", func(p *cloudstack.ScaleKubernetesClusterParams) {
		p.SetAutoscalingenabled(true)
		p.SetMinsize(int64(low))
		p.SetMaxsize(int64(high))
	})
}

// scaleWorkers always names the workers' present offering: a scale call that names none moves every node to the default.
func (t *turn) scaleWorkers(ctx context.Context, argument string, set func(*cloudstack.ScaleKubernetesClusterParams)) error {
	if err := t.needRunning(argument); err != nil {
		return err
	}
	p := api.SDK.Kubernetes.NewScaleKubernetesClusterParams(t.cluster.ID)
	p.SetNodeofferings(map[string]string{worker: t.cluster.offerings()[worker].ID})
	set(p)
	return t.run(ctx, api.Build(api.SDK.Kubernetes.ScaleKubernetesCluster, p))
}

func (t *turn) needRunning(argument string) error {
	if t.cluster.State != stateRunning {
		return notRunning(argument, t.cluster.State)
	}
	return nil
}

func notRunning(argument, state string) error {
	return fmt.Errorf("%s can change only while the cluster is Running, and it is %s. Set state = %q together with this change", argument, state, stateRunning)
}

// changeOfferings stops the cluster, scales its nodes and, unless it is to be stopped, starts it again. Neither Ctrl-C
// nor a timeout interrupts that, and after a failure the cluster is started as it was.
func (t *turn) changeOfferings(ctx context.Context) error {
	if !t.d.HasChanges(offeringArguments...) {
		return nil
	}
	before := t.cluster.offerings().ids()
	wanted, err := expandOfferings(ctx, t.d, t.client, t.cluster.ZoneID, t.cluster.offerings())
	if err != nil || maps.Equal(wanted, before) {
		return err
	}
	if t.cluster.State == stateStopped {
		return t.setOfferings(ctx, wanted)
	}
	// The cluster may have been started since the plan.
	if forbidsStop(tf.ConfigOf(t.d)) && t.wantedState() != stateStopped {
		return errStopForbidden
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(clusterTimeout, t.d.Timeout(schema.TimeoutUpdate)))
	defer cancel()
	restart := t.wantedState() != stateStopped || t.d.HasChanges(liveArguments...)
	if err = t.restartOn(ctx, wanted, restart); err == nil {
		return nil
	}
	failure := t.settle(ctx)
	if failure == nil {
		failure = t.restartOn(ctx, before, true)
	}
	if failure != nil {
		return errors.Join(err, fmt.Errorf("the cluster could not be started on its former offerings either: %w", failure))
	}
	return fmt.Errorf("%w. The cluster is running on its former offerings", err)
}

func (t *turn) restartOn(ctx context.Context, offeringIDs map[string]string, start bool) error {
	if !maps.Equal(offeringIDs, t.cluster.offerings().ids()) {
		if err := t.stop(ctx); err != nil {
			return err
		}
		if err := t.setOfferings(ctx, offeringIDs); err != nil {
			return err
		}
	}
	if !start {
		return nil
	}
	return t.start(ctx)
}

// setOfferings scales the nodes of a stopped cluster. If all are to have one offering, that becomes the default, which
// is also the only form that servers before 4.21 know.
func (t *turn) setOfferings(ctx context.Context, offeringIDs map[string]string) error {
	p := api.SDK.Kubernetes.NewScaleKubernetesClusterParams(t.cluster.ID)
	if distinct := slices.Compact(slices.Sorted(maps.Values(offeringIDs))); len(distinct) == 1 {
		p.SetServiceofferingid(distinct[0])
	} else {
		p.SetNodeofferings(offeringIDs)
	}
	return t.run(ctx, api.Build(api.SDK.Kubernetes.ScaleKubernetesCluster, p))
}
