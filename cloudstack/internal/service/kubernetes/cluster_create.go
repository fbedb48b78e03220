package kubernetes

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// blueprint is a cluster's configuration with its names resolved.
type blueprint struct {
	owner                                api.Params
	zoneID, versionID, defaultOfferingID string
	offeringIDs                          map[string]string
	templates                            nodeRefs
}

func createCluster(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	b, err := resolveBlueprint(ctx, d, m)
	if err != nil {
		return err
	}
	if err := errors.Join(checkRelease(ctx, tf.ConfigOf(d), m.Client), checkTier(ctx, m.Client, tf.Get[string](d, "network_id"))); err != nil {
		return err
	}
	unlock, err := lockOwner(ctx, m.Client, b.owner["projectid"])
	if err != nil {
		return err
	}
	defer unlock()
	job, err := startCreation(ctx, d, m.Client, b)
	if err != nil {
		return err
	}
	d.SetId(job.ObjectID)
	known := tf.Values{"imported": false, "project_id": b.owner["projectid"]}
	if err := tf.Set(d, tf.Merge(known, flattenNodeRefs("node_template", b.templates))); err != nil {
		return err
	}
	if _, err := job.Wait(ctx); err != nil {
		// The workers that did start hold their GPUs, so the question is whether one more fits.
		return explainShortage(ctx, m.Client, err, b.zoneID, b.offeringIDs, 1)
	}
	return finishCreation(ctx, d, m.Client)
}

// finishCreation applies what createKubernetesCluster has no parameters for.
func finishCreation(ctx context.Context, d *schema.ResourceData, c *api.Client) error {
	t := &turn{d: d, client: c}
	if err := t.reload(ctx); err != nil {
		return err
	}
	if tf.Get[bool](d, "enable_csi") && !t.cluster.CSI {
		return errors.New("the server ignored enable_csi, which needs CloudStack 4.22. Remove the argument")
	}
	if err := t.enableAutoscaling(ctx); err != nil {
		return err
	}
	return t.stopIfWanted(ctx)
}

