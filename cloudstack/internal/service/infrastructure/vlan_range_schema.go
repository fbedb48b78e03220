package infrastructure

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var vlanForm = regexp.MustCompile(`^(untagged|\d{1,8}|[a-z]+://\S+)$`)

func vlanRangeSchema() tf.Schema {
	vlan := tf.ForceNew(tf.OrComputed(checked("VLAN of the range, as `50` or `vlan://50`. Without it, a public range "+
		"is not tagged, and a range of a shared network has the network's VLAN.", "a number, vlan://NUMBER or untagged",
		func(text string) bool { return vlanForm.MatchString(bareVLAN(text)) })))
	vlan.DiffSuppressFunc = func(_, old, planned string, _ *schema.ResourceData) bool {
		return old != "" && bareVLAN(old) == bareVLAN(planned)
	}
	cidr := checked("IPv6 subnet of the range, such as `2001:db8:52::/64`.",
		"an IPv6 CIDR with a prefix of at most 64 bits, such as 2001:db8:52::/64", func(text string) bool {
			prefix, err := netip.ParsePrefix(text)
			return err == nil && prefix.Addr().Is6() && prefix.Bits() <= 64
		})
	cidr.DiffSuppressFunc = func(_, old, planned string, _ *schema.ResourceData) bool {
		return old != "" && samePrefix(old, planned)
	}
	account := tf.OptionalText("Name of the account that the public range is dedicated to. It needs `domain_id`.")
	account.DiffSuppressFunc = tf.IgnoreCase
	return tf.Schema{
		"zone_id": tf.ForceNew(tf.OrComputed(optionalID("cloudstack_zone", "ID of the zone. You can leave it out if "+
			"another argument names an object in the zone."))),
		"physical_network_id": tf.ForceNew(tf.OrComputed(optionalID("cloudstack_physical_network", "ID of the "+
			"physical network. If you leave this out, a public range goes to the one that carries `Public` traffic."))),
		"network_id": tf.ForceNew(tf.OrComputed(optionalID("cloudstack_network", "ID of the shared network that gets "+
			"the range. For a public range, CloudStack reports the zone's public network here."))),
		"pod_id": tf.ForceNew(optionalID("cloudstack_pod",
			"ID of the pod, for a range of guest addresses in a basic zone.")),
		"for_virtual_network": {
			Type: schema.TypeBool, Optional: true, Computed: true, ForceNew: true,
			Description: "Whether the range holds public addresses. If you leave this out, it does unless you set " +
				"`network_id` or `pod_id`.",
		},
		"for_system_vms": {
			Type: schema.TypeBool, Optional: true, Description: "Whether the public range is kept for system VMs.",
		},
		"vlan":        vlan,
		"gateway":     tf.OrComputed(ipv4("IPv4 gateway of the range.")),
		"netmask":     tf.OrComputed(netmask("IPv4 netmask of the range.")),
		"start_ip":    ipv4("First IPv4 address. Adding or removing IPv4 replaces the range."),
		"end_ip":      tf.OrComputed(ipv4("Last IPv4 address. If you leave this out, a new range has one address.")),
		"ip6_cidr":    cidr,
		"ip6_gateway": ipv6("IPv6 gateway of the range. Adding or removing IPv6 replaces the range."),
		"start_ipv6":  tf.OrComputed(ipv6("First IPv6 address. Without it, the range covers the whole subnet.")),
		"end_ipv6":    tf.OrComputed(ipv6("Last IPv6 address.")),
		"domain_id":   optionalID("cloudstack_domain", "ID of the domain that the public range is dedicated to."),
		"account":     account,
		"project_id":  optionalID("cloudstack_project", "ID of the project that the public range is dedicated to."),
	}
}

func samePrefix(a, b string) bool {
	first, _ := netip.ParsePrefix(a)
	second, _ := netip.ParsePrefix(b)
	return first == second
}

// checkRangeNetwork finds network_id. A zone's public network is in no ordinary list.
func checkRangeNetwork(ctx context.Context, m *tf.Meta, config tf.Config, id string, _ api.Params) error {
	if config.Bool("for_virtual_network") {
		return nil
	}
	_, err := api.ListerOf[lookup.Row](kinds.Network).Get(ctx, m.Client, id)
	return err
}

func planVLANRange(_ context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	config := tf.ConfigOf(d)
	if d.Id() != "" && len(d.GetChangedKeysPrefix("")) == 0 {
		return nil
	}
	if err := errors.Join(checkRangeArguments(config), spanOf(config.String).check()); err != nil || d.Id() == "" {
		return err
	}
	for _, key := range []string{"start_ip", "ip6_cidr"} {
		if config.Given(key) != tf.StateOf(d).Given(key) {
			return d.ForceNew(key)
		}
	}
	// A range of one address stays one when it moves.
	if state := tf.StateOf(d); !config.Given("end_ip") && tf.Changing(d, "start_ip") &&
		state.String("start_ip") == state.String("end_ip") {
		if !config.Known("start_ip") {
			return d.SetNewComputed("end_ip")
		}
		return d.SetNew("end_ip", config.String("start_ip"))
	}
	return nil
}

func checkRangeArguments(config tf.Config) error {
	const needs = "%s needs %s beside it. Set both"
	given := config.Given
	guest := config.Has("for_virtual_network") && !given("for_virtual_network") ||
		!config.Has("for_virtual_network") && (given("network_id") || given("pod_id"))
	dedicated := given("account") || given("domain_id") || given("project_id")
	switch {
	case !given("zone_id") && !given("physical_network_id") && !given("network_id") && !given("pod_id"):
		return errors.New("the range has no place. Set zone_id, physical_network_id, network_id or pod_id")
	case !given("start_ip") && !given("ip6_cidr"):
		return errors.New("the range has no addresses. Set start_ip, ip6_cidr or both")
	case given("start_ip") && !guest && (!given("gateway") || !given("netmask")):
		return errors.New("start_ip needs gateway and netmask beside it in a public range. Set all three")
	case !given("start_ip") && (given("gateway") || given("netmask") || given("end_ip")):
		return errors.New("gateway, netmask and end_ip need start_ip beside them. Set it, or remove them")
	case given("ip6_cidr") != given("ip6_gateway"):
		return fmt.Errorf(needs, "ip6_cidr", "ip6_gateway")
	case given("start_ipv6") && !given("ip6_cidr"):
		return fmt.Errorf(needs, "start_ipv6", "ip6_cidr")
	case given("end_ipv6") && !given("start_ipv6"):
		return fmt.Errorf(needs, "end_ipv6", "start_ipv6")
	case given("account") && !given("domain_id"):
		return fmt.Errorf(needs, "account", "domain_id")
	case given("account") && given("project_id"):
		return errors.New("account and project_id name two owners. Remove one of them")
	case config.Bool("for_system_vms") && (dedicated || guest):
		return errors.New("for_system_vms is only for a public range that is dedicated to nobody. Remove it, or " +
			"remove the dedication")
	}
	return nil
}
