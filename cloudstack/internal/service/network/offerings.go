package network

import (
	"maps"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// OfferingSource is the data source cloudstack_network_offering.
func OfferingSource() *schema.Resource {
	return datasource.Source[cloudstack.NetworkOffering]{
		Kind: networkOfferings, Flatten: flattenNetworkOffering,
		Keys: map[string]string{"name": "name", "guest_ip_type": "guestiptype", "for_vpc": "forvpc"},
		Attributes: tf.Merge(offeringAttributes(), tf.Schema{
			"guest_ip_type": tf.ComputedText("Type of the networks that use the offering: `Isolated`, " +
				"`Shared` or `L2`."),
			"traffic_type":          tf.ComputedText("Traffic type. It is normally `Guest`."),
			"for_vpc":               boolAttribute("Whether the offering is for the tiers of a VPC."),
			"conserve_mode":         boolAttribute("Whether one public address can be used for several services."),
			"specify_vlan":          boolAttribute("Whether a network must set `vlan`."),
			"specify_ip_ranges":     boolAttribute("Whether a network has an address range from `startip` to `endip`."),
			"egress_default_policy": boolAttribute("Whether outgoing traffic is allowed by default."),
			"network_rate":          tf.Computed(schema.TypeInt, "Bandwidth limit in Mbit/s."),
			"max_connections": tf.Computed(schema.TypeInt,
				"Number of connections that the load balancer accepts at one time. It is 0 if no limit is set."),
		}),
	}.Singular("Finds one network offering.")
}

func flattenNetworkOffering(o *cloudstack.NetworkOffering) tf.Values {
	return tf.Merge(flattenOfferingSettings(o), flattenProviders(providersOf(o.Service)), tf.Values{"id": o.Id})
}

func flattenOfferingSettings(o *cloudstack.NetworkOffering) tf.Values {
	return tf.Values{
		"name": o.Name, "display_text": o.Displaytext, "enable": o.State == "Enabled", "is_default": o.Isdefault,
		"for_nsx": o.Fornsx, "internet_protocol": o.Internetprotocol, "network_mode": o.Networkmode,
		"routing_mode": o.Routingmode, "specify_as_number": o.Specifyasnumber, "guest_ip_type": o.Guestiptype,
		"traffic_type": o.Traffictype, "for_vpc": o.Forvpc,
		"conserve_mode": o.Conservemode, "specify_vlan": o.Specifyvlan, "specify_ip_ranges": o.Specifyipranges,
		"egress_default_policy": o.Egressdefaultpolicy, "network_rate": o.Networkrate,
		"max_connections": o.Maxconnections,
	}
}

// service has the same form in both kinds of offering.
type service = cloudstack.NetworkOfferingServiceInternal

type vpcOffering struct {
	cloudstack.VPCOffering
	Service      []service `json:"service"`
	ConserveMode bool      `json:"conservemode"`
}

// VPCOfferingSource is the data source cloudstack_vpc_offering.
func VPCOfferingSource() *schema.Resource {
	capability := tf.Schema{
		"service":          tf.ComputedText("Name of the service."),
		"capability_type":  tf.ComputedText("Name of the capability."),
		"capability_value": tf.ComputedText("Value of the capability."),
	}
	return datasource.Source[vpcOffering]{
		Kind: vpcOfferings, Flatten: flattenVPCOffering, Keys: map[string]string{"name": "name"},
		Attributes: tf.Merge(offeringAttributes(), tf.Schema{"service_capability_list": {
			Type: schema.TypeList, Computed: true, Elem: &schema.Resource{Schema: capability},
			Description: "The capabilities that the server reports for the services.",
		}}),
	}.Singular("Finds one VPC offering.")
}

func flattenVPCOffering(o *vpcOffering) tf.Values {
	var capabilities []tf.Values
	byName := func(a, b service) int { return strings.Compare(a.Name, b.Name) }
	for _, s := range slices.SortedFunc(slices.Values(o.Service), byName) {
		for _, c := range s.Capability {
			capabilities = append(capabilities,
				tf.Values{"service": s.Name, "capability_type": c.Name, "capability_value": c.Value})
		}
	}
	return tf.Merge(flattenVPCOfferingSettings(o), flattenProviders(providersOf(o.Service)),
		tf.Values{"id": o.Id, "service_capability_list": capabilities})
}

func flattenVPCOfferingSettings(o *vpcOffering) tf.Values {
	return tf.Values{
		"name": o.Name, "display_text": o.Displaytext, "enable": o.State == "Enabled", "is_default": o.Isdefault,
		"for_nsx": o.Fornsx, "internet_protocol": o.Internetprotocol, "network_mode": o.Networkmode,
		"routing_mode": o.Routingmode, "specify_as_number": o.Specifyasnumber,
	}
}

// offeringAttributes are the attributes that network offerings and VPC offerings have in common.
func offeringAttributes() tf.Schema {
	return tf.Schema{
		"name":              tf.ComputedText("Name of the offering."),
		"display_text":      tf.ComputedText("Description of the offering."),
		"enable":            boolAttribute("Whether the offering is enabled."),
		"is_default":        boolAttribute("Whether the offering is built into CloudStack."),
		"for_nsx":           boolAttribute("Whether the offering is for NSX."),
		"internet_protocol": tf.ComputedText("IP versions that the offering supports: `IPv4` or `DualStack`."),
		"network_mode": tf.ComputedText("Network mode: `NATTED` or `ROUTED`. It is empty if the offering sets " +
			"none."),
		"routing_mode":      tf.ComputedText("Routing mode of a routed offering: `Static` or `Dynamic`."),
		"specify_as_number": boolAttribute("Whether the users of the offering choose the AS number."),
		"supported_services": {
			Type: schema.TypeSet, Computed: true, Elem: &schema.Schema{Type: schema.TypeString},
			Description: "Services of the offering, such as `Dhcp` and `SourceNat`.",
		},
		"service_provider_list": {
			Type: schema.TypeMap, Computed: true, Elem: &schema.Schema{Type: schema.TypeString},
			Description: "Provider of each service. If a service has several providers, commas separate them.",
		},
	}
}

func boolAttribute(description string) *schema.Schema {
	return tf.Computed(schema.TypeBool, description)
}

func providersOf(services []service) map[string]string {
	providers := make(map[string]string, len(services))
	for _, s := range services {
		names := make([]string, len(s.Provider))
		for i, provider := range s.Provider {
			names[i] = provider.Name
		}
		slices.Sort(names)
		providers[s.Name] = strings.Join(names, ",")
	}
	return providers
}

func flattenProviders(providers map[string]string) tf.Values {
	return tf.Values{"supported_services": slices.Sorted(maps.Keys(providers)), "service_provider_list": providers}
}
