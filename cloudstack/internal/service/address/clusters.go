package address

import (
	"context"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// The ports that the Kubernetes service opens. The public SSH ports of the nodes count up from 2222, and those of the
// etcd nodes from 50000.
const clusterAPIPort, sshPort, firstNodePort, firstEtcdNodePort = 6443, 22, 2222, 50000

const sparesClusters = "The rules of an existing Kubernetes cluster are neither deleted by `managed` nor imported."

// A clusterRule can tell whether the Kubernetes service makes such a rule for a cluster. nil stands for any cluster.
type clusterRule interface {
	serves(*rulelist.Cluster) bool
}

// spareClusters is the [rulelist.Remote.Spare] of an address.
func spareClusters[R clusterRule](
	m *tf.Meta, ip *cloudstack.PublicIpAddress,
) func(context.Context, []rules.Existing[R]) ([]rules.Existing[R], error) {
	return func(ctx context.Context, foreign []rules.Existing[R]) ([]rules.Existing[R], error) {
		alike := slices.DeleteFunc(slices.Clone(foreign), func(e rules.Existing[R]) bool { return !e.Rule.serves(nil) })
		// Outside a VPC, a cluster uses the source NAT address.
		if len(alike) == 0 || ip.Vpcid == "" && !ip.Issourcenat {
			return nil, nil
		}
		found, hidden, err := rulelist.Clusters(ctx, m.Client, within(ip.Projectid))
		return slices.DeleteFunc(alike, func(e rules.Existing[R]) bool {
			return !hidden && !slices.ContainsFunc(found, func(k *rulelist.Cluster) bool {
				return (ip.Vpcid != "" || k.NetworkID == ip.Associatednetworkid) && e.Rule.serves(k)
			})
		}), err
	}
}

func (r firewallRule) serves(k *rulelist.Cluster) bool {
	if r.Protocol != rules.TCP || r.sources != everywhere || r.Ports == nil {
		return false
	}
	port := r.Ports.Start
	ofNode := func(first int) bool { return first <= port && (k == nil || port < first+len(k.Nodes)) }
	return port == firstNodePort ||
		port == r.Ports.End && (port == clusterAPIPort || ofNode(firstNodePort) || ofNode(firstEtcdNodePort))
}

func (f forward) serves(k *rulelist.Cluster) bool {
	toSSH := f.private.End == sshPort && f.public.Start >= firstNodePort
	toAPI := f.private.End == clusterAPIPort && f.public.Start == clusterAPIPort
	if f.protocol != rules.TCP || !toSSH && !toAPI {
		return false
	}
	return k == nil || slices.ContainsFunc(k.Nodes, func(node rulelist.Node) bool { return node.ID == f.instanceID })
}
