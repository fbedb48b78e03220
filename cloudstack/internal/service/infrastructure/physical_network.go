package infrastructure

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// isolationMethods gives the spelling that the server looks for. Plugins add further methods.
var isolationMethods = []string{"VLAN", "VXLAN", "GRE", "L3", "STT", "SSP", "ODL", "BCF_SEGMENT", "TF", "NSX", "Netris"}

var physicalNetworkParameters = parameters{"network_speed": "networkspeed", "tags": "tags"}

// PhysicalNetwork is the cloudstack_physical_network resource.
func PhysicalNetwork() *schema.Resource {
	return tf.Resource{
		Description: "A physical network of a zone. Only root admins may manage it.\n\n" +
			"CloudStack adds a physical network only to a disabled zone. So the provider disables an enabled zone " +
			"for the few seconds that this takes, and the plan warns about that. Running instances are not " +
			"affected. A physical network is not deleted or replaced while it carries guest networks.",
		Kind: kinds.PhysicalNetwork, Needs: []tf.Need{zoneNeed, domainNeed}, Schema: physicalNetworkSchema(),
		Create: createPhysicalNetwork, Read: readPhysicalNetwork, Update: updatePhysicalNetwork,
		Delete: deletePhysicalNetwork, Import: tf.Import(kinds.PhysicalNetwork), Plan: planPhysicalNetwork,
		Timeout: timeout,
	}.Build()
}

// PhysicalNetworkSource is the cloudstack_physical_network data source.
func PhysicalNetworkSource() *schema.Resource {
	return datasource.Source[cloudstack.PhysicalNetwork]{
		Kind: physicalNetworks,
		Attributes: tf.Merge(physicalNetworkSchema(), tf.Schema{
			"zone":  tf.ComputedText("Name of the zone."),
			"state": tf.ComputedText("State of the network: `Enabled` or `Disabled`."),
		}),
		Keys: map[string]string{"name": "name", "zone_id": "zoneid", "zone": ""},
		Flatten: func(network *cloudstack.PhysicalNetwork) tf.Values {
			return tf.Merge(flattenPhysicalNetwork(network), tf.Values{"id": network.Id, "zone": network.Zonename})
		},
	}.Singular("Finds one physical network. Only root admins may use it.")
}

func physicalNetworkSchema() tf.Schema {
	vlans := checked("VLANs or VNIs that CloudStack gives to guest networks, such as `100-200,300-400`.",
		"a list of numbers or ranges, such as 100-200,300-400",
		func(text string) bool { return normalVLANs(text) != "" })
	vlans.DiffSuppressFunc = func(_, old, planned string, _ *schema.ResourceData) bool {
		return old != "" && normalVLANs(old) == normalVLANs(planned)
	}
	return tf.Schema{
		"name":    tf.ForceNew(tf.RequiredText("Name of the physical network.")),
		"zone_id": parentID("cloudstack_zone", "ID of the zone."),
		"state": tf.OrComputed(tf.Choice("`Enabled` or `Disabled`. If you leave this out, a new network is enabled, "+
			"and an existing one keeps its state.", enabled, disabled)),
		"vlan":          vlans,
		"network_speed": tf.OptionalText("Speed of the network, such as `10G`."),
		"tags": checked("One tag, by which network offerings choose among the physical networks of a zone.",
			"one tag, without a comma", func(tag string) bool { return !strings.Contains(tag, ",") }),
		"broadcast_domain_range": tf.ForceNew(tf.OrComputed(tf.Choice("Reach of the broadcast domain. It is `ZONE` in "+
			"an advanced zone and `POD` in a basic one.", "ZONE", "POD"))),
		"domain_id": tf.ForceNew(optionalID("cloudstack_domain", "ID of the domain that owns the network.")),
		"isolation_methods": {
			Type: schema.TypeList, Optional: true, Computed: true, ForceNew: true, MaxItems: 1,
			Elem: &schema.Schema{
				Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
				DiffSuppressFunc: tf.IgnoreCase,
			},
			Description: "The one method that keeps guest networks apart, such as `VLAN`, `VXLAN` or `GRE`. Without " +
				"it, CloudStack uses VLANs.",
		},
	}
}

func planPhysicalNetwork(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	// The official provider leaves this list null, which would be planned as unknown and so replace the network.
	if d.Id() != "" && !tf.ConfigOf(d).Has("isolation_methods") {
		if err := d.Clear("isolation_methods"); err != nil {
			return err
		}
	}
	if !m.Client.Configured() || m.Client.HasWritten() {
		return nil
	}
	if id := tf.Replaces(ctx); id != "" {
		if err := refuseReplacement(ctx, m.Client, id); err != nil {
			return err
		}
	}
	zoneID := tf.ConfigOf(d).String("zone_id")
	if zoneID == "" || d.Id() != "" && !tf.Changing(d, "name", "isolation_methods", "domain_id", "zone_id") {
		return nil
	}
	// The check of zone_id reports a zone that cannot be read.
	if zone, _ := zones.Get(ctx, m.Client, zoneID); zone != nil && zone.Allocationstate == enabled {
		tf.Warn(ctx, "The zone will be disabled for a few seconds", "CloudStack adds a physical network only to a "+
			"disabled zone. Until the zone %q is enabled again, users cannot create anything in it.", zone.Name)
	}
	return nil
}

