package compute

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/pendingstart"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Instance is the resource cloudstack_instance.
func Instance() *schema.Resource {
	return tf.Resource{
		Description: "A virtual machine. It gets its GPUs from its service offering.\n\n" +
			"Most arguments change in place. Some changes need a restart, and the provider then stops the instance " +
			"and starts it again. These are: other GPUs, key pairs, affinity groups, security groups, boot settings, " +
			"IPv4 addresses or placement; the removal of user data; new user data on a network with a config drive; " +
			"and a resize that the server cannot make while the instance runs. The plan warns of each restart, and " +
			"`rolling_update` lets a fleet restart a few instances at a time. The plan also warns if it needs more " +
			"GPUs than are free, or than a quota allows.\n\n" +
			"If such a change fails, the instance goes back to its earlier offering and power state, and the next " +
			"plan shows the change again. Between the stop and the start the instance has the tag " +
			"`" + pendingstart.Key + "`. If the apply is killed in that time, the next apply finds the tag and " +
			"starts the instance.\n\n" +
			"An instance that fails to start at creation stays in the state, marked as tainted. An instance that is " +
			"destroyed without being expunged is renamed first, so that its replacement can have the host name.",
		Schema: tf.Merge(identitySchema(), tf.ProjectSchema(), sizeSchema(), powerSchema(), networkSchema(),
			diskSchema(), detailSchema(), userDataSchema(), keyPairSchema(), affinityGroups.schema(),
			securityGroups.schema(), rollingSchema(), isoSchema()),
		Kind: kinds.Instance, Needs: instanceNeeds, Since: map[string]api.Release{"delete_protection": "4.20"},
		Create: createInstance, Read: readInstance, Update: updateInstance, Delete: deleteInstance,
		Import: tf.Import(kinds.Instance), Plan: planWithDefaults, PlanDelete: planInstanceDelete,
		Validate: validateInstance, Timeout: instanceTimeout, TagType: "UserVm",
		List: instanceListing, NotGenerated: []string{"power_state"},
	}.Build()
}

var instanceNeeds = []tf.Need{
	tf.ProjectNeed, tf.ZoneNeed,
	{Path: "template", Kind: kinds.Template, InZone: true},
	{Path: "iso", Kind: kinds.ISO, InZone: true, Check: checkISO},
	{Path: "service_offering", Kind: kinds.ServiceOffering, InZone: true},
	{Path: "disk_offering", Kind: kinds.DiskOffering},
	{Path: "override_disk_offering", Kind: kinds.DiskOffering},
	{Path: "network_id", Kind: kinds.Network, Ownership: tf.SameProject},
	{Path: "network_interface.*.network_id", Kind: kinds.Network, Ownership: tf.SameProject},
	{Path: "nicnetworklist", Kind: kinds.Network, Ownership: tf.SameProject},
	{Path: "keypair", Kind: kinds.KeyPair},
	{Path: "keypairs", Kind: kinds.KeyPair},
	{Path: "userdata_id", Kind: kinds.UserData},
	{Path: affinityGroups.ids, Kind: kinds.AffinityGroup},
	{Path: affinityGroups.names, Kind: kinds.AffinityGroup},
	{Path: securityGroups.ids, Kind: kinds.SecurityGroup},
	{Path: securityGroups.names, Kind: kinds.SecurityGroup},
	{Path: "host_id", Kind: kinds.Host},
	{Path: "cluster_id", Kind: kinds.Cluster},
	{Path: "pod_id", Kind: kinds.Pod},
}

func identitySchema() tf.Schema {
	return tf.Merge(
		tf.Reference("zone", schema.Schema{Required: true, ForceNew: true, Description: "Name or ID of the zone."}),
		tf.Reference("template", schema.Schema{
			Optional: true, ForceNew: true,
			Description: "Name or ID of the template. Set this or `iso`. A name is searched among the featured " +
				"templates and those that the instance's owner owns or was given. For another tenant's public " +
				"template, use its ID.",
		}),
		tf.Schema{
			"name": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Check(hostNameProblem),
				Description: "Host name. It must be unique in each of the instance's networks. If it is left out, " +
					"the server uses `VM-` followed by the ID.",
			},
			"display_name": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Check(labelProblem),
				Description: "Name that the UI shows. If it is left out, it is kept the same as `name`.",
			},
			"group": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Check(labelProblem),
				DiffSuppressFunc: tf.IgnoreCase,
				Description: "Name of the instance group. The server creates the group if it does not exist. If " +
					"this is left out, the instance stays in the group that it has.",
			},
			"delete_protection": {
				Type: schema.TypeBool, Optional: true, Computed: true,
				Description: "Whether the server refuses to destroy the instance. Apply `false` before you destroy " +
					"or replace the instance. If this is left out, the protection stays as it is.",
			},
			"expunge": {
				Type: schema.TypeBool, Optional: true, Default: false,
				Description: "Whether a destroy removes the instance for good. Otherwise the instance can be " +
					"recovered until the server cleans up, and its network cannot be deleted in that time. A user " +
					"who may not expunge gets a plain destroy, and the plan of that destroy warns about it. After " +
					"an import, `true` plans one update, which only stores the value in the state.",
			},
			"password": {
				Type: schema.TypeString, Computed: true, Sensitive: true,
				Description: "Password that the server made at the first start, if the template is password-enabled. " +
					"An import cannot read it.",
			},
			"created": tf.ComputedText("When the instance was created."),
		})
}

