// Package capacity counts the GPUs that instances can be given, compares a plan with them and with the GPU quotas,
// and explains a start that found none. It counts devices, because the server's own totals can stay too high for good.
package capacity

import (
	"context"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
)

// Need is what could not be placed.
type Need struct {
	OfferingID, ZoneID string
	// Instances is how many of that offering had to start; 0 means one.
	Instances int
	// ClusterID is the cluster in which an existing instance ran, if that is known.
	ClusterID string
}

var offerings = api.ListerOf[cloudstack.ServiceOffering](kinds.ServiceOffering)

// IsPlacementFailure reports whether the server found no host for an instance. Its texts never say why.
func IsPlacementFailure(err error) bool {
	return api.Refused(err, api.CodeNoCapacity) || api.Refused(err, 0, "No destination found",
		"insufficient capacity", "Unable to create a deployment", "Unable to orchestrate the start")
}

// Explain puts "no free GPU" in front of a placement failure that GPUs account for, and returns any other error as
// it is.
func Explain(ctx context.Context, c *api.Client, err error, need Need) error {
	if !IsPlacementFailure(err) {
		return err
	}
	if shortage := Shortage(ctx, c, need); shortage != "" {
		return fmt.Errorf("%s. The server said: %w", shortage, err)
	}
	return err
}

// Shortage describes the GPUs that are lacking for a need. It is "" if the offering has no GPU, if enough are free, or
// if the offering cannot be read. A caller who may not count devices is told that GPUs are the likely cause.
func Shortage(ctx context.Context, c *api.Client, need Need) string {
	offering, err := offerings.Get(ctx, c, need.OfferingID)
	if err != nil || offering.Vgpuprofileid == "" {
		return ""
	}
	gpus, instances := max(offering.Gpucount, 1), max(need.Instances, 1)
	wanted := fmt.Sprintf("offering %q needs %d of profile %q (%s) on one host",
		offering.Name, gpus, offering.Vgpuprofilename, offering.Gpucardname)
	if instances > 1 {
		wanted += fmt.Sprintf(" for each of %d instances", instances)
	}
	where := api.Params{}
	if need.ZoneID != "" {
		where["zoneid"] = need.ZoneID
	}
	found, err := Hosts(ctx, c, offering.Vgpuprofileid, where)
	if err != nil {
		return "most likely there is no free GPU: " + wanted +
			". Only a root admin can see what is free; ask one, or choose another offering"
	}
	fit, fitInCluster, free, most := 0, 0, 0, 0
	for _, host := range found {
		fit, free, most = fit+host.Fit(gpus), free+host.Free, max(most, host.Free)
		if host.ClusterID == need.ClusterID {
			fitInCluster += host.Fit(gpus)
		}
	}
	if fit >= instances && need.ClusterID != "" && fitInCluster < instances {
		return "no free GPU in the instance's cluster: " + wanted + ", and only other clusters have that many free. " +
			"CloudStack keeps an instance with disks on a cluster's storage in that cluster, unless the setting " +
			"migrate.vm.across.clusters is on. Free some GPUs in its cluster, or move the instance"
	}
	if fit >= instances {
		return ""
	}
	return fmt.Sprintf("no free GPU: %s, and the zone has %d free, at most %d on one host. "+
		"Free some (a stopped instance keeps its GPUs), or choose another offering", wanted, free, most)
}
