package vpn

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/ipv4"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// RemoteAccess is the cloudstack_remote_access_vpn resource.
func RemoteAccess() *schema.Resource {
	return tf.Resource{
		Description: "An L2TP/IPsec server on the router of an isolated network or a VPC, through which single " +
			"computers reach the instances. Every `cloudstack_vpn_user` of the same owner can log in.\n\n" +
			"This resource opens no firewall. On an isolated network, add a `cloudstack_firewall` that allows the " +
			"UDP ports 500, 1701 and 4500. In a VPC, the ACL lists of the tiers must allow `ip_range`.",
		Schema: tf.Merge(tf.ProjectSchema(), tf.Schema{
			"ip_address_id": rulelist.ParentSchema("source NAT address of the network or the VPC",
				"cloudstack_ipaddress, or the source_nat_ip_id of a cloudstack_network"),
			"ip_range": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
				ValidateDiagFunc: tf.Check(clientRangeProblem), DiffSuppressFunc: sameClientRange,
				Description: "The addresses inside the tunnel, such as `10.1.2.1-10.1.2.8`. The router takes the " +
					"first, and the clients get the others. They must be outside the network or the VPC. If you " +
					"leave this out, the setting `remote.access.vpn.client.iprange` is used.",
			},
			"public_ip": tf.ComputedText("The address that clients connect to."),
			"preshared_key": {
				Type: schema.TypeString, Computed: true, Sensitive: true,
				Description: "The pre-shared key that CloudStack has chosen. It is stored in the state.",
			},
		}),
		Kind:   kinds.RemoteAccessVPN,
		Needs:  []tf.Need{tf.ProjectNeed, {Path: "ip_address_id", Kind: kinds.PublicAddress, Ownership: tf.SameOwner}},
		Create: createRemoteAccess, Read: readRemoteAccess, Delete: deleteRemoteAccess,
		Import: tf.Import(kinds.RemoteAccessVPN), Plan: planRemoteAccess, Timeout: defaultTimeout,
	}.Build()
}

// A clientRange holds zero addresses if its text is not valid.
type clientRange struct{ first, last netip.Addr }

func parseClientRange(text string) clientRange {
	first, last, _ := strings.Cut(text, "-")
	return clientRange{ipv4.Address(first), ipv4.Address(last)}
}

func (r clientRange) String() string { return fmt.Sprintf("%s-%s", r.first, r.last) }

func clientRangeProblem(text string) string {
	if r := parseClientRange(text); !r.first.IsValid() || !r.first.Less(r.last) {
		return fmt.Sprintf(`must be a range of at least two IPv4 addresses, such as "10.1.2.1-10.1.2.8", not %q`, text)
	}
	return ""
}

func sameClientRange(_, old, planned string, _ *schema.ResourceData) bool {
	return old != "" && parseClientRange(old) == parseClientRange(planned)
}

// flattenClientRange puts back the router's own address, which the server leaves out.
func flattenClientRange(vpn *cloudstack.RemoteAccessVpn) string {
	r := parseClientRange(vpn.Iprange)
	return clientRange{r.first.Prev(), r.last}.String()
}

// planRemoteAccess refuses a replacement that the server would refuse after the old VPN, and its key, are gone.
func planRemoteAccess(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	if tf.Replaces(ctx) == "" || config.String("ip_address_id") == "" {
		return nil
	}
	ip, err := addresses.Get(ctx, m.Client, config.String("ip_address_id"))
	if err != nil {
		return err
	}
	if !ip.Issourcenat && ip.Vpcid == "" {
		return fmt.Errorf("ip_address_id: %s is not a source NAT address. Use the source_nat_ip_id of the network",
			ip.Ipaddress)
	}
	if config.String("ip_range") == "" {
		return nil
	}
	kind, id := kinds.Network, ip.Associatednetworkid
	if ip.Vpcid != "" {
		kind, id = kinds.VPC, ip.Vpcid
	}
	type withRange struct {
		CIDR string `json:"cidr"`
	}
	holder, err := api.ListerOf[withRange](kind).GetIn(ctx, m.Client, id, ip.Projectid)
	if err != nil {
		return err
	}
	r, guests := parseClientRange(config.String("ip_range")), ipv4.Prefix(holder.CIDR)
	if guests.Contains(r.first) || r.first.Less(guests.Addr()) && guests.Addr().Less(r.last) {
		return fmt.Errorf("ip_range: %s overlaps %s, the range of the %s. Choose addresses outside it",
			r, guests, kind.Noun)
	}
	return nil
}

