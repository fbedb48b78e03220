package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// liveArguments change only while the cluster runs.
var liveArguments = []string{"kubernetes_version", "size", "autoscaling_enabled", "min_size", "max_size"}

// offeringArguments change only while it is stopped.
var offeringArguments = []string{"service_offering", "node_offerings"}

func planCluster(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	if err := errors.Join(checkBounds(config), checkCompanions(config)); err != nil {
		return err
	}
	if m.Client.Configured() && (d.Id() == "" || tf.Changing(d, "node_offerings")) {
		if err := tf.UnlessDrifted(ctx, d, checkRelease(ctx, config, m.Client), "node_offerings"); err != nil {
			return err
		}
	}
	if d.Id() == "" || isReplaced(d) {
		return nil
	}
	if err := errors.Join(
		tf.UnlessDrifted(ctx, d, checkDescription(d), "description"),
		tf.UnlessDrifted(ctx, d, checkRunning(d), liveArguments...),
		tf.UnlessDrifted(ctx, d, checkStop(d), offeringArguments...),
		tf.UnlessDrifted(ctx, d, checkUpgrade(ctx, d, m.Client), "kubernetes_version"),
	); err != nil {
		return err
	}
	return planComputed(d)
}

func isReplaced(d *schema.ResourceDiff) bool {
	for key, argument := range clusterSchema() {
		if argument.ForceNew && tf.Changing(d, key) {
			return true
		}
	}
	return false
}

func checkBounds(config tf.Config) error {
	if !config.Bool("autoscaling_enabled") {
		return nil
	}
	if !config.Given("min_size") || !config.Given("max_size") {
		return errors.New("autoscaling_enabled needs both min_size and max_size. Set them")
	}
	if low, high := config.Int("min_size"), config.Int("max_size"); config.Known("max_size") && high <= low {
		return fmt.Errorf("max_size must be greater than min_size (%d), not %d. For a fixed number of workers, set size and switch autoscaling off", low, high)
	}
	return nil
}

// checkCompanions stands in for RequiredWith and ConflictsWith, which would refuse the empty values of generated
// configuration.
func checkCompanions(config tf.Config) error {
	written := func(key string) bool { return config.Known(key) && config.Given(key) }
	for _, pair := range [][2]string{
		{"account", "domain_id"},
		{"external_load_balancer_ip_address", "network_id"},
		{"docker_registry_url", "docker_registry_username"},
		{"docker_registry_username", "docker_registry_password"},
		{"docker_registry_password", "docker_registry_url"},
	} {
		if written(pair[0]) && !config.Given(pair[1]) {
			return fmt.Errorf("%s needs %s. Set that too, or remove it", pair[0], pair[1])
		}
	}
	if written("account") && written("project") {
		return errors.New("account and project both name the cluster's owner. Remove one")
	}
	return nil
}

// checkRelease refuses the arguments that an older server would ignore without a word, leaving workers without GPUs.
func checkRelease(ctx context.Context, config tf.Config, c *api.Client) error {
	for _, key := range []string{"node_offerings", "node_templates", "etcd_nodes_size", "hypervisor", "cni_configuration_id"} {
		// These came with the GPU commands, which tell the release even where it is hidden.
		if config.Given(key) && api.IsUnknownCommand(c.RequireGPUs(ctx)) {
			return fmt.Errorf("%s needs CloudStack 4.21 or later, and this server would ignore it. Upgrade the server, or remove the argument", key)
		}
	}
	if !config.Bool("enable_csi") {
		return nil
	}
	order, known, err := c.CompareRelease(ctx, 4, 22)
	if known && order < 0 {
		return errors.New("enable_csi needs CloudStack 4.22 or later, and this server would ignore it. Upgrade the server, or remove the argument")
	}
	return err
}

func checkDescription(d *schema.ResourceDiff) error {
	if !tf.Changing(d, "description") || !d.NewValueKnown("description") {
		return nil
	}
	return fixedDescription(d)
}

