package kubernetes

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// The autoscaler runs inside the cluster and calls scaleKubernetesCluster without naming an offering. The server then
// tries to move every node to the cluster's default offering. So autoscaling works only if all nodes have that one.

var autoscalingArguments = []string{"autoscaling_enabled", "min_size", "max_size"}

var errMixedOfferings = errors.New("autoscaling_enabled needs the same offering for every node type. With each " +
	"request of the autoscaler, CloudStack tries to move all nodes to one offering, which fails or takes the GPUs " +
	"from the workers. Remove autoscaling_enabled and set size, or remove node_offerings and name the workers' " +
	"offering in service_offering")

func checkBounds(config tf.Config) error {
	if !config.Bool("autoscaling_enabled") {
		return nil
	}
	if !config.Given("min_size") || !config.Given("max_size") {
		return errors.New("autoscaling_enabled needs both min_size and max_size. Set them")
	}
	if low, high := config.Int("min_size"), config.Int("max_size"); config.Known("max_size") && high <= low {
		return fmt.Errorf("max_size must be greater than min_size (%d), not %d. "+
			"For a fixed number of workers, set size and switch autoscaling off", low, high)
	}
	return nil
}

// planAutoscaling refuses autoscaling beside several offerings. A cluster that already has both only gets a warning.
func planAutoscaling(ctx context.Context, d *schema.ResourceDiff, c *api.Client) error {
	config := tf.ConfigOf(d)
	if !config.Bool("autoscaling_enabled") || !config.Given("node_offerings") || !c.Configured() ||
		commonOffering(plannedOfferings(ctx, d, c)) != "" {
		return nil
	}
	arguments := slices.Concat(autoscalingArguments, offeringArguments)
	if d.Id() == "" || tf.Changing(d, arguments...) {
		return tf.UnlessDrifted(ctx, d, errMixedOfferings, arguments...)
	}
	tf.Warn(ctx, fmt.Sprintf("The Kubernetes cluster %q cannot autoscale", tf.Get[string](d, "name")),
		"%s.", errMixedOfferings)
	return nil
}

// unknownOffering stands for an offering that is not known until the apply.
const unknownOffering = "(known after apply)"

// plannedOfferings returns the offering ID for each type of node. A name that cannot be found is returned as it is.
func plannedOfferings(ctx context.Context, d *schema.ResourceDiff, c *api.Client) map[string]string {
	config, current := tf.ConfigOf(d), expandNodeRefs(tf.Old(d), "node_offering")
	listed, ids := byNodeType(config.StringMap("node_offerings")), map[string]string{}
	scope := api.WithoutEmpty(api.Params{"zoneid": plannedZoneID(ctx, d, c)})
	for _, nodeType := range nodeTypes(config.Int("etcd_nodes_size")) {
		written, isListed := listed[nodeType]
		if !isListed && (len(listed) > 0 || config.Known("node_offerings")) {
			written = config.String("service_offering")
		}
		if written == "" {
			ids[nodeType] = unknownOffering
		} else if current[nodeType].Is(written) {
			ids[nodeType] = current[nodeType].ID
		} else if id, err := lookup.ID(ctx, c, kinds.ServiceOffering, written, scope); err == nil {
			ids[nodeType] = id
		} else {
			ids[nodeType] = strings.ToLower(strings.TrimSpace(written))
		}
	}
	return ids
}

// plannedZoneID returns "" for a zone that is not known or cannot be found.
func plannedZoneID(ctx context.Context, d *schema.ResourceDiff, c *api.Client) string {
	if id := tf.Get[string](tf.Old(d), "zone_id"); id != "" && !tf.Changing(d, "zone") {
		return id
	}
	id, _ := lookup.ID(ctx, c, kinds.Zone, tf.ConfigOf(d).String("zone"), nil)
	return id
}

// commonOffering returns the offering that all node types have, or "" if they differ.
func commonOffering(offeringIDs map[string]string) string {
	if distinct := slices.Compact(slices.Sorted(maps.Values(offeringIDs))); len(distinct) == 1 {
		return distinct[0]
	}
	return ""
}

func (c *clusterChange) wantsAutoscaling() bool { return tf.Get[bool](c.d, "autoscaling_enabled") }

func (c *clusterChange) disableAutoscaling(ctx context.Context) error {
	if c.wantsAutoscaling() || !c.d.HasChange("autoscaling_enabled") || !c.cluster.Autoscaling {
		return nil
	}
	return c.scaleWorkers(ctx, "autoscaling_enabled", func(p *cloudstack.ScaleKubernetesClusterParams) {
		p.SetAutoscalingenabled(false)
	})
}

func (c *clusterChange) enableAutoscaling(ctx context.Context) error {
	k, low, high := c.cluster, tf.Get[int](c.d, "min_size"), tf.Get[int](c.d, "max_size")
	if !c.wantsAutoscaling() || !c.d.HasChanges(autoscalingArguments...) ||
		k.Autoscaling && k.MinSize == low && k.MaxSize == high {
		return nil
	}
	switch common := commonOffering(k.offerings().ids()); {
	case common == "":
		return errMixedOfferings
	case common != k.OfferingID:
		return fmt.Errorf("autoscaling_enabled: the autoscaler would move all nodes to %q, which CloudStack keeps as "+
			"the default offering of this cluster. The default changes only together with the nodes. Change "+
			"service_offering in the same apply, or remove autoscaling_enabled", k.OfferingName)
	}
	return c.scaleWorkers(ctx, "autoscaling_enabled", func(p *cloudstack.ScaleKubernetesClusterParams) {
		p.SetAutoscalingenabled(true)
		p.SetMinsize(int64(low))
		p.SetMaxsize(int64(high))
	})
}
