package infrastructure

import (
	"context"
	"errors"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var ownerParameters = parameters{"account": "account", "domain_id": "domainid", "project_id": "projectid"}

// rangeOwner returns the parameters that dedicate a range. A project needs no domain.
func rangeOwner(d tf.Getter) api.Params {
	params := ownerParameters.given(d)
	if params["projectid"] != "" {
		delete(params, "domainid")
	}
	return params
}

func flattenRangeOwner(d tf.Getter, r *cloudstack.VlanIpRange) tf.Values {
	switch {
	case !r.Forvirtualnetwork: // The server reports the owner of the network.
		return nil
	case r.Projectid != "" && tf.Get[string](d, "domain_id") == "":
		return tf.Values{"account": "", "domain_id": "", "project_id": r.Projectid}
	case r.Projectid != "":
		return tf.Values{"account": "", "domain_id": r.Domainid, "project_id": r.Projectid}
	}
	return tf.Values{"account": r.Account, "domain_id": r.Domainid, "project_id": ""}
}

// changeRangeOwner ends the range's dedication and makes the new one. If that fails, the earlier owner gets it back.
func changeRangeOwner(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if len(ownerParameters.changed(d)) == 0 {
		return nil
	}
	if !tf.Get[bool](d, "for_virtual_network") {
		return errors.New("only a public range can change its owner. Put account, domain_id and project_id back")
	}
	from, to := rangeOwner(tf.Old(d)), rangeOwner(d)
	if len(from) == 0 {
		return dedicateRange(ctx, m.Client, d.Id(), to)
	}
	// Ending a dedication releases the addresses that their holder does not use at the moment.
	if err := refuseWhileHeld(ctx, d, m); err != nil {
		return err
	}
	return api.FinishOrUndo(ctx, func(ctx context.Context) error {
		p := api.SDK.Network.NewReleasePublicIpRangeParams(d.Id())
		if err := m.Client.Exec(ctx, api.Build(api.SDK.Network.ReleasePublicIpRange, p)); err != nil || len(to) == 0 {
			return err
		}
		return dedicateRange(ctx, m.Client, d.Id(), to)
	}, func(ctx context.Context) error {
		if now, err := vlanRanges.Get(ctx, m.Client, d.Id()); err != nil || now.Domainid != "" {
			return err
		}
		return dedicateRange(ctx, m.Client, d.Id(), from)
	})
}

func dedicateRange(ctx context.Context, c *api.Client, id string, owner api.Params) error {
	domainID := owner["domainid"]
	if domainID == "" { // The command demands a domain beside a project too.
		project, err := api.ListerOf[cloudstack.Project](kinds.Project).Get(ctx, c, owner["projectid"])
		if err != nil {
			return err
		}
		domainID = project.Domainid
	}
	p := api.SDK.Network.NewDedicatePublicIpRangeParams(domainID, id)
	return c.Exec(ctx, api.Build(api.SDK.Network.DedicatePublicIpRange, p).With(owner))
}
