package kubernetes

import (
	"context"
	"fmt"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var clusterNeeds = []tf.Need{
	tf.ProjectNeed, tf.ZoneNeed,
	{Path: "kubernetes_version", Kind: kinds.KubernetesVersion, InZone: true},
	{Path: "service_offering", Kind: kinds.ServiceOffering, InZone: true},
	{Path: "node_offerings", Kind: kinds.ServiceOffering, InZone: true},
	{Path: "node_templates", Kind: kinds.Template, InZone: true},
	{Path: "network_id", Kind: kinds.Network, Ownership: tf.SameProject, Check: checkNetwork},
	{Path: "keypair", Kind: kinds.KeyPair},
	{Path: "domain_id", Kind: kinds.Domain},
	{Path: "account", Kind: kinds.Account, Check: tf.CheckAccount},
	{Path: "cni_configuration_id", Kind: kinds.CNIConfiguration, Check: checkCNIConfiguration},
}

var clusterReleases = map[string]api.Release{
	"node_offerings": "4.21", "node_templates": "4.21", "etcd_nodes_size": "4.21", "hypervisor": "4.21",
	"cni_configuration_id": "4.21", "cni_config_details": "4.21", "as_number": "4.21", "enable_csi": "4.22",
}

type tier struct {
	Name    string `json:"name"`
	VPCID   string `json:"vpcid"`
	ACLID   string `json:"aclid"`
	ACLName string `json:"aclname"`
}

var tiers = api.ListerOf[tier](kinds.Network)

// checkNetwork refuses a tier on which the server would build every node and only then fail. Without an ACL, the
// server even leaves the cluster in a state in which it cannot be deleted.
func checkNetwork(ctx context.Context, m *tf.Meta, _ tf.Config, id string, _ api.Params) error {
	network, err := tiers.Get(ctx, m.Client, id)
	if err == nil && network.VPCID != "" && (network.ACLID == "" || network.ACLName == "default_deny") {
		return fmt.Errorf("the tier %q has no ACL, or default_deny, so the Kubernetes service cannot open its ports. "+
			"Set the network's acl_id to a cloudstack_network_acl", network.Name)
	}
	return err
}

// checkCNIConfiguration relies on the server's check of the ID alone. A cluster may use a configuration that its owner
// cannot list.
func checkCNIConfiguration(ctx context.Context, m *tf.Meta, _ tf.Config, id string, _ api.Params) error {
	_, err := api.ListerOf[lookup.Row](kinds.CNIConfiguration).List(ctx, m.Client, api.Params{"id": id})
	if api.IsUnknownID(err) {
		return &api.NotFoundError{Noun: kinds.CNIConfiguration.Noun, ID: id}
	}
	return nil
}
