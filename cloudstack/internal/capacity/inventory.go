package capacity

import (
	"cmp"
	"context"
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
	inv, err := readInventory(ctx, c, where, api.Params{"vgpuprofileid": profileID})
	if err != nil {
		return nil, err
	}
	return inv.hostsOf(pool{profileID: profileID}), nil
}

// An inventory is the GPU devices of a cloud at one moment.
type inventory struct {
	hosts []*cloudstack.Host
	// places holds the zones, pods and clusters by ID. A host does not show that one of them is disabled.
	places map[string]place
	// total and free count the assignable devices.
	total, free map[hostProfile]int
	// held lists them by the ID of the instance that has them.
	held map[string][]*cloudstack.GpuDevice
}

type hostProfile struct{ hostID, profileID string }

// place is a zone, a pod or a cluster.
type place struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	State string `json:"allocationstate"`
}

func readInventory(ctx context.Context, c *api.Client, hostFilters, deviceFilters api.Params) (*inventory, error) {
	// Hosts come first: listGpuDevices answers other roles too, but silently drops their filters.
	inScope, err := hosts.List(ctx, c, hostFilters)
	if err != nil {
		return nil, err
	}
	all, err := devices.List(ctx, c, deviceFilters)
	if err != nil {
		return nil, err
	}
	inv := &inventory{
		hosts: inScope, places: map[string]place{}, total: map[hostProfile]int{}, free: map[hostProfile]int{},
		held: map[string][]*cloudstack.GpuDevice{},
	}
	for _, device := range all {
		if device.Managedstate != "Managed" || device.State == "Error" || device.Gpudevicetype == "VGPUOnly" {
			continue
		}
		key := hostProfile{device.Hostid, device.Vgpuprofileid}
		inv.total[key]++
		if device.State == "Free" {
			inv.free[key]++
		} else {
			inv.held[device.Virtualmachineid] = append(inv.held[device.Virtualmachineid], device)
		}
	}
	for _, kind := range []api.Kind{kinds.Zone, kinds.Pod, kinds.Cluster} {
		found, err := api.ListerOf[place](kind).ListOnce(ctx, c, nil)
		if err != nil {
			return nil, err
		}
		for _, row := range found {
			inv.places[row.ID] = *row
		}
	}
	return inv, nil
}

// hostsOf returns the hosts that have devices of a pool, by name. A pool without a zone stands for every zone.
func (inv *inventory) hostsOf(p pool) []Host {
	disabled := func(id string) bool { return inv.places[id].State == "Disabled" }
	var found []Host
	for _, host := range inv.hosts {
		key := hostProfile{host.Id, p.profileID}
		if inv.total[key] == 0 || p.zoneID != "" && p.zoneID != host.Zoneid {
			continue
		}
		counted := Host{
			ID: host.Id, Name: host.Name, ClusterID: host.Clusterid, ZoneID: host.Zoneid,
			Total: inv.total[key], Free: inv.free[key],
			Available: host.State == "Up" && host.Resourcestate == "Enabled" &&
				!disabled(host.Clusterid) && !disabled(host.Podid) && !disabled(host.Zoneid),
		}
		if !counted.Available {
			counted.Total, counted.Free = counted.Total-counted.Free, 0
		}
		found = append(found, counted)
	}
	slices.SortFunc(found, func(a, b Host) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return found
}
