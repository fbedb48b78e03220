package address

import (
	"context"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// StaticNAT is the resource cloudstack_static_nat.
func StaticNAT() *schema.Resource {
	return tf.Resource{
		Description: "Maps a public IP address one to one to an instance. Traffic still needs a `cloudstack_firewall`, or in a VPC the tier's ACL. " +
			"CloudStack deletes an address's firewall rules when its static NAT ends, so the provider puts them back.",
		Schema: tf.Merge(onAddressSchema(), tf.ProjectSchema(), tf.Schema{
			"virtual_machine_id": rulelist.ParentSchema("instance", "cloudstack_instance"),
			"vm_guest_ip": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: validIPv4,
				Description: "The instance's address to map to. Defaults to its main address in the network.",
			},
		}),
		Create: createStaticNAT, Read: readStaticNAT, Delete: deleteStaticNAT, Import: tf.Import(kinds.PublicAddress), Timeout: defaultTimeout,
	}.Build()
}

func createStaticNAT(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	id, instanceID := tf.Get[string](d, "ip_address_id"), tf.Get[string](d, "virtual_machine_id")
	unlock, err := rulelist.Lock(ctx, m, id)
	if err != nil {
		return err
	}
	defer unlock()
	ip, err := addresses.Get(ctx, m.Client, id)
	if err != nil {
		return err
	}
	request, err := expandStaticNAT(ctx, d, m, ip)
	if err != nil {
		return err
	}
	// The command is synchronous, but Start is what Ctrl-C does not cut short.
	_, err = m.Client.RunJob(ctx, request)
	if api.OutcomeUnknown(err) {
		if ip, unread := addresses.Get(context.WithoutCancel(ctx), m.Client, id); unread == nil && ip.Virtualmachineid == instanceID {
			err = nil
		}
	}
	if err == nil {
		d.SetId(id)
	}
	return err
}

func expandStaticNAT(ctx context.Context, d *schema.ResourceData, m *tf.Meta, ip *cloudstack.PublicIpAddress) (api.Request, error) {
	switch err := tf.CheckInheritedProject(d, projectOf(ip), "ip_address_id"); {
	case err != nil:
		return api.Request{}, err
	case ip.Issourcenat:
		return api.Request{}, fmt.Errorf("ip_address_id names %s, the source NAT address, which CloudStack cannot map to an instance. "+
			"Use another cloudstack_ipaddress, and make it depend on an instance so that it is not the network's first", ip.Ipaddress)
	case ip.Isstaticnat:
		return api.Request{}, fmt.Errorf("%s is mapped to the instance %s already. Import that mapping with the ID %s, or end it",
			ip.Ipaddress, ip.Virtualmachineid, ip.Id)
	}
	instanceID, guestIP := tf.Get[string](d, "virtual_machine_id"), tf.Get[string](d, "vm_guest_ip")
	p := api.SDK.NAT.NewEnableStaticNatParams(ip.Id, instanceID)
	networkID, err := networkTo(ctx, m, ip, instanceID, guestIP)
	tf.SetGiven(p.SetVmguestip, guestIP)
	tf.SetGiven(p.SetNetworkid, networkID)
	return api.Build(api.SDK.NAT.EnableStaticNat, p), err
}

func mappedAddress(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (*cloudstack.PublicIpAddress, error) {
	ip, err := heldAddress(ctx, d, m, d.Id())
	if err == nil && !ip.Isstaticnat {
		return nil, fmt.Errorf("%s has no static NAT: %w", ip.Ipaddress, tf.ErrGone)
	}
	return ip, err
}

func readStaticNAT(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	ip, err := mappedAddress(ctx, d, m)
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(flattenHolder(ip), tf.FlattenReference(d, "project", projectOf(ip)), tf.Values{
		"ip_address_id": ip.Id, "virtual_machine_id": ip.Virtualmachineid, "vm_guest_ip": ip.Vmipaddress,
	}))
}

func deleteStaticNAT(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	unlock, err := rulelist.Lock(ctx, m, d.Id())
	if err != nil {
		return err
	}
	defer unlock()
	ip, err := mappedAddress(ctx, d, m)
	if err != nil || ip.Virtualmachineid != tf.Get[string](d, "virtual_machine_id") {
		return err // A mapping to another instance is not the one that the plan showed.
	}
	firewall := ingressOf(m, ip)
	before, err := firewall.List(ctx)
	if err != nil {
		return err
	}
	_, err = m.Client.RunJob(ctx, api.Build(api.SDK.NAT.DisableStaticNat, api.SDK.NAT.NewDisableStaticNatParams(ip.Id)))
	if err != nil && !api.Refused(err, api.CodeInvalid, "not associated with any vm") {
		return err
	}
	if err := restoreFirewall(ctx, firewall, before); err != nil {
		tf.Warn(ctx, "Firewall rules were lost with the static NAT",
			"CloudStack deleted the firewall rules of %s, and putting them back failed: %s. Apply again to restore those that Terraform manages.",
			ip.Ipaddress, err)
	}
	return nil
}

// restoreFirewall makes those of the rules again that no longer exist.
func restoreFirewall(ctx context.Context, firewall rulelist.Remote[firewallRule], before []rules.Existing[firewallRule]) error {
	if len(before) == 0 {
		return nil
	}
	left, err := firewall.List(ctx)
	if err != nil {
		return err
	}
	left = rules.Staying(left)
	kept := make([]firewallRule, len(left))
	for i, e := range left {
		kept[i] = e.Rule
	}
	for _, lost := range rules.Match(kept, rules.Staying(before), firewallRule.String).Stale {
		if _, err := firewall.Create(ctx, lost.Rule); err != nil {
			return err
		}
	}
	return nil
}
