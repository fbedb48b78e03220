package infrastructure

import (
	"cmp"
	"context"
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

const (
	guestTraffic      = "Guest"
	managementTraffic = "Management"
	publicTraffic     = "Public"
	storageTraffic    = "Storage"
)

var (
	trafficNames = []string{guestTraffic, managementTraffic, publicTraffic, storageTraffic, "Control", "Vpn"}
	labels       = parameters{
		"kvm_network_label": "kvmnetworklabel", "xen_network_label": "xennetworklabel",
		"vmware_network_label": "vmwarenetworklabel", "hyperv_network_label": "hypervnetworklabel",
		"ovm3_network_label": "ovm3networklabel",
	}
)

// trafficRow is a row of listTrafficTypes, for which cloudstack-go declares the fields of another command.
type trafficRow struct {
	ID                string `json:"id"`
	Type              string `json:"traffictype"`
	PhysicalNetworkID string `json:"physicalnetworkid"`
	VLAN              string `json:"vlan"`
	KVM               string `json:"kvmnetworklabel"`
	Xen               string `json:"xennetworklabel"`
	VMware            string `json:"vmwarenetworklabel"`
	HyperV            string `json:"hypervnetworklabel"`
	OVM3              string `json:"ovm3networklabel"`
}

// TrafficType is the cloudstack_traffic_type resource.
func TrafficType() *schema.Resource {
	return tf.Resource{
		Description: "One type of traffic that a physical network carries. Only root admins may manage it.\n\n" +
			"When a zone is enabled without `Storage` traffic, CloudStack adds that beside `Management`. A resource " +
			"for `Storage` on that physical network takes it over. `Management` and `Public` traffic are not " +
			"removed while the zone has guest networks.",
		Kind: kinds.TrafficType, NamedBy: []string{}, Needs: []tf.Need{physicalNetworkNeed}, Timeout: timeout,
		Schema: tf.Schema{
			"physical_network_id": parentID("cloudstack_physical_network", "ID of the physical network."),
			"traffic_type": tf.ForceNew(tf.Required(tf.Choice("`Guest`, `Management`, `Public` or `Storage`. Only "+
				"`Guest` traffic can be on several physical networks of a zone.", trafficNames...))),
			"kvm_network_label":    tf.OptionalText("Name of the bridge on KVM hosts, such as `cloudbr0`."),
			"vmware_network_label": tf.OptionalText("Name of the virtual switch on VMware hosts."),
			"hyperv_network_label": tf.OptionalText("Name of the virtual switch on Hyper-V hosts."),
			"ovm3_network_label":   tf.OptionalText("Name of the network on OVM3 hosts."),
			"xen_network_label": tf.OptionalText("Name of the network on XenServer hosts. If you leave this out, a " +
				"new traffic type gets the default of the server's settings."),
			"vlan": tf.ForceNew(checked("VLAN of `Management` traffic on VMware hosts. CloudStack does not use it "+
				"elsewhere.", "a number from 1 to 4094", func(text string) bool {
				number, err := strconv.Atoi(text)
				return err == nil && number >= 1 && number <= 4094
			})),
			"isolation_method": tf.ForceNew(tf.Choice("`vlan` or `vxlan`. It matters only for `Public` traffic on a "+
				"physical network with several isolation methods.", "vlan", "vxlan")),
		},
		Create: createTraffic, Read: readTraffic, Update: updateTraffic, Delete: deleteTraffic, Import: importTraffic,
		List: tf.Listing{
			Kinds: []api.Kind{kinds.PhysicalNetwork}, Objects: tf.Children(kinds.TrafficType, "physicalnetworkid"),
		},
	}.Build()
}

// findTraffic returns the first traffic of that type in a zone, or nil.
func findTraffic(ctx context.Context, c *api.Client, zoneID, trafficType string) (*trafficRow, error) {
	return searchTraffic(ctx, c, api.Params{"zoneid": zoneID}, func(row *trafficRow) bool {
		return row.Type == trafficType
	})
}

// searchTraffic returns the first match on the physical networks that the filters select, or nil.
func searchTraffic(
	ctx context.Context, c *api.Client, filters api.Params, matches func(*trafficRow) bool,
) (*trafficRow, error) {
	networks, err := physicalNetworks.List(ctx, c, filters)
	for _, network := range networks {
		rows, err := trafficTypes.List(ctx, c, api.Params{"physicalnetworkid": network.Id})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if matches(row) {
				return row, nil
			}
		}
	}
	return nil, err
}

func createTraffic(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	network, err := physicalNetworks.Get(ctx, m.Client, tf.Get[string](d, "physical_network_id"))
	if err != nil {
		return err
	}
	run, unlock, err := lockZone(ctx, m, network.Zoneid)
	if err != nil {
		return err
	}
	defer unlock()
	trafficType := tf.Chosen(d, "traffic_type", trafficNames...)
	if trafficType == storageTraffic {
		if err := takeOverStorage(ctx, d, m.Client, network, run); err != nil || d.Id() != "" {
			return err
		}
	}
	p := api.SDK.Usage.NewAddTrafficTypeParams(network.Id, trafficType)
	tf.SetGiven(p.SetVlan, tf.Get[string](d, "vlan"))
	tf.SetGiven(p.SetIsolationmethod, strings.ToLower(tf.Get[string](d, "isolation_method")))
	_, err = tf.Create(ctx, d, m, api.Creation[trafficRow]{
		Kind: trafficTypes, Request: api.Build(api.SDK.Usage.AddTrafficType, p).With(labels.given(d)), Async: true,
	})
	switch {
	case api.Refused(err, 0, "already supports"):
		return fmt.Errorf("%w\n\nTo manage the existing traffic type here, import it, with this resource's name for "+
			"NAME:\n\n  terraform import cloudstack_traffic_type.NAME %s/%s", err, network.Id, trafficType)
	case err != nil || !run.toEnable || trafficType != managementTraffic && trafficType != publicTraffic:
		return err
	}
	return run.enable(ctx, m.Client, network.Zoneid)
}

