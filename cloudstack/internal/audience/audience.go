// Package audience reads back the domains to which an offering of any sort is limited.
package audience

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var domains = api.ListerOf[cloudstack.Domain](kinds.Domain.With(api.Params{"details": "min"}))

// Domains returns the server's comma-separated list of domain IDs, plus the written ones that it dropped only because
// an ancestor is listed too.
func Domains(ctx context.Context, c *api.Client, written []string, list string) ([]string, error) {
	stored := tf.SplitList(list)
	dropped := slices.DeleteFunc(slices.Clone(written), func(id string) bool { return slices.Contains(stored, id) })
	if len(stored) == 0 || len(dropped) == 0 {
		return stored, nil
	}
	all, err := domains.ListOnce(ctx, c, nil)
	if err != nil {
		return nil, err
	}
	paths := make(map[string]string, len(all))
	for _, domain := range all {
		paths[domain.Id] = domain.Path
	}
	return append(stored, slices.DeleteFunc(dropped, func(id string) bool {
		return !slices.ContainsFunc(stored, func(ancestor string) bool {
			return strings.HasPrefix(paths[id], paths[ancestor]+"/")
		})
	})...), nil
}
