package image

import (
	"context"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// templateListing needs two lists. The server ignores listall here, and only an admin may ask for all templates.
func templateListing() tf.Listing {
	return tf.Listing{
		Kinds: []api.Kind{templates.own(), kinds.Template.With(api.Params{"templatefilter": "all"})},
		Keep:  []tf.RowTest{tf.Unless("account", "system"), inOwnDomains},
		Note:  "The templates that come with CloudStack are left out. So are those that you may only use.",
		NotBy: []string{fromSnapshot.Key, fromVolume.Key},
	}
}

// inOwnDomains drops the public images of other domains, which the list of a domain admin includes.
func inOwnDomains(ctx context.Context, m *tf.Meta, image tf.Row) (bool, error) {
	if image.Text("ispublic") != "true" {
		return true, nil
	}
	domains, err := api.ListerOf[lookup.Row](kinds.Domain).ListOnce(ctx, m.Client, api.Params{"details": "min"})
	if api.Refused(err, api.CodeForbidden) {
		return true, nil // A user gets only the first list.
	}
	return slices.ContainsFunc(domains, func(d *lookup.Row) bool { return d.ID == image.Text("domainid") }), err
}
