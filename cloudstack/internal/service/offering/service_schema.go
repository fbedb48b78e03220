package offering

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	maxLeaseDays = 36500
	unlimitedKey = "network_rate_unlimited"
	routerType   = "domainrouter"
)

var (
	leaseActions  = []string{"STOP", "DESTROY"}
	systemVMTypes = []string{routerType, "consoleproxy", "secondarystoragevm", "internalloadbalancervm"}
)

func nameSchema() *schema.Schema {
	return tf.RequiredText("Name. CloudStack does not require it to be unique.")
}

// baseSchema is what all four service offering types have.
func baseSchema() tf.Schema {
	return tf.Schema{
		"name":                     nameSchema(),
		"display_text":             displayTextSchema(tf.MaxText),
		"state":                    stateSchema(),
		"host_tags":                tagListSchema("Comma-separated tags that a host must have."),
		"offer_ha":                 fixedFlag("Restart instances on another host when theirs fails. Needs shared storage."),
		"limit_cpu_use":            fixedFlag("Cap instances at the offering's CPU even when the host is idle."),
		"gpu":                      gpuSchema(),
		"service_offering_details": detailsSchema(),
		"encrypt_root": {
			Type: schema.TypeBool, Optional: true, ForceNew: true, DiffSuppressFunc: suppressDiskArgument, Description: "Encrypt root disks.",
		},
	}
}

// commonSchema is what the fixed, constrained and unconstrained types share.
func commonSchema() tf.Schema {
	return tf.Merge(baseSchema(), audienceSchema(), rootDiskSchema(), policySchema(), tf.Schema{
		"dynamic_scaling_enabled": fixedFlag("Let running instances be scaled."),
		"is_volatile":             fixedFlag("Reset the root disk at every reboot."),
		"external_details":        externalDetailsSchema(),
		"network_rate": {
			Type: schema.TypeInt, Optional: true, ForceNew: true, ValidateDiagFunc: tf.AtLeast(0),
			Description: "Network limit in Mb/s; 0 is unlimited. Left out, the cloud's default applies.",
		},
		unlimitedKey: tf.Computed(schema.TypeBool, "Whether `network_rate` is 0 rather than left out."),
		"deployment_planner": {
			Type: schema.TypeString, Optional: true, ForceNew: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "Planner that places instances, such as `UserDispersingPlanner`.",
		},
		"purge_resources": {
			Type: schema.TypeBool, Optional: true,
			Description: "Erase the database records of instances once they are expunged. Those records keep a vGPU profile from being deleted.",
		},
		"lease_duration": {
			Type: schema.TypeInt, Optional: true, ForceNew: true, ValidateDiagFunc: tf.Between(1, maxLeaseDays),
			Description: "Days after which an instance's lease ends. Needs `lease_expiry_action`, and the cloud's `instance.lease.enabled`.",
		},
		"lease_expiry_action": fixedChoice("What happens to an instance when its lease ends: `STOP` or `DESTROY`.", leaseActions),
		"is_system":           {Type: schema.TypeBool, Optional: true, ForceNew: true, Description: "Offer it to system VMs instead of users' instances."},
		"system_vm_type": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: tf.OneOf(systemVMTypes...), DiffSuppressFunc: tf.IgnoreCase,
			Description: "With `is_system`: `domainrouter` (the default), `consoleproxy`, `secondarystoragevm` or `internalloadbalancervm`.",
		},
	})
}

// anyKindSchema is that of cloudstack_service_offering.
func anyKindSchema() tf.Schema {
	sizes := tf.Merge(sizeSchema(kindFixed), sizeSchema(kindConstrained))
	for name, size := range sizes {
		size.Required, size.Optional, size.ValidateDiagFunc = false, true, tf.AtLeast(minimumOf(name))
	}
	storageType := fixedChoice(storageTypeDescription, storageTypes)
	storageType.Default = storageShared
	return tf.Merge(baseSchema(), sizes, tf.Schema{
		"storage_type": storageType,
		"storage_tags": tagListSchema(storageTagsDescription),
		"customized": {
			Type: schema.TypeBool, Optional: true, Computed: true, ForceNew: true,
			Description: "Whether instances choose their own size. Defaults to true unless `cpu_number` and `memory` are set.",
		},
	})
}

func fixedFlag(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeBool, Optional: true, ForceNew: true, Default: false, Description: description + " Defaults to `false`."}
}

func fixedChoice(description string, choices []string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Optional: true, ForceNew: true, ValidateDiagFunc: tf.OneOf(choices...), DiffSuppressFunc: tf.IgnoreCase,
		Description: description,
	}
}
