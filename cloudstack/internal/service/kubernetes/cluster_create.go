package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// clusterRefs holds the objects that the arguments of a new cluster name.
type clusterRefs struct {
	owner                                tf.Owner
	zoneID, versionID, defaultOfferingID string
	offeringIDs                          map[string]string
	templates                            nodeRefs
}

func createCluster(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	refs, err := resolveRefs(ctx, d, m)
	if err != nil {
		return err
	}
	if id := tf.Get[string](d, "network_id"); id != "" {
		if err := checkNetwork(ctx, m, tf.ConfigOf(d), id, nil); err != nil {
			return fmt.Errorf("network_id: %w", err)
		}
	}
	unlock, err := lockOwner(ctx, m.Client, refs.owner.ProjectID)
	if err != nil {
		return err
	}
	defer unlock()
	known := tf.Merge(tf.Values{"project_id": refs.owner.ProjectID}, flattenNodeRefs("node_template", refs.templates))
	if err := tf.Set(d, known); err != nil {
		return err
	}
	// The job does not name its cluster on every release, so after a lost reply the cluster is found by listing.
	_, err = tf.Create(ctx, d, m, api.Creation[cluster]{Kind: clusters, Request: expandCluster(d, refs)})
	if api.Refused(err, 0, "has not been configured properly") {
		return fmt.Errorf("%w. CloudStack also says this if it cannot use the network. A network that is not "+
			"shared needs an enabled offering with source NAT. Outside a VPC it needs one that allows egress by "+
			"default, such as DefaultNetworkOfferingforKubernetesService", err)
	}
	if err != nil {
		// The workers that did start hold their GPUs, so the question is whether one more fits.
		return explainShortage(ctx, m.Client, err, refs.zoneID, refs.offeringIDs, 1)
	}
	return finishCreation(ctx, d, m.Client)
}

// finishCreation applies what createKubernetesCluster has no parameters for.
func finishCreation(ctx context.Context, d *schema.ResourceData, client *api.Client) error {
	c := &clusterChange{d: d, client: client}
	if err := c.reload(ctx); err != nil {
		return err
	}
	if err := c.enableAutoscaling(ctx); err != nil {
		return err
	}
	return c.stopIfWanted(ctx)
}

func resolveRefs(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (refs clusterRefs, err error) {
	c := m.Client
	if refs.owner, err = m.Owner(ctx, d); err != nil {
		return refs, err
	}
	if refs.zoneID, err = lookup.ID(ctx, c, kinds.Zone, tf.Get[string](d, "zone"), nil); err != nil {
		return refs, err
	}
	inZone := api.Params{"zoneid": refs.zoneID}
	refs.versionID, err = lookup.ID(ctx, c, kinds.KubernetesVersion, tf.Get[string](d, "kubernetes_version"), inZone)
	if err != nil {
		return refs, err
	}
	// A cluster without a default offering can be neither resized nor upgraded, even if no node uses it.
	refs.defaultOfferingID, err = lookup.ID(ctx, c, kinds.ServiceOffering, tf.Get[string](d, "service_offering"),
		inZone)
	if err != nil {
		return refs, err
	}
	if refs.offeringIDs, err = expandOfferings(ctx, d, c, refs.zoneID, nil); err != nil {
		return refs, err
	}
	if tf.Get[bool](d, "autoscaling_enabled") {
		if refs.defaultOfferingID = commonOffering(refs.offeringIDs); refs.defaultOfferingID == "" {
			return refs, errMixedOfferings
		}
	}
	refs.templates, err = expandTemplates(ctx, d, c, inZone.With(refs.owner.Params()))
	return refs, err
}

func expandCluster(d *schema.ResourceData, refs clusterRefs) api.Request {
	name := tf.Get[string](d, "name")
	description := cmp.Or(tf.Get[string](d, "description"), name) // Required before 4.19.
	p := api.SDK.Kubernetes.NewCreateKubernetesClusterParams(description, refs.versionID, name, refs.defaultOfferingID,
		int64(tf.Get[int](d, "size")), refs.zoneID)
	own := maps.Clone(refs.offeringIDs)
	maps.DeleteFunc(own, func(_, id string) bool { return id == refs.defaultOfferingID })
	p.SetNodeofferings(own)
	p.SetNodetemplates(refs.templates.ids())
	p.SetCniconfigdetails(tf.StringMap(d, "cni_config_details"))

	optional := api.Params{"dockerregistrypassword": tf.SecretOf(d, registryPassword)}
	for key, parameter := range map[string]string{
		"network_id": "networkid", "domain_id": "domainid", "keypair": "keypair", "hypervisor": "hypervisor",
		"cni_configuration_id": "cniconfigurationid", "docker_registry_url": "dockerregistryurl",
		"docker_registry_username":          "dockerregistryusername",
		"external_load_balancer_ip_address": "externalloadbalanceripaddress",
	} {
		optional[parameter] = tf.Get[string](d, key)
	}
	for key, parameter := range map[string]string{
		"control_nodes_size": "controlnodes", "etcd_nodes_size": "etcdnodes", "noderootdisksize": "noderootdisksize",
		"as_number": "asnumber",
	} {
		if number := tf.Get[int](d, key); number != 0 {
			optional[parameter] = strconv.Itoa(number)
		}
	}
	if tf.Get[bool](d, "enable_csi") {
		optional["enablecsi"] = "true"
	}
	return api.Build(api.SDK.Kubernetes.CreateKubernetesCluster, p).
		With(api.WithoutEmpty(optional)).With(refs.owner.Params())
}
