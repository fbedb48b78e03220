package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func planHost(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if d.Id() == "" {
		return errors.Join(requireURL(tf.ConfigOf(d)), checkNewHost(tf.ConfigOf(d)), planPlacement(ctx, d, m))
	}
	if changedURL(d) != "" && !isSameHost(tf.StateOf(d), tf.ConfigOf(d).String("url")) {
		return d.ForceNew("url")
	}
	if err := planClusterName(ctx, d, m); err != nil {
		return err
	}
	if tf.Changing(d, "zone_id", "pod_id", "cluster_id", "hypervisor") {
		return nil
	}
	return errors.Join(checkCredentials(d), planHostState(ctx, d, m))
}

// isSameHost reports whether a URL is another spelling of the host's own, or names it by its IP address.
func isSameHost(state tf.Config, address string) bool {
	_, server, path := splitLocation(address)
	return sameLocation(address, state.String("url")) ||
		server != "" && path == "" && server == state.String("ip_address")
}

// checkNewHost also runs for a replacement, which must not delete a host that it cannot add again.
func checkNewHost(config tf.Config) error {
	var missing []error
	need := func(argument, reason string) {
		missing = append(missing, fmt.Errorf("%s is needed to add a host %s", argument, reason))
	}
	for _, argument := range []string{"pod_id", "hypervisor"} {
		if !config.Given("cluster_id") && !config.Given(argument) {
			need(argument, "without cluster_id")
		}
	}
	hypervisor := expandPlacement(config).hypervisor
	if hypervisor != "VMware" && !config.Given("username") {
		need("username", `that is not a VMware host. For a VMware host, set hypervisor = "VMware"`)
	}
	if !slices.Contains([]string{"", "KVM", "VMware"}, hypervisor) &&
		!config.Given("password") && !config.Given("password_wo") {
		need("password or password_wo", "with the hypervisor "+hypervisor)
	}
	if address := config.String("url"); address != "" && !strings.Contains(address, "://") && hypervisor != "External" {
		missing = append(missing, fmt.Errorf("url has no scheme. Write %q", "http://"+address))
	}
	return errors.Join(missing...)
}

func checkCredentials(d *schema.ResourceDiff) error {
	config, state := tf.ConfigOf(d), tf.StateOf(d)
	if old, planned := state.String("username"), config.String("username"); old != "" && planned != "" &&
		old != planned {
		return fmt.Errorf("username: CloudStack cannot change the user of a host from %q to %q. Keep the old name. "+
			"To add the host again as the new user, taint it", old, planned)
	}
	password := cmp.Or(config.String("password_wo"), config.String("password"))
	if !tf.Changing(d, "password", "password_wo_version") || password == "" || password == state.String("password") {
		return nil
	}
	if hypervisor := tf.Chosen(d, "hypervisor", hypervisors...); !passwordCanChange(hypervisor) {
		return fmt.Errorf("password: CloudStack can change the password of KVM and XenServer hosts only, and this "+
			"host has the hypervisor %s. Keep the old password, or leave it out", hypervisor)
	}
	if !config.Given("username") {
		return errPasswordNeedsUser
	}
	return nil
}

// planClusterName replaces the host if cluster_name leads to another cluster, and not if its own cluster is renamed.
func planClusterName(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config, clusterID := tf.ConfigOf(d), tf.StateOf(d).String("cluster_id")
	if !tf.Changing(d, "cluster_name") || !config.Given("cluster_name") || config.Given("cluster_id") ||
		!m.Client.Configured() {
		return nil
	}
	name := config.String("cluster_name")
	renamed := slices.ContainsFunc(m.PlannedChanges("cloudstack_cluster"), func(change tf.PlannedChange) bool {
		return change.Prior.String("id") == clusterID && change.Config.String("cluster_name") == name
	})
	if renamed {
		return nil
	}
	cluster, err := clusters.Get(ctx, m.Client, clusterID)
	if err != nil || strings.EqualFold(cluster.Name, name) {
		return err
	}
	return d.ForceNew("cluster_name")
}

func planHostState(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	unfinished := config.Has("maintenance") && enteringMaintenance(tf.StateOf(d).String("resource_state"))
	if !unfinished && !tf.Changing(d, "maintenance", "allocation_state") {
		return nil
	}
	if config.Bool("maintenance") && m.Client.Configured() {
		// The same plan may stop the instances, so this is no refusal yet.
		if err := refuseImmovable(ctx, m.Client, d.Id()); err != nil && !api.Refused(err, 0) {
			tf.Warn(ctx, "The host cannot enter maintenance yet",
				"Unless this changes first, the apply fails: %s.", err)
		}
	}
	return d.SetNewComputed("resource_state")
}
