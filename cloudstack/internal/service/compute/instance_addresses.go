package compute

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// addressArguments are those that can change an instance's IPv4 addresses or its default NIC in place.
var addressArguments = []string{"network_id", "ip_address", "network_interface"}

// leavesNetwork reports whether network_id changes to a network in which the instance has no NIC.
func leavesNetwork(d *schema.ResourceDiff) bool {
	old, wanted := tf.Old(d), tf.ConfigOf(d).String("network_id")
	for i := range tf.Get[int](old, "nic.#") {
		if tf.Get[string](old, fmt.Sprintf("nic.%d.network_id", i)) == wanted {
			return false
		}
	}
	return tf.Changing(d, "network_id")
}

// replacesNICs reports whether the plan changes the NICs in a way that takes a new instance.
func replacesNICs(d *schema.ResourceDiff) bool {
	keys := []string{"network_interface.#"}
	for i := range tf.Get[int](d, "network_interface.#") {
		for _, key := range []string{"network_id", "ip6_address", "mac_address"} {
			keys = append(keys, fmt.Sprintf("network_interface.%d.%s", i, key))
		}
	}
	resized := d.HasChange(keys[0]) || !d.NewValueKnown(keys[0])
	return leavesNetwork(d) || resized && tf.Changing(d, keys[0]) || tf.Changing(d, keys[1:]...)
}

func planAddresses(d *schema.ResourceDiff) error {
	switch {
	case leavesNetwork(d):
		return d.ForceNew("network_id")
	case !tf.Changing(d, addressArguments...):
		return nil
	}
	config := tf.ConfigOf(d)
	failures := []error{d.SetNewComputed("nic"), d.SetNew("fixed_address", asksForAddress(config))}
	if !config.Given("ip_address") && tf.Changing(d, "network_id", "network_interface.0.ip_address") {
		failures = append(failures, d.SetNewComputed("ip_address"))
	}
	return errors.Join(failures...)
}

// An addressMove gives a NIC another IPv4 address, which is "" while a plan does not know it.
type addressMove struct {
	nic cloudstack.Nic
	to  string
}

func (ch change) addressMoves() (moves []addressMove) {
	wanted := map[string]string{}
	for i, block := range ch.wanted.Items("network_interface") {
		if ch.has(fmt.Sprintf("network_interface.%d.ip_address", i)) && block.Given("ip_address") {
			wanted[block.String("network_id")] = block.String("ip_address")
		}
	}
	if ch.has("ip_address") && tf.ConfigOf(ch.d).Given("ip_address") {
		wanted[cmp.Or(ch.wanted.String("network_id"), defaultNIC(ch.vm).Networkid)] = ch.wanted.String("ip_address")
	}
	for _, n := range ch.vm.Nic {
		if to, given := wanted[n.Networkid]; given && cleanIP(to) != n.Ipaddress {
			moves = append(moves, addressMove{n, cleanIP(to)})
		}
	}
	return moves
}

func (ch change) checkAddresses() error {
	for _, move := range ch.addressMoves() {
		if move.nic.Ipaddress == "" {
			return fmt.Errorf("ip_address is set, but network %q gives its instances no IPv4 addresses. Remove it",
				move.nic.Networkname)
		}
	}
	return nil
}

func (u *update) writeAddresses(ctx context.Context) error {
	for _, move := range u.addressMoves() {
		if err := u.moveAddress(ctx, move.nic, move.to); err != nil {
			return err
		}
	}
	return nil
}

// moveAddress gives a NIC of a stopped instance that address, or for "" one that the server chooses.
func (r *rollback) moveAddress(ctx context.Context, n cloudstack.Nic, to string) error {
	move := func(ctx context.Context, to string) error {
		p := api.SDK.Nic.NewUpdateVmNicIpParams(n.Id)
		tf.SetGiven(p.SetIpaddress, to)
		_, err := r.job(ctx, api.Build(api.SDK.Nic.UpdateVmNicIp, p))
		return err
	}
	r.undo = append(r.undo, func(ctx context.Context) error {
		now, err := r.current(ctx)
		if err != nil || nicIn(now, n.Networkid).Ipaddress == n.Ipaddress {
			return err
		}
		return move(ctx, n.Ipaddress)
	})
	return move(ctx, to)
}

func (u *update) writeDefaultNIC(ctx context.Context) error {
	n := nicIn(u.vm, u.wanted.String("network_id"))
	if !u.has("network_id") || n.Isdefault {
		return nil
	}
	if n.Id == "" {
		return fmt.Errorf("instance %q no longer has a NIC in the network of network_id. Plan again", u.vm.Name)
	}
	p := api.SDK.VirtualMachine.NewUpdateDefaultNicForVirtualMachineParams(n.Id, u.vm.Id)
	_, err := u.job(ctx, api.Build(api.SDK.VirtualMachine.UpdateDefaultNicForVirtualMachine, p))
	return err
}
