package autoscale

import (
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// The values of the state argument.
const (
	enable  = "enable"
	disable = "disable"
)

// wantsEnabled reads the state argument, which also takes the server's words.
func wantsEnabled(state string) bool { return !strings.HasPrefix(strings.ToLower(state), disable) }

var groupName = regexp.MustCompile(`^[A-Za-z0-9-]+$`)

func groupNameProblem(name string) string {
	if !groupName.MatchString(name) {
		return "may hold only the letters a to z, digits and hyphens, because it becomes part of host names"
	}
	return tf.TextProblem(name, tf.MaxText)
}

// groupAttributes are what the resource and the data source share.
func groupAttributes() tf.Schema {
	size := func(description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeInt, Required: true, ValidateDiagFunc: tf.NonZero(tf.AtLeast(1)), Description: description,
		}
	}
	return tf.Merge(ownerAttributes(), tf.Schema{
		"lbrule_id":     rulelist.ParentSchema("load balancer rule", "cloudstack_loadbalancer_rule"),
		"vm_profile_id": rulelist.ParentSchema("profile for new instances", "cloudstack_autoscale_vm_profile"),
		"min_members":   size("The least number of instances."),
		"max_members":   size("The greatest number of instances."),
		"scaleup_policy_ids": idSet("cloudstack_autoscale_policy",
			"IDs of the policies that add an instance. It is enough that one of them applies."),
		"scaledown_policy_ids": idSet("cloudstack_autoscale_policy",
			"IDs of the policies that remove an instance. It is enough that one of them applies."),
		"available_virtual_machine_count": tf.Computed(schema.TypeInt,
			"The number of instances that the group had when it was last read. Stopped instances do not count."),
	})
}

func groupSchema() tf.Schema {
	return tf.Merge(groupAttributes(), tf.Schema{
		"name": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Check(groupNameProblem),
			Description: "Name of the group, made of letters, digits and hyphens. It becomes part of the names of " +
				"new instances. If you leave it out, a new group is named after its ID.",
		},
		"interval": {
			Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.AtLeast(1),
			DiffSuppressFunc: func(_, _, planned string, _ *schema.ResourceData) bool { return planned == "0" },
			Description: "The number of seconds between two measurements. It must not be longer than the `duration` " +
				"of any of the policies. If you leave it out, a new group measures every 30 seconds.",
		},
		"state": {
			Type: schema.TypeString, Optional: true, Default: enable,
			ValidateDiagFunc: tf.OneOf(enable, disable, "enabled", "disabled"),
			DiffSuppressFunc: func(_, old, planned string, d *schema.ResourceData) bool {
				return d.Id() != "" && wantsEnabled(old) == wantsEnabled(planned)
			},
			Description: "`enable` or `disable`. A disabled group keeps its instances, and does not scale.",
		},
		"cleanup": {
			Type: schema.TypeBool, Optional: true, Default: false,
			Description: "If true, deleting the group destroys its instances and their disks for good. If false, a " +
				"group that has instances cannot be deleted or replaced. Apply this argument before you destroy.",
		},
		"display": displaySchema(),
	})
}

func validateGroup(config tf.Config) diag.Diagnostics {
	if least, most := config.Int("min_members"), config.Int("max_members"); most > 0 && least > most {
		return diag.Errorf("min_members is %d, which is more than the %d of max_members. Change one of them",
			least, most)
	}
	return nil
}

// GroupSource is the cloudstack_autoscale_vm_group data source.
func GroupSource() *schema.Resource {
	return datasource.Source[group]{
		Kind: groups, Flatten: withID(flattenGroup),
		Keys: map[string]string{"name": "name", "lbrule_id": "lbruleid"},
		Attributes: tf.Merge(groupAttributes(), tf.Schema{
			"name":     tf.ComputedText("Name of the group."),
			"interval": tf.Computed(schema.TypeInt, "The number of seconds between two measurements."),
			"state": tf.ComputedText(
				"State of the group, such as `ENABLED`, `SCALING` or `DISABLED`."),
		}),
	}.Singular("Finds an autoscale group.")
}
