package address

import (
	"context"
	"errors"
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
		Description: "Maps a public IP address one to one to an instance. To let traffic in, you also need a " +
			"`cloudstack_firewall`, or in a VPC a rule in the tier's ACL.\n\n" +
			"CloudStack deletes the firewall rules of an address when its static NAT is removed. The provider then " +
			"creates those rules again, even if you press Ctrl-C in between.",
		Schema: tf.Merge(onAddressSchema(), tf.ProjectSchema(), tf.Schema{
			"virtual_machine_id": rulelist.ParentSchema("instance", "cloudstack_instance"),
			"vm_guest_ip": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: validIPv4,
				Description: "The instance's IP address that gets the traffic. If you leave it out, the instance's " +
					"main address in the network is used.",
			},
		}),
		Needs: []tf.Need{
			tf.ProjectNeed,
			{Path: "ip_address_id", Kind: kinds.PublicAddress, Ownership: tf.SameOwner, Check: checkMappable},
			{Path: "virtual_machine_id", Kind: kinds.Instance},
		},
		Create: createStaticNAT, Read: readStaticNAT, Delete: deleteStaticNAT, Import: tf.Import(kinds.PublicAddress),
		Timeout: defaultTimeout,
		List:    staticNATListing,
	}.Build()
}

func checkMappable(ctx context.Context, m *tf.Meta, _ tf.Config, id string, _ api.Params) error {
	_, err := mappableAddress(ctx, m, id)
	return err
}

func mappableAddress(ctx context.Context, m *tf.Meta, id string) (*cloudstack.PublicIpAddress, error) {
	ip, err := addresses.Get(ctx, m.Client, id)
	if err == nil && ip.Issourcenat {
		return nil, fmt.Errorf("%s is the source NAT address, which CloudStack cannot map to an instance. Use another "+
			"cloudstack_ipaddress, and make it depend on an instance so that it is not the network's first",
			ip.Ipaddress)
	}
	return ip, err
}

func createStaticNAT(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	id, instanceID := tf.Get[string](d, "ip_address_id"), tf.Get[string](d, "virtual_machine_id")
	unlock, err := rulelist.Lock(ctx, m, id)
	if err != nil {
		return err
	}
	defer unlock()
	ip, err := mappableAddress(ctx, m, id)
	if err != nil {
		return fmt.Errorf("ip_address_id: %w", err)
	}
	request, err := expandStaticNAT(ctx, d, m, ip)
	if err != nil {
		return err
	}
	for resent := 0; ; resent++ {
		err = rulelist.RouterOf(m.Client, ip).Write(ctx, func() error { return m.Client.Exec(ctx, request) })
		// The command is synchronous, so only the address can tell whether this try or an earlier one ran.
		unmapped := false
		if api.OutcomeUnknown(err) || err != nil && resent > 0 {
			err = api.Finish(ctx, func(ctx context.Context) error {
				ip, unread := addresses.Get(ctx, m.Client, id)
				if unread == nil && ip.Virtualmachineid == instanceID {
					return nil
				}
				unmapped = unread == nil && !ip.Isstaticnat
				return err
			})
		}
		if err == nil {
			d.SetId(id)
		}
		if !unmapped || !m.Client.MayResend(ctx, err, resent) {
			return err
		}
	}
}

func expandStaticNAT(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, ip *cloudstack.PublicIpAddress,
) (api.Request, error) {
	if _, err := m.Owner(ctx, d); err != nil {
		return api.Request{}, err
	}
	if ip.Isstaticnat {
		return api.Request{}, fmt.Errorf("%s is already mapped to the instance %s. Remove that mapping, or import it, "+
			"with this resource's name for NAME:\n\n  terraform import cloudstack_static_nat.NAME %s",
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
	request := api.Build(api.SDK.NAT.DisableStaticNat, api.SDK.NAT.NewDisableStaticNatParams(ip.Id))
	err = rulelist.RouterOf(m.Client, ip).Write(ctx, func() error {
		return api.FinishOrUndo(ctx, func(ctx context.Context) error { return m.Client.Exec(ctx, request) }, nil)
	})
	// The server deletes the rules first, so they can be missing after a failure too.
	restore := func(ctx context.Context) error { return restoreFirewall(ctx, firewall, before) }
	if lost := api.Finish(ctx, restore); lost != nil {
		return tf.SideLoss(errors.Join(err, fmt.Errorf("CloudStack deletes the firewall rules of %s together with "+
			"its static NAT, and they could not all be created again:\n%w\n\nApply again to restore the rules that "+
			"Terraform manages. Create the others by hand", ip.Ipaddress, lost)))
	}
	return err
}

// restoreFirewall creates those of the rules again that no longer exist. Its error names each rule that is missing.
func restoreFirewall(
	ctx context.Context, firewall rulelist.Remote[firewallRule], before []rules.Existing[firewallRule],
) error {
	if len(before) == 0 {
		return nil
	}
	left, err := firewall.List(ctx)
	failures := []error{err}
	var kept []firewallRule
	for _, e := range rules.Staying(left) {
		kept = append(kept, e.Rule)
	}
	for _, lost := range rules.Match(kept, rules.Staying(before), firewallRule.String).Stale {
		if _, err := firewall.Create(ctx, lost.Rule); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", lost.Rule, err))
		}
	}
	return errors.Join(failures...)
}
