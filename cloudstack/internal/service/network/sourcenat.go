package network

import (
	"context"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type publicIP struct {
	ID        string `json:"id"`
	Address   string `json:"ipaddress"`
	NetworkID string `json:"associatednetworkid"`
	VPCID     string `json:"vpcid"`
}

var sourceNATAddresses = api.ListerOf[publicIP](kinds.PublicAddress.With(api.Params{"issourcenat": "true"}))

// findSourceNAT returns the source NAT address of a VPC or, if vpcID is "", of a network. It is zero if there is none.
// In a refresh, one listing serves all of an owner's networks and VPCs.
func findSourceNAT(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, owner tf.Owner, vpcID, networkID string,
) (publicIP, error) {
	list, filters := sourceNATAddresses.List, owner.Scope()
	switch {
	case !tf.ConfigOf(d).Has(""):
		list = sourceNATAddresses.ListOnce
	case vpcID != "":
		filters["vpcid"] = vpcID
	default:
		filters["associatednetworkid"] = networkID
	}
	addresses, err := list(ctx, m.Client, filters)
	for _, ip := range addresses {
		if ip.VPCID == vpcID && (vpcID != "" || ip.NetworkID == networkID) {
			return *ip, nil
		}
	}
	return publicIP{}, err
}

func hasSourceNAT(n *network) bool {
	return slices.ContainsFunc(n.Service, func(s cloudstack.NetworkServiceInternal) bool {
		return s.Name == "SourceNat"
	})
}

// acquireSourceNAT gives a network its address now, and not when its first instance starts.
func acquireSourceNAT(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	n, err := tf.Fetch(ctx, d, m, networks)
	if err != nil || n.Vpcid != "" {
		return err
	}
	if ip, err := findSourceNAT(ctx, d, m, ownerOf(n), "", n.Id); err != nil || ip.ID != "" {
		return err
	}
	p := api.SDK.Address.NewAssociateIpAddressParams()
	p.SetNetworkid(n.Id)
	tf.SetGiven(p.SetProjectid, n.Projectid)
	return m.Client.Exec(ctx, api.Build(api.SDK.Address.AssociateIpAddress, p))
}

func readSourceNAT(ctx context.Context, d *schema.ResourceData, m *tf.Meta, n *network) (values tf.Values, err error) {
	wanted, known := tf.Get[bool](d, "source_nat_ip"), tf.Get[string](d, "source_nat_ip_id") != ""
	imported := tf.Get[string](d, "name") == ""
	var ip publicIP
	// An unused network has no address unless one was asked for.
	if hasSourceNAT(n) && (wanted || known || imported || n.State != "Allocated") {
		ip, err = findSourceNAT(ctx, d, m, ownerOf(n), n.Vpcid, n.Id)
	}
	values = tf.Values{"source_nat_ip_id": ip.ID, "source_nat_ip_address": ip.Address}
	if wanted && ip.ID == "" {
		values["source_nat_ip"] = false
	}
	return values, err
}
