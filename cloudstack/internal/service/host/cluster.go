package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const cloudManaged = "CloudManaged"

var (
	clusterTypes  = []string{cloudManaged, "ExternalManaged"}
	architectures = []string{"x86_64", "aarch64", "s390x", "i686"}
)

// Cluster is the cloudstack_cluster resource.
func Cluster() *schema.Resource {
	return tf.Resource{
		Description: "A group of hosts that have the same hypervisor and share storage. Only root admins may manage " +
			"it. CloudStack does not delete a cluster that still has hosts or storage pools.\n\n" +
			"CloudStack uses the URL, the credentials and the switch settings only when it adds an `ExternalManaged` " +
			"cluster, and the Ovm3 settings only for Ovm3. For any other cluster, a change to them is no change. " +
			"Where they are used, other credentials are refused, and any other change replaces the cluster. A " +
			"cluster is not replaced while it runs instances.",
		Kind: kinds.Cluster, NamedBy: []string{"cluster_name"}, Needs: []tf.Need{zoneNeed, podNeed},
		Schema: tf.Merge(clusterSchema(), externalSchema(),
			tf.Secret("password", externalArgument("Password for `url`.")),
			tf.Secret("vsm_password", externalArgument("Password of the Cisco Nexus Virtual Supervisor Module."))),
		Since:  map[string]api.Release{"arch=aarch64": "4.20", "arch=i686": "4.20", "arch=s390x": "4.22"},
		Create: createCluster, Read: readCluster, Update: updateCluster, Delete: deleteCluster,
		Import: tf.Import(kinds.Cluster), Plan: planCluster,
	}.Build()
}

func clusterSchema() tf.Schema {
	return tf.Schema{
		"cluster_name": tf.RequiredText("Name of the cluster. It must be unique in the pod. CloudStack cannot " +
			"rename a VMware cluster."),
		"hypervisor": tf.Required(tf.Choice("Hypervisor of the cluster's hosts, such as `KVM`, `VMware` or "+
			"`XenServer`. It can be changed only while the cluster has no hosts.", hypervisors...)),
		"cluster_type": tf.OrComputed(tf.Choice("`CloudManaged`, or `ExternalManaged` for a cluster that vCenter "+
			"manages. A new cluster is `CloudManaged` if you leave this out.", clusterTypes...)),
		"allocation_state": tf.OrComputed(tf.Choice("Whether the cluster takes new instances: `Enabled` or "+
			"`Disabled`. A new cluster is `Enabled` if you leave this out.", enabled, disabled)),
		"arch": tf.OrComputed(tf.Choice("CPU architecture of the hosts: `x86_64`, `aarch64`, `s390x` or `i686`. "+
			"A new cluster has `x86_64` if you leave this out.", architectures...)),
		"pod_id":  tf.Required(placeArgument("pod", "ID of the pod.")),
		"zone_id": placeArgument("zone", "ID of the zone. The pod decides it."),
	}
}

// externalArguments are sent when a cluster is added, and never come back. Each has its parameter and description.
var externalArguments = map[string][2]string{
	"url":                 {"url", "URL of the cluster in vCenter."},
	"username":            {"username", "User name for `url`."},
	"guest_vswitch_name":  {"guestvswitchname", "Name of the virtual switch for guest traffic."},
	"guest_vswitch_type":  {"guestvswitchtype", "Type of the virtual switch for guest traffic, such as `vmwaresvs`."},
	"public_vswitch_name": {"publicvswitchname", "Name of the virtual switch for public traffic."},
	"public_vswitch_type": {"publicvswitchtype", "Type of the virtual switch for public traffic, such as `vmwaresvs`."},
	"vsm_ip_address":      {"vsmipaddress", "IP address of the Cisco Nexus Virtual Supervisor Module."},
	"vsm_username":        {"vsmusername", "User name for the Cisco Nexus Virtual Supervisor Module."},
	"ovm3_cluster":        {"ovm3cluster", "Whether Ovm3 uses its own OCFS2 clustering."},
	"ovm3_pool":           {"ovm3pool", "Whether Ovm3 uses its own pooling."},
	"ovm3_vip":            {"ovm3vip", "Virtual IP address of the Ovm3 pool."},
}

