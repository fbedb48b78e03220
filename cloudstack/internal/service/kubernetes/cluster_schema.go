package kubernetes

import (
	"context"
	"fmt"
	"net/netip"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/pendingstart"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const clusterDescription = "A cluster of the CloudStack Kubernetes Service. For GPU workers, name an offering that " +
	"has a `gpu` block in `node_offerings`. The size, autoscaling, the version, the offerings and the power state " +
	"change in place. The workers keep their offering when any of the others changes.\n\n" +
	"!> **The service opens ports 22 and 6443 to everyone, above your own rules.** On a VPC tier, it puts allow " +
	"rules for `0.0.0.0/0` at the top of the tier's ACL and renumbers your rules. A narrower rule or a deny rule " +
	"for those ports then has no effect. On an isolated network, it opens the firewall for port 6443 and for the " +
	"SSH ports from 2222 up. The management server needs these rules to reach the cluster. Deleting a cluster " +
	"removes such rules from the whole ACL, so give each cluster its own ACL.\n\n" +
	"~> **Changing an offering stops the cluster** and starts it again, because CloudStack changes the GPUs of " +
	"stopped nodes only. The plan warns about this. If the cluster does not start on the new offerings, it is " +
	"started on the old ones and the apply fails. If the apply ends before the start, the next apply starts it.\n\n" +
	"CloudStack looks for free GPUs only while it builds the nodes. A cluster that fails at that point stays in the " +
	"state as tainted, and the next apply replaces it. The jobs of one owner's clusters run one at a time, because " +
	"jobs that overlap can make each other fail.\n\n" +
	"CloudStack never reports `hypervisor`, `external_load_balancer_ip_address`, `as_number`, `cni_config_details` " +
	"or the `docker_registry_` arguments. After an import, the provider accepts your values for them and for " +
	"`noderootdisksize` without a change, and stores them with the first update."

// minRootDisk is the smallest root disk of a node, in GiB, and the default.
const minRootDisk = 8

// maxKeyPairName is the longest name that the server stores for a cluster. A key pair can have a longer name.
const maxKeyPairName = 40

func clusterSchema() tf.Schema {
	return tf.Merge(
		tf.Reference("zone", schema.Schema{Required: true, ForceNew: true, Description: "Name or ID of the zone."}),
		clusterVersionSchema(), ownerSchema(), powerSchema(), offeringSchema(), templateSchema(), sizeSchema(),
		unreportedSchema(),
		tf.Schema{
			"name": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)), Description: "Name of the cluster.",
			},
			"description": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(tf.MaxText),
				Description: "Description of the cluster. If you leave it out, the name is used. CloudStack cannot " +
					"change it, so the plan refuses a change unless the cluster is being replaced.",
			},
			"network_id": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
				ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_network"),
				Description: "ID of the network for the nodes. An isolated network or a VPC tier can hold only one " +
					"cluster. An isolated network needs an offering that allows egress by default. A tier needs an " +
					"ACL other than `default_deny`. If you leave this out, CloudStack creates a network and " +
					"deletes it together with the cluster.",
			},
			"keypair": {
				Type: schema.TypeString, Optional: true, ForceNew: true,
				ValidateDiagFunc: tf.Text(maxKeyPairName), DiffSuppressFunc: tf.IgnoreCase,
				Description: "Name of the owner's SSH key pair that may log in to the nodes.",
			},
			"cni_configuration_id": {
				Type: schema.TypeString, Optional: true, ForceNew: true,
				ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_cni_configuration"),
				Description:      "ID of a CNI configuration to use in place of the version's own network plugin.",
			},
			"enable_csi": {
				Type: schema.TypeBool, Optional: true, ForceNew: true,
				Description: "Whether to install the CloudStack CSI driver, which stores persistent volumes on " +
					"CloudStack disks.",
			},
			"ip_address": tf.ComputedText("IP address of the Kubernetes API server."),
			"endpoint":   tf.ComputedText("URL of the Kubernetes API server."),
		})
}

