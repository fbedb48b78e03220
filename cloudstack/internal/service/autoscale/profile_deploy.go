package autoscale

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// deployKinds maps the keys of other_deploy_params that name objects to their kinds. Those that end in s take a list.
var deployKinds = map[string]api.Kind{
	"diskofferingid": kinds.DiskOffering, "overridediskofferingid": kinds.DiskOffering,
	"keypairs": kinds.KeyPair, "affinitygroupids": kinds.AffinityGroup, "networkids": kinds.Network,
}

// deployParamProblem refuses what the server would store and then leave out of every instance without a word.
func deployParamProblem(key, value string) string {
	_, namesObjects := deployKinds[key]
	items := strings.Split(value, ",")
	switch size, _ := strconv.Atoi(value); {
	case key == "rootdisksize" || key == "disksize":
		if size < 1 {
			return fmt.Sprintf("must be a whole number of GiB, not %q", value)
		}
	case key == "securitygroupids":
		return "is accepted by CloudStack, but never given to an instance. Remove it, and put the rules into the " +
			"owner's default security group"
	case !namesObjects:
		return "is not a setting that CloudStack knows. Use rootdisksize, disksize, " +
			strings.Join(slices.Sorted(maps.Keys(deployKinds)), ", ")
	case slices.ContainsFunc(items, func(item string) bool { return item != strings.TrimSpace(item) }):
		return "has a space around an item, and CloudStack would not find that item. Remove the space"
	case len(items) > 1 && !strings.HasSuffix(key, "s"):
		return "takes one ID, and not a list"
	case key != "keypairs" && slices.ContainsFunc(items, func(item string) bool { return !api.IsUUID(item) }):
		return fmt.Sprintf("takes only IDs, not %q. Use the id of a %s", value, deployKinds[key].Resource)
	}
	return pairProblem("=&")(key, value)
}

// checkDeployValue is the plan's [checkDeployParams], for the entries that have this value.
func checkDeployValue(ctx context.Context, m *tf.Meta, config tf.Config, value string, _ api.Params) error {
	params := config.StringMap("other_deploy_params")
	maps.DeleteFunc(params, func(_, other string) bool { return other != value })
	owner, err := chosenOwner(ctx, m, config)
	if err != nil {
		return nil //nolint:nilerr // The owner does not exist yet, or its argument is reported elsewhere.
	}
	return checkDeployParams(ctx, m.Client, params, owner)
}

// checkDeployParams finds the objects that the settings name. The server starts instances without those that it cannot
// find.
func checkDeployParams(ctx context.Context, c *api.Client, params map[string]string, owner tf.Owner) error {
	var missing []error
	for _, key := range slices.Sorted(maps.Keys(deployKinds)) {
		for _, item := range tf.SplitList(params[key]) {
			var err error
			if kind := deployKinds[key]; key == "keypairs" {
				_, err = lookup.ID(ctx, c, kind, item, owner.Params())
			} else {
				_, err = api.ListerOf[lookup.Row](kind.With(kind.Names.Params)).GetIn(ctx, c, item, owner.ProjectID)
			}
			if err != nil {
				missing = append(missing, fmt.Errorf("%s: %w", key, err))
			}
		}
	}
	return errors.Join(missing...)
}