var (
	clusterSecrets = map[string]string{"password": "password", "vsm_password": "vsmpassword"}
	// clusterCredentials never replace a cluster, which would take its hosts and pools with it.
	clusterCredentials = []string{
		"username", "password", "password_wo_version", "vsm_username", "vsm_password", "vsm_password_wo_version",
	}
)

func externalSchema() tf.Schema {
	arguments := tf.Schema{}
	for name, argument := range externalArguments {
		arguments[name] = externalArgument(argument[1])
	}
	arguments["url"].ValidateDiagFunc = plainURL()
	return arguments
}

// externalArgument replaces the cluster in planCluster, and only if CloudStack has a use for the new value.
func externalArgument(description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Text(tf.MaxText), Description: description,
		DiffSuppressFunc: func(_, _, planned string, d *schema.ResourceData) bool {
			return d.Id() != "" && planned != "" && !usesExternalArguments(d)
		},
	}
}

func usesExternalArguments(d tf.Getter) bool {
	return tf.Chosen(d, "cluster_type", clusterTypes...) == "ExternalManaged" ||
		tf.Chosen(d, "hypervisor", hypervisors...) == "Ovm3"
}

func planCluster(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if d.Id() == "" {
		if tf.Chosen(d, "cluster_type", clusterTypes...) == "ExternalManaged" && !tf.ConfigOf(d).Given("url") {
			return errors.New("url is needed to add an ExternalManaged cluster")
		}
		return errors.Join(planPlacement(ctx, d, m), refuseClusterInUse(ctx, m.Client))
	}
	if !usesExternalArguments(d) {
		return nil
	}
	changes := func(name string) bool {
		return tf.Changing(d, name) && tf.ConfigOf(d).Given(name) && tf.StateOf(d).Given(name)
	}
	var failures []error
	for name := range externalArguments {
		if changes(name) && !slices.Contains(clusterCredentials, name) {
			failures = append(failures, d.ForceNew(name))
		}
	}
	at := slices.IndexFunc(clusterCredentials, changes)
	if replaced := len(failures) > 0 || tf.Changing(d, "pod_id", "zone_id"); replaced || at < 0 {
		return errors.Join(failures...)
	}
	return fmt.Errorf("%s: the provider cannot change the credentials of a cluster. Change them in CloudStack, for "+
		"vCenter with updateVmwareDc. Then apply once without this argument, and write it again",
		clusterCredentials[at])
}

// refuseClusterInUse stops a replacement that would delete the idle hosts of a cluster, and then fail on a busy one.
func refuseClusterInUse(ctx context.Context, c *api.Client) error {
	if tf.Replaces(ctx) == "" || !c.Configured() || c.HasWritten() {
		return nil
	}
	found, err := activeIn(ctx, c, api.Params{"clusterid": tf.Replaces(ctx)})
	if err != nil || len(found) == 0 {
		return err
	}
	return fmt.Errorf("the cluster cannot be replaced while it runs %s. Undo the change, or stop or move them first",
		describe(found))
}

func createCluster(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	place, err := expandPlacement(tf.ConfigOf(d)).complete(ctx, m.Client)
	if err != nil {
		return err
	}
	name := tf.Get[string](d, "cluster_name")
	p := api.SDK.Cluster.NewAddClusterParams(name, cmp.Or(tf.Chosen(d, "cluster_type", clusterTypes...), cloudManaged),
		place.hypervisor, place.podID, place.zoneID)
	tf.SetGiven(p.SetAllocationstate, tf.Chosen(d, "allocation_state", enabled, disabled))
	tf.SetGiven(p.SetArch, tf.Chosen(d, "arch", architectures...))
	_, err = tf.Create(ctx, d, m, api.Creation[cloudstack.Cluster]{
		Kind: clusters, Request: api.Build(api.SDK.Cluster.AddCluster, p).With(expandExternal(d)), Name: name,
	})
	// The server does not say that the name is taken.
	if api.Refused(err, 0, "Unable to create cluster") {
		if taken, _ := clusters.List(ctx, m.Client, api.Params{"podid": place.podID, "name": name}); len(taken) > 0 {
			return fmt.Errorf("the pod already has a cluster named %q. To manage it here, import it, with this "+
				"resource's name for NAME:\n\n  terraform import cloudstack_cluster.NAME %s", name, taken[0].Id)
		}
	}
	return err
}