// startCreation sends the create command. A job that was found again after a lost reply does not name its cluster, so
// that is then the one of this name which was not there before.
func startCreation(ctx context.Context, d *schema.ResourceData, c *api.Client, b blueprint) (*api.Job, error) {
	name := tf.Get[string](d, "name")
	namesakes := api.Params{"name": name}
	if b.owner["account"] != "" || b.owner["projectid"] != "" {
		namesakes = namesakes.With(b.owner)
	}
	before, err := clusters.List(ctx, c, namesakes)
	if err != nil {
		return nil, err
	}
	job, err := c.Start(ctx, expandCluster(d, b))
	if api.Refused(err, 0, "has not been configured properly") {
		return nil, fmt.Errorf("%w. CloudStack says this of a network that it cannot use too. Unless it is shared, the network needs an enabled "+
			"offering with source NAT that, outside a VPC, allows egress by default, as DefaultNetworkOfferingforKubernetesService does", err)
	}
	if err != nil || job.ObjectID != "" {
		return job, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	after, err := clusters.List(ctx, c, namesakes)
	after = slices.DeleteFunc(after, func(k *cluster) bool {
		return slices.ContainsFunc(before, func(old *cluster) bool { return old.ID == k.ID })
	})
	if len(after) != 1 {
		return nil, errors.Join(fmt.Errorf("the Kubernetes cluster %q is being created, but the reply with its ID was lost. Import it by its ID", name), err)
	}
	job.ObjectID = after[0].ID
	return job, nil
}

func resolveBlueprint(ctx context.Context, d tf.Getter, m *tf.Meta) (b blueprint, err error) {
	c := m.Client
	if b.owner, err = expandOwner(ctx, d, m); err != nil {
		return b, err
	}
	if b.zoneID, err = lookup.ID(ctx, c, kinds.Zone, tf.Get[string](d, "zone"), nil); err != nil {
		return b, err
	}
	inZone := api.Params{"zoneid": b.zoneID}
	if b.versionID, err = lookup.ID(ctx, c, kinds.KubernetesVersion, tf.Get[string](d, "kubernetes_version"), inZone); err != nil {
		return b, err
	}
	// A cluster without a default offering can be neither resized nor upgraded, even if no node uses it.
	if b.defaultOfferingID, err = lookup.ID(ctx, c, kinds.ServiceOffering, tf.Get[string](d, "service_offering"), inZone); err != nil {
		return b, err
	}
	if b.offeringIDs, err = expandOfferings(ctx, d, c, b.zoneID, nil); err != nil {
		return b, err
	}
	b.templates, err = expandTemplates(ctx, d, c, inZone.With(tf.InProject(b.owner["projectid"])))
	return b, err
}

// expandOwner gives a named account preference over the provider's project.
func expandOwner(ctx context.Context, d tf.Getter, m *tf.Meta) (api.Params, error) {
	owner := api.WithoutEmpty(api.Params{"account": tf.Get[string](d, "account"), "domainid": tf.Get[string](d, "domain_id")})
	if owner["account"] != "" {
		return owner, nil
	}
	projectID, err := m.ProjectID(ctx, d)
	return owner.With(tf.InProject(projectID)), err
}

func expandCluster(d tf.Getter, b blueprint) api.Request {
	name := tf.Get[string](d, "name")
	description := tf.Get[string](d, "description")
	if description == "" {
		description = name // Required before 4.19.
	}
	p := api.SDK.Kubernetes.NewCreateKubernetesClusterParams(description, b.versionID, name, b.defaultOfferingID, int64(tf.Get[int](d, "size")), b.zoneID)
	own := maps.Clone(b.offeringIDs)
	maps.DeleteFunc(own, func(_, id string) bool { return id == b.defaultOfferingID })
	p.SetNodeofferings(own)
	p.SetNodetemplates(b.templates.ids())
	p.SetCniconfigdetails(tf.StringMap(d, "cni_config_details"))

	optional := api.Params{}
	for key, parameter := range map[string]string{
		"network_id": "networkid", "keypair": "keypair", "hypervisor": "hypervisor", "cni_configuration_id": "cniconfigurationid",
		"external_load_balancer_ip_address": "externalloadbalanceripaddress", "docker_registry_url": "dockerregistryurl",
		"docker_registry_username": "dockerregistryusername", "docker_registry_password": "dockerregistrypassword",
	} {
		optional[parameter] = tf.Get[string](d, key)
	}
	for key, parameter := range map[string]string{
		"control_nodes_size": "controlnodes", "etcd_nodes_size": "etcdnodes", "noderootdisksize": "noderootdisksize", "as_number": "asnumber",
	} {
		if number := tf.Get[int](d, key); number != 0 {
			optional[parameter] = strconv.Itoa(number)
		}
	}
	if tf.Get[bool](d, "enable_csi") {
		optional["enablecsi"] = "true"
	}
	return api.Build(api.SDK.Kubernetes.CreateKubernetesCluster, p).With(api.WithoutEmpty(optional)).With(b.owner)
}

type tier struct {
	Name    string `json:"name"`
	VPCID   string `json:"vpcid"`
	ACLID   string `json:"aclid"`
	ACLName string `json:"aclname"`
}

var tiers = api.ListerOf[tier](kinds.Network)

// checkTier refuses a tier on which the server would build every node and only then fail. Without an ACL it even
// leaves the cluster in a state in which it cannot be deleted.
func checkTier(ctx context.Context, c *api.Client, networkID string) error {
	if networkID == "" {
		return nil
	}
	network, err := tiers.Get(ctx, c, networkID)
	switch {
	case api.IsNotFound(err, networkID):
		return nil // Not every network that the caller may use is listed.
	case err != nil:
		return err
	case network.VPCID != "" && (network.ACLID == "" || network.ACLName == "default_deny"):
		return fmt.Errorf("network_id: the tier %q has no ACL, or default_deny, so the Kubernetes service cannot open its ports. "+
			"Set the network's acl_id to a cloudstack_network_acl", network.Name)
	}
	return nil
}
