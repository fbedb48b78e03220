package compute

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// dropped returns the arguments that were sent and that the instance does not have. The server ignores several without
// a word, depending on its release, the hypervisor, the template and the network.
func dropped(wanted tf.Config, vm *instance, sent func(keys ...string) bool) []string {
	text := func(key, actual string) bool {
		return !wanted.Given(key) || strings.EqualFold(strings.TrimSpace(wanted.String(key)), strings.TrimSpace(actual))
	}
	main := defaultNIC(vm)
	kept := map[string]bool{
		"name": text("name", vm.Name), "display_name": text("display_name", vm.Displayname),
		"group": text("group", vm.Group), "userdata_id": text("userdata_id", vm.Userdataid),
		"network_id":        text("network_id", main.Networkid),
		"ip_address":        !wanted.Given("ip_address") || cleanIP(wanted.String("ip_address")) == main.Ipaddress,
		"delete_protection": !wanted.Bool("delete_protection") || vm.Deleteprotection,
		"uefi":              !wanted.Bool("uefi") || vm.Details[detailUEFI] != "",
	}
	for i, dim := range dimensions {
		kept[dim.argument] = !wanted.Given(dim.argument) || wanted.Int(dim.argument) == instanceSize(vm)[i]
	}
	for _, key := range keyPairArguments {
		kept[key] = !wanted.Given(key) || sameNames(expandKeyPairs(wanted), tf.SplitList(vm.Keypairs))
	}
	for _, kind := range []groupKind{affinityGroups, securityGroups} {
		for _, key := range []string{kind.ids, kind.names} {
			kept[key] = !wanted.Given(key) || !slices.ContainsFunc(wanted.Strings(key), func(written string) bool {
				return !slices.ContainsFunc(kind.of(vm), func(g lookup.Ref) bool { return g.Is(written) })
			})
		}
	}
	details := withoutSize(wanted.StringMap("details"))
	shown := flattenDetails(details, vm)
	for key, value := range details {
		actual, has := shown[key]
		kept["details."+key] = has && actual == value
	}
	for i, block := range wanted.Items("network_interface") {
		for _, key := range droppedFromNIC(block, nicIn(vm, block.String("network_id"))) {
			kept[fmt.Sprintf("network_interface.%d.%s", i, key)] = false
		}
	}
	maps.DeleteFunc(kept, func(path string, isKept bool) bool { return isKept || !sent(path) })
	return slices.Sorted(maps.Keys(kept))
}

// droppedFromNIC returns the arguments of a cloudstack_nic or a network_interface that the NIC does not have.
func droppedFromNIC(wanted tf.Config, n cloudstack.Nic) (keys []string) {
	actual := flattenInterface(n)
	for key, clean := range interfaceSpellings {
		if wanted.Given(key) && clean(wanted.String(key)) != clean(fmt.Sprint(actual[key])) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// notKept returns the error for arguments that the server has dropped, or nil if there are none.
func notKept(vm *instance, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return fmt.Errorf("the server accepted the request but did not keep %s. Its release, the hypervisor (%s), the "+
		"template or the network of instance %q does not support that, or an operator hides it from this account. "+
		"Remove it from the configuration", strings.Join(paths, " and "), vm.Hypervisor, vm.Name)
}

func (u *update) checkKept(ctx context.Context) error {
	now, err := liveInstance(ctx, u.c, u.vm.Id, u.vm.Projectid)
	if err != nil {
		return err
	}
	return notKept(now, dropped(u.wanted, now, u.has))
}
