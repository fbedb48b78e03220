package kubernetes

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// planIgnored refuses the arguments that the server would ignore for lack of another one.
func planIgnored(ctx context.Context, d *schema.ResourceDiff) error {
	config := tf.ConfigOf(d)
	var refusals []error
	ignored := func(key, needs string, arguments ...string) {
		problem := fmt.Errorf("%s has no effect without %s. Set that too, or remove it", key, needs)
		refusals = append(refusals, tf.Ignored(ctx, d, key, problem, arguments...))
	}
	for _, key := range []string{"min_size", "max_size"} {
		// The bounds may stay beside a written false, so that one variable can switch autoscaling on and off.
		if config.Given(key) && !config.Has("autoscaling_enabled") {
			ignored(key, "autoscaling_enabled", "autoscaling_enabled")
		}
	}
	for _, key := range []string{"node_offerings", "node_templates"} {
		if _, listed := byNodeType(config.StringMap(key))[etcd]; listed && !config.Given("etcd_nodes_size") {
			ignored(key+".etcd", "etcd_nodes_size", key)
		}
	}
	if config.Given("cni_configuration_id") {
		return errors.Join(refusals...)
	}
	if config.Given("cni_config_details") {
		ignored("cni_config_details", "cni_configuration_id")
	}
	// The number goes to a network that the server creates, and into the CNI configuration.
	if config.Given("as_number") && config.Given("network_id") {
		ignored("as_number beside network_id", "cni_configuration_id")
	}
	return errors.Join(refusals...)
}