func ownerSchema() tf.Schema {
	sameAccount := func(key, old, planned string, d *schema.ResourceData) bool {
		return tf.IgnoreCase(key, old, planned, d) ||
			d.Id() != "" && tf.IgnoreCase(key, tf.Get[string](tf.Old(d), "account_name"), planned, d)
	}
	return tf.Merge(tf.ProjectSchema(), tf.Schema{
		"account": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.Text(tf.MaxText), DiffSuppressFunc: sameAccount,
			Description: "Name of the account in `domain_id` that owns the cluster. Without an account or a project, " +
				"your own account owns it. If the account is renamed, you can keep the old name or write the new one.",
		},
		"account_name": tf.ComputedText("Current name of the account that owns the cluster."),
		"domain_id": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_domain"),
			Description: "ID of the domain of `account`. If hosts are dedicated to this domain, they run the " +
				"nodes.",
		},
	})
}

func powerSchema() tf.Schema {
	return tf.Schema{
		"state": {
			Type: schema.TypeString, Optional: true, Computed: true,
			ValidateDiagFunc: validateState,
			DiffSuppressFunc: func(key, old, planned string, d *schema.ResourceData) bool {
				return tf.IgnoreCase(key, old, planned, d) || d.Id() != "" && isOnlyReported(planned)
			},
			Description: "`Running` or `Stopped`. If you leave it out, a cluster that someone stops stays stopped. " +
				"CloudStack can also report `Alert`, `Error`, or a temporary state such as `Scaling`. " +
				"Configuration that an import generates may hold such a state, which then asks for no change.",
		},
		"allow_stop_for_update": {
			// It only steers the plan, and is not a property of the cluster.
			Type: schema.TypeBool, Optional: true, DiffSuppressFunc: tf.AfterCreation,
			Description: "Set this to `false` to refuse a change of offerings that would stop a running cluster.",
		},
		"start_pending": tf.Computed(schema.TypeBool, "Whether an apply stopped the cluster for a change and ended "+
			"before it had started it again. The next apply starts it. The record is the tag `"+pendingstart.Key+
			"` on a control node."),
	}
}

func sizeSchema() tf.Schema {
	// The server forgets the bounds while autoscaling is off.
	unusedBound := func(_, _, _ string, d *schema.ResourceData) bool {
		const key = "autoscaling_enabled"
		return d.Id() != "" && !tf.ConfigOf(d).Given(key) && !tf.Get[bool](tf.Old(d), key)
	}
	return tf.Schema{
		"size": {
			Type: schema.TypeInt, Optional: true, Default: 1, ValidateDiagFunc: tf.NonZero(tf.AtLeast(1)),
			DiffSuppressFunc: func(_, _, _ string, d *schema.ResourceData) bool {
				return d.Id() != "" && tf.PlanOf(d).Bool("autoscaling_enabled")
			},
			Description: "Number of workers. With `autoscaling_enabled`, it is only the number that a new cluster " +
				"starts with, and the plan ignores a difference.",
		},
		"control_nodes_size": {
			Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.NonZero(tf.AtLeast(1)),
			Description: "Number of control nodes. If you leave it out, there is one. Changing it replaces the " +
				"cluster. If someone removes a control node, the plan does not replace the cluster, but asks you " +
				"to write the new number.",
		},
		"etcd_nodes_size": {
			Type: schema.TypeInt, Optional: true, ForceNew: true, ValidateDiagFunc: tf.AtLeast(0),
			Description: "Number of separate etcd nodes. Without them, etcd runs on the control nodes.",
		},
		"autoscaling_enabled": {
			Type: schema.TypeBool, Optional: true,
			Description: "Whether the cluster's autoscaler sets the number of workers, between `min_size` and " +
				"`max_size`. CloudStack can autoscale only if all nodes have the same offering, so the plan refuses " +
				"this together with different `node_offerings`. To autoscale GPU workers, name their offering in " +
				"`service_offering`. The control nodes then get GPUs too.",
		},
		"min_size": {
			Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.AtLeast(1), DiffSuppressFunc: unusedBound,
			Description: "Smallest number of workers that the autoscaler keeps. If you set it, set " +
				"`autoscaling_enabled` too.",
		},
		"max_size": {
			Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.AtLeast(1), DiffSuppressFunc: unusedBound,
			Description: "Largest number of workers that the autoscaler runs. It must be greater than `min_size`.",
		},
	}
}

