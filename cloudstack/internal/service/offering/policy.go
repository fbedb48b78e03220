package offering

import (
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

const (
	policyKey               = "storage_policy"
	policySourceDescription = "Name of the vSphere storage policy, if it has one. Only admins see it."
)

var (
	zones    = api.ListerOf[lookup.Row](kinds.Zone)
	policies = api.ListerOf[lookup.Row](kinds.StoragePolicy)
)

// policySchema is the vSphere storage policy of a service or disk offering.
func policySchema() tf.Schema {
	return tf.Reference(policyKey, schema.Schema{
		Optional: true, ForceNew: true,
		Description: "Name or ID of a vSphere storage policy that was imported into CloudStack. Only root admins can " +
			"give a name, and it must be unique in the offering's zones. For an imported offering, write the name, " +
			"because CloudStack does not report the ID.",
	})
}

var policyNeed = tf.Need{
	Path: policyKey, Kind: kinds.StoragePolicy,
	Check: func(ctx context.Context, m *tf.Meta, config tf.Config, nameOrID string, _ api.Params) error {
		if !config.Known("zone_ids") {
			return nil
		}
		_, err := policyID(ctx, m.Client, nameOrID, config.Strings("zone_ids"))
		return err
	},
}

// expandPolicy returns the create parameter for the policy, and stores its ID, which no offering reports.
func expandPolicy(ctx context.Context, c *api.Client, d *schema.ResourceData) (api.Params, error) {
	id, err := policyID(ctx, c, tf.Get[string](d, policyKey), tf.Strings(d, "zone_ids"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", policyKey, err)
	}
	if id == "" {
		return nil, nil
	}
	return api.Params{"storagepolicy": id}, d.Set(policyKey+"_id", id)
}

func policyID(ctx context.Context, c *api.Client, nameOrID string, zoneIDs []string) (string, error) {
	if nameOrID = strings.TrimSpace(nameOrID); nameOrID == "" || api.IsUUID(nameOrID) {
		return strings.ToLower(nameOrID), nil
	}
	return findPolicy(ctx, c, nameOrID, zoneIDs)
}

// findPolicy searches the zones, or all of them. The server lists policies only by zone.
func findPolicy(ctx context.Context, c *api.Client, name string, zoneIDs []string) (string, error) {
	if len(zoneIDs) == 0 {
		all, err := zones.ListOnce(ctx, c, nil)
		if err != nil {
			return "", err
		}
		for _, zone := range all {
			zoneIDs = append(zoneIDs, zone.ID)
		}
	}
	var ids, names []string
	for _, zone := range zoneIDs {
		found, err := policies.ListOnce(ctx, c, api.Params{"zoneid": zone})
		switch {
		case api.IsUnknownCommand(err):
			return "", errors.New("this cloud has no VMware plugin, and so no storage policies. Remove the argument")
		case api.Refused(err, api.CodeForbidden):
			return "", fmt.Errorf("only root admins can look up %q. Give the policy's ID: %w", name, err)
		case err != nil:
			return "", err
		}
		for _, policy := range found {
			if names = append(names, fmt.Sprintf("%q", policy.Name)); (lookup.Ref{Name: policy.Name}).Is(name) {
				ids = append(ids, policy.ID)
			}
		}
	}
	switch {
	case len(names) == 0:
		return "", errors.New("the offering's zones have no storage policies. Import them with " +
			"importVsphereStoragePolicies")
	case len(ids) == 0:
		return "", fmt.Errorf("the offering's zones have no policy named %q. They have %s",
			name, tf.Enumerate(slices.Compact(slices.Sorted(slices.Values(names)))))
	case len(ids) > 1:
		return "", fmt.Errorf("the name %q is ambiguous. Use one of these IDs: %s", name, strings.Join(ids, ", "))
	}
	return ids[0], nil
}

// flattenPolicy returns the values for the policy with the name that the server reported. After an import its ID is
// looked up, and stays empty where that cannot be done.
func flattenPolicy(ctx context.Context, c *api.Client, d *schema.ResourceData, name, zoneIDs string) tf.Values {
	policy := lookup.Ref{Name: name}
	if name != "" {
		if policy.ID = tf.Get[string](d, policyKey+"_id"); policy.ID == "" {
			policy.ID, _ = findPolicy(ctx, c, name, tf.SplitList(zoneIDs))
		}
	}
	return tf.FlattenReference(d, policyKey, policy)
}
