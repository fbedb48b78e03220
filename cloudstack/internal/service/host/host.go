package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Host is the cloudstack_host resource.
func Host() *schema.Resource {
	return tf.Resource{
		Description: "A hypervisor host. Only root admins may manage it. To manage only the tags and the maintenance " +
			"of an existing host, import it and leave out `url`, `username` and `password`.\n\n" +
			"A host is not deleted while it runs instances or virtual routers, or has volumes on its local storage. " +
			"Set `maintenance` first to move them away. A delete destroys the system VMs on the host, which " +
			"CloudStack creates again on another host, and removes the records of the host's GPU devices.",
		Kind: kinds.Host, Needs: []tf.Need{zoneNeed, podNeed, clusterNeed},
		Schema: tf.Merge(hostSchema(), hostOptions(), tf.Secret("password", &schema.Schema{
			ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "Password of `username`. A KVM host needs none if it accepts the management server's SSH " +
				"key. A change updates the password that CloudStack logs in with, and not the password on the host. " +
				"CloudStack can do that for KVM, and for all hosts of a XenServer cluster together. A password " +
				"that you write for such a host after an import counts as a change.",
		})),
		Create: createHost, Read: readHost, Update: updateHost, Delete: deleteHost, Import: tf.Import(kinds.Host),
		Plan: planHost, PlanDelete: planHostDelete, Timeout: timeout,
	}.Build()
}

func hostSchema() tf.Schema {
	return tf.Schema{
		"url": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: plainURL(),
			Description: "Address of the host, such as `http://192.0.2.10`. A new host needs it. Changing it to " +
				"another address replaces the host.",
		},
		"username": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "User that CloudStack logs in as. A new host needs it, except on VMware. CloudStack cannot " +
				"change it.",
		},
		"cluster_id": placeArgument("cluster", "ID of the cluster."),
		"cluster_name": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "Name of the cluster, in place of `cluster_id`. If the pod has no such cluster, CloudStack " +
				"creates one, which stays after the host is deleted. The name of another cluster replaces the host.",
		},
		"pod_id":  placeArgument("pod", "ID of the pod. It is needed only without `cluster_id`."),
		"zone_id": placeArgument("zone", "ID of the zone. The cluster or the pod decides it."),
		"hypervisor": tf.ForceNew(tf.OrComputed(tf.Choice("Hypervisor of the host, such as `KVM`. It is needed only "+
			"without `cluster_id`.", hypervisors...))),
		"name": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "Name of the host. If you leave it out, the host keeps the name that it reports.",
		},
		"host_tags": {
			Type: schema.TypeList, Optional: true, DiffSuppressFunc: sameHostTags,
			Elem: &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.Check(tagProblem))},
			Description: "Tags by which service offerings choose the host. Their order does not matter. Tags that " +
				"the host's agent reports are not among them.",
		},
		"allocation_state": {
			Type: schema.TypeString, Optional: true, Default: enabled, DiffSuppressFunc: tf.IgnoreCase,
			ValidateDiagFunc: tf.NonZero(tf.OneOf(enabled, disabled)),
			Description:      "Whether the host takes new instances outside maintenance: `Enabled` or `Disabled`.",
		},
		"maintenance": {
			Type: schema.TypeBool, Optional: true, Computed: true,
			Description: "Whether the host is in maintenance. The apply waits until its instances have moved to " +
				"other hosts. An instance with a GPU cannot move, so you have to stop it first. If an instance does " +
				"not move, the apply names it and puts the host back into service. Set `false` to end the " +
				"maintenance. If you leave this out, the provider neither begins nor ends one.",
		},
		"ip_address": tf.ComputedText("Management IP address of the host."),
		"state":      tf.ComputedText("State of the host's connection, such as `Up` or `Disconnected`."),
		"resource_state": tf.ComputedText("State that an admin has given the host, such as `Enabled`, `Disabled` or " +
			"`Maintenance`."),
	}
}

// hostOptions are the arguments that steer the provider and are no property of the host.
func hostOptions() tf.Schema {
	seconds := func(description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeInt, Optional: true, Default: 300, ValidateDiagFunc: tf.AtLeast(0),
			Description: description,
		}
	}
	return tf.Schema{
		"create_timeout":  seconds("Seconds for which to try again while CloudStack cannot reach a new host."),
		"destroy_timeout": seconds("Seconds for which to try again while a system VM on the host cannot be destroyed."),
		"prevent_destroy": {
			Type: schema.TypeBool, Optional: true, Default: false,
			Description: "Whether to refuse every delete of the host. Unlike the lifecycle setting of that name, it " +
				"also holds after you remove the resource from the configuration.",
		},
		"force_destroy": {
			Type: schema.TypeBool, Optional: true, Default: false,
			Description: "Whether to delete the host even if it is in use. Its instances are stopped, and " +
				"CloudStack starts those with high availability on other hosts. Volumes on its local storage are " +
				"kept, but cannot be reached. Apply this argument before you destroy.",
		},
	}
}

