// Package capacity counts the GPUs that instances can be given, and explains a start that found none. It counts
// devices, because the server's own totals can stay too high for good.
package capacity

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
)

var (
	hosts   = api.ListerOf[cloudstack.Host](kinds.Host)
	devices = api.ListerOf[cloudstack.GpuDevice](kinds.GPUDevice)
)

// Host is one host's devices of one profile.
type Host struct {
	ID, Name, ClusterID, ZoneID string
	// Total counts the devices that are managed, not in error and not mere parents of vGPUs. Of a host that is not
	// available it counts only those in use.
	Total, Free int
	// Available is false for a host that takes no instances: it is down, disabled or in maintenance, or its cluster,
	// pod or zone is disabled.
	Available bool
}

// Fit returns how many instances with that many GPUs each the host can still take.
func (h Host) Fit(gpus int) int {
	if !h.Available {
		return 0
	}
	return h.Free / max(gpus, 1)
}

// Hosts returns the hosts that have assignable devices of a profile, by name. where holds listHosts parameters:
// zoneid, clusterid or id. Only root admins may ask; others get [api.CodeForbidden].
func Hosts(ctx context.Context, c *api.Client, profileID string, where api.Params) ([]Host, error) {
	// Hosts come first: listGpuDevices answers other roles too, but silently drops their filters.
	inScope, err := hosts.List(ctx, c, where)
	if err != nil {
		return nil, err
	}
	all, err := devices.List(ctx, c, api.Params{"vgpuprofileid": profileID})
	if err != nil {
		return nil, err
	}
	closed, err := disabledPlaces(ctx, c)
	if err != nil {
		return nil, err
	}
	total, free := map[string]int{}, map[string]int{}
	for _, device := range all {
		if device.Managedstate == "Managed" && device.State != "Error" && device.Gpudevicetype != "VGPUOnly" {
			total[device.Hostid]++
			if device.State == "Free" {
				free[device.Hostid]++
			}
		}
	}
	var found []Host
	for _, host := range inScope {
		if total[host.Id] == 0 {
			continue
		}
		counted := Host{
			ID: host.Id, Name: host.Name, ClusterID: host.Clusterid, ZoneID: host.Zoneid, Total: total[host.Id], Free: free[host.Id],
			Available: host.State == "Up" && host.Resourcestate == "Enabled" && !closed[host.Clusterid] && !closed[host.Podid] && !closed[host.Zoneid],
		}
		if !counted.Available {
			counted.Total, counted.Free = counted.Total-counted.Free, 0
		}
		found = append(found, counted)
	}
	slices.SortFunc(found, func(a, b Host) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return found, nil
}

// place is a zone, a pod or a cluster.
type place struct {
	ID    string `json:"id"`
	State string `json:"allocationstate"`
}

var places = []api.Kind{kinds.Zone, kinds.Pod, kinds.Cluster}

// disabledPlaces returns the IDs of the zones, pods and clusters that take no instances. Their hosts do not show it.
func disabledPlaces(ctx context.Context, c *api.Client) (map[string]bool, error) {
	disabled := map[string]bool{}
	for _, kind := range places {
		found, err := api.ListerOf[place](kind).ListOnce(ctx, c, nil)
		if err != nil {
			return nil, err
		}
		for _, row := range found {
			disabled[row.ID] = row.State == "Disabled"
		}
	}
	return disabled, nil
}

// Need is what could not be placed.
type Need struct {
	OfferingID, ZoneID string
	// Instances is how many of that offering had to start; 0 means one.
	Instances int
}

var offerings = api.ListerOf[cloudstack.ServiceOffering](kinds.ServiceOffering)

// IsPlacementFailure reports whether the server found no host for an instance. Its texts never say why.
func IsPlacementFailure(err error) bool {
	return api.Refused(err, api.CodeNoCapacity) || api.Refused(err, 0, "No destination found", "insufficient capacity",
		"Unable to create a deployment", "Unable to orchestrate the start", "Not enough GPU devices")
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
	wanted := fmt.Sprintf("offering %q needs %d of profile %q (%s) on one host", offering.Name, gpus, offering.Vgpuprofilename, offering.Gpucardname)
	if instances > 1 {
		wanted += fmt.Sprintf(" for each of %d instances", instances)
	}
	where := api.Params{}
	if need.ZoneID != "" {
		where["zoneid"] = need.ZoneID
	}
	found, err := Hosts(ctx, c, offering.Vgpuprofileid, where)
	if err != nil {
		return "most likely there is no free GPU: " + wanted + ". Only a root admin can see what is free; ask one, or choose another offering"
	}
	fit, free, most := 0, 0, 0
	for _, host := range found {
		fit, free, most = fit+host.Fit(gpus), free+host.Free, max(most, host.Free)
	}
	if fit >= instances {
		return ""
	}
	return fmt.Sprintf("no free GPU: %s, and the zone has %d free, at most %d on one host. "+
		"Free some (a stopped instance keeps its GPUs), or choose another offering", wanted, free, most)
}
