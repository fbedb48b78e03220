package image

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// allZones is the zone of a template that every zone gets, and allZonesID what the server calls it.
const (
	allZones   = "all"
	allZonesID = "-1"
)

func meansAllZones(zone string) bool {
	zone = strings.TrimSpace(zone)
	return strings.EqualFold(zone, allZones) || zone == allZonesID
}

func templateZoneSchema() tf.Schema {
	arguments := tf.Reference("zone", schema.Schema{
		Optional: true, Computed: true, ForceNew: true,
		Description: "Name or ID of the zone, or `all` for every zone. The default is `all`, which CloudStack allows " +
			"only for a template that a root admin owns.",
	})
	sameZone := arguments["zone"].DiffSuppressFunc
	arguments["zone"].DiffSuppressFunc = func(key, old, planned string, d *schema.ResourceData) bool {
		if !meansAllZones(planned) {
			return sameZone(key, old, planned, d)
		}
		// The official provider stores the name of some zone in place of "all", and it has no cross_zones.
		state := tf.StateOf(d)
		return d.Id() != "" && (state.Bool("cross_zones") || !state.Has("cross_zones"))
	}
	arguments["cross_zones"] = tf.Computed(schema.TypeBool, "Whether every zone has the template.")
	return arguments
}

var zoneNeed = tf.Need{
	Path: "zone", Kind: kinds.Zone,
	Check: func(ctx context.Context, m *tf.Meta, _ tf.Config, zone string, _ api.Params) error {
		id, err := templateZoneID(ctx, m.Client, zone)
		if err == nil && id != allZonesID {
			_, err = api.ListerOf[lookup.Row](kinds.Zone).Get(ctx, m.Client, id)
		}
		return err
	},
}

func templateZoneID(ctx context.Context, c *api.Client, zone string) (string, error) {
	if zone == "" || meansAllZones(zone) {
		return allZonesID, nil
	}
	return lookup.ID(ctx, c, kinds.Zone, zone, nil)
}

func zoneOf(t *cloudstack.Template) lookup.Ref { return lookup.Ref{ID: t.Zoneid, Name: t.Zonename} }

// inOwnZone reports whether a row is the template's copy in the resource's zone. For all zones, any is.
func inOwnZone(d *schema.ResourceData, t *cloudstack.Template) bool {
	zone := tf.Get[string](d, "zone")
	return zone == "" || meansAllZones(zone) || zoneOf(t).Is(zone) || zoneOf(t).Is(tf.Get[string](d, "zone_id"))
}

// getTemplate returns the template's row in the resource's zone. It has one in each zone that it was copied to.
func getTemplate(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (*cloudstack.Template, error) {
	t, err := templates.Get(ctx, m.Client, d.Id())
	if err != nil || inOwnZone(d, t) {
		return t, err
	}
	copies, err := templates.List(ctx, m.Client, api.Params{"id": d.Id()})
	if own := slices.IndexFunc(copies, func(row *cloudstack.Template) bool { return inOwnZone(d, row) }); own >= 0 {
		return copies[own], nil
	}
	return t, err
}

// flattenTemplateZone keeps a single zone as written even if the template is in all, as region-wide storage makes it.
func flattenTemplateZone(d *schema.ResourceData, t *cloudstack.Template) tf.Values {
	values := tf.Values{"cross_zones": t.CrossZones}
	switch zone := tf.Get[string](d, "zone"); {
	case t.CrossZones && zone == "":
		return tf.Merge(values, tf.Values{"zone": allZones, "zone_id": "", "zone_name": ""})
	case t.CrossZones && (meansAllZones(zone) || !inOwnZone(d, t)):
		return tf.Merge(values, tf.Values{"zone_id": "", "zone_name": ""})
	}
	return tf.Merge(values, tf.FlattenReference(d, "zone", zoneOf(t)))
}

// awaitTemplate waits until every zone has downloaded a new template.
func awaitTemplate(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	limit := time.Duration(tf.Get[int](d, "is_ready_timeout")) * time.Second
	deadline, status := time.Now().Add(limit), ""
	err := api.Poll(ctx, "the download of template "+d.Id(), func() (bool, error) {
		copies, err := templates.List(ctx, m.Client, api.Params{"id": d.Id()})
		if err != nil {
			return false, err
		}
		if len(copies) == 0 {
			return false, errUnlisted
		}
		late := slices.IndexFunc(copies, func(t *cloudstack.Template) bool { return !t.Isready })
		if late < 0 || limit == 0 {
			return true, nil
		}
		status = fmt.Sprintf("Its status in zone %s is %q", copies[late].Zonename, copies[late].Status)
		if time.Now().After(deadline) {
			return false, fmt.Errorf("the template is not ready after %s. Check that the zone can reach url, "+
				"or raise is_ready_timeout", limit)
		}
		return false, nil
	})
	if err != nil && status != "" {
		return fmt.Errorf("%w. %s", err, status)
	}
	return err
}
