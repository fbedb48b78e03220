package compute

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func networkSchema() tf.Schema {
	networkID := tf.UUID("Use the id of a cloudstack_network")
	movable := func(description string) *schema.Schema {
		argument := ipv4Argument(description + " To change it, the provider stops and starts the instance.")
		argument.ForceNew = false
		return argument
	}
	return tf.Schema{
		"network_id": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: networkID,
			Description: "ID of the network of the default NIC. For several networks, use `network_interface`. " +
				"Changing it replaces the instance, unless the instance already has a NIC in the new network. " +
				"That NIC then becomes the default.",
		},
		"ip_address": movable("IPv4 address of the default NIC."),
		"network_interface": {
			Type: schema.TypeList, Optional: true, ForceNew: true, DiffSuppressFunc: describesPresentNICs,
			Description: "The NICs with which the instance is created, in order. The first is the default NIC. To " +
				"add a NIC later, use `cloudstack_nic`. Read addresses from `nic`, because an import fills only that.",
			Elem: &schema.Resource{Schema: tf.Schema{
				"network_id": {
					Type: schema.TypeString, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(networkID),
					Description: "ID of the network.",
				},
				"ip_address":  movable("IPv4 address."),
				"ip6_address": ipv6Argument(),
				"mac_address": macArgument(),
			}},
		},
		"fixed_address": tf.Computed(schema.TypeBool, "Whether the configuration asked for an IPv4 address. Before "+
			"such an instance is destroyed without being expunged, it is given other addresses, so that its "+
			"replacement can have the old ones."),
		"nic": {
			Type: schema.TypeList, Computed: true, Elem: &schema.Resource{Schema: nicAttributes()},
			Description: "All NICs, including those that were added later. The default NIC comes first, and the " +
				"others follow by device number.",
		},
	}
}

// interfaceSpellings brings each argument of a network_interface to the server's spelling.
var interfaceSpellings = map[string]func(string) string{
	"network_id": strings.ToLower, "ip_address": cleanIP, "ip6_address": cleanIP, "mac_address": cleanMAC,
}

func nicAttributes() tf.Schema {
	return tf.Schema{
		"id":          tf.ComputedText("ID of the NIC."),
		"network_id":  tf.ComputedText("ID of the network."),
		"ip_address":  tf.ComputedText("IPv4 address. It is empty on an L2 network."),
		"ip6_address": tf.ComputedText("IPv6 address, if the network has IPv6."),
		"mac_address": tf.ComputedText("MAC address."),
		"is_default":  tf.Computed(schema.TypeBool, "Whether it is the default NIC."),
	}
}

// orderedNICs puts the default NIC first, where the server need not have it.
func orderedNICs(vm *instance) []cloudstack.Nic {
	rank := func(n cloudstack.Nic) int {
		if n.Isdefault {
			return -1
		}
		return number(n.Deviceid)
	}
	return slices.SortedStableFunc(slices.Values(vm.Nic),
		func(a, b cloudstack.Nic) int { return cmp.Compare(rank(a), rank(b)) })
}

func defaultNIC(vm *instance) cloudstack.Nic {
	if len(vm.Nic) == 0 {
		return cloudstack.Nic{}
	}
	return orderedNICs(vm)[0]
}

func findNIC(vm *instance, match func(cloudstack.Nic) bool) (cloudstack.Nic, bool) {
	if at := slices.IndexFunc(vm.Nic, match); at >= 0 {
		return vm.Nic[at], true
	}
	return cloudstack.Nic{}, false
}

// nicIn returns the instance's NIC in a network, or an empty one.
func nicIn(vm *instance, networkID string) cloudstack.Nic {
	n, _ := findNIC(vm, func(n cloudstack.Nic) bool { return strings.EqualFold(n.Networkid, networkID) })
	return n
}

func flattenInterface(n cloudstack.Nic) tf.Values {
	return tf.Values{
		"network_id": n.Networkid, "ip_address": n.Ipaddress, "ip6_address": n.Ip6address, "mac_address": n.Macaddress,
	}
}

