// Package host manages clusters, their hosts, primary and secondary storage, and the dedication of these to tenants.
package host

import (
	"context"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const timeout = 30 * time.Minute

// The states that an admin gives to clusters, hosts and pools, and the state of a host or pool that works.
const (
	enabled     = "Enabled"
	disabled    = "Disabled"
	maintenance = "Maintenance"
	up          = "Up"
)

var (
	zones    = api.ListerOf[cloudstack.Zone](kinds.Zone)
	pods     = api.ListerOf[cloudstack.Pod](kinds.Pod)
	clusters = api.ListerOf[cloudstack.Cluster](kinds.Cluster)
	// hosts asks for all details, since the short form has no tags.
	hosts  = api.ListerOf[cloudstack.Host](kinds.Host.With(api.Params{"details": ""}))
	pools  = api.ListerOf[cloudstack.StoragePool](kinds.StoragePool)
	stores = api.ListerOf[cloudstack.ImageStore](kinds.ImageStore)

	hypervisors = []string{
		"KVM", "VMware", "XenServer", "Hyperv", "LXC", "Ovm3", "BareMetal", "External", "Custom", "Simulator",
	}

	zoneNeed    = tf.Need{Path: "zone_id", Kind: kinds.Zone}
	podNeed     = tf.Need{Path: "pod_id", Kind: kinds.Pod}
	clusterNeed = tf.Need{Path: "cluster_id", Kind: kinds.Cluster}
)

// placeArgument is the ID of a zone, a pod or a cluster, which the server fills in if it is left out.
func placeArgument(noun, description string) *schema.Schema {
	remedy := "Use the id of a cloudstack_" + noun + " resource or data source"
	return tf.ForceNew(tf.OrComputed(tf.IDArgument(description, remedy)))
}

func forceDestroyArgument(description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeBool, Optional: true,
		Description: description + " Apply this argument before you destroy.",
	}
}

// lockRemovals makes the removals and storage maintenance of a zone run one after another. They share its system VMs,
// and the server prepares only one pool for maintenance at a time.
func lockRemovals(ctx context.Context, c *api.Client, zoneID string) (unlock func(), err error) {
	return c.Lock(ctx, "the hosts and storage of zone "+zoneID)
}

func byID(command, id string) api.Request { return api.Command(command, api.Params{"id": id}) }
