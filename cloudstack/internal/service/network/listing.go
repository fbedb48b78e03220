package network

import (
	"context"

	"terraform-provider-cloudstack/cloudstack/internal/servermade"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var networkListing = tf.Listing{
	Keep: []tf.RowTest{isManageable, servermade.NotForCluster("id")},
	Note: "A network that CloudStack made for a Kubernetes cluster is left out. A shared network of a whole domain " +
		"is listed only for a root admin.",
}

// isManageable drops the networks that the caller may only use. Only a root admin sees a VLAN.
func isManageable(_ context.Context, _ *tf.Meta, n tf.Row) (bool, error) {
	return n.Text("acltype") != "Domain" || n.Text("vlan") != "", nil
}