// unreportedSchema has the arguments that the server never sends back, so that an import cannot learn them.
func unreportedSchema() tf.Schema {
	arguments := unreportedArguments()
	for _, argument := range arguments {
		same := argument.DiffSuppressFunc
		argument.Optional, argument.ForceNew = true, true
		argument.DiffSuppressFunc = func(key, old, planned string, d *schema.ResourceData) bool {
			return d.Id() != "" && tf.Get[bool](tf.Old(d), "imported") || same != nil && same(key, old, planned, d)
		}
	}
	arguments = tf.Merge(arguments, tf.WriteOnly(registryPassword, arguments[registryPassword]))
	arguments[registryPassword+"_wo_version"].DiffSuppressFunc = arguments[registryPassword].DiffSuppressFunc
	// Such a state never gets the values, and after its first update nothing else tells that it was imported.
	arguments["imported"] = tf.Computed(schema.TypeBool, "True only for a cluster that an earlier release of this "+
		"provider imported. For such a cluster, the plan ignores the arguments that CloudStack does not report.")
	return arguments
}

const registryPassword = "docker_registry_password"

func adoptUnreported(ctx context.Context) {
	tf.Adopt(ctx, map[string]string{registryPassword + "_wo_version": ""})
	for key := range unreportedArguments() {
		tf.Adopt(ctx, map[string]string{key: ""})
	}
}

func unreportedArguments() tf.Schema {
	return tf.Schema{
		"noderootdisksize": {
			Type: schema.TypeInt, Default: minRootDisk, ValidateDiagFunc: tf.NonZero(tf.AtLeast(minRootDisk)),
			// The state of a cluster that the official provider imported has no size at all.
			DiffSuppressFunc: func(key, _, _ string, d *schema.ResourceData) bool {
				return d.Id() != "" && (!tf.ConfigOf(d).Has(key) || tf.Get[int](tf.Old(d), key) == 0)
			},
			Description: "Size of each node's root disk in GiB, at least 8. If you remove the argument, the disks " +
				"keep their size.",
		},
		"hypervisor": {
			Type: schema.TypeString, ValidateDiagFunc: tf.Text(tf.MaxText), DiffSuppressFunc: tf.IgnoreCase,
			Description: "Hypervisor of the nodes, such as `KVM`.",
		},
		"external_load_balancer_ip_address": {
			Type: schema.TypeString, ValidateDiagFunc: tf.Check(addressProblem),
			Description: "IP address of your own load balancer in front of the control nodes. It works on shared " +
				"networks only. There, a cluster with more than one control node needs it.",
		},
		"as_number": {
			Type: schema.TypeInt, ValidateDiagFunc: tf.Check(asNumberProblem),
			Description: "AS number for the network that CloudStack creates, if that network uses dynamic routing. " +
				"It also replaces `{{ AS_NUMBER }}` in the CNI configuration, which is its only use beside " +
				"`network_id`.",
		},
		"cni_config_details": {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString},
			ValidateDiagFunc: tf.EachEntry(cniDetailProblem),
			Description:      "Values for the variables of the CNI configuration in `cni_configuration_id`.",
		},
		"docker_registry_url": {
			Type: schema.TypeString, ValidateDiagFunc: tf.URL(tf.MaxText),
			Description: "URL of a private image registry. The server's setting " +
				"`cloud.kubernetes.cluster.experimental.features.enabled` must be on.",
		},
		"docker_registry_username": {
			Type: schema.TypeString, ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "User name for the private image registry.",
		},
		registryPassword: {
			Type: schema.TypeString, Sensitive: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "Password for the private image registry. It is stored in the state, unless you use " +
				"`docker_registry_password_wo` instead.",
		},
	}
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
