package infrastructure

import (
	"cmp"
	"context"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/systemvm"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// StorageRange is the cloudstack_storage_network_ip_range resource.
func StorageRange() *schema.Resource {
	return tf.Resource{
		Description: "Addresses with which the secondary storage VM of a pod reaches its storage. Only root admins " +
			"may manage them.\n\nCloudStack changes or deletes a range only while it is not in use. So the provider " +
			"first destroys a secondary storage VM that uses it, and CloudStack makes a new one. New ends replace " +
			"the range, because CloudStack would go on handing out the old addresses. Removing `vlan` does so too.",
		Kind: kinds.StorageIPRange, NamedBy: []string{"start_ip"}, Needs: []tf.Need{podNeed}, Timeout: timeout,
		Schema: tf.Schema{
			"pod_id":   parentID("cloudstack_pod", "ID of the pod."),
			"gateway":  tf.ForceNew(tf.Required(ipv4("Gateway of the storage subnet."))),
			"netmask":  tf.Required(netmask("Netmask of the storage subnet.")),
			"start_ip": tf.ForceNew(tf.Required(ipv4("First address of the range."))),
			"end_ip": tf.ForceNew(tf.OrComputed(ipv4("Last address. If you leave this out, a new range has " +
				"one address."))),
			"vlan": {
				Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.Between(1, 4094),
				Description: "VLAN of the storage subnet. Without it, the traffic is not tagged.",
			},
			"network_id": tf.ComputedText("ID of the zone's storage network."),
		},
		Create: createStorageRange, Read: readStorageRange, Update: updateStorageRange, Delete: deleteStorageRange,
		Import: tf.Import(kinds.StorageIPRange), Plan: planStorageRange,
		PlanDelete: func(ctx context.Context, state tf.Config, m *tf.Meta) { warnOfStorageVM(ctx, state, m.Client) },
	}.Build()
}

func planStorageRange(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if d.Id() != "" && !tf.Changing(d, "gateway", "netmask", "start_ip", "end_ip", "vlan") {
		return nil
	}
	config := tf.ConfigOf(d)
	if err := spanOf(config.String).check(); err != nil || d.Id() == "" {
		return err
	}
	if tf.Changing(d, "vlan") && !config.Given("vlan") {
		return d.ForceNew("vlan")
	}
	if m.Client.Configured() && !tf.Changing(d, "gateway", "start_ip", "end_ip") {
		warnOfStorageVM(ctx, tf.StateOf(d), m.Client)
	}
	return nil
}

func isStorageVM(vm *systemvm.VM) bool { return vm.Type == systemvm.SecondaryStorage }

func warnOfStorageVM(ctx context.Context, state tf.Config, c *api.Client) {
	warnOfSystemVMs(ctx, c, api.Params{"podid": state.String("pod_id")}, isStorageVM)
}

// warnOfSystemVMs names the system VMs that an apply may have to destroy. A failed search gives no warning.
func warnOfSystemVMs(ctx context.Context, c *api.Client, filters api.Params, chosen func(*systemvm.VM) bool) {
	vms, _ := systemvm.List(ctx, c, filters)
	var names []string
	for _, vm := range vms {
		if chosen(vm) {
			names = append(names, vm.Name)
		}
	}
	if len(names) > 0 {
		tf.Warn(ctx, "System VMs that use the range will be destroyed", "This concerns %s. They hold no data, and "+
			"CloudStack makes new ones if the zone still has room. Open consoles and downloads are interrupted.",
			tf.Enumerate(names))
	}
}

func createStorageRange(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	podID, start := tf.Get[string](d, "pod_id"), tf.Get[string](d, "start_ip")
	p := api.SDK.Network.NewCreateStorageNetworkIpRangeParams(tf.Get[string](d, "gateway"),
		tf.Get[string](d, "netmask"), podID, start)
	p.SetEndip(cmp.Or(tf.Get[string](d, "end_ip"), start))
	tf.SetGiven(p.SetVlan, tf.Get[int](d, "vlan"))
	_, err := tf.Create(ctx, d, m, api.Creation[cloudstack.StorageNetworkIpRange]{
		Kind: storageRanges, Request: api.Build(api.SDK.Network.CreateStorageNetworkIpRange, p), Name: start,
		Async: true,
	})
	return err
}

func readStorageRange(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	r, err := storageRanges.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Values{
		"pod_id": r.Podid, "gateway": r.Gateway, "netmask": r.Netmask, "start_ip": r.Startip, "end_ip": r.Endip,
		"vlan": r.Vlan, "network_id": r.Networkid,
	})
}

func updateStorageRange(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Network.NewUpdateStorageNetworkIpRangeParams(d.Id())
	p.SetNetmask(tf.Get[string](d, "netmask"))
	tf.SetGiven(p.SetVlan, tf.Get[int](d, "vlan"))
	return whileUnused(ctx, d, m.Client, api.Build(api.SDK.Network.UpdateStorageNetworkIpRange, p))
}

func deleteStorageRange(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Network.NewDeleteStorageNetworkIpRangeParams(d.Id())
	return whileUnused(ctx, d, m.Client, api.Build(api.SDK.Network.DeleteStorageNetworkIpRange, p))
}

// whileUnused sends a request for a storage range. Only the server's refusal tells whether a system VM uses the range.
func whileUnused(ctx context.Context, d *schema.ResourceData, c *api.Client, request api.Request) error {
	send := func() error { return c.Exec(ctx, request) }
	err := send()
	if !api.Refused(err, 0, "is still in use") {
		return err
	}
	return systemvm.Without(ctx, c, api.Params{"podid": tf.Get[string](d, "pod_id")}, isStorageVM, send)
}
