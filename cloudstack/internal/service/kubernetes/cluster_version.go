package kubernetes

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const versionKey = "kubernetes_version"

func clusterVersionSchema() tf.Schema {
	arguments := tf.Reference(versionKey, schema.Schema{
		Required: true,
		Description: "Name, semantic version or ID of the Kubernetes version, such as `v1.33.1` or `1.33.1`. A " +
			"change upgrades the running cluster, one node at a time. The new version must be a later patch or the " +
			"next minor version.",
	})
	sameObject := arguments[versionKey].DiffSuppressFunc
	arguments[versionKey].DiffSuppressFunc = func(key, old, planned string, d *schema.ResourceData) bool {
		name := tf.Get[string](tf.Old(d), versionKey+"_name")
		return sameObject(key, old, planned, d) || d.Id() != "" && strings.EqualFold(name, "v"+planned)
	}
	return arguments
}

// flattenClusterVersion keeps a semantic version for as long as it is the cluster's. An import accepts that one too.
func flattenClusterVersion(ctx context.Context, d tf.Getter, c *api.Client, k *cluster) (tf.Values, error) {
	written, current := tf.Get[string](d, versionKey), lookup.Ref{ID: k.VersionID, Name: k.VersionName}
	values := tf.FlattenReference(d, versionKey, current)
	if k.VersionID == "" || current.Is(written) && !tf.Imported(ctx) {
		return values, nil
	}
	v, err := versions.Get(ctx, c, k.VersionID)
	switch {
	case api.IsNotFound(err, k.VersionID) || api.Refused(err, api.CodeForbidden):
		return values, nil
	case err != nil:
		return nil, err
	case v.SemanticVersion == strings.TrimSpace(written):
		values[versionKey] = written
	}
	tf.Adopt(ctx, map[string]string{versionKey: v.SemanticVersion})
	return values, nil
}