func fixedDescription(d tf.Getter) error {
	return fmt.Errorf("description: CloudStack cannot change the description of a Kubernetes cluster. Set it back to %q or leave it out; "+
		"to rebuild the cluster with the new one, taint it", tf.Get[string](tf.Old(d), "description"))
}

// stoppedAround reports whether the cluster is stopped now, and whether it is to be after the change.
func stoppedAround(d tf.Getter) (before, after bool) {
	return tf.Get[string](tf.Old(d), "state") == stateStopped, strings.EqualFold(tf.Get[string](d, "state"), stateStopped)
}

// checkRunning refuses changes that need a running cluster, to one that stays stopped.
func checkRunning(d *schema.ResourceDiff) error {
	before, after := stoppedAround(d)
	for _, key := range liveArguments {
		if before && after && tf.ConfigOf(d).Known("state") && tf.Changing(d, key) {
			return notRunning(key, stateStopped)
		}
	}
	return nil
}

var errStopForbidden = errors.New("a change of service_offering or node_offerings stops the cluster, which allow_stop_for_update = false forbids. " +
	`Remove that argument, or set state = "Stopped"`)

func forbidsStop(config tf.Config) bool {
	return config.Has("allow_stop_for_update") && !config.Given("allow_stop_for_update")
}

func checkStop(d *schema.ResourceDiff) error {
	if before, after := stoppedAround(d); !before && !after && forbidsStop(tf.ConfigOf(d)) && tf.Changing(d, offeringArguments...) {
		return errStopForbidden
	}
	return nil
}

// checkUpgrade refuses a step between versions that the server would. A version that cannot be found may be part of
// this very plan, and is left to the apply.
func checkUpgrade(ctx context.Context, d *schema.ResourceDiff, c *api.Client) error {
	if !tf.Changing(d, "kubernetes_version") || !d.NewValueKnown("kubernetes_version") || !c.Configured() {
		return nil
	}
	scope := api.WithoutEmpty(api.Params{"zoneid": tf.Get[string](d, "zone_id")})
	semantic := func(nameOrID string) string {
		if id, err := lookup.ID(ctx, c, kinds.KubernetesVersion, nameOrID, scope); err == nil {
			if v, err := versions.Get(ctx, c, id); err == nil {
				return v.SemanticVersion
			}
		}
		return ""
	}
	from := semantic(cmp.Or(tf.Get[string](tf.Old(d), "kubernetes_version_id"), tf.Get[string](tf.Old(d), "kubernetes_version")))
	to := semantic(tf.Get[string](d, "kubernetes_version"))
	if problem := upgradeProblem(from, to); problem != "" {
		return fmt.Errorf("kubernetes_version: %s; to rebuild the cluster on %s, taint it", problem, to)
	}
	return nil
}

func upgradeProblem(from, to string) string {
	old, wanted := versionNumbers(from), versionNumbers(to)
	switch {
	case old == nil || wanted == nil:
	case slices.Compare(wanted, old) < 0:
		return fmt.Sprintf("a cluster cannot be downgraded from %s to %s. Choose a later version", from, to)
	case wanted[0] != old[0] || wanted[1] > old[1]+1:
		return fmt.Sprintf("a cluster is upgraded by one minor version at a time, so not from %s to %s. Apply a %d.%d version first", from, to, old[0], old[1]+1)
	}
	return ""
}

func planComputed(d *schema.ResourceDiff) error {
	// The official provider's state lacks these maps, which the SDK would plan as unknown.
	failures := []error{d.Clear("node_template_ids"), d.Clear("node_template_names")}
	for _, key := range []string{"node_offering_ids", "node_offering_names"} {
		if tf.Changing(d, offeringArguments...) {
			failures = append(failures, d.SetNewComputed(key))
		} else {
			failures = append(failures, d.Clear(key))
		}
	}
	return errors.Join(append(failures, tf.PlanReference(d, "kubernetes_version", "service_offering"))...)
}
