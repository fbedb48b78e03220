package kubernetes

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/pendingstart"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// isOnlyReported tells the states that the server reports, but that nobody can ask for.
func isOnlyReported(state string) bool {
	return slices.Contains([]string{
		stateAlert, stateError, "Created", "Starting", "Stopping", "Scaling", "ScalingStoppedCluster", "Upgrading",
		"Importing", "RemovingNodes", "Recovering", "Destroying", "Destroyed",
	}, state)
}

// validateState accepts a reported state, because the CLI writes whatever an import has read into the configuration.
func validateState(value any, path cty.Path) diag.Diagnostics {
	if state, _ := value.(string); isOnlyReported(state) {
		return nil
	}
	return tf.OneOf(stateRunning, stateStopped)(value, path)
}

func asksForState(config tf.Config) bool {
	return config.Given("state") && !isOnlyReported(config.String("state"))
}

func checkNewState(d *schema.ResourceDiff) error {
	if state := tf.ConfigOf(d).String("state"); d.Id() == "" && isOnlyReported(state) {
		return fmt.Errorf("state is %s, which CloudStack only reports. For a new cluster, remove state, or set it to "+
			"%s or %s", state, stateRunning, stateStopped)
	}
	return nil
}

// wantedState is the state that the cluster has to end in, or "" if it is to stay as it is.
func (c *clusterChange) wantedState() string {
	switch {
	case asksForState(tf.ConfigOf(c.d)):
		return tf.Chosen(c.d, "state", stateRunning, stateStopped)
	case c.startPending:
		return stateRunning
	}
	return ""
}

func (c *clusterChange) startIfWanted(ctx context.Context) error {
	if c.wantedState() != stateRunning {
		return nil
	}
	return c.start(ctx)
}

func (c *clusterChange) stopIfWanted(ctx context.Context) error {
	if c.wantedState() != stateStopped {
		return nil
	}
	if err := c.clearPendingStart(ctx); err != nil {
		return err
	}
	return c.stop(ctx)
}

func (c *clusterChange) start(ctx context.Context) error {
	if c.cluster.State != stateRunning {
		p := api.SDK.Kubernetes.NewStartKubernetesClusterParams(c.cluster.ID)
		if err := c.run(ctx, api.Build(api.SDK.Kubernetes.StartKubernetesCluster, p)); err != nil {
			return explainShortage(ctx, c.client, err, c.cluster.ZoneID, c.cluster.offerings().ids(), 1)
		}
	}
	return nil
}

func (c *clusterChange) stop(ctx context.Context) error {
	if c.cluster.State == stateStopped {
		return nil
	}
	p := api.SDK.Kubernetes.NewStopKubernetesClusterParams(c.cluster.ID)
	return c.run(ctx, api.Build(api.SDK.Kubernetes.StopKubernetesCluster, p))
}

// recordHolder returns the ID of the node that carries the record of a pending start, since a cluster takes no tags.
// It is always the same control node, and "" if there is none.
func (k *cluster) recordHolder() (id string) {
	for _, n := range k.Nodes {
		if n.nodeType() == control && (id == "" || n.ID < id) {
			id = n.ID
		}
	}
	return id
}

type taggedNode struct {
	Tags []cloudstack.Tags `json:"tags"`
}

// taggedNodes reads all the tags of a node. The nodes in a cluster's own reply show only one tag each.
var taggedNodes = api.ListerOf[taggedNode](kinds.Instance)

func isStartPending(ctx context.Context, client *api.Client, k *cluster) (bool, error) {
	id := k.recordHolder()
	if id == "" {
		return false, nil
	}
	holder, err := taggedNodes.GetIn(ctx, client, id, k.ProjectID)
	if api.IsNotFound(err, id) || api.Refused(err, api.CodeForbidden) {
		return false, nil
	}
	return err == nil && pendingstart.In(holder.Tags), err
}

// recordPendingStart goes on without a record if the caller's role may not write tags.
func (c *clusterChange) recordPendingStart(ctx context.Context) error {
	if c.startPending || c.cluster.recordHolder() == "" {
		return nil
	}
	err := pendingstart.Record(ctx, c.client, c.cluster.recordHolder())
	if c.startPending = err == nil; api.Refused(err, api.CodeForbidden) {
		return nil
	}
	return err
}

func (c *clusterChange) clearPendingStart(ctx context.Context) error {
	if !c.startPending {
		return nil
	}
	err := pendingstart.Clear(ctx, c.client, c.cluster.recordHolder())
	c.startPending = err != nil
	return err
}

// planPendingStart plans the start that an earlier apply did not reach. If someone has started the cluster since, the
// update only removes the record.
func planPendingStart(ctx context.Context, d *schema.ResourceDiff) error {
	if !tf.Get[bool](tf.Old(d), "start_pending") {
		return nil
	}
	if asksForState(tf.ConfigOf(d)) || tf.Get[string](d, "state") == stateRunning {
		return d.SetNew("start_pending", false)
	}
	tf.Warn(ctx, fmt.Sprintf("The Kubernetes cluster %q will be started", tf.Get[string](d, "name")),
		"An earlier apply stopped it for a change and did not start it again. To keep it stopped, set state = %q.",
		stateStopped)
	return errors.Join(d.SetNew("start_pending", false), d.SetNew("state", stateRunning))
}