// refuseReplacement stops a plan that would remove the traffic types and ranges of a network that cannot be deleted.
func refuseReplacement(ctx context.Context, c *api.Client, id string) error {
	old, err := physicalNetworks.Get(ctx, c, id)
	if api.IsNotFound(err, id) {
		return nil
	} else if err != nil {
		return err
	}
	names, err := networksOn(ctx, c, old, nil)
	if err != nil || len(names) == 0 {
		return err
	}
	return fmt.Errorf("the physical network %q cannot be replaced while it carries: %s. CloudStack cannot change "+
		"its name, zone, domain or isolation method, so keep those as they are", old.Name, tf.Enumerate(names))
}

// networksOn describes the guest networks on a physical network that pass the test, which may be nil.
func networksOn(
	ctx context.Context, c *api.Client, physical *cloudstack.PhysicalNetwork, counts func(*cloudstack.Network) bool,
) ([]string, error) {
	return guestNetworks(ctx, c, physical.Zoneid, func(network *cloudstack.Network) bool {
		return network.Physicalnetworkid == physical.Id && (counts == nil || counts(network))
	})
}

func createPhysicalNetwork(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	zoneID := tf.Get[string](d, "zone_id")
	p := api.SDK.Network.NewCreatePhysicalNetworkParams(tf.Get[string](d, "name"), zoneID)
	tf.SetGiven(p.SetVlan, normalVLANs(tf.Get[string](d, "vlan")))
	tf.SetGiven(p.SetDomainid, tf.Get[string](d, "domain_id"))
	tf.SetGiven(p.SetBroadcastdomainrange, tf.Get[string](d, "broadcast_domain_range"))
	if methods := tf.Strings(d, "isolation_methods"); len(methods) > 0 {
		p.SetIsolationmethods([]string{tf.Canonical(methods[0], isolationMethods...)})
	}
	request := api.Build(api.SDK.Network.CreatePhysicalNetwork, p).With(physicalNetworkParameters.given(d))
	err := whileDisabled(ctx, m, zoneID, func(ctx context.Context) error {
		_, err := tf.Create(ctx, d, m, api.Creation[cloudstack.PhysicalNetwork]{
			Kind: physicalNetworks, Request: request.Changes(kinds.ServiceProvider), Async: true,
		})
		return err
	})
	if err != nil || cmp.Or(stateOf(d, "state"), enabled) == disabled {
		return err
	}
	return changePhysicalNetwork(ctx, m.Client, d.Id(), api.Params{"state": enabled})
}

func readPhysicalNetwork(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	network, err := physicalNetworks.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	return tf.Set(d, flattenPhysicalNetwork(network))
}

func updatePhysicalNetwork(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	params := physicalNetworkParameters.changed(d)
	if d.HasChange("vlan") {
		params["vlan"] = normalVLANs(tf.Get[string](d, "vlan"))
	}
	if d.HasChange("state") {
		params["state"] = stateOf(d, "state")
	}
	return changePhysicalNetwork(ctx, m.Client, d.Id(), params)
}

func changePhysicalNetwork(ctx context.Context, c *api.Client, id string, params api.Params) error {
	p := api.SDK.Network.NewUpdatePhysicalNetworkParams(id)
	return c.Exec(ctx, api.Build(api.SDK.Network.UpdatePhysicalNetwork, p).With(params))
}

func deletePhysicalNetwork(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	network, err := physicalNetworks.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	// The server would delete the address ranges without a word.
	err = refuseWhileUsed(ctx, m, fmt.Sprintf("physical network %q", network.Name), func() ([]string, error) {
		if names, err := networksOn(ctx, m.Client, network, nil); err != nil || len(names) > 0 {
			return names, err
		}
		return namesOf(ctx, m.Client, kinds.VLANRange, api.Params{"physicalnetworkid": d.Id()})
	})
	if err != nil {
		return err
	}
	p := api.SDK.Network.NewDeletePhysicalNetworkParams(d.Id())
	return m.Client.Exec(ctx, api.Build(api.SDK.Network.DeletePhysicalNetwork, p))
}

func flattenPhysicalNetwork(network *cloudstack.PhysicalNetwork) tf.Values {
	return tf.Values{
		"name": network.Name, "zone_id": network.Zoneid, "state": network.State, "vlan": network.Vlan,
		"network_speed": network.Networkspeed, "tags": network.Tags, "domain_id": network.Domainid,
		"broadcast_domain_range": network.Broadcastdomainrange,
		"isolation_methods":      tf.SplitList(network.Isolationmethods),
	}
}
