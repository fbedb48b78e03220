package compute

import (
	"context"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/servermade"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var instanceListing = tf.Listing{
	Keep: append([]tf.RowTest{tf.Unless("state", stateDestroyed, stateExpunging)}, servermade.NoInstance...),
	Note: "Destroyed instances are left out. So are the nodes of Kubernetes clusters and the members of autoscale " +
		"groups.",
}

// withinNICs lists what find sees in each NIC of the instances that are listed.
func withinNICs(note string, find func(nic tf.Row) []tf.Row) tf.Listing {
	return tf.Listing{
		Kinds: []api.Kind{kinds.Instance.With(api.Params{"details": "nics"})}, Keep: instanceListing.Keep, Note: note,
		NotBy: []string{"nic_id"},
		Objects: func(_ context.Context, _ *tf.Meta, vm tf.Row) (found []tf.Found, err error) {
			for _, nic := range vm.Rows("nic") {
				for _, part := range find(nic) {
					name := vm.Text("name") + " " + part.Text("ipaddress")
					found = append(found, tf.Found{ID: part.Text("id"), Name: name})
				}
			}
			return found, nil
		},
	}
}

var nicListing = withinNICs("The default NIC is left out, because it comes with its instance.",
	func(nic tf.Row) []tf.Row {
		if nic.Text("isdefault") == "true" {
			return nil
		}
		return []tf.Row{nic}
	})

var secondaryIPListing = withinNICs("", func(nic tf.Row) []tf.Row { return nic.Rows("secondaryip") })
