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

// updateCluster sends one job for each kind of change, since the server silently drops parts of a combined one. Each
// step compares with the live cluster, so a repeated apply goes on where a failed one stopped.
func updateCluster(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	// The plan lets these two through if they only undo a change that was made outside Terraform.
	switch {
	case d.HasChange("description"):
		return fixedDescription(d)
	case d.HasChange("control_nodes_size"):
		return fixedControlNodes(d)
	case !d.HasChangesExcept("timeouts"):
		return nil
	}
	c, err := beginChange(ctx, d, m.Client)
	if err != nil {
		return err
	}
	defer c.unlock()
	if c.startPending, err = isStartPending(ctx, m.Client, c.cluster); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{
		c.checkState, c.shrinkFirst, c.changeOfferings, c.startIfWanted, c.clearPendingStart, c.upgrade,
		c.disableAutoscaling, c.resize, c.enableAutoscaling, c.stopIfWanted,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// checkState refuses an update that the cluster's state would let fail halfway.
func (c *clusterChange) checkState(context.Context) error {
	if c.cluster.State == stateError {
		return fmt.Errorf("the Kubernetes cluster %q is in state Error, in which CloudStack can only delete it. "+
			"Apply with -replace", c.cluster.Name)
	}
	at := slices.IndexFunc(liveArguments, c.d.HasChange)
	if at >= 0 && c.cluster.State == stateStopped && c.wantedState() != stateRunning {
		return notRunning(liveArguments[at], stateStopped)
	}
	return nil
}

func (c *clusterChange) upgrade(ctx context.Context) error {
	if !c.d.HasChange("kubernetes_version") {
		return nil
	}
	written, inZone := tf.Get[string](c.d, "kubernetes_version"), api.Params{"zoneid": c.cluster.ZoneID}
	id, err := lookup.ID(ctx, c.client, kinds.KubernetesVersion, written, inZone)
	if err != nil || id == c.cluster.VersionID {
		return err
	}
	if err := c.needRunning("kubernetes_version"); err != nil {
		return err
	}
	p := api.SDK.Kubernetes.NewUpgradeKubernetesClusterParams(c.cluster.ID, id)
	return c.run(ctx, api.Build(api.SDK.Kubernetes.UpgradeKubernetesCluster, p))
}

// shrinkFirst removes workers before a change of offering would have to find GPUs for them.
func (c *clusterChange) shrinkFirst(ctx context.Context) error {
	if c.cluster.State != stateRunning || !c.wantsResize() || tf.Get[int](c.d, "size") > c.cluster.Size {
		return nil
	}
	if err := c.disableAutoscaling(ctx); err != nil {
		return err
	}
	return c.resize(ctx)
}

func (c *clusterChange) wantsResize() bool {
	return !c.wantsAutoscaling() && c.d.HasChanges("size", "autoscaling_enabled") &&
		tf.Get[int](c.d, "size") != c.cluster.Size
}

func (c *clusterChange) resize(ctx context.Context) error {
	if !c.wantsResize() {
		return nil
	}
	size := tf.Get[int](c.d, "size")
	added := size - c.cluster.Size
	err := c.scaleWorkers(ctx, "size", func(p *cloudstack.ScaleKubernetesClusterParams) { p.SetSize(int64(size)) })
	return explainShortage(ctx, c.client, err, c.cluster.ZoneID, c.cluster.offerings().ids(), added)
}

// scaleWorkers always names the workers' present offering. A call that names none moves every node to the default.
func (c *clusterChange) scaleWorkers(
	ctx context.Context, argument string, set func(*cloudstack.ScaleKubernetesClusterParams),
) error {
	if err := c.needRunning(argument); err != nil {
		return err
	}
	return c.scale(ctx, func(p *cloudstack.ScaleKubernetesClusterParams) {
		p.SetNodeofferings(map[string]string{worker: c.cluster.offerings()[worker].ID})
		set(p)
	})
}

func (c *clusterChange) scale(ctx context.Context, set func(*cloudstack.ScaleKubernetesClusterParams)) error {
	p := api.SDK.Kubernetes.NewScaleKubernetesClusterParams(c.cluster.ID)
	set(p)
	return c.run(ctx, api.Build(api.SDK.Kubernetes.ScaleKubernetesCluster, p))
}

func (c *clusterChange) needRunning(argument string) error {
	if c.cluster.State != stateRunning {
		return notRunning(argument, c.cluster.State)
	}
	return nil
}

func notRunning(argument, state string) error {
	return fmt.Errorf("%s can change only while the cluster is Running, and it is %s. "+
		"Set state = %q together with this change", argument, state, stateRunning)
}

func (c *clusterChange) changeOfferings(ctx context.Context) error {
	if !c.d.HasChanges(offeringArguments...) {
		return nil
	}
	wanted, err := expandOfferings(ctx, c.d, c.client, c.cluster.ZoneID, c.cluster.offerings())
	switch {
	case err != nil || maps.Equal(wanted, c.cluster.offerings().ids()):
		return err
	case c.wantsAutoscaling() && commonOffering(wanted) == "":
		return errMixedOfferings
	case c.cluster.State == stateStopped && !c.startPending:
		return c.setOfferings(ctx, wanted)
	// The cluster may have been started since the plan.
	case forbidsStop(tf.ConfigOf(c.d)) && c.cluster.State != stateStopped && c.wantedState() != stateStopped:
		return errStopForbidden
	case c.wantedState() != stateStopped:
		if err := c.recordPendingStart(ctx); err != nil {
			return err
		}
	}
	return c.restartOrUndo(ctx, wanted)
}

// restartOrUndo stops the cluster, changes its offerings and, unless it is to stay stopped, starts it again. After a
// failure, it starts the cluster on the offerings that it had before. If that fails too, the start stays pending.
func (c *clusterChange) restartOrUndo(ctx context.Context, wanted map[string]string) error {
	before, undone := c.cluster.offerings().ids(), false
	err := api.FinishOrUndo(ctx, func(ctx context.Context) error {
		return c.restartOn(ctx, wanted, c.wantedState() != stateStopped || c.d.HasChanges(liveArguments...))
	}, func(ctx context.Context) error {
		err := c.awaitIdle(ctx)
		if err == nil {
			err = c.restartOn(ctx, before, true)
		}
		undone = err == nil
		return err
	})
	switch {
	case undone:
		err = fmt.Errorf("%w. The cluster is running on its former offerings", err)
	case err != nil && c.startPending:
		return fmt.Errorf("%w\n\nThe next apply starts the cluster", err)
	case err != nil:
		return err
	}
	return errors.Join(err, api.Finish(ctx, c.clearPendingStart))
}

func (c *clusterChange) restartOn(ctx context.Context, offeringIDs map[string]string, start bool) error {
	if !maps.Equal(offeringIDs, c.cluster.offerings().ids()) {
		if err := c.stop(ctx); err != nil {
			return err
		}
		if err := c.setOfferings(ctx, offeringIDs); err != nil {
			return err
		}
	}
	if !start {
		return nil
	}
	return c.start(ctx)
}

// setOfferings scales the nodes of a stopped cluster. If all are to have one offering, it is sent as the cluster's
// default. That is also the only form that servers before 4.21 know.
func (c *clusterChange) setOfferings(ctx context.Context, offeringIDs map[string]string) error {
	byType := func(ids map[string]string) error {
		return c.scale(ctx, func(p *cloudstack.ScaleKubernetesClusterParams) { p.SetNodeofferings(ids) })
	}
	common, current := commonOffering(offeringIDs), c.cluster.offerings()
	if common == "" {
		return byType(offeringIDs)
	}
	// The autoscaler depends on the default, and the server changes that only if the workers move. So workers that have
	// the new offering already are first moved away from it.
	if c.wantsAutoscaling() && current[worker].ID == common && c.cluster.OfferingID != common {
		other := current[control].ID
		if other == common {
			other = current[etcd].ID
		}
		if err := byType(map[string]string{worker: other}); err != nil {
			return err
		}
	}
	return c.scale(ctx, func(p *cloudstack.ScaleKubernetesClusterParams) { p.SetServiceofferingid(common) })
}
