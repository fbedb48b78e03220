package compute

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Instance is the resource cloudstack_instance.
func Instance() *schema.Resource {
	return tf.Resource{
		Description: "A virtual machine. It gets its GPUs from its service offering.\n\n" +
			"Most arguments change in place. The provider stops the instance, and starts it again, to change its GPUs, key pairs, " +
			"affinity or security groups, boot settings or placement, to remove user data, and for a resize that the server cannot make " +
			"live. If such a change fails, the instance goes back to its earlier offering and power state, and the next plan shows the " +
			"change again.\n\n" +
			"An instance that fails to start at creation stays in the state, tainted. One that is destroyed without being expunged is " +
			"renamed first, because it would keep its host name from its replacement.",
		Schema: tf.Merge(identitySchema(), tf.ProjectSchema(), sizeSchema(), powerSchema(), networkSchema(), diskSchema(),
			detailSchema(), userDataSchema(), keyPairSchema(), affinityGroups.schema(), securityGroups.schema()),
		Create: createInstance, Read: readInstance, Update: updateInstance, Delete: deleteInstance,
		Import: tf.Import(kinds.Instance), Plan: planInstance, Validate: validateInstance,
		Timeout: instanceTimeout, TagType: "UserVm",
	}.Build()
}

func identitySchema() tf.Schema {
	return tf.Merge(
		tf.Reference("zone", schema.Schema{Required: true, ForceNew: true, Description: "Name or ID of the zone."}),
		tf.Reference("template", schema.Schema{Required: true, ForceNew: true, Description: "Name or ID of the template."}),
		tf.Schema{
			"name": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Check(hostNameProblem),
				Description: "Host name, unique in each of the instance's networks. Defaults to `VM-` and the ID.",
			},
			"display_name": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Check(labelProblem),
				Description: "Name shown in the UI. Defaults to `name`.",
			},
			"group": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Check(labelProblem), DiffSuppressFunc: tf.IgnoreCase,
				Description: "Name of the instance group, which the server creates if need be.",
			},
			"delete_protection": {
				Type: schema.TypeBool, Optional: true, Computed: true,
				Description: "Whether the server refuses to destroy the instance. Apply `false` before destroying or replacing it.",
			},
			"expunge": {
				Type: schema.TypeBool, Optional: true, Default: false,
				Description: "Remove the instance for good when it is destroyed. Otherwise it can be recovered, and keeps its network from " +
					"being deleted, until the server cleans up. A user who may not expunge gets a plain destroy and a warning. " +
					"A destroy sees only the state, so after an import `true` plans one update, which changes nothing on the server.",
			},
			"password": {
				Type: schema.TypeString, Computed: true, Sensitive: true,
				Description: "Password that the server made at the first start, for a password-enabled template. It cannot be imported.",
			},
			"created": tf.Computed(schema.TypeString, "When the instance was created."),
		})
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
	warnOfReplacedKeys(ctx, m.Client, vm)
	r := reading{d: d, m: m, vm: vm, importing: tf.Get[string](d, "template") == ""}
	values := tf.Merge(flattenIdentity(d, vm), flattenNetworks(d, vm), flattenKeyPairs(d, vm),
		affinityGroups.flatten(d, vm), securityGroups.flatten(d, vm), tf.FlattenTags(d, m, vm.Tags))
	for _, read := range []func(context.Context) (tf.Values, error){r.offeringAndDisks, r.power, r.details, r.userData} {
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
	adoptable := map[string]string{
		"allow_stop_for_update": "", "properties": "", "nicnetworklist": "", "host_id": at.host, "cluster_id": at.cluster, "pod_id": at.pod,
		"details." + detailRootSize: cmp.Or(r.vm.Details[detailRootSize], strconv.Itoa(tf.Get[int](r.d, "root_disk_size"))),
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
		tf.FlattenReference(d, "template", lookup.Ref{ID: vm.Templateid, Name: vm.Templatename}),
		tf.FlattenReference(d, "project", lookup.Ref{ID: vm.Projectid, Name: vm.Project}),
		tf.Values{
			"name": vm.Name, "display_name": vm.Displayname, "group": vm.Group, "delete_protection": vm.Deleteprotection,
			"created": vm.Created, "password": tf.Get[string](d, "password"),
		})
}

func labelProblem(label string) string {
	if strings.TrimSpace(label) == "" {
		return "is blank, which CloudStack ignores. Leave it out"
	}
	return tf.TextProblem(label, tf.MaxText)
}