func expandExternal(d *schema.ResourceData) api.Params {
	params := api.Params{}
	for name, argument := range externalArguments {
		params[argument[0]] = tf.Get[string](d, name)
	}
	for name, parameter := range clusterSecrets {
		params[parameter] = tf.SecretOf(d, name)
	}
	return api.WithoutEmpty(params)
}

func readCluster(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	cluster, err := clusters.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	values := flattenCluster(cluster)
	for _, name := range []string{"hypervisor", "cluster_type", "allocation_state", "arch"} {
		values[name] = tf.AsWritten(d, name, fmt.Sprint(values[name]))
	}
	for name := range externalArguments {
		tf.Adopt(ctx, map[string]string{name: ""})
	}
	for name := range clusterSecrets {
		values = tf.Merge(values, tf.FlattenSecret(ctx, d, name, ""))
	}
	return tf.Set(d, values)
}

func flattenCluster(cluster *cloudstack.Cluster) tf.Values {
	return tf.Values{
		"cluster_name": cluster.Name, "hypervisor": cluster.Hypervisortype, "cluster_type": cluster.Clustertype,
		"allocation_state": cluster.Allocationstate, "arch": cmp.Or(cluster.Arch, architectures[0]),
		"pod_id": cluster.Podid, "zone_id": cluster.Zoneid,
	}
}

func updateCluster(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChanges("cluster_name", "hypervisor", "cluster_type", "allocation_state", "arch") {
		return nil
	}
	p := api.SDK.Cluster.NewUpdateClusterParams(d.Id())
	// The server would relabel the cluster and leave its hosts as they are.
	if d.HasChanges("hypervisor", "cluster_type") {
		members, err := hosts.List(ctx, m.Client, api.Params{"clusterid": d.Id()})
		if err != nil {
			return err
		}
		if len(members) > 0 {
			return fmt.Errorf("hypervisor and cluster_type cannot be changed while the cluster has these hosts: %s. "+
				"Remove them first, or add another cluster", nameHosts(members))
		}
		p.SetHypervisor(tf.Chosen(d, "hypervisor", hypervisors...))
		p.SetClustertype(tf.Chosen(d, "cluster_type", clusterTypes...))
	}
	if d.HasChange("cluster_name") {
		p.SetClustername(tf.Get[string](d, "cluster_name"))
	}
	if d.HasChange("allocation_state") {
		p.SetAllocationstate(tf.Chosen(d, "allocation_state", enabled, disabled))
	}
	if d.HasChange("arch") {
		p.SetArch(tf.Chosen(d, "arch", architectures...))
	}
	return m.Client.Exec(ctx, api.Build(api.SDK.Cluster.UpdateCluster, p).Repeatable())
}

func deleteCluster(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	var members []*cloudstack.Host
	err := awaitDeparture(ctx, m, "the cluster's hosts", func() (left int, err error) {
		members, err = hosts.List(ctx, m.Client, api.Params{"clusterid": d.Id(), "details": "min"})
		return len(members), err
	})
	if err != nil {
		return err
	}
	if len(members) > 0 {
		return fmt.Errorf("the cluster still has these hosts: %s. Remove them first", nameHosts(members))
	}
	p := api.SDK.Cluster.NewDeleteClusterParams(d.Id())
	return m.Client.Exec(ctx, api.Build(api.SDK.Cluster.DeleteCluster, p).Repeatable())
}

func nameHosts(found []*cloudstack.Host) string {
	return tf.EnumerateBy(found, func(host *cloudstack.Host) string { return strconv.Quote(host.Name) })
}
