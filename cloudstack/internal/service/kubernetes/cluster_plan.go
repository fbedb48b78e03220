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
	"terraform-provider-cloudstack/cloudstack/internal/capacity"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// liveArguments can change only while the cluster runs.
var liveArguments = []string{"kubernetes_version", "size", "autoscaling_enabled", "min_size", "max_size"}

// offeringArguments can change only while the cluster is stopped.
var offeringArguments = []string{"service_offering", "node_offerings"}

func planCluster(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	err := errors.Join(checkBounds(config), checkCompanions(config), checkNewState(d), planIgnored(ctx, d),
		planAutoscaling(ctx, d, m.Client))
	if err != nil {
		return err
	}
	if m.Client.Configured() && !m.Client.HasWritten() {
		capacity.Plan(ctx, m, d, nodesIn(tf.StateOf(d)), plannedNodes(ctx, d, m.Client))
	}
	if d.Id() == "" || isReplaced(d) {
		return nil
	}
	// An edit replaces the cluster. A control node that someone removed does not.
	const controlNodes = "control_nodes_size"
	if tf.Changing(d, controlNodes) && tf.UnlessDrifted(ctx, d, fixedControlNodes(d), controlNodes) != nil {
		return d.ForceNew(controlNodes)
	}
	if err := errors.Join(
		planPendingStart(ctx, d),
		tf.UnlessDrifted(ctx, d, checkDescription(d), "description"),
		tf.UnlessDrifted(ctx, d, checkStop(d), offeringArguments...),
		tf.UnlessDrifted(ctx, d, checkUpgrade(ctx, d, m.Client), "kubernetes_version"),
	); err != nil {
		return err
	}
	warnIfStopped(ctx, d)
	warnOfDowntime(ctx, d)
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

// checkCompanions does the work of RequiredWith, which would refuse the empty values of generated configuration.
func checkCompanions(config tf.Config) error {
	for _, pair := range [][2]string{
		{"account", "domain_id"},
		{"external_load_balancer_ip_address", "network_id"},
		{"docker_registry_url", "docker_registry_username"},
		{"docker_registry_username", "docker_registry_password"},
		{"docker_registry_password", "docker_registry_url"},
		{"docker_registry_password_wo", "docker_registry_url"},
	} {
		if config.Known(pair[0]) && config.Given(pair[0]) && !config.Given(pair[1]) && !config.Given(pair[1]+"_wo") {
			return fmt.Errorf("%s needs %s. Set that too, or remove it", pair[0], pair[1])
		}
	}
	return nil
}

func checkDescription(d *schema.ResourceDiff) error {
	if !tf.Changing(d, "description") || !d.NewValueKnown("description") {
		return nil
	}
	return fixedDescription(d)
}

func fixedDescription(d tf.Getter) error {
	return fmt.Errorf("description: CloudStack cannot change the description of a Kubernetes cluster. Set it back to "+
		"%q or leave it out. To rebuild the cluster with the new one, taint it",
		tf.Get[string](tf.Old(d), "description"))
}

func fixedControlNodes(d tf.Getter) error {
	return fmt.Errorf("control_nodes_size: CloudStack cannot add control nodes to a cluster. Set it to %d, "+
		"or rebuild the cluster with -replace", tf.Get[int](tf.Old(d), "control_nodes_size"))
}

// stoppedAround reports whether the cluster is stopped now, and whether it will be stopped after the change.
func stoppedAround(d tf.Getter) (before, after bool) {
	before = tf.Get[string](tf.Old(d), "state") == stateStopped
	return before, strings.EqualFold(tf.Get[string](d, "state"), stateStopped)
}

// warnIfStopped warns of a change that needs a running cluster, if the cluster stays stopped. An error would also block
// a destroy, and the cluster would have to be started only to be deleted.
func warnIfStopped(ctx context.Context, d *schema.ResourceDiff) {
	at := slices.IndexFunc(liveArguments, func(key string) bool { return tf.Changing(d, key) })
	if before, after := stoppedAround(d); before && after && at >= 0 && tf.ConfigOf(d).Known("state") {
		tf.Warn(ctx, fmt.Sprintf("The Kubernetes cluster %q is stopped", tf.Get[string](d, "name")),
			"Applying this update will fail: %s.", notRunning(liveArguments[at], stateStopped))
	}
}

// warnOfDowntime tells what the update will do to the work that runs in the cluster.
func warnOfDowntime(ctx context.Context, d *schema.ResourceDiff) {
	name := tf.Get[string](d, "name")
	switch before, after := stoppedAround(d); {
	case before:
		return
	case after:
		tf.Warn(ctx, fmt.Sprintf("The Kubernetes cluster %q will be stopped", name),
			"Its state changes to %s. All its nodes stop, and so does the work on them.", stateStopped)
		return
	case tf.Changing(d, offeringArguments...) && !forbidsStop(tf.ConfigOf(d)):
		changed := slices.DeleteFunc(slices.Clone(offeringArguments),
			func(key string) bool { return !tf.Changing(d, key) })
		tf.Warn(ctx, fmt.Sprintf("The Kubernetes cluster %q will be stopped and started again", name),
			"The reason is the change of %s: CloudStack changes the offerings of stopped nodes only. "+
				"To refuse such a change, set allow_stop_for_update = false.", strings.Join(changed, " and "))
	}
	if tf.Changing(d, "kubernetes_version") {
		tf.Warn(ctx, fmt.Sprintf("The nodes of the Kubernetes cluster %q will be drained", name),
			"The reason is the change of kubernetes_version. CloudStack upgrades one node at a time: "+
				"it evicts the pods of that node and restarts Kubernetes on it.")
	}
}

var errStopForbidden = errors.New("a change of service_offering or node_offerings stops the cluster, which " +
	`allow_stop_for_update = false forbids. Remove that argument, or set state = "Stopped"`)

func forbidsStop(config tf.Config) bool {
	return config.Has("allow_stop_for_update") && !config.Given("allow_stop_for_update")
}

func checkStop(d *schema.ResourceDiff) error {
	before, after := stoppedAround(d)
	if !before && !after && forbidsStop(tf.ConfigOf(d)) && tf.Changing(d, offeringArguments...) {
		return errStopForbidden
	}
	return nil
}

// checkUpgrade refuses a step between versions that the server would refuse. A version that cannot be found may be
// created by the same plan, and is left to the apply.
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
	old := tf.Old(d)
	from := semantic(cmp.Or(tf.Get[string](old, "kubernetes_version_id"), tf.Get[string](old, "kubernetes_version")))
	to := semantic(tf.Get[string](d, "kubernetes_version"))
	if problem := upgradeProblem(from, to); problem != "" {
		return fmt.Errorf("kubernetes_version: %s. To rebuild the cluster on %s, taint it", problem, to)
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
		return fmt.Sprintf("a cluster is upgraded by one minor version at a time, so not from %s to %s. "+
			"Apply a %d.%d version first", from, to, old[0], old[1]+1)
	}
	return ""
}

func planComputed(d *schema.ResourceDiff) error {
	// The official provider's state lacks these maps, and the SDK would plan them as unknown.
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
