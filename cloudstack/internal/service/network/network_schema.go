package network

import (
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// noACL is the acl_id of a network without a list.
const noACL = "none"

// maxVLAN is the highest VXLAN identifier, which CloudStack takes in the same parameter.
const maxVLAN = 1<<24 - 1

const typeShared, typeIsolated = "Shared", "Isolated"

func networkSchema() tf.Schema {
	offering := tf.Reference("network_offering", schema.Schema{
		Required:    true,
		Description: "Name or ID of the network offering, which decides the network's type. Changing it restarts the network, or replaces it if the type differs.",
	})
	return tf.Merge(zoneSchema(), offering, tf.ProjectSchema(), networkAddressSchema(), tf.Schema{
		"name":         tf.RequiredText("Name of the network."),
		"display_text": textSchema("Description. Defaults to the name."),
		"network_domain": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: validateDomain, DiffSuppressFunc: tf.IgnoreCase,
			Description: "DNS domain of the instances. A tier has its VPC's. Changing it restarts the network.",
		},
		"vpc_id": {
			Type: schema.TypeString, Optional: true, ForceNew: true, ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_vpc"),
			Description: "ID of the VPC of which the network is a tier.",
		},
		"acl_id": {
			Type: schema.TypeString, Optional: true, Default: noACL,
			ValidateDiagFunc: orNoACL(tf.UUID(`Use the id of a cloudstack_network_acl, or "none"`)),
			DiffSuppressFunc: func(_, old, planned string, _ *schema.ResourceData) bool { return old == noACL && planned == "" },
			Description:      "ID of a tier's ACL list, or `none`. Lists are swapped in place. CloudStack cannot detach one, so going back to `none` replaces the network. A Kubernetes cluster's own rules stay in the old list, so open ports 22 and 6443 in the new one.",
		},
		"vlan": {
			Type: schema.TypeInt, Optional: true, ForceNew: true, ValidateDiagFunc: tf.Between(1, maxVLAN), DiffSuppressFunc: unseenVLAN,
			Description: "VLAN ID, for an offering that asks for one. Only the root admin can set or see it.",
		},
		"bypass_vlan_overlap_check": {
			Type: schema.TypeBool, Optional: true, Default: false, DiffSuppressFunc: tf.AfterCreation,
			Description: "Take `vlan` even if another network or the zone's guest range has it. Acts at creation only.",
		},
		"source_nat_ip": {
			Type: schema.TypeBool, Optional: true,
			DiffSuppressFunc: func(_, _, _ string, d *schema.ResourceData) bool { return stored(d, "source_nat_ip_id") != "" },
			Description: "Acquire the source NAT address at once, not when the first instance starts. " +
				"The network keeps it for life. A tier uses its VPC's.",
		},
		"source_nat_ip_id":      tf.Computed(schema.TypeString, "ID of the source NAT address, once the network has one."),
		"source_nat_ip_address": tf.Computed(schema.TypeString, "The source NAT address, once the network has one."),
		"type":                  tf.Computed(schema.TypeString, "`Isolated` (tiers too), `Shared` or `L2`."),
		"specify_ip_ranges":     tf.Computed(schema.TypeBool, "Whether instances get their addresses from the range `startip` to `endip`."),
	})
}

func networkAddressSchema() tf.Schema {
	address := func(v ipVersion, suppress schema.SchemaDiffSuppressFunc, description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: v.validateAddress(), DiffSuppressFunc: suppress, Description: description,
		}
	}
	unforced := func(description string) *schema.Schema {
		s := address(ipv6, sameAddress, description)
		s.ForceNew = false
		return s
	}
	return tf.Schema{
		"cidr": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: ipv4.validateCIDR(), DiffSuppressFunc: samePrefix,
			Description: "The IPv4 subnet. Shared networks and tiers need it, an isolated network defaults to the zone's guest CIDR, and an L2 network can do without.",
		},
		"gateway": address(ipv4, sameAddress, "The IPv4 gateway. Defaults to the first address of `cidr`."),
		"startip": address(ipv4, sameRangeEnd,
			"First address for instances, on shared networks and isolated ones without source NAT; others ignore it. "+
				"The range defaults to all addresses on the larger side of the gateway. Only the root admin can read it back."),
		"endip": address(ipv4, sameRangeEnd, "Last address for instances; see `startip`."),
		"ip6cidr": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: ipv6.validateCIDR(), DiffSuppressFunc: samePrefix,
			Description: "The IPv6 subnet of a shared network, which a change replaces. " +
				"An isolated network with a dual-stack offering gets one from the zone, which is reported here.",
		},
		"ip6gateway": unforced("The IPv6 gateway. Defaults to the first address of `ip6cidr`. Changing it replaces the network."),
		"startipv6":  address(ipv6, sameRangeEnd, "First IPv6 address for instances. By default there is no range."),
		"endipv6":    address(ipv6, sameRangeEnd, "Last IPv6 address for instances. Defaults to the last of `ip6cidr` if `startipv6` is set."),
		"ip6dns1":    unforced("First IPv6 DNS server. Defaults to the zone's, and is needed with `ip6cidr` if the zone has none."),
		"ip6dns2":    unforced("Second IPv6 DNS server."),
	}
}

func orNoACL(validate schema.SchemaValidateDiagFunc) schema.SchemaValidateDiagFunc {
	return func(value any, path cty.Path) diag.Diagnostics {
		if value == noACL {
			return nil
		}
		return validate(value, path)
	}
}

func stored(d tf.Getter, key string) string { return tf.Get[string](tf.Old(d), key) }

// unseenVLAN hides a VLAN that the caller could not read when importing the network.
func unseenVLAN(_, _, _ string, d *schema.ResourceData) bool {
	offering := lookup.Ref{ID: stored(d, "network_offering_id"), Name: stored(d, "network_offering_name")}
	return tf.Get[int](tf.Old(d), "vlan") == 0 && offering.Is(tf.Get[string](d, "network_offering"))
}

// sameRangeEnd also hides a range that the network ignores, or that the caller could not read when importing it.
func sameRangeEnd(key, old, planned string, d *schema.ResourceData) bool {
	ignored := !tf.Get[bool](tf.Old(d), "specify_ip_ranges") && !strings.HasSuffix(key, "v6")
	return sameAddress(key, old, planned, d) || stored(d, "type") != "" && (ignored || stored(d, "startip") == "" && old == "")
}
