package infrastructure

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/systemvm"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	basicZone    = "Basic"
	advancedZone = "Advanced"
)

var zoneParameters = parameters{
	"name": "name", "dns1": "dns1", "dns2": "dns2", "internal_dns1": "internaldns1",
	"internal_dns2": "internaldns2", "ip6_dns1": "ip6dns1", "ip6_dns2": "ip6dns2", "domain": "domain",
	"guest_cidr_address": "guestcidraddress", "dhcp_provider": "dhcpprovider",
}

// Zone is the cloudstack_zone resource.
func Zone() *schema.Resource {
	return tf.Resource{
		Description: "A zone, which is usually one data center. Only root admins may manage it.\n\n" +
			"You can create a zone as `Enabled` and add its networks and hosts in the same apply. CloudStack starts " +
			"the system VMs once the zone has a host, primary and secondary storage and public addresses. " +
			"Instances, networks and templates that the same apply puts into the zone wait for that.",
		Kind: kinds.Zone, Needs: []tf.Need{domainNeed}, Schema: zoneSchema(), Timeout: timeout,
		Create: createZone, Read: readZone, Update: updateZone, Delete: deleteZone, Import: tf.Import(kinds.Zone),
		Plan: planZone,
	}.Build()
}

func zoneSchema() tf.Schema {
	return tf.Schema{
		"name": tf.RequiredText("Name of the zone. It must be unique in the cloud."),
		"network_type": tf.ForceNew(tf.Required(tf.Choice("Type of networking in the zone: `Advanced` or `Basic`.",
			advancedZone, basicZone))),
		"allocation_state": tf.OrComputed(tf.Choice("Whether the zone takes new resources: `Enabled` or `Disabled`. "+
			"If you leave this out, a new zone is disabled, and an existing zone keeps its state.", enabled, disabled)),
		"dns1":          tf.Required(ipv4("First DNS server of instances.")),
		"dns2":          ipv4("Second DNS server of instances."),
		"internal_dns1": tf.Required(ipv4("First DNS server of system VMs.")),
		"internal_dns2": ipv4("Second DNS server of system VMs."),
		"ip6_dns1":      ipv6("First IPv6 DNS server of instances."),
		"ip6_dns2":      ipv6("Second IPv6 DNS server of instances."),
		"domain": checked("DNS domain of the networks in the zone.",
			"a domain name of at most 190 characters, such as cloud.example.com",
			func(name string) bool {
				return len(name) <= tf.MaxNetworkDomain && tf.IsDNSName(strings.TrimSuffix(name, "."))
			}),
		"guest_cidr_address": tf.OrComputed(checked("CIDR of the isolated networks that name none. A `Basic` zone has "+
			"none. CloudStack can change it, but cannot remove it.", "an IPv4 CIDR such as 10.1.1.0/24",
			func(text string) bool {
				prefix, err := netip.ParsePrefix(text)
				return err == nil && prefix.Addr().Is4()
			})),
		"dhcp_provider": tf.OrComputed(tf.OptionalText("DHCP provider of the zone, such as `VirtualRouter`.")),
		"domain_id": tf.OrComputed(optionalID("cloudstack_domain", "ID of the domain that the zone is dedicated to. "+
			"If you leave this out, a new zone is public, and an existing zone keeps its dedication. For a dedication "+
			"that you can end, use `cloudstack_dedication`.")),
		"local_storage_enabled": {
			Type: schema.TypeBool, Optional: true, Computed: true,
			Description: "Whether instances may use the local storage of hosts.",
		},
		"security_group_enabled": {
			Type: schema.TypeBool, Optional: true, Computed: true, ForceNew: true,
			Description: "Whether the zone has security groups. A `Basic` zone always has them.",
		},
	}
}

func planZone(_ context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	switch config := tf.ConfigOf(d); {
	case !strings.EqualFold(config.String("network_type"), basicZone):
	case config.Given("guest_cidr_address"):
		return errors.New("guest_cidr_address cannot be set in a Basic zone. Remove it")
	case d.Id() == "" && config.Has("security_group_enabled") && !config.Given("security_group_enabled"):
		return errors.New("security_group_enabled cannot be false, because a Basic zone always has security groups. " +
			"Remove it")
	}
	return nil
}

func createZone(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Zone.NewCreateZoneParams(tf.Get[string](d, "dns1"), tf.Get[string](d, "internal_dns1"),
		tf.Get[string](d, "name"), tf.Chosen(d, "network_type", advancedZone, basicZone))
	tf.SetGiven(p.SetAllocationstate, stateOf(d, "allocation_state"))
	tf.SetGiven(p.SetDomainid, tf.Get[string](d, "domain_id"))
	tf.SetGiven(p.SetLocalstorageenabled, tf.Get[bool](d, "local_storage_enabled"))
	tf.SetGiven(p.SetSecuritygroupenabled, tf.Get[bool](d, "security_group_enabled"))
	params := zoneParameters.given(d)
	dhcp := params["dhcpprovider"]
	delete(params, "dhcpprovider") // Only an update takes it.
	zone, err := tf.Create(ctx, d, m, api.Creation[cloudstack.Zone]{
		Kind: zones, Request: api.Build(api.SDK.Zone.CreateZone, p).With(params),
	})
	if err != nil {
		return err
	}
	if zone.Allocationstate == enabled {
		holdUntilReady(m, d.Id())
	}
	if dhcp == "" || dhcp == zone.Dhcpprovider {
		return nil
	}
	return changeZone(ctx, m.Client, d.Id(), api.Params{"dhcpprovider": dhcp})
}

