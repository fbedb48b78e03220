package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/capacity"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// The server changes a cluster's default offering only by moving every node to it, GPU workers included. So
// service_offering here means "the offering of the node types that node_offerings leaves out", and the two arguments
// are compared together, by the offering that each node type ends up with.

func offeringSchema() tf.Schema {
	arguments := tf.Merge(
		tf.Reference("service_offering", schema.Schema{
			Required: true,
			Description: "Name or ID of the offering for every node type that `node_offerings` leaves out. A node " +
				"needs a fixed offering with at least 2 CPUs and 2048 MiB of memory.",
		}),
		nodeRefsSchema("node_offering", "the offering that the nodes have"),
		tf.Schema{"node_offerings": {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true,
			ValidateDiagFunc: validateByNodeType, DiffSuppressFunc: sameOfferings,
			Description: "Name or ID of the offering for the `worker`, `control` or `etcd` nodes. Prefer IDs. If you " +
				"write a name and the offering is replaced under that name, the nodes keep the old offering.",
		}})
	sameDefault := arguments["service_offering"].DiffSuppressFunc
	arguments["service_offering"].DiffSuppressFunc = func(key, old, planned string, d *schema.ResourceData) bool {
		return sameDefault(key, old, planned, d) || sameOfferings(key, old, planned, d)
	}
	return arguments
}

func sameOfferings(_, _, _ string, d *schema.ResourceData) bool {
	config, old := tf.ConfigOf(d), tf.Old(d)
	if d.Id() == "" || !config.Known("node_offerings") {
		return false
	}
	etcdNodes := tf.Get[int](old, "etcd_nodes_size")
	written := perNodeType(config.String("service_offering"), config.StringMap("node_offerings"), etcdNodes)
	return expandNodeRefs(old, "node_offering").are(written)
}

// perNodeType returns the name or ID that is written for each type of node that a cluster has.
func perNodeType(fallback string, listed map[string]string, etcdNodes int) map[string]string {
	listed, written := byNodeType(listed), map[string]string{}
	for _, nodeType := range nodeTypes(etcdNodes) {
		written[nodeType] = cmp.Or(listed[nodeType], fallback)
	}
	return written
}

// offerings returns what each type of node has.
func (k *cluster) offerings() nodeRefs {
	own := nodeRefs{
		control: {ID: k.ControlOfferingID, Name: k.ControlOfferingName},
		worker:  {ID: k.WorkerOfferingID, Name: k.WorkerOfferingName},
		etcd:    {ID: k.EtcdOfferingID, Name: k.EtcdOfferingName},
	}
	refs := nodeRefs{}
	for _, nodeType := range nodeTypes(k.EtcdNodes) {
		refs[nodeType] = cmp.Or(own[nodeType], k.defaultOffering())
	}
	return refs
}

func (k *cluster) defaultOffering() lookup.Ref {
	return lookup.Ref{ID: k.OfferingID, Name: k.OfferingName}
}

// expandOfferings returns the offering ID for each type of node. A name that fits what the nodes have now keeps that
// offering, even if another has taken the name.
func expandOfferings(
	ctx context.Context, d tf.Getter, c *api.Client, zoneID string, current nodeRefs,
) (map[string]string, error) {
	etcdNodes, inZone := tf.Get[int](d, "etcd_nodes_size"), api.Params{"zoneid": zoneID}
	ids := perNodeType(tf.Get[string](d, "service_offering"), tf.StringMap(d, "node_offerings"), etcdNodes)
	for nodeType, written := range ids {
		if current[nodeType].Is(written) {
			ids[nodeType] = current[nodeType].ID
			continue
		}
		var err error
		if ids[nodeType], err = lookup.ID(ctx, c, kinds.ServiceOffering, written, inZone); err != nil {
			return nil, fmt.Errorf("the offering of the %s nodes: %w", nodeType, err)
		}
	}
	return ids, nil
}

func flattenOfferings(d tf.Getter, k *cluster) tf.Values {
	actual, listed := k.offerings(), tf.StringMap(d, "node_offerings")
	for key, written := range listed {
		switch offering, exists := actual[strings.ToLower(key)]; {
		case !exists || offering.Is(written):
		case api.IsUUID(written):
			listed[key] = offering.ID
		default:
			listed[key] = offering.Name
		}
	}
	unlisted := slices.DeleteFunc(nodeTypes(k.EtcdNodes), func(nodeType string) bool {
		return byNodeType(listed)[nodeType] != ""
	})
	fallback := fallbackOffering(d, k, unlisted)
	for _, nodeType := range unlisted {
		if actual[nodeType].ID != fallback.ID {
			listed[nodeType] = actual[nodeType].Name
		}
	}
	return tf.Merge(tf.FlattenReference(d, "service_offering", fallback), flattenNodeRefs("node_offering", actual),
		tf.Values{"node_offerings": listed})
}

// fallbackOffering picks what service_offering reads as: of the unlisted node types' offerings, the one that is
// written, or else the server's default, or else the first.
func fallbackOffering(d tf.Getter, k *cluster, unlisted []string) lookup.Ref {
	actual := k.offerings()
	var candidates []lookup.Ref
	for _, nodeType := range unlisted {
		candidates = append(candidates, actual[nodeType])
	}
	if len(candidates) == 0 {
		stored := lookup.Ref{
			ID: tf.Get[string](d, "service_offering_id"), Name: tf.Get[string](d, "service_offering_name"),
		}
		candidates = []lookup.Ref{actual[control], stored, k.defaultOffering()}
	}
	for _, wanted := range []string{tf.Get[string](d, "service_offering"), k.OfferingID} {
		if at := slices.IndexFunc(candidates, func(ref lookup.Ref) bool { return ref.Is(wanted) }); at >= 0 {
			return candidates[at]
		}
	}
	return candidates[0]
}

// explainShortage adds "no free GPU" to the error of a job that could not start nodes, if a lack of GPUs explains it.
// The server's own texts never name that cause. newWorkers is the number of workers that had to fit at once.
func explainShortage(
	ctx context.Context, c *api.Client, err error, zoneID string, offeringIDs map[string]string, newWorkers int,
) error {
	for _, nodeType := range unstartedNodeTypes(err) {
		need := capacity.Need{OfferingID: offeringIDs[nodeType], ZoneID: zoneID}
		if nodeType == worker {
			need.Instances = newWorkers
		}
		if shortage := capacity.Shortage(ctx, c, need); shortage != "" {
			return fmt.Errorf("the %s nodes did not start: %s. The server said: %w", nodeType, shortage, err)
		}
	}
	return err
}

// unstartedNodeTypes returns the types of node that may be the ones that a failed job could not start.
func unstartedNodeTypes(err error) []string {
	switch {
	case api.Refused(err, 0, "Provisioning node VM failed", "unable to provision node VM"):
		return []string{worker}
	case api.Refused(err, 0, "control VM failed"):
		return []string{control}
	case api.Refused(err, 0, "Failed to start all VMs") || capacity.IsPlacementFailure(err):
		return []string{worker, control, etcd}
	}
	return nil
}
