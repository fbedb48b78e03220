package kubernetes

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const clusterDescription = "A cluster of the CloudStack Kubernetes Service. For GPU workers, name an offering with a `gpu` block in " +
	"`node_offerings`. The size, autoscaling, version, offerings and power state change in place, and workers keep their offering through " +
	"all of them.\n\n" +
	"!> **The service opens ports 22 and 6443 to everyone, above your own rules.** On a VPC tier it puts allow rules for `0.0.0.0/0` " +
	"at the top of the tier's ACL and renumbers yours, so a narrower rule or a deny rule for those ports has no effect. On an isolated " +
	"network it opens the firewall for 6443 and for the SSH ports from 2222 up. The management server needs these rules to reach the " +
	"cluster. Deleting a cluster removes them from the whole ACL, so give each cluster an ACL of its own.\n\n" +
	"~> **Changing an offering stops the cluster** and starts it again, because CloudStack changes the GPUs of stopped nodes only. If it " +
	"does not start on the new offerings, it is started on the old ones and the apply fails.\n\n" +
	"CloudStack looks for free GPUs only while it builds the nodes. A cluster that fails then stays in the state, tainted, and the next " +
	"apply replaces it. The jobs of one owner's clusters run one at a time, since overlapping ones can fail each other; the wait counts " +
	"towards `timeouts`, which default to two hours."

// minRootDisk is the smallest root disk of a node, in GB, and the default.
const minRootDisk = 8

// maxKeyPairName is what the server stores for a cluster, though a key pair can have a longer name.
const maxKeyPairName = 40

func clusterSchema() tf.Schema {
	return tf.Merge(
		tf.ProjectSchema(),
		tf.Reference("zone", schema.Schema{Required: true, ForceNew: true, Description: "Name or ID of the zone."}),
		tf.Reference("kubernetes_version", schema.Schema{
			Required: true,
			Description: "Name or ID of the Kubernetes version, such as `v1.33.1`. A change upgrades the running cluster, " +
				"to a later patch or to the next minor version.",
		}),
		offeringSchema(), templateSchema(), sizeSchema(), unreportedSchema(),
		tf.Schema{
			"name": {
				Type: schema.TypeString, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
				Description: "The name. CloudStack cannot rename a cluster, so a change replaces it.",
			},
			"description": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(tf.MaxText),
				Description: "Defaults to the name. CloudStack cannot change it, so a change fails the plan unless the cluster is being replaced.",
			},
			"state": {
				Type: schema.TypeString, Optional: true, Computed: true,
				ValidateDiagFunc: tf.OneOf(stateRunning, stateStopped), DiffSuppressFunc: tf.IgnoreCase,
				Description: "`Running` or `Stopped`. Left out, it is not managed. It also reads as `Alert`, `Error` or a passing state such as `Scaling`.",
			},
			"allow_stop_for_update": {
				Type: schema.TypeBool, Optional: true,
				// It steers the plan and is no property of the cluster.
				DiffSuppressFunc: tf.AfterCreation,
				Description:      "Set it to `false` to refuse a change of offerings that would stop a running cluster.",
			},
			"network_id": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_network"),
				Description: "ID of the nodes' network. An isolated network or a VPC tier holds one cluster. The former needs an offering that " +
					"allows egress by default, and the latter an ACL other than `default_deny`. Left out, CloudStack makes a network and deletes it with the cluster.",
			},
			"keypair": {
				Type: schema.TypeString, Optional: true, ForceNew: true, ValidateDiagFunc: tf.Text(maxKeyPairName), DiffSuppressFunc: tf.IgnoreCase,
				Description: "Name of the owner's SSH key pair that may log in to the nodes.",
			},
			"account": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: tf.Text(tf.MaxText),
				DiffSuppressFunc: func(key, old, planned string, d *schema.ResourceData) bool {
					return tf.IgnoreCase(key, old, planned, d) || d.Id() != "" && tf.IgnoreCase(key, tf.Get[string](tf.Old(d), "account_name"), planned, d)
				},
				Description: "Name of the owning account, in `domain_id`. Defaults to the caller's, unless there is a project. " +
					"Once the account has been renamed, either name shows no diff; a name that it does not have yet replaces the cluster.",
			},
			"account_name": tf.Computed(schema.TypeString, "Present name of the owning account."),
			"domain_id": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_domain"),
				Description: "ID of the domain of `account`. Hosts that are dedicated to it run the nodes.",
			},
			"cni_configuration_id": {
				Type: schema.TypeString, Optional: true, ForceNew: true, ValidateDiagFunc: tf.UUID("Use the ID of a registered CNI configuration"),
				Description: "ID of a CNI configuration to use in place of the version's own network plugin. Needs CloudStack 4.21.",
			},
			"enable_csi": {
				Type: schema.TypeBool, Optional: true, ForceNew: true,
				Description: "Install the CloudStack CSI driver, which backs persistent volumes with CloudStack disks. Needs CloudStack 4.22.",
			},
			"ip_address": tf.Computed(schema.TypeString, "Address of the Kubernetes API server, on any kind of network."),
			"endpoint":   tf.Computed(schema.TypeString, "URL of the Kubernetes API server."),
		})
}