// takeOverStorage deals with the Storage traffic that the server adds when it enables a zone. It sets the resource's
// ID if that traffic is the wanted one, and removes it if this run caused it and wants another.
func takeOverStorage(
	ctx context.Context, d *schema.ResourceData, c *api.Client, network *cloudstack.PhysicalNetwork, run *zoneRun,
) error {
	existing, err := findTraffic(ctx, c, network.Zoneid, storageTraffic)
	switch {
	case existing == nil:
		return err
	case existing.ID == run.madeStorage:
		return removeTraffic(ctx, c, existing.ID)
	case existing.PhysicalNetworkID != network.Id || existing.VLAN != tf.Get[string](d, "vlan"):
		return fmt.Errorf("the zone already has Storage traffic, on another physical network or VLAN. CloudStack "+
			"adds it when a zone is enabled. To replace it, import it with the ID %s", existing.ID)
	}
	all := api.Params{}
	for key, name := range labels {
		all[name] = tf.Get[string](d, key)
	}
	if err := changeTraffic(ctx, c, existing.ID, all); err != nil {
		return err
	}
	d.SetId(existing.ID)
	return nil
}

func readTraffic(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	networkID := tf.Get[string](d, "physical_network_id")
	if _, err := physicalNetworks.Get(ctx, m.Client, networkID); api.IsNotFound(err, networkID) {
		return tf.ErrGone
	} else if err != nil {
		return err
	}
	rows, err := trafficTypes.ListShared(ctx, m.Client, api.Params{"physicalnetworkid": networkID})
	at := slices.IndexFunc(rows, func(row *trafficRow) bool { return row.ID == d.Id() })
	if at < 0 {
		return cmp.Or(err, tf.ErrGone)
	}
	row := rows[at]
	values := tf.Values{
		"traffic_type": row.Type, "kvm_network_label": row.KVM,
		"vmware_network_label": row.VMware, "hyperv_network_label": row.HyperV, "ovm3_network_label": row.OVM3,
	}
	// A label that came from the server's settings is no change.
	if tf.Get[string](d, "xen_network_label") != "" || tf.Imported(ctx) {
		values["xen_network_label"] = row.Xen
	}
	// No release reports the isolation method, and the VLAN is reported from 4.23 on.
	unreported := map[string]string{"isolation_method": ""}
	if row.VLAN != "" {
		values["vlan"] = row.VLAN
	} else {
		unreported["vlan"] = ""
	}
	tf.Adopt(ctx, unreported)
	return tf.Set(d, values)
}

func updateTraffic(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	return changeTraffic(ctx, m.Client, d.Id(), labels.changed(d))
}

func changeTraffic(ctx context.Context, c *api.Client, id string, params api.Params) error {
	p := api.SDK.Usage.NewUpdateTrafficTypeParams(id)
	return c.Exec(ctx, api.Build(api.SDK.Usage.UpdateTrafficType, p).With(params))
}

func deleteTraffic(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	network, err := physicalNetworks.Get(ctx, m.Client, tf.Get[string](d, "physical_network_id"))
	if err != nil {
		return err
	}
	trafficType := tf.Chosen(d, "traffic_type", trafficNames...)
	err = refuseWhileUsed(ctx, m, trafficType+" traffic type", func() ([]string, error) {
		switch trafficType {
		case guestTraffic:
			return networksOn(ctx, m.Client, network, nil)
		case storageTraffic:
			return namesOf(ctx, m.Client, kinds.StorageIPRange, api.Params{"zoneid": network.Zoneid})
		}
		return guestNetworks(ctx, m.Client, network.Zoneid, func(*cloudstack.Network) bool { return true })
	})
	if err != nil {
		return err
	}
	return removeTraffic(ctx, m.Client, d.Id())
}

func removeTraffic(ctx context.Context, c *api.Client, id string) error {
	return c.Exec(ctx, api.Build(api.SDK.Usage.DeleteTrafficType, api.SDK.Usage.NewDeleteTrafficTypeParams(id)))
}

func importTraffic(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	const forms = "cannot import %q: %w. The accepted forms are ID, NETWORK/TYPE and ZONE/NETWORK/TYPE"
	given, filters := strings.TrimSpace(d.Id()), api.Params{}
	at := strings.LastIndex(given, "/")
	if at > 0 {
		networkID, err := lookup.ID(ctx, m.Client, kinds.PhysicalNetwork, given[:at], nil)
		if err != nil {
			return fmt.Errorf(forms, given, err)
		}
		filters["id"] = networkID
	}
	row, err := searchTraffic(ctx, m.Client, filters, func(row *trafficRow) bool {
		return strings.EqualFold(row.ID, given) || at > 0 && strings.EqualFold(row.Type, given[at+1:])
	})
	if err != nil {
		return err
	}
	if row == nil {
		return fmt.Errorf(forms, given, fmt.Errorf("%w such traffic type", lookup.ErrMissing))
	}
	d.SetId(row.ID)
	return tf.Set(d, tf.Values{"physical_network_id": row.PhysicalNetworkID})
}
