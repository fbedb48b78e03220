package offering

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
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
	return tf.RequiredText("Name of the offering. CloudStack allows several offerings to have the same name.")
}

// serviceSince gives the releases that the arguments of all four types need.
var serviceSince = map[string]api.Release{
	"state=" + stateInactive: "4.19.1", "purge_resources": "4.20", "gpu": "4.21", "external_details": "4.21",
	"lease_duration": "4.21", "lease_expiry_action": "4.21", "disk_offering.0.cache_mode=hypervisor_default": "4.22",
}

// baseSchema holds the arguments that behave the same in all four service offering types.
func baseSchema() tf.Schema {
	return tf.Schema{
		"name":         nameSchema(),
		"display_text": displayTextSchema(tf.MaxText),
		"state":        stateSchema(),
		"host_tags":    tagListSchema("Tags that a host must have to run the instances, joined by commas."),
		"offer_ha": fixedFlag("Whether instances are restarted on another host when their host fails. " +
			"This needs shared storage."),
		"limit_cpu_use": fixedFlag("Whether instances are held to the offering's CPU even when the host " +
			"is idle."),
		"gpu":                      gpuSchema(),
		"service_offering_details": detailsSchema(),
		"encrypt_root": {
			Type: schema.TypeBool, Optional: true, ForceNew: true, DiffSuppressFunc: suppressDiskArgument,
			Description: "Whether root disks are encrypted.",
		},
	}
}

// optionsSchema holds the arguments that cloudstack_service_offering manages only if they are written.
func optionsSchema() tf.Schema {
	return tf.Merge(audienceSchema(), rootDiskSchema(), policySchema(), tf.Schema{
		"dynamic_scaling_enabled": fixedFlag("Whether running instances can be given more CPUs and memory."),
		"is_volatile":             fixedFlag("Whether the root disk is reset to its template at every reboot."),
		"external_details":        externalDetailsSchema(),
		"network_rate": {
			Type: schema.TypeInt, Optional: true, ForceNew: true, ValidateDiagFunc: tf.AtLeast(0),
			Description: "Limit on the network traffic of each instance, in Mbit/s. The value 0 means no limit. " +
				"A new offering without this argument has the cloud's default limit.",
		},
		unlimitedKey: tf.Computed(schema.TypeBool, "Whether `network_rate` is set to 0, which means no limit."),
		"deployment_planner": {
			Type: schema.TypeString, Optional: true, ForceNew: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "Name of the planner that chooses hosts for the instances, such as `UserDispersingPlanner`.",
		},
		"purge_resources": {
			Type: schema.TypeBool, Optional: true,
			Description: "Whether CloudStack erases the database record of an instance after the instance is " +
				"expunged. A vGPU profile cannot be deleted while such a record refers to it.",
		},
		"lease_duration": {
			Type: schema.TypeInt, Optional: true, ForceNew: true, ValidateDiagFunc: tf.Between(1, maxLeaseDays),
			Description: "Number of days after which an instance's lease ends. Set `lease_expiry_action` too. " +
				"The cloud's setting `instance.lease.enabled` must be true.",
		},
		"lease_expiry_action": fixedChoice("What happens to an instance when its lease ends: `STOP` or `DESTROY`.",
			leaseActions),
		"is_system": {
			Type: schema.TypeBool, Optional: true, ForceNew: true,
			Description: "Whether the offering is for system VMs, and not for the instances of users.",
		},
		"system_vm_type": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.OneOf(systemVMTypes...), DiffSuppressFunc: tf.IgnoreCase,
			Description: "Type of system VM that the offering is for, if `is_system` is true: `domainrouter` (the " +
				"default), `consoleproxy`, `secondarystoragevm` or `internalloadbalancervm`.",
		},
	})
}

// commonSchema is what the fixed, constrained and unconstrained types share.
func commonSchema() tf.Schema { return tf.Merge(baseSchema(), optionsSchema()) }

// anyKindSchema is that of cloudstack_service_offering.
func anyKindSchema() tf.Schema {
	sizes := tf.Merge(sizeSchema(kindFixed), sizeSchema(kindConstrained))
	for name, size := range sizes {
		size.Required, size.Optional, size.ValidateDiagFunc = false, true, tf.AtLeast(minimumOf(name))
	}
	options := optionsSchema()
	delete(options, "tags")
	options["disk_offering"] = diskBlock("Settings of the root disk.", rootDiskArguments())
	options["disk_offering"].Computed = true
	options["dynamic_scaling_enabled"].Default = true
	for name, option := range options {
		if option.Optional && !option.Computed {
			suppressIf(option, func(config tf.Config, d *schema.ResourceData) bool {
				isBlock := option.Type == schema.TypeList
				return d.Id() != "" && (!config.Has(name) || isBlock && !config.Given(name))
			})
			option.Description += " If you leave this out, an existing offering keeps what it has."
		}
	}
	linked := func(config tf.Config, _ *schema.ResourceData) bool { return config.Given(linkKey) }
	return tf.Merge(baseSchema(), options, sizes, tf.Schema{
		"storage_type": suppressIf(storageTypeSchema(), linked),
		"storage_tags": suppressIf(tagListSchema(storageTagsDescription), linked),
		"customized": {
			Type: schema.TypeBool, Optional: true, Computed: true, ForceNew: true,
			Description: "Whether each instance chooses its own CPUs and memory. It is true unless `cpu_number` and " +
				"`memory` are set.",
		},
	})
}

// suppressIf hides every diff of an argument under a condition, besides those that the argument hides already.
func suppressIf(argument *schema.Schema, condition func(tf.Config, *schema.ResourceData) bool) *schema.Schema {
	next := argument.DiffSuppressFunc
	argument.DiffSuppressFunc = func(path, old, planned string, d *schema.ResourceData) bool {
		return condition(tf.ConfigOf(d), d) || next != nil && next(path, old, planned, d)
	}
	return argument
}

func fixedFlag(description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeBool, Optional: true, ForceNew: true, Default: false, Description: description,
	}
}

func fixedChoice(description string, choices []string) *schema.Schema {
	return tf.ForceNew(tf.Choice(description, choices...))
}
