package network

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/cenkalti/backoff/v5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// maxAttempts bounds the repeats of a write that lost a race on the server.
const maxAttempts = 4

func createNetwork(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	offering, err := findOffering(ctx, d, m)
	if err != nil {
		return err
	}
	zoneID, err := lookup.ID(ctx, m.Client, kinds.Zone, tf.Get[string](d, "zone"), nil)
	if err != nil {
		return err
	}
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return err
	}
	config, name := tf.ConfigOf(d), tf.Get[string](d, "name")
	creation := api.Creation[network]{
		Kind: networks, Request: expandNetwork(config, offering, zoneID, owner),
		Matches: func(n *network) bool {
			return (n.Name == name || isPrefixedTierName(n, name)) && n.Networkofferingid == offering.Id &&
				n.Vpcid == config.String("vpc_id") &&
				(!config.Given("cidr") || parsePrefix(n.Cidr) == parsePrefix(config.String("cidr")))
		},
	}
	// A deadlock in the server's database leaves nothing behind, so the command can be sent again.
	_, err = backoff.Retry(ctx, func() (*network, error) {
		n, err := tf.Create(ctx, d, m, creation)
		if err != nil && !api.Refused(err, api.CodeInternal, "deadlock found") {
			err = backoff.Permanent(err)
		}
		return n, err
	}, backoff.WithMaxTries(maxAttempts))
	if err != nil {
		return explainCreateFailure(err, config)
	}
	if tf.Get[bool](d, "source_nat_ip") {
		return acquireSourceNAT(ctx, d, m)
	}
	return nil
}

func explainCreateFailure(err error, config tf.Config) error {
	switch {
	case api.Refused(err, api.CodeInvalid, "if the zone has IPv6 DNS"):
		return fmt.Errorf("%w. Or set ip6dns1 on the network", err)
	case api.Refused(err, api.CodeInvalid, "IPv6 network with advance shared network"):
		return errZoneSubnet
	case api.Refused(err, 0, "unable to allocate IPv6 network"):
		return fmt.Errorf("%w. A dual-stack offering needs a zone whose guest IPv6 prefix has a free subnet", err)
	case api.Refused(err, api.CodeInternal, "internal error executing command") && config.Given("vpc_id"):
		return fmt.Errorf("%w. The VPC may be full: the setting vpc.max.networks allows 3 tiers by default", err)
	}
	return err
}

func expandNetwork(config tf.Config, offering *cloudstack.NetworkOffering, zoneID string, owner tf.Owner) api.Request {
	p := api.SDK.Network.NewCreateNetworkParams(config.String("name"), offering.Id, zoneID)
	p.SetDisplaytext(cmp.Or(config.String("display_text"), config.String("name")))
	tf.SetGiven(p.SetNetworkdomain, config.String("network_domain"))
	tf.SetGiven(p.SetVpcid, config.String("vpc_id"))
	tf.SetGiven(p.SetBypassvlanoverlapcheck, config.Bool("bypass_vlan_overlap_check"))
	tf.SetGiven(p.SetIp6dns1, strings.TrimSpace(config.String("ip6dns1")))
	tf.SetGiven(p.SetIp6dns2, strings.TrimSpace(config.String("ip6dns2")))
	if hasACL(config) {
		p.SetAclid(config.String("acl_id"))
	}
	if config.Given("vlan") {
		p.SetVlan(strconv.Itoa(config.Int("vlan")))
	}
	if offering.Guestiptype == typeShared && owner.ProjectID != "" {
		p.SetAcltype("Account") // The default would open it to the whole domain.
	}
	if s := ipv4.expand(config); s.prefix.IsValid() {
		p.SetGateway(s.withGateway().gateway.String())
		p.SetNetmask(net.IP(s.mask()).String())
		if s = s.withRange(); offering.Specifyipranges {
			p.SetStartip(s.start.String())
			p.SetEndip(s.end.String())
		}
	}
	if s := ipv6.expand(config); s.prefix.IsValid() {
		p.SetIp6cidr(s.prefix.String())
		p.SetIp6gateway(s.withGateway().gateway.String())
		if s.start.IsValid() || s.end.IsValid() {
			s = s.withRange()
			p.SetStartipv6(s.start.String())
			p.SetEndipv6(s.end.String())
		}
	}
	return api.Build(api.SDK.Network.CreateNetwork, p).With(owner.Params())
}

func hasACL(config tf.Config) bool { return config.Given("acl_id") && config.String("acl_id") != noACL }

func findOffering(ctx context.Context, d tf.Getter, m *tf.Meta) (*cloudstack.NetworkOffering, error) {
	id, err := lookup.ID(ctx, m.Client, kinds.NetworkOffering, tf.Get[string](d, "network_offering"), nil)
	if err != nil {
		return nil, fmt.Errorf("network_offering: %w", err)
	}
	found, err := networkOfferings.ListOnce(ctx, m.Client, api.Params{"id": id})
	if err == nil && len(found) == 0 {
		err = &api.NotFoundError{Noun: networkOfferings.Noun, ID: id}
	}
	if err != nil {
		return nil, fmt.Errorf("network_offering: %w", err)
	}
	return found[0], nil
}