func flattenNICs(vm *instance) []tf.Values {
	var nics []tf.Values
	for _, n := range orderedNICs(vm) {
		nics = append(nics, tf.Merge(flattenInterface(n), tf.Values{"id": n.Id, "is_default": n.Isdefault}))
	}
	return nics
}

// flattenNetworks keeps network_interface to the networks that it had, so that it ignores every cloudstack_nic.
func flattenNetworks(d tf.Getter, vm *instance) tf.Values {
	var blocks []tf.Values
	for i := range tf.Get[int](d, "network_interface.#") {
		networkID := tf.Get[string](d, fmt.Sprintf("network_interface.%d.network_id", i))
		if n := nicIn(vm, networkID); n.Id != "" {
			blocks = append(blocks, flattenInterface(n))
		}
	}
	main := defaultNIC(vm)
	return tf.Values{
		"network_id": main.Networkid, "ip_address": main.Ipaddress, "network_interface": blocks, "nic": flattenNICs(vm),
		"fixed_address": tf.Get[bool](d, "fixed_address"),
	}
}

// expandNetworks sends blocks as iptonetworklist, the only form in which the server keeps their order.
func expandNetworks(config tf.Config) api.Params {
	blocks := config.Items("network_interface")
	if len(blocks) == 0 {
		return api.WithoutEmpty(api.Params{
			"networkids": config.String("network_id"), "ipaddress": cleanIP(config.String("ip_address")),
		})
	}
	params := api.Params{}
	for i, block := range blocks {
		entry := fmt.Sprintf("iptonetworklist[%d].", i)
		params[entry+"networkid"] = block.String("network_id")
		params[entry+"mac"] = cleanMAC(block.String("mac_address"))
		params[entry+"ip"] = cleanIP(block.String("ip_address"))
		params[entry+"ipv6"] = cleanIP(block.String("ip6_address"))
	}
	params["iptonetworklist[0].ip"] = cmp.Or(params["iptonetworklist[0].ip"], cleanIP(config.String("ip_address")))
	return api.WithoutEmpty(params)
}

func asksForAddress(config tf.Config) bool {
	return config.Given("ip_address") || slices.ContainsFunc(config.Items("network_interface"),
		func(block tf.Config) bool { return block.Given("ip_address") })
}

// describesPresentNICs spares an instance that was imported, or that changes between network_id and blocks, from being
// replaced with the NICs that it has.
func describesPresentNICs(_, _, _ string, d *schema.ResourceData) bool {
	config, old := tf.ConfigOf(d), tf.Old(d)
	blocks, stored := config.Items("network_interface"), tf.Get[int](old, "network_interface.#")
	if d.Id() == "" || !config.Known("network_interface") {
		return false
	}
	if stored > 0 {
		return stored == 1 && len(blocks) == 0
	}
	for i, block := range blocks {
		for key, clean := range interfaceSpellings {
			if block.Given(key) &&
				clean(block.String(key)) != clean(tf.Get[string](old, fmt.Sprintf("nic.%d.%s", i, key))) {
				return false
			}
		}
	}
	return true
}

func networkProblems(config tf.Config) (problems []problem) {
	for _, key := range []string{"network_id", "ip_address"} {
		own, first := cleanIP(config.String(key)), cleanIP(config.String("network_interface.0."+key))
		if own != "" && first != "" && own != first {
			problems = append(problems, problem{
				key, "differs from that of the first network_interface, which is the default NIC. Remove it",
			})
		}
	}
	seen := map[string]bool{}
	for _, block := range config.Items("network_interface") {
		id := block.String("network_id")
		if id != "" && seen[id] {
			problems = append(problems, problem{"network_interface", "names network " + id + " twice, and an " +
				"instance has one NIC in a network. For a second address use cloudstack_secondary_ipaddress"})
		}
		seen[id] = true
	}
	return problems
}
