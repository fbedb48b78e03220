// Package systemvm takes a zone's console proxy and secondary storage VM out of the way of a delete. They hold no data,
// and the server makes new ones within a minute wherever an enabled zone still has room.
package systemvm

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
)

// A VM is a row of listSystemVms.
type VM struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Type     string `json:"systemvmtype"`
	State    string `json:"state"`
	Agent    string `json:"agentstate"`
	PublicIP string `json:"publicip"`
}

// SecondaryStorage is the type of the VM that downloads templates.
const SecondaryStorage = "secondarystoragevm"

var vms = api.ListerOf[VM](kinds.SystemVM)

// List returns the system VMs that match filters such as zoneid, podid, hostid and storageid.
func List(ctx context.Context, c *api.Client, filters api.Params) ([]*VM, error) {
	return vms.List(ctx, c, filters)
}

// Destroy destroys the system VMs that match the filters and, unless it is nil, the test. It first lets those finish
// that are starting or stopping.
func Destroy(ctx context.Context, c *api.Client, filters api.Params, chosen func(*VM) bool) error {
	unlock, err := c.Lock(ctx, "system VMs")
	if err != nil {
		return err
	}
	defer unlock()
	var found []*VM
	err = api.Poll(ctx, "the system VMs to finish starting or stopping", func() (bool, error) {
		found, err = List(ctx, c, filters)
		found = slices.DeleteFunc(found, func(vm *VM) bool { return chosen != nil && !chosen(vm) })
		return !slices.ContainsFunc(found, func(vm *VM) bool {
			return slices.Contains([]string{"Starting", "Stopping", "Migrating"}, vm.State)
		}), err
	})
	if err != nil {
		return err
	}
	for _, vm := range found {
		if err := vms.Delete(ctx, c, vm.ID, "", api.Command("destroySystemVm", api.Params{"id": vm.ID})); err != nil {
			return fmt.Errorf("destroying the system VM %s: %w", vm.Name, err)
		}
	}
	return nil
}

// Without destroys the system VMs as [Destroy] does, and then runs a step that they would block. If the step fails
// because the server has made new ones meanwhile, it does both again.
func Without(ctx context.Context, c *api.Client, filters api.Params, chosen func(*VM) bool, step func() error) error {
	const attempts = 3
	for attempt := 1; ; attempt++ {
		if err := Destroy(ctx, c, filters, chosen); err != nil {
			return err
		}
		err := step()
		if !api.Refused(err, 0) || attempt == attempts {
			return err
		}
		again, _ := List(ctx, c, filters)
		if !slices.ContainsFunc(again, func(vm *VM) bool { return chosen == nil || chosen(vm) }) {
			return err
		}
	}
}