func createRemoteAccess(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return err
	}
	ip, err := addresses.GetIn(ctx, m.Client, tf.Get[string](d, "ip_address_id"), owner.ProjectID)
	if err != nil {
		return err
	}
	unlock, err := rulelist.Lock(ctx, m, ip.Id)
	if err != nil {
		return err
	}
	defer unlock()
	err = rulelist.RouterOf(m.Client, ip).Write(ctx, func() error { return startRemoteAccess(ctx, d, m, owner, ip.Id) })
	if d.Id() == "" || !api.Refused(err, 0) {
		return err
	}
	// No list shows a VPN that did not start, and the next create would take it over with its old range.
	return errors.Join(err, api.Finish(ctx, func(ctx context.Context) error {
		return m.Client.Exec(ctx, removalFrom(ip.Id))
	}))
}

func startRemoteAccess(ctx context.Context, d *schema.ResourceData, m *tf.Meta, owner tf.Owner, ipID string) error {
	p := api.SDK.VPN.NewCreateRemoteAccessVpnParams(ipID)
	p.SetOpenfirewall(false)
	wanted := tf.Get[string](d, "ip_range")
	if wanted != "" {
		wanted = parseClientRange(wanted).String()
		p.SetIprange(wanted)
	}
	vpn, err := tf.Create(ctx, d, m, api.Creation[cloudstack.RemoteAccessVpn]{
		Kind: remoteAccesses, Request: api.Build(api.SDK.VPN.CreateRemoteAccessVpn, p), Async: true,
		Filters: owner.Scope().With(api.Params{"publicipid": ipID}),
		Matches: func(vpn *cloudstack.RemoteAccessVpn) bool { return vpn.Publicipid == ipID },
	})
	switch {
	case err != nil:
		return err
	case vpn.State != "Running":
		return errors.New("the router did not start the remote access VPN. Check that the offering of the network " +
			"or the VPC has the service Vpn, and that the router is running")
	case wanted != "" && wanted != flattenClientRange(vpn):
		return fmt.Errorf("ip_range: the server finished an earlier remote access VPN of this address, with the "+
			"range %s. Apply again to replace it", flattenClientRange(vpn))
	}
	return nil
}

func readRemoteAccess(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	vpn, err := tf.Fetch(ctx, d, m, remoteAccesses)
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(tf.FlattenProject(d, vpn.Projectid, vpn.Project), tf.Values{
		"ip_address_id": vpn.Publicipid, "ip_range": flattenClientRange(vpn), "public_ip": vpn.Publicip,
		"preshared_key": vpn.Presharedkey,
	}))
}

// deleteRemoteAccess reads first, because the command takes the address, which may have another VPN by now.
func deleteRemoteAccess(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	vpn, err := tf.Fetch(ctx, d, m, remoteAccesses)
	if err != nil {
		return err
	}
	ip, err := addresses.GetIn(ctx, m.Client, vpn.Publicipid, vpn.Projectid)
	if err != nil {
		return err
	}
	return rulelist.RouterOf(m.Client, ip).Write(ctx, func() error { return m.Client.Exec(ctx, removalFrom(ip.Id)) })
}

func removalFrom(ipID string) api.Request {
	return api.Build(api.SDK.VPN.DeleteRemoteAccessVpn, api.SDK.VPN.NewDeleteRemoteAccessVpnParams(ipID))
}
