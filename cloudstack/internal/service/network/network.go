package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Network is cloudstack_network.
func Network() *schema.Resource {
	return tf.Resource{
		Description: "A guest network: isolated, shared, L2 or a tier of a VPC, as its offering decides. " +
			"A shared network is open to the whole domain, unless it is in a project.\n\n" +
			"CloudStack deletes a network only when every instance on it is expunged. Destroyed ones still count, " +
			"so give instances `expunge = true` if they are to go together with their network.",
		Schema: networkSchema(),
		Create: createNetwork, Read: readNetwork, Update: updateNetwork, Delete: deleteNetwork,
		Import: tf.Import(kinds.Network), Plan: planNetwork, Timeout: defaultTimeout, TagType: "Network",
	}.Build()
}

func ownerOf(n *network) owner { return owner{n.Account, n.Domainid, n.Projectid} }

func readNetwork(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	n, err := get(ctx, d, m, networks)
	if err != nil {
		return err
	}
	sourceNAT, err := readSourceNAT(ctx, d, m, n)
	if err != nil {
		return err
	}
	addressRange, err := readRange(ctx, d, m, n)
	if err != nil {
		return err
	}
	values := tf.Merge(flattenNetwork(n), sourceNAT, addressRange, tf.FlattenTags(d, m, n.Tags),
		tf.FlattenReference(d, "zone", lookup.Ref{ID: n.Zoneid, Name: n.Zonename}),
		tf.FlattenReference(d, "network_offering", lookup.Ref{ID: n.Networkofferingid, Name: n.Networkofferingname}),
		tf.FlattenReference(d, "project", lookup.Ref{ID: n.Projectid, Name: n.Project}))
	// A VLAN that the server picked is not the argument's, and other callers than the root admin see none.
	if n.Vlan == "" || !n.Specifyvlan && tf.Get[int](d, "vlan") == 0 {
		delete(values, "vlan")
	}
	if name := tf.Get[string](d, "name"); isPrefixedTierName(n, name) {
		values["name"] = name
	}
	return tf.Set(d, values)
}

// isPrefixedTierName reports whether the setting vpc.tier.name.prepend has put the VPC's name and a delimiter in front.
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

var ipRanges = api.ListerOf[cloudstack.VlanIpRange](kinds.IPRange)

// readRange returns the network's address range, if it has one and the caller may see it. Of several, it is the known one.
func readRange(ctx context.Context, d *schema.ResourceData, m *tf.Meta, n *network) (tf.Values, error) {
	if !n.Specifyipranges {
		return nil, nil
	}
	ranges, err := ipRanges.List(ctx, m.Client, api.Params{"networkid": n.Id})
	if api.Refused(err, api.CodeForbidden) || err == nil && len(ranges) == 0 {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	known := parseAddress(tf.Get[string](d, "startip"))
	r := ranges[max(0, slices.IndexFunc(ranges, func(r *cloudstack.VlanIpRange) bool { return parseAddress(r.Startip) == known }))]
	return tf.Values{"startip": r.Startip, "endip": r.Endip, "startipv6": r.Startipv6, "endipv6": r.Endipv6}, nil
}

func updateNetwork(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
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
		if _, err := m.Client.RunJob(ctx, api.Build(api.SDK.Network.UpdateNetwork, p)); err != nil {
			return err
		}
	}
	if d.HasChange("acl_id") {
		p := api.SDK.NetworkACL.NewReplaceNetworkACLListParams(tf.Get[string](d, "acl_id"))
		p.SetNetworkid(d.Id())
		if _, err := m.Client.RunJob(ctx, api.Build(api.SDK.NetworkACL.ReplaceNetworkACLList, p)); err != nil {
			return err
		}
	}
	if d.HasChange("source_nat_ip") && tf.Get[bool](d, "source_nat_ip") {
		return acquireSourceNAT(ctx, d, m)
	}
	return nil
}

func deleteNetwork(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	err := remove(ctx, d, m, networks, api.Build(api.SDK.Network.DeleteNetwork, api.SDK.Network.NewDeleteNetworkParams(d.Id())))
	if !api.Refused(err, api.CodeInternal, "failed to delete network") {
		return err
	}
	blockers, unlisted := listBlockers(ctx, d, m)
	if len(blockers) == 0 {
		return errors.Join(fmt.Errorf("%w. No instance that this account can see is on the network. A destroyed one blocks it until it is "+
			"expunged, which CloudStack does after its expunge.delay (a day by default): ask an admin to expunge it, or try again then", err), unlisted)
	}
	return fmt.Errorf("the network %q still has these instances: %s. Expunge them or take them off the network, and try again. "+
		"A destroyed instance counts until it is expunged: set expunge = true on a cloudstack_instance before destroying it, "+
		"or ask an admin to expunge it. The server said: %w", tf.Get[string](d, "name"), tf.Enumerate(blockers), err)
}

type attachedInstance struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	State string `json:"state"`
}

var attachedInstances = api.ListerOf[attachedInstance](kinds.Instance.With(api.Params{"listall": "true"}))

// listBlockers names the instances on a network. Those of a shared one may be in any account or project.
func listBlockers(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (blockers []string, err error) {
	for _, scope := range []api.Params{nil, tf.InProject(cmp.Or(tf.Get[string](d, "project_id"), "-1"))} {
		found, unlisted := attachedInstances.List(ctx, m.Client, scope.With(api.Params{"networkid": d.Id()}))
		for _, vm := range found {
			blockers = append(blockers, fmt.Sprintf("%s (%s, %s)", vm.Name, vm.State, vm.ID))
		}
		err = cmp.Or(err, unlisted)
	}
	slices.Sort(blockers)
	return slices.Compact(blockers), err
}
