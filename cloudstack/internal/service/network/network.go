package network

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Network is cloudstack_network.
func Network() *schema.Resource {
	return tf.Resource{
		Description: "A guest network. Its offering decides whether it is isolated, shared, L2 or a tier of a VPC. " +
			"Every account of the domain can use a shared network, unless the network is in a project.\n\n" +
			"CloudStack deletes a network only when every instance on it is expunged. A destroyed instance still " +
			"counts. So set `expunge = true` on instances that you want to destroy together with their network.",
		Schema: networkSchema(), Kind: kinds.Network,
		Needs: []tf.Need{
			tf.ProjectNeed, tf.ZoneNeed,
			{Path: "network_offering", Kind: kinds.NetworkOffering},
			{Path: "vpc_id", Kind: kinds.VPC, Ownership: tf.SameOwner},
			{Path: "acl_id", Kind: kinds.ACLList, Check: checkACL},
		},
		Create: createNetwork, Read: readNetwork, Update: updateNetwork, Delete: deleteNetwork,
		Import: tf.Import(kinds.Network), Plan: planNetwork, Timeout: defaultTimeout, TagType: "Network",
		List: networkListing,
	}.Build()
}

func checkACL(ctx context.Context, m *tf.Meta, _ tf.Config, id string, _ api.Params) error {
	if id == noACL {
		return nil
	}
	_, err := api.ListerOf[lookup.Row](kinds.ACLList).Get(ctx, m.Client, id)
	if api.Refused(err, api.CodeForbidden) {
		return nil
	}
	return err
}

func ownerOf(n *network) tf.Owner {
	return tf.Owner{ProjectID: n.Projectid, Account: n.Account, DomainID: n.Domainid}
}

func readNetwork(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	n, err := tf.Fetch(ctx, d, m, networks)
	if err != nil {
		return err
	}
	sourceNAT, err := readSourceNAT(ctx, d, m, n)
	if err != nil {
		return err
	}
	addressRange, err := readRange(ctx, d, m.Client, n)
	if err != nil {
		return err
	}
	values := tf.Merge(flattenNetwork(n), sourceNAT, addressRange, tf.FlattenTags(d, m, n.Tags),
		tf.FlattenReference(d, "zone", lookup.Ref{ID: n.Zoneid, Name: n.Zonename}),
		tf.FlattenReference(d, "network_offering", lookup.Ref{ID: n.Networkofferingid, Name: n.Networkofferingname}),
		tf.FlattenProject(d, n.Projectid, n.Project))
	// A VLAN that the server picked does not belong in the argument. Only the root admin sees a VLAN at all.
	if n.Vlan == "" || !n.Specifyvlan && tf.Get[int](d, "vlan") == 0 {
		delete(values, "vlan")
	}
	if name := tf.Get[string](d, "name"); isPrefixedTierName(n, name) {
		values["name"] = name
	}
	return tf.Set(d, values)
}

// isPrefixedTierName reports whether the server has put the VPC's name and a delimiter in front of the tier's name,
// as it does with the setting vpc.tier.name.prepend.
func isPrefixedTierName(n *network, name string) bool {
	rest, prefixed := strings.CutPrefix(n.Name, n.Vpcname)
	return n.Vpcid != "" && name != "" && prefixed && rest != "" && rest[1:] == name
}

func flattenNetwork(n *network) tf.Values {
	vlan, _ := strconv.Atoi(n.Vlan) // 0 for "untagged".
	return tf.Values{
		"name": n.Name, "display_text": n.Displaytext, "type": n.Type, "network_domain": n.Networkdomain,
		// While addresses are reserved, cidr is only the part that is left for instances.
		"cidr": cmp.Or(n.Networkcidr, n.Cidr), "gateway": n.Gateway, "specify_ip_ranges": n.Specifyipranges,
		"ip6cidr": n.Ip6cidr, "ip6gateway": n.Ip6gateway, "ip6dns1": n.Ip6dns1, "ip6dns2": n.Ip6dns2,
		"vpc_id": n.Vpcid, "acl_id": cmp.Or(n.Aclid, noACL), "vlan": vlan,
		"zone_id": n.Zoneid, "zone_name": n.Zonename, "project_id": n.Projectid, "project_name": n.Project,
		"network_offering_id": n.Networkofferingid, "network_offering_name": n.Networkofferingname,
	}
}

func updateNetwork(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := checkFixed(d); err != nil {
		return err
	}
	if err := updateRange(ctx, d, m.Client); err != nil {
		return err
	}
	// Only what changes is sent: a domain or an offering restarts the network even if it is the present one.
	if d.HasChanges("name", "display_text", "network_domain", "network_offering", "ip6dns1", "ip6dns2") {
		p := api.SDK.Network.NewUpdateNetworkParams(d.Id())
		setChanged(d, "name", p.SetName)
		setChanged(d, "display_text", p.SetDisplaytext)
		setChanged(d, "network_domain", p.SetNetworkdomain)
		setChanged(d, "ip6dns1", func(text string) { p.SetIp6dns1(strings.TrimSpace(text)) })
		setChanged(d, "ip6dns2", func(text string) { p.SetIp6dns2(strings.TrimSpace(text)) })
		if d.HasChange("network_offering") {
			offering, err := findOffering(ctx, d, m)
			if err != nil {
				return err
			}
			p.SetNetworkofferingid(offering.Id)
		}
		if err := m.Client.Exec(ctx, api.Build(api.SDK.Network.UpdateNetwork, p)); err != nil {
			return err
		}
	}
	if d.HasChange("acl_id") {
		p := api.SDK.NetworkACL.NewReplaceNetworkACLListParams(tf.Get[string](d, "acl_id"))
		p.SetNetworkid(d.Id())
		if err := m.Client.Exec(ctx, api.Build(api.SDK.NetworkACL.ReplaceNetworkACLList, p)); err != nil {
			return err
		}
	}
	if d.HasChange("source_nat_ip") && tf.Get[bool](d, "source_nat_ip") {
		return acquireSourceNAT(ctx, d, m)
	}
	return nil
}
