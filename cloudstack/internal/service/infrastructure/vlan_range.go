package infrastructure

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/systemvm"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var (
	ipv6Parameters = parameters{
		"ip6_gateway": "ip6gateway", "ip6_cidr": "ip6cidr", "start_ipv6": "startipv6", "end_ipv6": "endipv6",
	}
	placeParameters = parameters{
		"zone_id": "zoneid", "physical_network_id": "physicalnetworkid", "pod_id": "podid", "network_id": "networkid",
	}
)

// VLANRange is the cloudstack_vlan_ip_range resource.
func VLANRange() *schema.Resource {
	return tf.Resource{
		Description: "A range of public addresses in a zone, or a further range of a shared network. Only root " +
			"admins may manage it.\n\nA range is not deleted while users hold addresses from it. System VMs that " +
			"hold one are destroyed first, and CloudStack makes new ones if the zone has other addresses.",
		Kind: kinds.VLANRange, NamedBy: []string{"start_ip", "ip6_cidr"}, Schema: vlanRangeSchema(), Timeout: timeout,
		Needs: []tf.Need{
			zoneNeed, physicalNetworkNeed, podNeed, domainNeed,
			{Path: "project_id", Kind: kinds.Project},
			{Path: "network_id", Kind: kinds.Network, Check: checkRangeNetwork},
		},
		Create: createVLANRange, Read: readVLANRange, Update: updateVLANRange, Delete: deleteVLANRange,
		Import: tf.Import(kinds.VLANRange), Plan: planVLANRange,
		List: tf.Listing{
			Keep: []tf.RowTest{tf.Where("forvirtualnetwork", "true")},
			Note: "The ranges of shared networks are left out.",
		},
		PlanDelete: func(ctx context.Context, state tf.Config, m *tf.Meta) {
			warnOfSystemVMs(ctx, m.Client, api.Params{"zoneid": state.String("zone_id")}, spanOf(state.String).serves)
		},
	}.Build()
}

// serves reports whether a system VM has its public address from the range.
func (s span) serves(vm *systemvm.VM) bool { return s.holds(address(vm.PublicIP)) }

func createVLANRange(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	params := tf.Merge(placeParameters.given(d), spanParameters.given(d), ipv6Parameters.given(d), rangeOwner(d))
	zoneID, err := zoneOfRange(ctx, m.Client, params)
	if err != nil {
		return err
	}
	public := params["networkid"] == "" && params["podid"] == ""
	if tf.ConfigOf(d).Has("for_virtual_network") {
		public = tf.Get[bool](d, "for_virtual_network")
	}
	if public && params["physicalnetworkid"] == "" {
		// If none comes, the server's refusal names what is missing.
		if _, err := m.AwaitOthers(ctx, "the zone's Public traffic type", func() (bool, error) {
			traffic, err := findTraffic(ctx, m.Client, zoneID, publicTraffic)
			return traffic != nil, err
		}); err != nil {
			return err
		}
	}
	p := api.SDK.VLAN.NewCreateVlanIpRangeParams()
	p.SetZoneid(zoneID)
	p.SetForvirtualnetwork(public)
	tf.SetGiven(p.SetForsystemvms, tf.Get[bool](d, "for_system_vms"))
	tf.SetGiven(p.SetVlan, bareVLAN(tf.Get[string](d, "vlan")))
	create := func() error {
		_, err := tf.Create(ctx, d, m, api.Creation[cloudstack.VlanIpRange]{
			Kind: vlanRanges, Key: "vlan", Request: api.Build(api.SDK.VLAN.CreateVlanIpRange, p).With(params),
			Name: cmp.Or(params["startip"], params["ip6cidr"]),
			Matches: func(r *cloudstack.VlanIpRange) bool {
				return r.Startip == params["startip"] && samePrefix(r.Ip6cidr, params["ip6cidr"])
			},
		})
		return err
	}
	return alone(ctx, m, zoneID, func() error { return despiteDeadlocks(ctx, create) })
}

