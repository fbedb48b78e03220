// Package servermade tells list blocks which objects the server made for a Kubernetes cluster or an autoscale group.
// Those come and go with what they serve, so no resource is to own them.
package servermade

import (
	"context"
	"sync"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// clusterParts holds the IDs of the nodes, networks and addresses that were made for clusters. It is filled once.
type clusterParts struct {
	mu  sync.Mutex
	ids map[string]bool
}

// NotForCluster keeps the rows whose field does not hold the ID of something that was made for a cluster: a node, the
// network of a cluster that was given none, or the address of its API.
func NotForCluster(field string) tf.RowTest {
	return func(ctx context.Context, m *tf.Meta, row tf.Row) (bool, error) {
		parts := tf.Shared[clusterParts](m)
		parts.mu.Lock()
		defer parts.mu.Unlock()
		var err error
		if parts.ids == nil {
			parts.ids, err = findClusterParts(ctx, m.Client)
		}
		return !parts.ids[row.Text(field)], err
	}
}

func findClusterParts(ctx context.Context, c *api.Client) (map[string]bool, error) {
	ids := map[string]bool{}
	for _, owner := range []tf.Owner{{ProjectID: "-1"}, {}} {
		clusters, err := api.ListerOf[tf.Row](kinds.KubernetesCluster).List(ctx, c, owner.Scope())
		if err != nil && !api.IsUnknownCommand(err) && !api.Refused(err, api.CodeForbidden) {
			return nil, err
		}
		for _, cluster := range clusters {
			if cluster.Text("clustertype") == "ExternalManaged" {
				continue // Its instances are the user's own.
			}
			for _, node := range cluster.Rows("virtualmachines") {
				ids[node.Text("id")] = node.Text("isexternalnode") != "true"
			}
			ids[cluster.Text("ipaddressid")] = true
			if cluster.Text("associatednetworkname") == cluster.Text("name")+"-network" {
				ids[cluster.Text("networkid")] = true
			}
		}
	}
	delete(ids, "")
	return ids, nil
}

// NoInstance holds the tests that drop the instances which the server made.
var NoInstance = []tf.RowTest{
	tf.Where("autoscalevmgroupid", ""), tf.Unless("vmtype", "sharedfsvm"), NotForCluster("id"),
}
