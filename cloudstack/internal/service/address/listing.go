package address

import (
	"context"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/servermade"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// notSystems drops the addresses of system VMs, which a root admin's list includes.
var notSystems = []tf.RowTest{tf.Unless("issystem", "true"), tf.Unless("account", "system")}

var addressListing = tf.Listing{
	Keep: append([]tf.RowTest{tf.Unless("issourcenat", "true"), servermade.NotForCluster("id")}, notSystems...),
	Note: "A source NAT address is left out, because it comes with its network or VPC. So are the addresses of " +
		"system VMs and of Kubernetes clusters.",
	// The row's networkid is the zone's public network.
	RowFields: map[string]string{"network_id": "associatednetworkid"},
}

var staticNATListing = tf.Listing{
	Kinds: []api.Kind{kinds.PublicAddress}, Keep: append([]tf.RowTest{tf.Where("isstaticnat", "true")}, notSystems...),
}

var balancerListing = tf.Listing{
	Keep: []tf.RowTest{func(ctx context.Context, m *tf.Meta, rule tf.Row) (bool, error) {
		if rule.Text("name") != "api-lb" {
			return true, nil
		}
		return servermade.NotForCluster("publicipid")(ctx, m, rule)
	}},
	Note: "The rule in front of a Kubernetes cluster's API is left out.",
}
