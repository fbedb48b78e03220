package capacity

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A pool is the devices of one profile in one zone.
type pool struct{ zoneID, profileID string }

// A balance is what a plan takes from a pool and gives back to it.
type balance struct {
	// gpus names the profile.
	gpus GPUs
	// asked counts the instances to start by the GPUs that each needs.
	asked map[int]int
	// freed counts devices by the ID of their host. freedElsewhere counts those whose hosts are not known.
	freed          map[string]int
	freedElsewhere int
}

// deviceShortages is silent if the caller may not count devices, or if the plan itself changes which ones exist.
func (l *ledger) deviceShortages(ctx context.Context, m *tf.Meta, changes map[string]*entry) map[string]shortage {
	if len(m.PlannedChanges(kinds.GPUDevice.Resource, "cloudstack_gpu_discovery")) > 0 {
		return nil
	}
	inv := l.inventory.get(struct{}{}, func() *inventory {
		found, _ := readInventory(ctx, m.Client, nil, nil)
		return found
	})
	if inv == nil {
		return nil
	}
	found := map[string]shortage{}
	for p, b := range inv.balances(changes) {
		if summary, detail := b.shortage(inv.hostsOf(p)); summary != "" && p.zoneID != "" {
			subject := fmt.Sprintf("profile %q (%s) in zone %q", b.gpus.Profile, b.gpus.Card, inv.places[p.zoneID].Name)
			found["the free GPUs of "+subject] = shortage{summary, fmt.Sprintf("This concerns %s. %s\n\n"+
				"Unless GPUs become free before the apply, some instances will fail to start. Ask for fewer, choose "+
				"another offering, or free some. By default a stopped instance keeps its GPUs.", subject, detail)}
		}
	}
	return found
}

func (inv *inventory) balances(changes map[string]*entry) map[pool]*balance {
	var balances cache[pool, *balance]
	of := func(zoneID, profileID string) *balance {
		return balances.get(pool{zoneID, profileID}, func() *balance {
			return &balance{asked: map[int]int{}, freed: map[string]int{}}
		})
	}
	for id, e := range changes {
		asked, freed := e.netGroups()
		for _, group := range asked {
			b := of(e.after.zoneID, group.gpus.ProfileID)
			b.gpus = group.gpus
			b.asked[group.gpus.Count] += group.instances
		}
		// An instance keeps its devices until it is destroyed or starts again.
		if len(freed) == 0 || !e.deleted && e.after != nil && e.after.stopped {
			continue
		}
		for _, device := range inv.held[id] {
			of(e.before.zoneID, device.Vgpuprofileid).freed[device.Hostid]++
		}
		if len(inv.held[id]) == 0 && !e.before.stopped {
			for _, group := range freed {
				of(e.before.zoneID, group.gpus.ProfileID).freedElsewhere += group.instances * group.gpus.Count
			}
		}
	}
	return balances
}

// netGroups returns the instances that need devices, and those that no longer need theirs. Instances that run with the
// same GPUs before and after are in neither.
func (e *entry) netGroups() (asked, freed []gpuGroup) {
	if e.before != nil {
		freed = slices.Clone(e.before.groups)
	}
	if e.after == nil || e.after.stopped {
		return nil, freed
	}
	asked = slices.Clone(e.after.groups)
	for i := range asked {
		for j := range freed {
			if asked[i].gpus == freed[j].gpus && !e.before.stopped && e.before.zoneID == e.after.zoneID {
				kept := min(asked[i].instances, freed[j].instances)
				asked[i].instances -= kept
				freed[j].instances -= kept
			}
		}
	}
	empty := func(group gpuGroup) bool { return group.instances == 0 }
	return slices.DeleteFunc(asked, empty), slices.DeleteFunc(freed, empty)
}

// shortage returns "" unless the instances cannot fit, however they are placed.
func (b *balance) shortage(hosts []Host) (summary, detail string) {
	asked, free, freed := 0, 0, b.freedElsewhere
	for gpus, instances := range b.asked {
		asked += gpus * instances
	}
	for _, host := range hosts {
		if host.Available {
			free, freed = free+host.Free, freed+b.freed[host.ID]
		}
	}
	detail = fmt.Sprintf("The zone has %d free now, and the plan frees %d more.", free, freed)
	if asked > free+freed {
		verb := "are"
		if free+freed == 1 {
			verb = "is"
		}
		return fmt.Sprintf("The plan asks for %s of profile %q, and %d %s free",
			countGPUs(asked), b.gpus.Profile, free+freed, verb), detail
	}
	instances := 0
	for _, gpus := range slices.Backward(slices.Sorted(maps.Keys(b.asked))) {
		instances += b.asked[gpus]
		room := (b.freedElsewhere + gpus - 1) / gpus
		for _, host := range hosts {
			host.Free += b.freed[host.ID]
			room += host.Fit(gpus)
		}
		if instances > room {
			return fmt.Sprintf("The plan asks for %s of profile %q on one host for %d of its instances, "+
					"and there is room for %d", countGPUs(gpus), b.gpus.Profile, instances, room),
				detail + " They are spread over several hosts, and all GPUs of an instance must be on one."
		}
	}
	return "", ""
}