func sizeSchema() tf.Schema {
	// The server forgets the bounds while autoscaling is off.
	idleBound := func(_, _, _ string, d *schema.ResourceData) bool {
		return d.Id() != "" && !tf.ConfigOf(d).Given("autoscaling_enabled") && !tf.Get[bool](tf.Old(d), "autoscaling_enabled")
	}
	return tf.Schema{
		"size": {
			Type: schema.TypeInt, Optional: true, Default: 1, ValidateDiagFunc: tf.NonZero(tf.AtLeast(1)),
			DiffSuppressFunc: func(_, _, _ string, d *schema.ResourceData) bool {
				return d.Id() != "" && tf.PlanOf(d).Bool("autoscaling_enabled")
			},
			Description: "Number of workers. Defaults to 1. With `autoscaling_enabled` it is only the number to start with, and shows no diff.",
		},
		"control_nodes_size": {
			Type: schema.TypeInt, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(tf.AtLeast(1)),
			Description: "Number of control nodes. Defaults to 1.",
		},
		"etcd_nodes_size": {
			Type: schema.TypeInt, Optional: true, ForceNew: true, ValidateDiagFunc: tf.AtLeast(0),
			Description: "Number of separate etcd nodes. Without them, etcd runs on the control nodes. Needs CloudStack 4.21.",
		},
		"autoscaling_enabled": {
			Type: schema.TypeBool, Optional: true,
			Description: "Let the cluster's autoscaler set the number of workers, from `min_size` to `max_size`. The autoscaler calls " +
				"CloudStack itself, and CloudStack fails a resize that names no offering if any node type is not on the cluster's default one.",
		},
		"min_size": {
			Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.AtLeast(1), DiffSuppressFunc: idleBound,
			Description: "Fewest workers under autoscaling.",
		},
		"max_size": {
			Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.AtLeast(1), DiffSuppressFunc: idleBound,
			Description: "Most workers under autoscaling. It must be greater than `min_size`.",
		},
	}
}

