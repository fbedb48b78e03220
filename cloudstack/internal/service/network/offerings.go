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
			"guest_ip_type":         tf.Computed(schema.TypeString, "The type of its networks: `Isolated`, `Shared` or `L2`."),
			"traffic_type":          tf.Computed(schema.TypeString, "The traffic type, normally `Guest`."),
			"for_vpc":               tf.Computed(schema.TypeBool, "Whether it is for the tiers of a VPC."),
			"conserve_mode":         tf.Computed(schema.TypeBool, "Whether one public address can serve several services."),
			"specify_vlan":          tf.Computed(schema.TypeBool, "Whether a network must name its `vlan`."),
			"specify_ip_ranges":     tf.Computed(schema.TypeBool, "Whether a network has a range from `startip` to `endip`."),
			"egress_default_policy": tf.Computed(schema.TypeBool, "Whether outgoing traffic is allowed by default."),
			"network_rate":          tf.Computed(schema.TypeInt, "The bandwidth limit in Mbit/s."),
			"max_connections":       tf.Computed(schema.TypeInt, "How many connections the load balancer takes at a time; 0 if it is not set."),
		}),
	}.Singular("Finds one network offering.")
}

func flattenNetworkOffering(o *cloudstack.NetworkOffering) tf.Values {
	return tf.Merge(flattenProviders(providersOf(o.Service)), tf.Values{
		"id": o.Id, "name": o.Name, "display_text": o.Displaytext, "enable": o.State == "Enabled", "is_default": o.Isdefault,
		"for_nsx": o.Fornsx, "internet_protocol": o.Internetprotocol, "network_mode": o.Networkmode, "routing_mode": o.Routingmode,
		"specify_as_number": o.Specifyasnumber, "guest_ip_type": o.Guestiptype, "traffic_type": o.Traffictype, "for_vpc": o.Forvpc,
		"conserve_mode": o.Conservemode, "specify_vlan": o.Specifyvlan, "specify_ip_ranges": o.Specifyipranges,
		"egress_default_policy": o.Egressdefaultpolicy, "network_rate": o.Networkrate, "max_connections": o.Maxconnections,
	})
}

// service has the same form in both kinds of offering.
type service = cloudstack.NetworkOfferingServiceInternal

type vpcOffering struct {
	cloudstack.VPCOffering
	Service []service `json:"service"`
}

// VPCOfferingSource is the data source cloudstack_vpc_offering.
func VPCOfferingSource() *schema.Resource {
	capability := tf.Schema{
		"service":          tf.Computed(schema.TypeString, "The service."),
		"capability_type":  tf.Computed(schema.TypeString, "The capability's name."),
		"capability_value": tf.Computed(schema.TypeString, "Its value."),
	}
	return datasource.Source[vpcOffering]{
		Kind: vpcOfferings, Flatten: flattenVPCOffering, Keys: map[string]string{"name": "name"},
		Attributes: tf.Merge(offeringAttributes(), tf.Schema{"service_capability_list": {
			Type: schema.TypeList, Computed: true, Elem: &schema.Resource{Schema: capability}, Description: "The capabilities that the server reports for the services.",
		}}),
	}.Singular("Finds one VPC offering.")
}

func flattenVPCOffering(o *vpcOffering) tf.Values {
	var capabilities []tf.Values
	for _, s := range slices.SortedFunc(slices.Values(o.Service), func(a, b service) int { return strings.Compare(a.Name, b.Name) }) {
		for _, c := range s.Capability {
			capabilities = append(capabilities, tf.Values{"service": s.Name, "capability_type": c.Name, "capability_value": c.Value})
		}
	}
	return tf.Merge(flattenProviders(providersOf(o.Service)), tf.Values{
		"id": o.Id, "name": o.Name, "display_text": o.Displaytext, "enable": o.State == "Enabled", "is_default": o.Isdefault,
		"for_nsx": o.Fornsx, "internet_protocol": o.Internetprotocol, "network_mode": o.Networkmode, "routing_mode": o.Routingmode,
		"specify_as_number": o.Specifyasnumber, "service_capability_list": capabilities,
	})
}

// offeringAttributes are those of both kinds of offering.
func offeringAttributes() tf.Schema {
	text := &schema.Schema{Type: schema.TypeString}
	return tf.Schema{
		"name":                  tf.Computed(schema.TypeString, "Name of the offering."),
		"display_text":          tf.Computed(schema.TypeString, "Description."),
		"enable":                tf.Computed(schema.TypeBool, "Whether it is enabled."),
		"is_default":            tf.Computed(schema.TypeBool, "Whether it came with CloudStack."),
		"for_nsx":               tf.Computed(schema.TypeBool, "Whether it is for NSX."),
		"internet_protocol":     tf.Computed(schema.TypeString, "`IPv4` or `DualStack`."),
		"network_mode":          tf.Computed(schema.TypeString, "`NATTED` or `ROUTED`, if it is set."),
		"routing_mode":          tf.Computed(schema.TypeString, "`Static` or `Dynamic`, if it is routed."),
		"specify_as_number":     tf.Computed(schema.TypeBool, "Whether its users choose the AS number."),
		"supported_services":    {Type: schema.TypeSet, Computed: true, Elem: text, Description: "Its services, such as `Dhcp` and `SourceNat`."},
		"service_provider_list": {Type: schema.TypeMap, Computed: true, Elem: text, Description: "The provider of each service. Several are joined by commas."},
	}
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
