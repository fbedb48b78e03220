package network

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type ipRange = cloudstack.VlanIpRange

var ipRanges = api.ListerOf[ipRange](kinds.IPRange)

// findRange returns the range from which a network's instances get addresses, or nil. An admin can add more ranges,
// and change each of them. The resource's own range is then the one that overlaps the range in the state.
func findRange(ctx context.Context, d *schema.ResourceData, c *api.Client) (*ipRange, error) {
	ranges, err := ipRanges.ListBy(ctx, c, nil, "networkid", d.Id())
	if len(ranges) == 0 {
		return nil, err
	}
	start, end := parseAddress(stored(d, "startip")), parseAddress(stored(d, "endip"))
	if !end.IsValid() {
		end = start
	}
	overlapping := slices.IndexFunc(ranges, func(r *ipRange) bool {
		return !end.Less(parseAddress(r.Startip)) && !parseAddress(r.Endip).Less(start)
	})
	return ranges[max(0, overlapping)], nil
}

// readRange returns no values if the network has no range, or if the caller may not see it.
func readRange(ctx context.Context, d *schema.ResourceData, c *api.Client, n *network) (tf.Values, error) {
	if !n.Specifyipranges {
		return nil, nil
	}
	r, err := findRange(ctx, d, c)
	if api.Refused(err, api.CodeForbidden) {
		return nil, nil
	}
	if r == nil {
		return nil, err
	}
	return tf.Values{"startip": r.Startip, "endip": r.Endip, "startipv6": r.Startipv6, "endipv6": r.Endipv6}, nil
}

func updateRange(ctx context.Context, d *schema.ResourceData, c *api.Client) error {
	params := api.Params{}
	for _, v := range []ipVersion{ipv4, ipv6} {
		if !d.HasChanges(v.start, v.end) {
			continue
		}
		// The server takes a first IPv6 range only with both of its ends.
		s := v.expand(tf.PlanOf(d))
		if !s.prefix.IsValid() {
			return errors.New(v.start + " and " + v.end + " need a network that has " + v.cidr)
		}
		s = s.withRange()
		params[v.start], params[v.end] = s.start.String(), s.end.String()
	}
	if len(params) == 0 {
		return nil
	}
	r, err := findRange(ctx, d, c)
	if r == nil {
		return cmp.Or(err, errors.New("the network has no address range that could be changed. Create one in "+
			"CloudStack, or rebuild the network with -replace"))
	}
	return c.Exec(ctx, api.Command("updateVlanIpRange", params.With(api.Params{"id": r.Id})).Repeatable())
}
