package autoscale

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func textMap(computed bool, problem func(key, value string) string, description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true, Computed: computed,
		ValidateDiagFunc: tf.EachEntry(problem), Description: description,
	}
}

func profileSchema() tf.Schema {
	return tf.Merge(ownerArguments(),
		tf.Reference("zone", schema.Schema{
			Required: true, ForceNew: true, Description: "Name or ID of the zone for the instances.",
		}),
		tf.Reference("service_offering", schema.Schema{
			Required:    true,
			Description: "Name or ID of the instances' service offering. It must have a fixed size, and may have GPUs.",
		}),
		tf.Reference("template", schema.Schema{Required: true, Description: "Name or ID of the instances' template."}),
		tf.Schema{
			"destroy_vm_grace_period": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Check(periodProblem),
				DiffSuppressFunc: func(_, old, planned string, _ *schema.ResourceData) bool {
					return old != "" && seconds(old) == seconds(planned)
				},
				Description: "How long an instance keeps running after it has left the load balancer, so that it can " +
					"finish its requests, such as `45s` or `5m`. If you leave it out, a new profile waits two minutes.",
			},
			"other_deploy_params": textMap(true, deployParamProblem,
				"Further settings of the instances. `rootdisksize` and `disksize` are sizes in GiB. `diskofferingid` "+
					"adds a data disk, and `overridediskofferingid` is the offering of the root disk. `keypairs` "+
					"holds names, and `affinitygroupids` and `networkids` hold IDs, joined by commas. If you leave "+
					"this out, the existing settings stay. Set it to `{}` to remove them."),
			"counter_param_list": textMap(false, pairProblem("=&"),
				"Settings for reading the counters, such as `snmpcommunity` and `snmpport`. Only NetScaler uses them."),
			"user_data": {
				Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.ValidateUserData,
				DiffSuppressFunc: tf.SameUserData,
				Description:      "User data for the instances, as plain text or in Base64.",
			},
			"user_data_id": {
				Type: schema.TypeString, Optional: true,
				ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_user_data"),
				Description:      "ID of registered user data, in place of `user_data`.",
			},
			"user_data_details": textMap(false, pairProblem("=,"), "Values for the variables in the user data."),
			"autoscale_user_id": {
				Type: schema.TypeString, Optional: true, Computed: true,
				ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_user"),
				Description: "ID of the user with whose API keys a NetScaler starts and destroys instances. It can " +
					"be changed, but not removed.",
			},
			"metadata": textMap(true, pairProblem(""),
				"Notes that CloudStack stores with the profile. Only a root admin can write them. If you leave this "+
					"out, the existing notes stay. Set it to `{}` to remove them."),
			"display": displaySchema(),
		})
}

func validateProfile(config tf.Config) (found diag.Diagnostics) {
	if config.String("user_data") != "" && config.String("user_data_id") != "" {
		found = diag.Errorf("user_data and user_data_id are both set, and a profile takes only one. Remove the other")
	}
	if params := config.StringMap("other_deploy_params"); params["disksize"] != "" {
		if _, hasDisk := params["diskofferingid"]; !hasDisk {
			found = append(found, diag.Errorf("other_deploy_params has disksize, which has no effect without a data "+
				"disk. Add diskofferingid, or use rootdisksize for the root disk")...)
		}
	}
	return found
}

// ProfileSource is the cloudstack_autoscale_vm_profile data source.
func ProfileSource() *schema.Resource {
	pairs := func(description string) *schema.Schema { return textMap(true, nil, description) }
	return datasource.Source[profile]{
		Kind: profiles,
		Attributes: tf.Merge(ownerAttributes(), tf.Schema{
			"zone":                tf.ComputedText("ID of the zone for the instances."),
			"service_offering":    tf.ComputedText("ID of the instances' service offering."),
			"template":            tf.ComputedText("ID of the instances' template."),
			"user_data":           tf.ComputedText("User data for the instances, in Base64."),
			"user_data_id":        tf.ComputedText("ID of the registered user data, if any."),
			"display":             tf.Computed(schema.TypeBool, "Always true, because a hidden profile is not found."),
			"other_deploy_params": pairs("Further settings of the instances."),
			"counter_param_list":  pairs("Settings for reading the counters."),
			"user_data_details":   pairs("Values for the variables in the user data."),
			"destroy_vm_grace_period": tf.ComputedText(
				"How long an instance keeps running after it has left the load balancer, such as `2m0s`."),
		}),
		Flatten: func(p *profile) tf.Values {
			return tf.Merge(flattenProfile(p), tf.Values{"id": p.ID, "display": true})
		},
	}.Singular("Finds the profile of an autoscale group.")
}