// unreportedSchema has the arguments that the server never sends back, so that an import cannot learn them.
func unreportedSchema() tf.Schema {
	arguments := tf.Schema{
		"noderootdisksize": {
			Type: schema.TypeInt, Default: minRootDisk, ValidateDiagFunc: tf.NonZero(tf.AtLeast(minRootDisk)),
			Description: "Size of each node's root disk in GB. Defaults to 8, which is also the least.",
		},
		"hypervisor": {
			Type: schema.TypeString, ValidateDiagFunc: tf.Text(tf.MaxText), DiffSuppressFunc: tf.IgnoreCase,
			Description: "Hypervisor of the nodes, such as `KVM`. Needs CloudStack 4.21.",
		},
		"external_load_balancer_ip_address": {
			Type: schema.TypeString, ValidateDiagFunc: tf.Check(addressProblem),
			Description: "Address of your own load balancer in front of the control nodes. It is for shared networks only, " +
				"where more than one control node needs it.",
		},
		"as_number": {
			Type: schema.TypeInt, ValidateDiagFunc: tf.Check(asNumberProblem),
			Description: "AS number of the network that CloudStack makes, if that uses dynamic routing.",
		},
		"cni_config_details": {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, ValidateDiagFunc: tf.EachEntry(cniDetailProblem),
			Description: "Values for the variables of the CNI configuration.",
		},
		"docker_registry_url": {
			Type: schema.TypeString, ValidateDiagFunc: tf.URL(tf.MaxText),
			Description: "URL of a private image registry. Needs the server's `cloud.kubernetes.cluster.experimental.features.enabled`.",
		},
		"docker_registry_username": {Type: schema.TypeString, ValidateDiagFunc: tf.Text(tf.MaxText), Description: "User name for that registry."},
		"docker_registry_password": {
			Type: schema.TypeString, Sensitive: true, ValidateDiagFunc: tf.Text(tf.MaxText), Description: "Password for that registry.",
		},
	}
	for _, argument := range arguments {
		same := argument.DiffSuppressFunc
		argument.Optional, argument.ForceNew = true, true
		argument.DiffSuppressFunc = func(key, old, planned string, d *schema.ResourceData) bool {
			return d.Id() != "" && tf.Get[bool](tf.Old(d), "imported") || same != nil && same(key, old, planned, d)
		}
	}
	// Of a cluster that the official provider imported, the state has no size at all.
	imported := arguments["noderootdisksize"].DiffSuppressFunc
	arguments["noderootdisksize"].DiffSuppressFunc = func(key, old, planned string, d *schema.ResourceData) bool {
		return imported(key, old, planned, d) || d.Id() != "" && tf.Get[int](tf.Old(d), key) == 0
	}
	return tf.Merge(arguments, tf.Schema{
		"imported": tf.Computed(schema.TypeBool, "True for an imported cluster. CloudStack never reports `noderootdisksize`, `hypervisor`, "+
			"`external_load_balancer_ip_address`, `as_number`, `cni_config_details` or the `docker_registry_` arguments, so on such a "+
			"cluster they show no diff. Use `-replace` to apply a change to them."),
	})
}

func addressProblem(address string) string {
	if _, err := netip.ParseAddr(address); err != nil {
		return fmt.Sprintf("must be an IP address without a port or a prefix length, not %q", address)
	}
	return ""
}

func asNumberProblem(number int) string {
	const largest = 1<<32 - 1
	if number < 1 || int64(number) > largest {
		return fmt.Sprintf("must be from 1 to %d, not %d", int64(largest), number)
	}
	return ""
}

func cniDetailProblem(key, _ string) string {
	if key == "" || strings.ContainsAny(key, "[]") {
		return "needs a name without square brackets"
	}
	return ""
}

// validateCluster warns of arguments that the server would ignore.
func validateCluster(config tf.Config) (warnings diag.Diagnostics) {
	ignored := func(key, needs string) {
		warnings = append(warnings, tf.Warning(key, key+" has no effect", "CloudStack ignores it without "+needs+". Set that too, or remove it."))
	}
	for _, key := range []string{"min_size", "max_size"} {
		if config.Given(key) && !config.Given("autoscaling_enabled") {
			ignored(key, "autoscaling_enabled = true")
		}
	}
	for _, key := range []string{"node_offerings", "node_templates"} {
		if _, listed := byNodeType(config.StringMap(key))[etcd]; listed && !config.Given("etcd_nodes_size") {
			ignored(key+".etcd", "etcd_nodes_size")
		}
	}
	if config.Given("cni_config_details") && !config.Given("cni_configuration_id") {
		ignored("cni_config_details", "cni_configuration_id")
	}
	return warnings
}
