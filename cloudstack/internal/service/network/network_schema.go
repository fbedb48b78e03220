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
		Required: true,
		Description: "Name or ID of the network offering, which decides the type of the network. A change restarts " +
			"the network. If the new offering is for another type, the network is replaced.",
	})
	return tf.Merge(zoneSchema(), offering, tf.ProjectSchema(), networkAddressSchema(), tf.Schema{
		"name": tf.RequiredText("Name of the network."),
		"display_text": tf.OrComputed(tf.OptionalText(
			"Description of the network. If you leave it out, the name is used.")),
		"network_domain": {
			Type: schema.TypeString, Optional: true, Computed: true,
			ValidateDiagFunc: validateDomain, DiffSuppressFunc: tf.IgnoreCase,
			Description: "DNS domain of the instances. A tier has the domain of its VPC. " +
				"A change restarts the network.",
		},
		"vpc_id": {
			Type: schema.TypeString, Optional: true, ForceNew: true,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_vpc"),
			Description:      "ID of a VPC. The network becomes one of its tiers.",
		},
		"acl_id": {
			Type: schema.TypeString, Optional: true, Default: noACL,
			ValidateDiagFunc: orNoACL(tf.UUID(`Use the id of a cloudstack_network_acl, or "none"`)),
			DiffSuppressFunc: func(key, _, _ string, d *schema.ResourceData) bool {
				return d.Id() != "" && !tf.ConfigOf(d).Given(key)
			},
			Description: "ID of the ACL list of a tier, or `none`. Another list is attached in place. If you leave " +
				"the argument out, the tier keeps any list that it has. CloudStack cannot detach a list, so changing " +
				"an ID to `none` replaces the network. The rules of a Kubernetes cluster stay in the old list, so " +
				"open ports 22 and 6443 in the new one.",
		},
		"vlan": {
			Type: schema.TypeInt, Optional: true, ForceNew: true,
			ValidateDiagFunc: tf.Between(1, maxVLAN), DiffSuppressFunc: unseenVLAN,
			Description: "VLAN ID, for an offering that asks for one. Only the root admin can set it or see it.",
		},
		"bypass_vlan_overlap_check": {
			Type: schema.TypeBool, Optional: true, Default: false, DiffSuppressFunc: tf.AfterCreation,
			Description: "Whether to use `vlan` even if another network has it, or if it is in the zone's range for " +
				"guest networks. It matters only when the network is created.",
		},
		"source_nat_ip": {
			Type: schema.TypeBool, Optional: true,
			DiffSuppressFunc: func(_, _, _ string, d *schema.ResourceData) bool {
				return stored(d, "source_nat_ip_id") != ""
			},
			Description: "Whether to acquire the source NAT address at once. Otherwise the network gets it when its " +
				"first instance starts. The network keeps the address until it is deleted. A tier uses the address " +
				"of its VPC.",
		},
		"source_nat_ip_id":      tf.ComputedText("ID of the source NAT address, if there is one."),
		"source_nat_ip_address": tf.ComputedText("The source NAT address, if there is one."),
		"type": tf.ComputedText(
			"Type of the network: `Isolated`, `Shared` or `L2`. A tier is `Isolated`."),
		"specify_ip_ranges": tf.Computed(schema.TypeBool,
			"Whether instances get their addresses from the range between `startip` and `endip`."),
	})
}

// networkAddressSchema marks nothing as ForceNew, because the plan decides which change replaces the network.
func networkAddressSchema() tf.Schema {
	text := func(
		validate schema.SchemaValidateDiagFunc, same schema.SchemaDiffSuppressFunc, about string,
	) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeString, Optional: true, Computed: true,
			ValidateDiagFunc: validate, DiffSuppressFunc: same, Description: about,
		}
	}
	const replaces = " Changing it replaces the network. If it was changed outside Terraform, the plan asks you to " +
		"write the new value instead."
	address4, address6 := ipv4.validateAddress(), ipv6.validateAddress()
	return tf.Schema{
		"cidr": text(ipv4.validateCIDR(), samePrefix,
			"The IPv4 subnet. Shared networks and tiers need it. An isolated "+
				"network without it gets the zone's guest CIDR, and an L2 network does not need one."+replaces),
		"gateway": text(address4, sameAddress,
			"The IPv4 gateway. If you leave it out, it is the first address of `cidr`."+replaces),
		"startip": text(address4, sameRangeEnd, "First IPv4 address that instances can get. Only shared networks, and "+
			"isolated networks without source NAT, have such a range. If you set neither end, the range holds all "+
			"addresses on the larger side of the gateway. Only the root admin can read the range or change it."),
		"endip": text(address4, sameRangeEnd, "Last IPv4 address that instances can get. See `startip`."),
		"ip6cidr": text(ipv6.validateCIDR(), samePrefix,
			"The IPv6 subnet of a shared network."+replaces+" An isolated "+
				"network with a dual-stack offering gets its subnet from the zone, and this attribute reports it."),
		"ip6gateway": text(address6, sameAddress,
			"The IPv6 gateway. If you leave it out, it is the first address of `ip6cidr`."+replaces),
		"startipv6": text(address6, sameRangeEnd,
			"First IPv6 address that instances can get. If you set neither end, there is no IPv6 range."),
		"endipv6": text(address6, sameRangeEnd, "Last IPv6 address that instances can get. If you set only "+
			"`startipv6`, it is the last address of `ip6cidr`."),
		"ip6dns1": text(address6, sameAddress, "First IPv6 DNS server. If you leave it out, the zone's server is "+
			"used. A network with `ip6cidr` needs it if the zone has none."),
		"ip6dns2": text(address6, sameAddress, "Second IPv6 DNS server."),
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
	unread := stored(d, "startip") == "" && old == ""
	return sameAddress(key, old, planned, d) || stored(d, "type") != "" && (ignored || unread)
}
