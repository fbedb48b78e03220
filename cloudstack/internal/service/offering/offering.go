// Package offering manages service offerings and disk offerings.
package offering

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// serviceOffering is a row of listServiceOfferings.
type serviceOffering struct {
	cloudstack.ServiceOffering
	// Networkrate tells 0, which is unlimited, from absent, which is the cloud's default.
	Networkrate *int `json:"networkrate"`
}

// Deleting an offering only makes it inactive, and lists hide that state unless asked.
var (
	serviceOfferings = api.ListerOf[serviceOffering](kinds.ServiceOffering)
	diskOfferings    = api.ListerOf[cloudstack.DiskOffering](kinds.DiskOffering)
)

const (
	stateActive   = "Active"
	stateInactive = "Inactive"
)

// getInTree finds an offering even if it belongs to a subdomain, which a domain admin has to ask for.
func getInTree[T any](ctx context.Context, c *api.Client, kind api.Lister[T], id string) (*T, error) {
	found, err := kind.Get(ctx, c, id)
	if !api.IsNotFound(err, id) {
		return found, err
	}
	kind.Params = kind.Params.With(api.Params{"isrecursive": "true"})
	found, deeper := kind.Get(ctx, c, id)
	if api.Refused(deeper, api.CodeInvalid) { // Plain users may not ask.
		return nil, err
	}
	return found, deeper
}

func getServiceOffering(ctx context.Context, c *api.Client, id string) (*serviceOffering, error) {
	found, err := getInTree(ctx, c, serviceOfferings, id)
	if !api.IsNotFound(err, id) {
		return found, err
	}
	system := serviceOfferings
	system.Params = system.Params.With(api.Params{"issystem": "true"})
	// An ID that names no row at all is refused before the role is looked at, and so counts as gone for everyone.
	found, err = system.Get(ctx, c, id)
	if api.Refused(err, api.CodeInvalid) {
		return nil, notVisible(serviceOfferings.Noun, id)
	}
	return found, err
}

func getDiskOffering(ctx context.Context, c *api.Client, id string) (*cloudstack.DiskOffering, error) {
	found, err := getInTree(ctx, c, diskOfferings, id)
	if !api.IsNotFound(err, id) {
		return found, err
	}
	// An empty list proves nothing unless the caller is a root admin, the only role that may list system offerings.
	_, refusal := serviceOfferings.ListOnce(ctx, c, api.Params{"issystem": "true"})
	if !api.Refused(refusal, api.CodeInvalid) {
		return nil, cmp.Or(refusal, err)
	}
	if _, unknown := diskOfferings.List(ctx, c, api.Params{"id": id}); unknown != nil {
		return nil, unknown
	}
	return nil, notVisible(diskOfferings.Noun, id)
}

func notVisible(noun, id string) error {
	return fmt.Errorf("%s %s is not visible to this account: it was limited to other domains, or removed with its "+
		"domain. Use a root admin's keys, or remove the resource from the state if it is gone", noun, id)
}

// importByName looks for a name among the offerings that lists hide, too: those of a domain admin's subdomains, and
// then those in the further scopes. Deleted offerings keep their names, so inactive ones come last.
func importByName(finder api.Kind, further ...api.Params) tf.Operation {
	finder.Names.Elsewhere = slices.Concat([]api.Params{{"isrecursive": "true"}}, further)
	for _, scope := range slices.Concat([]api.Params{nil}, finder.Names.Elsewhere) {
		finder.Names.Elsewhere = append(finder.Names.Elsewhere, scope.With(api.Params{"state": stateInactive}))
	}
	return tf.Import(finder)
}

// isShared tells a real disk offering from the hidden one that the server makes for a service offering's root disk.
// Only the hidden one is never listed.
func isShared(ctx context.Context, c *api.Client, diskOfferingID string) (bool, error) {
	if diskOfferingID == "" {
		return false, nil
	}
	_, err := getInTree(ctx, c, diskOfferings, diskOfferingID)
	if api.IsNotFound(err, diskOfferingID) {
		return false, nil
	}
	return err == nil, err
}