func readZone(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	zone, err := zones.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	return tf.Set(d, flattenZone(zone))
}

func updateZone(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if d.HasChange("domain_id") {
		if err := moveZone(ctx, d, m.Client); err != nil {
			return err
		}
	}
	params := zoneParameters.changed(d)
	if d.HasChange("local_storage_enabled") {
		params["localstorageenabled"] = strconv.FormatBool(tf.Get[bool](d, "local_storage_enabled"))
	}
	if len(params) > 0 {
		if err := alone(ctx, m, d.Id(), func() error { return changeZone(ctx, m.Client, d.Id(), params) }); err != nil {
			return err
		}
	}
	if !d.HasChange("allocation_state") {
		return nil
	}
	return setZoneState(ctx, m, d.Id(), stateOf(d, "allocation_state"))
}

func changeZone(ctx context.Context, c *api.Client, id string, params api.Params) error {
	request := api.Build(api.SDK.Zone.UpdateZone, api.SDK.Zone.NewUpdateZoneParams(id))
	request = request.With(params).Repeatable().Changes(kinds.Zone, kinds.TrafficType)
	return despiteDeadlocks(ctx, func() error { return c.Exec(ctx, request) })
}

// moveZone dedicates the zone to another domain. If that fails, the earlier domain gets it back, so that it does not
// stay public.
func moveZone(ctx context.Context, d *schema.ResourceData, c *api.Client) error {
	dedicate := func(ctx context.Context, domainID string) error {
		return c.Exec(ctx, api.Build(api.SDK.Zone.DedicateZone, api.SDK.Zone.NewDedicateZoneParams(domainID, d.Id())))
	}
	from, to := tf.Get[string](tf.Old(d), "domain_id"), tf.Get[string](d, "domain_id")
	if from == "" {
		return dedicate(ctx, to)
	}
	type dedication struct {
		AccountID string `json:"accountid"`
	}
	earlier, err := api.ListerOf[dedication](kinds.DedicatedZone).List(ctx, c, api.Params{"zoneid": d.Id()})
	if err != nil {
		return err
	}
	if len(earlier) > 0 && earlier[0].AccountID != "" {
		return errors.New("domain_id cannot change while the zone is dedicated to one account. End that " +
			"dedication first")
	}
	err = api.FinishOrUndo(ctx, func(ctx context.Context) error {
		p := api.SDK.Zone.NewReleaseDedicatedZoneParams(d.Id())
		if err := c.Exec(ctx, api.Build(api.SDK.Zone.ReleaseDedicatedZone, p)); err != nil {
			return err
		}
		return dedicate(ctx, to)
	}, func(ctx context.Context) error {
		if zone, err := zones.Get(ctx, c, d.Id()); err != nil || zone.Domainid != "" {
			return err
		}
		return dedicate(ctx, from)
	})
	// The release also clears the zone's network domain.
	if domain := tf.Get[string](tf.Old(d), "domain"); domain != "" {
		return errors.Join(err, api.Finish(ctx, func(ctx context.Context) error {
			return changeZone(ctx, c, d.Id(), api.Params{"domain": domain})
		}))
	}
	return err
}

func deleteZone(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	inZone := api.Params{"zoneid": d.Id()}
	err := refuseWhileUsed(ctx, m, fmt.Sprintf("zone %q", tf.Get[string](d, "name")), func() ([]string, error) {
		var all []string
		for _, kind := range []api.Kind{kinds.Pod, kinds.PhysicalNetwork} {
			names, err := namesOf(ctx, m.Client, kind, inZone)
			if err != nil {
				return nil, err
			}
			all = append(all, names...)
		}
		return all, nil
	})
	if err != nil {
		return err
	}
	return systemvm.Without(ctx, m.Client, inZone, nil, func() error {
		return m.Client.Exec(ctx, api.Build(api.SDK.Zone.DeleteZone, api.SDK.Zone.NewDeleteZoneParams(d.Id())))
	})
}

func flattenZone(zone *cloudstack.Zone) tf.Values {
	return tf.Values{
		"name": zone.Name, "network_type": zone.Networktype, "allocation_state": zone.Allocationstate,
		"dns1": zone.Dns1, "dns2": zone.Dns2, "internal_dns1": zone.Internaldns1, "internal_dns2": zone.Internaldns2,
		"ip6_dns1": zone.Ip6dns1, "ip6_dns2": zone.Ip6dns2, "domain": zone.Domain, "domain_id": zone.Domainid,
		"guest_cidr_address": zone.Guestcidraddress, "dhcp_provider": zone.Dhcpprovider,
		"local_storage_enabled": zone.Localstorageenabled, "security_group_enabled": zone.Securitygroupsenabled,
	}
}