// zoneOfRange returns the zone that the parameters of a new range name or imply. The server wants it in any case.
func zoneOfRange(ctx context.Context, c *api.Client, params api.Params) (string, error) {
	type placed struct {
		ZoneID string `json:"zoneid"`
	}
	if params["zoneid"] != "" {
		return params["zoneid"], nil
	}
	kind, id := kinds.Network, params["networkid"]
	if params["physicalnetworkid"] != "" {
		kind, id = kinds.PhysicalNetwork, params["physicalnetworkid"]
	} else if params["podid"] != "" {
		kind, id = kinds.Pod, params["podid"]
	}
	object, err := api.ListerOf[placed](kind).Get(ctx, c, id)
	if err != nil {
		return "", err
	}
	return object.ZoneID, nil
}

func readVLANRange(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	r, err := vlanRanges.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(flattenRangeOwner(d, r), tf.Values{
		"zone_id": r.Zoneid, "physical_network_id": r.Physicalnetworkid, "pod_id": r.Podid, "network_id": r.Networkid,
		"vlan": r.Vlan, "for_virtual_network": r.Forvirtualnetwork, "for_system_vms": r.Forsystemvms,
		"gateway": r.Gateway, "netmask": r.Netmask, "start_ip": r.Startip, "end_ip": r.Endip,
		"ip6_gateway": r.Ip6gateway, "ip6_cidr": r.Ip6cidr, "start_ipv6": r.Startipv6, "end_ipv6": r.Endipv6,
	}))
}

func updateVLANRange(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	// A range cannot be for system VMs and dedicated at once, so the side that ends goes first.
	steps := []tf.Operation{changeRangeAddresses, changeRangeOwner}
	if tf.Get[bool](d, "for_system_vms") {
		steps = []tf.Operation{changeRangeOwner, changeRangeAddresses}
	}
	for _, step := range steps {
		if err := step(ctx, d, m); err != nil {
			return err
		}
	}
	return nil
}

func changeRangeAddresses(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if len(spanParameters.changed(d))+len(ipv6Parameters.changed(d)) == 0 && !d.HasChange("for_system_vms") {
		return nil
	}
	// For a range of an account, the server needs both ends whatever changes.
	params := spanParameters.given(d).With(ipv6Parameters.given(d))
	if d.HasChange("for_system_vms") {
		params["forsystemvms"] = strconv.FormatBool(tf.Get[bool](d, "for_system_vms"))
	}
	p := api.SDK.VLAN.NewUpdateVlanIpRangeParams(d.Id())
	return alone(ctx, m, tf.Get[string](d, "zone_id"), func() error {
		return m.Client.Exec(ctx, api.Build(api.SDK.VLAN.UpdateVlanIpRange, p).With(params).Repeatable())
	})
}

func deleteVLANRange(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	// The server would take the addresses of a dedicated range away from their holder.
	if err := refuseWhileHeld(ctx, d, m); err != nil {
		return err
	}
	zoneID, p := tf.Get[string](d, "zone_id"), api.SDK.VLAN.NewDeleteVlanIpRangeParams(d.Id())
	return alone(ctx, m, zoneID, func() error {
		return systemvm.Without(ctx, m.Client, api.Params{"zoneid": zoneID}, spanOf(textsOf(d)).serves, func() error {
			return m.Client.Exec(ctx, api.Build(api.SDK.VLAN.DeleteVlanIpRange, p))
		})
	})
}

// refuseWhileHeld fails if anyone but a system VM holds an address of the range.
func refuseWhileHeld(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	inZone := api.Params{"zoneid": tf.Get[string](d, "zone_id")}
	addresses := api.ListerOf[cloudstack.PublicIpAddress](kinds.PublicAddress)
	filters := api.EveryOwner().With(api.Params{
		"vlanid": d.Id(), "forvirtualnetwork": strconv.FormatBool(tf.Get[bool](d, "for_virtual_network")),
	})
	return refuseWhileUsed(ctx, m, "VLAN IP range "+d.Id(), func() (holders []string, err error) {
		held, err := addresses.ListWithHidden(ctx, m.Client, filters)
		if err != nil || len(held) == 0 {
			return nil, err
		}
		vms, err := systemvm.List(ctx, m.Client, inZone)
		ofSystem := map[string]bool{}
		for _, vm := range vms {
			ofSystem[vm.PublicIP] = true
		}
		for _, ip := range held {
			if !ofSystem[ip.Ipaddress] {
				holders = append(holders, fmt.Sprintf("%s of %q", ip.Ipaddress, cmp.Or(ip.Project, ip.Account)))
			}
		}
		return holders, err
	})
}
