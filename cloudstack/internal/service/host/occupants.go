package host

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var (
	instances = api.ListerOf[machine](kinds.Instance.With(api.EveryOwner()).With(api.Params{"details": "servoff"}))
	routers   = api.ListerOf[machine](kinds.Router.With(api.EveryOwner()))
	systemVMs = api.ListerOf[machine](kinds.SystemVM)
	volumes   = api.ListerOf[volume](kinds.Volume.With(api.EveryOwner()))
)

// An item is the part of any row that names it in a message.
type item struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Account string `json:"account"`
	Project string `json:"project"`
}

func (i item) String() string {
	switch {
	case i.Project != "":
		return fmt.Sprintf("%q of project %s", i.Name, i.Project)
	case i.Account != "":
		return fmt.Sprintf("%q of account %s", i.Name, i.Account)
	}
	return fmt.Sprintf("%q", i.Name)
}

func describe[T fmt.Stringer](items []T) string {
	return tf.EnumerateBy(items, T.String)
}

// A machine is an instance, a virtual router or a system VM.
type machine struct {
	item
	State           string `json:"state"`
	DomainID        string `json:"domainid"`
	HighlyAvailable bool   `json:"haenable"`
	VGPUProfileID   string `json:"vgpuprofileid"`
	// VGPU is the GPU of an offering from before CloudStack had profiles.
	VGPU string `json:"vgpu"`
}

func (m *machine) hasGPU() bool { return m.VGPUProfileID != "" || m.VGPU != "" }

// active reports whether the machine occupies a host. A list by host also has those that only ran there last.
func (m *machine) active() bool {
	return !slices.Contains([]string{"Stopped", "Destroyed", "Expunging", "Error"}, m.State)
}

// activeIn returns the instances that occupy a zone, a pod, a cluster or a host.
func activeIn(ctx context.Context, c *api.Client, place api.Params) ([]*machine, error) {
	found, err := instances.ListWithHidden(ctx, c, place)
	return slices.DeleteFunc(found, func(m *machine) bool { return !m.active() }), err
}

type machines struct{ instances, routers, system []*machine }

// ofUsers returns the machines whose loss a tenant would notice.
func (m machines) ofUsers() []*machine { return slices.Concat(m.instances, m.routers) }

func (m machines) all() []*machine { return slices.Concat(m.ofUsers(), m.system) }

// machinesOn returns what runs on a host.
func machinesOn(ctx context.Context, c *api.Client, hostID string) (found machines, err error) {
	for lister, into := range map[*api.Lister[machine]]*[]*machine{
		&instances: &found.instances, &routers: &found.routers, &systemVMs: &found.system,
	} {
		rows, err := lister.ListWithHidden(ctx, c, api.Params{"hostid": hostID})
		if err != nil {
			return machines{}, fmt.Errorf("checking what runs on the host: %w", err)
		}
		*into = slices.DeleteFunc(rows, func(m *machine) bool { return !m.active() })
	}
	return found, nil
}

type volume struct {
	item
	Type      string `json:"type"`
	State     string `json:"state"`
	MachineID string `json:"virtualmachineid"`
	Machine   string `json:"vmname"`
	// MachineState is the state of the machine that the volume is attached to.
	MachineState string `json:"vmstate"`
}

func (v *volume) String() string {
	if v.Machine == "" {
		return v.item.String()
	}
	return fmt.Sprintf("%s (on %q)", v.item, v.Machine)
}

// contents is what a pool holds.
type contents struct {
	// ofUsers are the volumes of tenants, and ofRouters those of their virtual routers.
	ofUsers, ofRouters []*volume
}

func (c contents) needed() []*volume { return slices.Concat(c.ofUsers, c.ofRouters) }

func contentsOf(ctx context.Context, c *api.Client, poolID string) (found contents, err error) {
	inPool := api.Params{"storageid": poolID}
	var all []*volume
	var system []*machine
	if found.ofUsers, err = volumes.ListWithHidden(ctx, c, inPool); err == nil {
		all, err = volumes.List(ctx, c, inPool.With(api.Params{"listsystemvms": "true"}))
	}
	if err == nil {
		system, err = systemVMs.List(ctx, c, inPool)
	}
	if err != nil {
		return contents{}, fmt.Errorf("checking what the storage pool holds: %w", err)
	}
	known := map[string]bool{}
	for _, v := range found.ofUsers {
		known[v.ID] = true
	}
	for _, m := range system {
		known[m.ID] = true
	}
	erased := func(v *volume) bool { return v.State == "Expunging" || v.State == "Expunged" }
	found.ofRouters = slices.DeleteFunc(all, func(v *volume) bool {
		return known[v.ID] || known[v.MachineID] || erased(v) || v.State == "Destroy"
	})
	found.ofUsers = slices.DeleteFunc(found.ofUsers, erased)
	return found, nil
}

// awaitDeparture waits while this apply may still remove what is in the way of a delete. No reference puts an instance
// before its host or its pool. The caller looks again afterwards.
func awaitDeparture(ctx context.Context, m *tf.Meta, what string, count func() (int, error)) error {
	_, err := m.AwaitOthers(ctx, what+" to go", func() (bool, error) {
		left, err := count()
		return left == 0, err
	})
	return err
}
