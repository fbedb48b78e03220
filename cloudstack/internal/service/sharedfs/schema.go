package sharedfs

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// formats are the values of filesystem. A new file system gets the first unless it names one.
var formats = []string{"XFS", "EXT4"}

func filesystemSchema() tf.Schema {
	return tf.Merge(
		tf.ProjectSchema(),
		tf.Reference("zone", schema.Schema{
			Required: true, ForceNew: true,
			Description: "Name or ID of the zone. It must be an advanced zone without security groups.",
		}),
		tf.Reference("disk_offering", schema.Schema{
			Required: true, Description: "Name or ID of the offering for the disk that holds the files.",
		}),
		tf.Reference("service_offering", schema.Schema{
			Required: true,
			Description: "Name or ID of the offering for the file server. It must have a fixed size and `offer_ha`. " +
				"Unless the operator has changed the minimum, it needs 2 CPUs and 1024 MiB of memory.",
		}),
		tf.Schema{
			"name": tf.RequiredText("Name of the file system."),
			"description": {
				Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Text(tf.MaxText),
				Description: "Description of the file system.",
			},
			"filesystem": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
				ValidateDiagFunc: tf.OneOf(formats...), DiffSuppressFunc: tf.IgnoreCase,
				Description: "`XFS` or `EXT4`. If you leave it out, a new file system gets XFS.",
			},
			"size": {
				Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.AtLeast(1),
				Description: "Size in GiB. A custom disk offering needs it. Any other offering sets the size itself.",
			},
			"allocated_size": tf.Computed(schema.TypeInt,
				"Size that the disk really has, in GiB. Some storage rounds `size` up."),
			"network_id": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_network")),
				Description: "ID of the network in which it is exported. Every instance in that network can read " +
					"and write the files. The network needs the UserData service.",
			},
			"power_state": {
				Type: schema.TypeString, Optional: true, Default: stateRunning,
				ValidateDiagFunc: tf.NonZero(tf.OneOf(stateRunning, stateStopped)), DiffSuppressFunc: tf.IgnoreCase,
				Description: "`Running` or `Stopped`. A stopped file system keeps its files, but cannot be mounted.",
			},
			"expunge": {
				Type: schema.TypeBool, Optional: true,
				Description: "If true, destroying the file system removes it at once. If false, it can be recovered " +
					"until CloudStack expunges it, by default after one day, and its network cannot be deleted " +
					"before then. Apply this argument before you destroy.",
			},
			"ip_address": tf.ComputedText("IP address of the file server."),
			"path":       tf.ComputedText("Path that the file server exports, such as `/export`."),
			"state": tf.ComputedText(
				"State that CloudStack reports, such as `Ready`, `Stopped` or `Error`."),
			"virtual_machine_id": tf.ComputedText("ID of the file server's instance."),
			"volume_id": tf.ComputedText(
				"ID of the volume that holds the files. Use it to take snapshots."),
		})
}
