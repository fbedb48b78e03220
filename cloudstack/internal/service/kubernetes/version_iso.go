package kubernetes

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
)

// iso is the binaries of a version in one zone.
type iso struct {
	Zone   string    `json:"zonename"`
	Status string    `json:"status"`
	URL    string    `json:"url"`
	Copies []isoCopy `json:"downloaddetails"`
}

type isoCopy struct {
	State string `json:"downloadState"`
}

func (c isoCopy) failed() bool { return c.State == "DOWNLOAD_ERROR" || c.State == "ABANDONED" }

var isos = api.ListerOf[iso](kinds.ISO.With(api.Params{"isofilter": "all"}))

// awaitISO waits until a new version can be used. A failed download shows only on the ISO, never on the version.
func awaitISO(ctx context.Context, c *api.Client, created *version) error {
	what := fmt.Sprintf("CloudStack to download the ISO of Kubernetes version %q", created.Name)
	return api.Poll(ctx, what, func() (bool, error) {
		v, err := versions.Get(ctx, c, created.ID)
		if err != nil || v.ISOState == "Ready" || v.DirectDownload {
			return true, err
		}
		rows, err := isos.List(ctx, c, api.Params{"id": v.ISOID})
		if err != nil {
			return false, err
		}
		return false, downloadFailure(rows)
	})
}

// downloadFailure reports a failed download once no other is under way. Every row lists the copies of all zones.
func downloadFailure(rows []*iso) error {
	for _, row := range rows {
		if slices.ContainsFunc(row.Copies, func(c isoCopy) bool { return !c.failed() && c.State != "DOWNLOADED" }) {
			return nil
		}
	}
	for _, row := range rows {
		if slices.ContainsFunc(row.Copies, isoCopy.failed) && row.Status != "Successfully Installed" {
			status := row.Status
			if row.URL != "" { // It may hold a password or a signature.
				status = strings.ReplaceAll(status, row.URL, "the URL")
			}
			return fmt.Errorf("CloudStack could not download the ISO in zone %s: %s. Check url and checksum, "+
				"and that the zone's secondary storage VM reaches that host", row.Zone, strings.TrimSuffix(status, "."))
		}
	}
	return nil
}
