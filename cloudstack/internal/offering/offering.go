// Package offering manages service offerings and disk offerings.
package offering

import (
	"context"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// serviceOffering is a row of listServiceOfferings.
type serviceOffering struct {
	cloudstack.ServiceOffering
	// Networkrate tells 0, which is unlimited, from absent, which is the cloud's default.
	Networkrate *int `json:"networkrate"`
}

// Deleting an offering only makes it inactive, and lists hide that state unless asked.
var (
	serviceOfferings = api.Kind[serviceOffering]{
		Noun: "service offering", Command: "listServiceOfferings", Key: "serviceoffering", Params: api.Params{"state": "all"},
	}
	diskOfferings = api.Kind[cloudstack.DiskOffering]{
		Noun: "disk offering", Command: "listDiskOfferings", Key: "diskoffering", Params: api.Params{"state": "all"},
	}
)

const (
	stateActive   = "Active"
	stateInactive = "Inactive"
)

// getInTree finds an offering even if it belongs to a subdomain, which a domain admin has to ask for.
func getInTree[T any](ctx context.Context, c *api.Client, kind api.Kind[T], id string) (*T, error) {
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
		return nil, fmt.Errorf("service offering %s is not visible to this account: it was limited to other domains, or removed with its domain. "+
			"Use a root admin's keys, or remove the resource from the state if it is gone", id)
	}
	return found, err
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
