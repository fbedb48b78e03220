package host

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A placement says where a cluster, a host or a pool is.
type placement struct{ zoneID, podID, clusterID, hypervisor string }

// expandPlacement reads the arguments as they are written. One that is left out or not known yet is "".
func expandPlacement(config tf.Config) placement {
	return placement{
		zoneID: config.String("zone_id"), podID: config.String("pod_id"), clusterID: config.String("cluster_id"),
		hypervisor: tf.Canonical(config.String("hypervisor"), hypervisors...),
	}
}

// planPlacement refuses a new object whose arguments contradict its cluster or pod.
func planPlacement(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if d.Id() != "" || !m.Client.Configured() {
		return nil
	}
	_, err := expandPlacement(tf.ConfigOf(d)).complete(ctx, m.Client)
	found, contradicts := errors.AsType[contradictionError](err)
	// The same plan may change the cluster's hypervisor. A missing parent is reported with the other references.
	if contradicts && (found.argument != "hypervisor" || len(m.PlannedChanges("cloudstack_cluster")) == 0) {
		return err
	}
	return nil
}

// complete fills in what the cluster or the pod decides, and refuses arguments that contradict it.
func (p placement) complete(ctx context.Context, c *api.Client) (placement, error) {
	actual, parent := p, "cluster"
	switch {
	case p.clusterID != "":
		cluster, err := clusters.Get(ctx, c, p.clusterID)
		if err != nil {
			return p, err
		}
		actual = placement{cluster.Zoneid, cluster.Podid, cluster.Id, cluster.Hypervisortype}
	case p.podID != "":
		pod, err := pods.Get(ctx, c, p.podID)
		if err != nil {
			return p, err
		}
		actual.zoneID, parent = pod.Zoneid, "pod"
	}
	for _, argument := range [][3]string{
		{"zone_id", p.zoneID, actual.zoneID}, {"pod_id", p.podID, actual.podID},
		{"hypervisor", p.hypervisor, actual.hypervisor},
	} {
		if argument[1] != "" && argument[1] != argument[2] {
			return p, contradictionError{argument[0], argument[1], parent, argument[2]}
		}
	}
	return actual, nil
}

type contradictionError struct{ argument, written, parent, actual string }

func (e contradictionError) Error() string {
	return fmt.Sprintf("%s is %q, but that of the %s is %q. Remove %[1]s, which the %[3]s decides",
		e.argument, e.written, e.parent, e.actual)
}