func tagProblem(tag string) string {
	if strings.Contains(tag, ",") {
		return fmt.Sprintf("holds %q, but a tag cannot have a comma. Write each tag as an item of its own", tag)
	}
	return tf.TextProblem(tag, tf.MaxText)
}

func sameHostTags(_, _, _ string, d *schema.ResourceData) bool {
	config := tf.ConfigOf(d)
	return d.Id() != "" && config.Known("host_tags") &&
		tf.SameList(strings.Join(config.Strings("host_tags"), ","), expandHostTags(tf.Old(d)))
}

func expandHostTags(d tf.Getter) string {
	return tf.SortList(strings.Join(tf.Strings(d, "host_tags"), ","))
}

// flattenHostTags returns the tags that an admin gave the host, as they are written if they are the same.
func flattenHostTags(d tf.Getter, host *cloudstack.Host) []string {
	tags := host.Hosttags
	if host.Implicithosttags != "" {
		tags = host.Explicithosttags
	}
	if tf.SameList(tags, expandHostTags(d)) {
		return tf.Strings(d, "host_tags")
	}
	return slices.Sorted(slices.Values(tf.SplitList(tags)))
}

func readHost(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	host, err := hosts.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	tf.Adopt(ctx, map[string]string{"url": "", "username": "", "cluster_name": host.Clustername})
	values := tf.Merge(flattenHost(host), tf.Values{
		"hypervisor": tf.AsWritten(d, "hypervisor", host.Hypervisor), "host_tags": flattenHostTags(d, host),
		"maintenance": host.Resourcestate == maintenance,
	})
	// Where the password can change, one that is written after an import is sent. It could be a new one.
	if !passwordCanChange(host.Hypervisor) {
		values = tf.Merge(values, tf.FlattenSecret(ctx, d, "password", ""))
	}
	if host.Resourcestate == enabled || host.Resourcestate == disabled {
		values["allocation_state"] = tf.AsWritten(d, "allocation_state", host.Resourcestate)
	}
	return tf.Set(d, values)
}

func flattenHost(host *cloudstack.Host) tf.Values {
	return tf.Values{
		"name": host.Name, "ip_address": host.Ipaddress, "state": host.State, "resource_state": host.Resourcestate,
		"hypervisor": host.Hypervisor, "zone_id": host.Zoneid, "pod_id": host.Podid, "cluster_id": host.Clusterid,
	}
}

func updateHost(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	// The password comes first, since CloudStack logs in to a KVM host to end its maintenance.
	if tf.SecretChanged(d, "password") && !onlyMovesPassword(d) {
		if err := updatePassword(ctx, d, m.Client); err != nil {
			return err
		}
	}
	params := api.Params{}
	if d.HasChange("name") {
		params["name"] = tf.Get[string](d, "name")
	}
	if d.HasChange("host_tags") {
		params["hosttags"] = expandHostTags(d)
	}
	if len(params) > 0 {
		if err := m.Client.Exec(ctx, byID("updateHost", d.Id()).With(params).Repeatable()); err != nil {
			return err
		}
	}
	return applyHostState(ctx, d, m.Client)
}

func passwordCanChange(hypervisor string) bool {
	return hypervisor == "KVM" || hypervisor == "XenServer"
}

// onlyMovesPassword reports whether the password is the one that the state had, now written as password_wo.
func onlyMovesPassword(d *schema.ResourceData) bool {
	return tf.SecretOf(d, "password") == tf.Get[string](tf.Old(d), "password")
}

var errPasswordNeedsUser = errors.New("username is needed to change the password, because CloudStack checks it")

func updatePassword(ctx context.Context, d *schema.ResourceData, c *api.Client) error {
	username := tf.Get[string](d, "username")
	if username == "" {
		return errPasswordNeedsUser
	}
	p := api.SDK.Host.NewUpdateHostPasswordParams(tf.SecretOf(d, "password"), username)
	if tf.Chosen(d, "hypervisor", hypervisors...) == "XenServer" {
		p.SetClusterid(tf.Get[string](d, "cluster_id"))
	} else {
		p.SetHostid(d.Id())
	}
	return c.Exec(ctx, api.Build(api.SDK.Host.UpdateHostPassword, p).Repeatable())
}