// planWithDefaults adds to [planInstance] the changes that no edit of the configuration shows.
func planWithDefaults(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if err := planInstance(ctx, d, m); err != nil {
		return err
	}
	if d.Id() == "" {
		return checkNewDetails(ctx, d, m)
	}
	warnOfUnwrittenUserData(ctx, d)
	return errors.Join(planDisplayName(d), planPendingStart(d), planRootDisk(d), planAddresses(d))
}

func planDisplayName(d *schema.ResourceDiff) error {
	switch config, name := tf.ConfigOf(d), tf.Get[string](d, "name"); {
	case config.Given("display_name"):
		return nil
	case !config.Known("name"):
		return d.SetNewComputed("display_name")
	case tf.Changing(d, "name") || tf.Get[string](tf.Old(d), "display_name") != "":
		return d.SetNew("display_name", name)
	}
	return nil
}

// A reading is one Read of an instance.
type reading struct {
	d  *schema.ResourceData
	m  *tf.Meta
	vm *instance
	// importing is set while the state holds nothing but the ID.
	importing bool
}

func readInstance(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	vm, err := liveInstance(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if err != nil {
		return err
	}
	noteRefreshed(m, vm)
	warnOfReplacedKeys(ctx, m.Client, vm)
	r := reading{d: d, m: m, vm: vm, importing: tf.Get[string](d, "zone") == ""}
	values := tf.Merge(flattenIdentity(d, vm), flattenNetworks(d, vm), flattenKeyPairs(d, vm),
		affinityGroups.flatten(d, vm), securityGroups.flatten(d, vm),
		tf.FlattenTags(d, m, pendingstart.Without(vm.Tags)))
	parts := []func(context.Context) (tf.Values, error){r.offeringAndDisks, r.power, r.details, r.userData}
	for _, read := range parts {
		more, err := read(ctx)
		if err != nil {
			return err
		}
		values = tf.Merge(values, more)
	}
	if err := tf.Set(d, values); err != nil || !tf.Imported(ctx) {
		return err
	}
	return r.adopt(ctx)
}

// adopt keeps out of the plan what a configuration may say about an imported instance, and an import cannot know or
// must not pin.
func (r reading) adopt(ctx context.Context) error {
	at, err := locate(ctx, r.m.Client, r.vm)
	rootSize := cmp.Or(r.vm.Details[detailRootSize], strconv.Itoa(tf.Get[int](r.d, "root_disk_size")))
	adoptable := map[string]string{
		"allow_stop_for_update": "", "rolling_update": "", "properties": "", "nicnetworklist": "",
		"properties_wo_version": "",
		"host_id":               at.host, "cluster_id": at.cluster, "pod_id": at.pod,
		"details." + detailRootSize: rootSize,
	}
	for key, value := range r.vm.Details {
		if key == detailUEFI || !slices.Contains(serverDetails, key) && !isSizeDetail(key) {
			adoptable["details."+key] = value // Those that the template has too are not in the state.
		}
	}
	tf.Adopt(ctx, adoptable)
	return err
}

func (r reading) offeringAndDisks(ctx context.Context) (tf.Values, error) {
	o, err := findOffering(ctx, r.m.Client, r.vm.Serviceofferingid)
	if err != nil {
		return nil, err
	}
	warnOfDeletedOffering(ctx, r.m.Client, r.vm, o)
	disks, err := r.disks(ctx, o)
	return tf.Merge(flattenSize(r.d, r.vm, o), disks), err
}

func flattenIdentity(d tf.Getter, vm *instance) tf.Values {
	return tf.Merge(
		tf.FlattenReference(d, "zone", lookup.Ref{ID: vm.Zoneid, Name: vm.Zonename}),
		flattenImage(d, vm),
		tf.FlattenProject(d, vm.Projectid, vm.Project),
		tf.Values{
			"name": vm.Name, "display_name": vm.Displayname, "group": vm.Group,
			"delete_protection": vm.Deleteprotection, "created": vm.Created, "password": tf.Get[string](d, "password"),
		})
}

func labelProblem(label string) string {
	if strings.TrimSpace(label) == "" {
		return "is blank, which CloudStack ignores. Leave it out"
	}
	return tf.TextProblem(label, tf.MaxText)
}
