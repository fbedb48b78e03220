package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func planNetwork(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	if hasACL(config) && config.Known("acl_id") && !config.Given("vpc_id") {
		return errors.New("acl_id applies to the tiers of a VPC only. Set vpc_id, or filter traffic with cloudstack_firewall")
	}
	if err := cmp.Or(ipv4.check(config), ipv6.check(config), planNetworkUpdate(d, config)); err != nil {
		return err
	}
	newVLAN := config.Given("vlan") && tf.Get[int](tf.Old(d), "vlan") == 0
	if d.Id() != "" && !newVLAN && !tf.Changing(d, "network_offering", "source_nat_ip") || !config.Known("network_offering") || !m.Client.Configured() {
		return nil
	}
	offering, err := findOffering(ctx, d, m)
	if err != nil {
		if replacing(d) {
			return err
		}
		return tf.UnlessDrifted(ctx, d, err, "network_offering")
	}
	if kind := stored(d, "type"); kind != "" && kind != offering.Guestiptype && tf.Changing(d, "network_offering") {
		return d.ForceNew("network_offering")
	}
	if problem := offeringProblem(offering, config, d.Id() == ""); problem != "" {
		return fmt.Errorf("network_offering %q %s", offering.Name, problem)
	}
	if (offering.Internetprotocol == dualStack) != (stored(d, "ip6cidr") != "") {
		return planZoneSubnet(d)
	}
	return nil
}

const dualStack = "DualStack"

var errZoneSubnet = errors.New("ip6cidr and ip6gateway cannot be chosen for an isolated network. Remove them: a dual-stack offering gets them from the zone")

func replacing(d *schema.ResourceDiff) bool {
	for key, argument := range networkSchema() {
		if argument.ForceNew && tf.Changing(d, key) {
			return true
		}
	}
	return false
}

// planZoneSubnet leaves open the IPv6 subnet of an isolated network, which comes and goes with a dual-stack offering.
// That is why the schema does not mark these two arguments as ForceNew.
func planZoneSubnet(d *schema.ResourceDiff) error {
	if stored(d, "type") != typeIsolated || !tf.Changing(d, "network_offering") {
		return nil
	}
	if tf.ConfigOf(d).Given("ip6cidr") {
		return errZoneSubnet
	}
	return cmp.Or(d.SetNewComputed("ip6cidr"), d.SetNewComputed("ip6gateway"))
}

// planOwnSubnet replaces a network whose IPv6 subnet is changed, or taken out of the configuration of a shared one.
func planOwnSubnet(d *schema.ResourceDiff, config tf.Config) error {
	if stored(d, "type") == typeIsolated && config.Given("ip6cidr") && (replacing(d) || tf.Changing(d, "ip6cidr", "ip6gateway")) &&
		!tf.Changing(d, "network_offering") {
		return errZoneSubnet
	}
	if stored(d, "type") == typeShared && stored(d, "ip6cidr") != "" && !config.Given("ip6cidr") {
		return cmp.Or(d.SetNewComputed("ip6cidr"), d.ForceNew("ip6cidr"))
	}
	for _, key := range []string{"ip6cidr", "ip6gateway"} {
		if tf.Changing(d, key) && d.HasChange(key) {
			return d.ForceNew(key)
		}
	}
	return nil
}

func planNetworkUpdate(d *schema.ResourceDiff, config tf.Config) error {
	if d.Id() == "" {
		return nil
	}
	if err := planOwnSubnet(d, config); err != nil {
		return err
	}
	if !config.Known("network_offering") && !config.Given("ip6cidr") {
		if err := planZoneSubnet(d); err != nil {
			return err
		}
	}
	if tf.Changing(d, "acl_id") && !hasACL(config) {
		return d.ForceNew("acl_id")
	}
	if tf.Changing(d, "source_nat_ip") {
		if err := cmp.Or(d.SetNewComputed("source_nat_ip_id"), d.SetNewComputed("source_nat_ip_address")); err != nil {
			return err
		}
	}
	return tf.PlanReference(d, "network_offering")
}

// offeringProblem says why an offering does not go with the other arguments. What is not known yet passes.
func offeringProblem(o *cloudstack.NetworkOffering, config tf.Config, isNew bool) string {
	set := func(key string) bool { return config.Known(key) && config.Given(key) }
	_, hasSourceNAT := providersOf(o.Service)["SourceNat"]
	switch {
	case o.Forvpc && !config.Given("vpc_id"):
		return "is for the tiers of a VPC. Set vpc_id, or choose another offering"
	case !o.Forvpc && set("vpc_id"):
		return "cannot be used with vpc_id. Choose one for tiers, such as DefaultIsolatedNetworkOfferingForVpcNetworks"
	case !hasSourceNAT && set("source_nat_ip"):
		return "has no source NAT. Remove source_nat_ip"
	case !o.Specifyvlan && set("vlan"):
		return "leaves the VLAN to CloudStack. Remove vlan"
	case !isNew:
	case (o.Forvpc || o.Specifyipranges) && !config.Given("cidr") && !config.Given("ip6cidr"):
		return "needs a subnet. Set cidr"
	case o.Specifyvlan && !config.Given("vlan"):
		return "needs a VLAN. Set vlan"
	// Generated configuration has the subnet of a dual-stack network, which may since have been deleted. The apply refuses that.
	case o.Guestiptype != typeShared && o.Internetprotocol != dualStack && set("ip6cidr"):
		return "is not for shared networks, and only those take ip6cidr. Remove it: a dual-stack offering gets its IPv6 subnet from the zone"
	}
	return ""
}
