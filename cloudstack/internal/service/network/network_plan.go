package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const dualStack = "DualStack"

var errZoneSubnet = errors.New("ip6cidr and ip6gateway cannot be chosen for an isolated network. " +
	"Remove them: a dual-stack offering gets them from the zone")

func planNetwork(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	if hasACL(config) && config.Known("acl_id") && !config.Given("vpc_id") {
		return errors.New("acl_id applies to the tiers of a VPC only. " +
			"Set vpc_id, or filter traffic with cloudstack_firewall")
	}
	if err := cmp.Or(ipv4.check(config), ipv6.check(config)); err != nil {
		return err
	}
	if d.Id() != "" {
		if err := planNetworkUpdate(ctx, d); err != nil {
			return err
		}
	}
	newVLAN := config.Given("vlan") && tf.Get[int](tf.Old(d), "vlan") == 0
	if d.Id() != "" && !newVLAN && !tf.Changing(d, "network_offering", "source_nat_ip") || !m.Client.Configured() {
		return nil
	}
	if !config.Known("network_offering") {
		return planZoneSubnet(d)
	}
	return planOffering(ctx, d, m)
}

func planOffering(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	offering, err := findOffering(ctx, d, m)
	if errors.Is(err, lookup.ErrMissing) || errors.Is(err, lookup.ErrAmbiguous) ||
		api.IsNotFound(err, tf.Get[string](d, "network_offering")) {
		return nil // The check of the resource's Needs reports this.
	}
	if err != nil {
		return err
	}
	if kind := stored(d, "type"); kind != "" && kind != offering.Guestiptype && tf.Changing(d, "network_offering") {
		return d.ForceNew("network_offering")
	}
	config := tf.ConfigOf(d)
	problem := offeringProblem(offering, config)
	if d.Id() == "" {
		problem = cmp.Or(problem, newNetworkProblem(offering, config))
	}
	switch {
	case problem != "":
		refusal := fmt.Errorf("network_offering %q %s", offering.Name, problem)
		return tf.UnlessDrifted(ctx, d, refusal, "network_offering", "source_nat_ip")
	// Generated configuration has the subnet of a dual-stack network. If that network was deleted by hand, a refusal
	// here would block the destroy, so only a replacement is refused before the apply.
	case tf.Replaces(ctx) != "" && offering.Guestiptype != typeShared && config.Given("ip6cidr"):
		return errZoneSubnet
	case (offering.Internetprotocol == dualStack) == (stored(d, "ip6cidr") != ""):
		return nil
	case stored(d, "type") == typeIsolated && config.Given("ip6cidr"):
		return tf.UnlessDrifted(ctx, d, errZoneSubnet, "network_offering")
	}
	return planZoneSubnet(d)
}

// planZoneSubnet marks the IPv6 subnet of an isolated network as not known, because a new offering can add or remove
// it.
func planZoneSubnet(d *schema.ResourceDiff) error {
	if stored(d, "type") != typeIsolated || !tf.Changing(d, "network_offering") || tf.ConfigOf(d).Given("ip6cidr") {
		return nil
	}
	return cmp.Or(d.SetNewComputed("ip6cidr"), d.SetNewComputed("ip6gateway"))
}

func planNetworkUpdate(ctx context.Context, d *schema.ResourceDiff) error {
	// An edit of what CloudStack cannot change replaces the network. A change that someone made by hand never does.
	for _, key := range fixedArguments {
		if !tf.Changing(d, key) || !d.HasChange(key) || key == "acl_id" && hasACL(tf.ConfigOf(d)) {
			continue
		}
		refusal := tf.UnlessDrifted(ctx, d, cannotChange(d, key), key)
		switch {
		case refusal == nil:
		case errors.Is(refusal, errZoneSubnet) && !tf.Changing(d, "network_offering"):
			return refusal
		default:
			return d.ForceNew(key)
		}
	}
	if tf.Changing(d, "source_nat_ip") {
		if err := cmp.Or(d.SetNewComputed("source_nat_ip_id"), d.SetNewComputed("source_nat_ip_address")); err != nil {
			return err
		}
	}
	return tf.PlanReference(d, "network_offering")
}

// fixedArguments are those that updateNetwork cannot set. For acl_id, that holds only for the value "none".
var fixedArguments = []string{"cidr", "gateway", "ip6cidr", "ip6gateway", "acl_id"}

func cannotChange(d tf.Getter, key string) error {
	if stored(d, "type") == typeIsolated && slices.Contains([]string{ipv6.cidr, ipv6.gateway}, key) {
		return errZoneSubnet
	}
	return fmt.Errorf("%s is now %q, and CloudStack cannot change it back. Write that value, or rebuild the network "+
		"with -replace", key, stored(d, key))
}

// checkFixed repeats in an update the refusals that the plan showed as warnings.
func checkFixed(d *schema.ResourceData) error {
	planned := tf.PlanOf(d)
	for _, key := range fixedArguments {
		if d.HasChange(key) && planned.String(key) != "" && (key != "acl_id" || !hasACL(planned)) {
			return cannotChange(d, key)
		}
	}
	return nil
}

func isWritten(config tf.Config, key string) bool { return config.Known(key) && config.Given(key) }

// offeringProblem says why an offering does not go with the other arguments. Values that are not known yet pass.
func offeringProblem(o *cloudstack.NetworkOffering, config tf.Config) string {
	_, hasSourceNAT := providersOf(o.Service)["SourceNat"]
	switch {
	case o.Forvpc && !config.Given("vpc_id"):
		return "is for the tiers of a VPC. Set vpc_id, or choose another offering"
	case !o.Forvpc && isWritten(config, "vpc_id"):
		return "cannot be used with vpc_id. Choose one for tiers, such as DefaultIsolatedNetworkOfferingForVpcNetworks"
	case !hasSourceNAT && isWritten(config, "source_nat_ip"):
		return "has no source NAT. Remove source_nat_ip"
	case !o.Specifyvlan && isWritten(config, "vlan"):
		return "leaves the VLAN to CloudStack. Remove vlan"
	}
	return ""
}

// newNetworkProblem is offeringProblem for the arguments that only a creation sends.
func newNetworkProblem(o *cloudstack.NetworkOffering, config tf.Config) string {
	switch {
	case (o.Forvpc || o.Specifyipranges) && !config.Given("cidr") && !config.Given("ip6cidr"):
		return "needs a subnet. Set cidr"
	case o.Specifyvlan && !config.Given("vlan"):
		return "needs a VLAN. Set vlan"
	case !o.Specifyipranges && (isWritten(config, "startip") || isWritten(config, "endip")):
		return "gives instances addresses from the whole of cidr, and CloudStack would ignore startip and endip. " +
			"Remove them"
	case o.Guestiptype != typeShared && o.Internetprotocol != dualStack && isWritten(config, "ip6cidr"):
		return "is not for shared networks, and only those take ip6cidr. " +
			"Remove it: a dual-stack offering gets its IPv6 subnet from the zone"
	}
	return ""
}
