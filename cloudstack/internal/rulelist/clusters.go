package rulelist

import (
	"context"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
)

// Cluster is a Kubernetes cluster. The service adds rules for it, which bear no mark and which nothing puts back.
type Cluster struct {
	NetworkID string `json:"networkid"`
	Nodes     []Node `json:"virtualmachines"`
}

// Node is one of a cluster's instances.
type Node struct {
	ID string `json:"id"`
}

var clusters = api.ListerOf[Cluster](kinds.KubernetesCluster)

// Clusters returns the clusters in a scope. hidden is true if the caller may not list them, so that there may be any.
func Clusters(ctx context.Context, c *api.Client, scope api.Params) (found []*Cluster, hidden bool, err error) {
	found, err = clusters.List(ctx, c, scope)
	switch {
	case api.IsUnknownCommand(err):
		return nil, false, nil
	case api.Refused(err, api.CodeForbidden):
		return nil, true, nil
	}
	return found, false, err
}
