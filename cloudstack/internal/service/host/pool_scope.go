package host

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// inPlace leaves it to [planPoolScope] whether a change replaces the pool.
func inPlace(argument *schema.Schema) *schema.Schema {
	argument.ForceNew = false
	return argument
}

// planPoolScope plans an update for a pool that goes from a cluster to its zone or back, and replaces one that goes
// anywhere else.
func planPoolScope(d *schema.ResourceDiff) error {
	config := tf.ConfigOf(d)
	from := tf.Canonical(tf.StateOf(d).String("scope"), poolScopes...)
	to := tf.Canonical(config.String("scope"), poolScopes...)
	var failures []error
	switch {
	case from == clusterScope && to == zoneScope:
		if config.Given("cluster_id") || config.Given("pod_id") {
			return checkNewPool(config)
		}
		failures = append(failures, d.SetNewComputed("cluster_id"), d.SetNewComputed("pod_id"))
	case from == zoneScope && (to == clusterScope || !config.Given("scope") && config.Given("cluster_id")):
		failures = append(failures, checkNewPool(config))
		if !config.Given("scope") {
			failures = append(failures, d.SetNew("scope", clusterScope))
		}
		if !config.Given("pod_id") {
			failures = append(failures, d.SetNewComputed("pod_id"))
		}
	default:
		for _, argument := range []string{"scope", "cluster_id", "pod_id"} {
			if tf.Changing(d, argument) {
				failures = append(failures, d.ForceNew(argument))
			}
		}
	}
	return errors.Join(failures...)
}

// changePoolScope disables the pool for the change, as the server demands.
func changePoolScope(ctx context.Context, d *schema.ResourceData, c *api.Client) error {
	pool, err := pools.Get(ctx, c, d.Id())
	if err != nil {
		return err
	}
	if pool.State != up && pool.State != disabled {
		return fmt.Errorf("scope cannot change while the pool's state is %s. Apply state = \"Up\" first", pool.State)
	}
	// The server would accept a cluster of another zone.
	place := expandPlacement(tf.ConfigOf(d))
	place.zoneID = pool.Zoneid
	if place.hypervisor == "Any" {
		place.hypervisor = ""
	}
	if _, err := place.complete(ctx, c); err != nil {
		return fmt.Errorf("cluster_id does not fit the pool: %w", err)
	}
	params := api.WithoutEmpty(api.Params{"scope": tf.Chosen(d, "scope", poolScopes...), "clusterid": place.clusterID})
	if err = movePool(ctx, c, pool.Id, disabled); err == nil {
		err = c.Exec(ctx, byID("changeStoragePoolScope", pool.Id).With(params))
	}
	return errors.Join(err, restorePool(ctx, c, pool.Id, pool.State))
}
