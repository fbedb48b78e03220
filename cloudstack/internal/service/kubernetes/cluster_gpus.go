package kubernetes

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/capacity"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// These functions describe a cluster's nodes for the plan's total of GPUs.

var countArguments = map[string]string{control: "control_nodes_size", worker: "size", etcd: "etcd_nodes_size"}

func planClusterDelete(ctx context.Context, state tf.Config, m *tf.Meta) {
	capacity.PlanDelete(ctx, m, state, nodesIn(state))
}

func nodesIn(state tf.Config) capacity.Use {
	use, offeringIDs := capacity.Use{Stopped: state.String("state") == stateStopped},
		state.StringMap("node_offering_ids")
	for _, nodeType := range nodeTypes(state.Int("etcd_nodes_size")) {
		if id := offeringIDs[nodeType]; id != "" {
			use.Groups = append(use.Groups, capacity.Group{Offering: id, Count: state.Int(countArguments[nodeType])})
		}
	}
	return use
}

func plannedNodes(ctx context.Context, d *schema.ResourceDiff, c *api.Client) capacity.Use {
	// The official provider's state has no offering IDs until it is refreshed, and would look like a new cluster.
	if d.Id() != "" && len(nodesIn(tf.StateOf(d)).Groups) == 0 {
		return capacity.Use{}
	}
	// A new cluster is started even if it is to be stopped.
	_, stopped := stoppedAround(d)
	use, offerings := capacity.Use{Stopped: stopped && d.Id() != ""}, plannedOfferings(ctx, d, c)
	for _, nodeType := range nodeTypes(tf.ConfigOf(d).Int("etcd_nodes_size")) {
		key := countArguments[nodeType]
		group := capacity.Group{Offering: offerings[nodeType], Count: tf.Get[int](d, key)}
		if d.Id() != "" && !tf.Changing(d, key) {
			group.Count = tf.Get[int](tf.Old(d), key)
		}
		if nodeType == control {
			group.Count = max(group.Count, 1)
		}
		if group.Offering == unknownOffering {
			group.Offering = ""
		}
		use.Groups = append(use.Groups, group)
	}
	return use
}
