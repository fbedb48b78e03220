package image

import (
	"context"
	"errors"
	"slices"
	"strings"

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

func zoneSchema(all images) tf.Schema {
	arguments := tf.Reference("zone", schema.Schema{
		Optional: true, Computed: true,
		Description: "Name or ID of the zone, or `all` for every zone. For a download, the default is `all`, which " +
			"CloudStack allows only if a root admin owns the " + all.Noun + ". A change to another zone copies the " +
			all.Noun + " there, and then deletes it in the old zone. A change to or from `all` replaces it, and so " +
			"does any change if it is on storage that all zones share, or for the hypervisor " +
			"`External` or `BareMetal`.",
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
	arguments["cross_zones"] = tf.Computed(schema.TypeBool, "Whether every zone has the "+all.Noun+".")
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

func zoneOf(t *image) lookup.Ref { return lookup.Ref{ID: t.Zoneid, Name: t.Zonename} }

// inOwnZone reports whether a row is the template's copy in the resource's zone. For all zones, any is.
func inOwnZone(d *schema.ResourceData, t *image) bool {
	zone := tf.Get[string](d, "zone")
	return zone == "" || meansAllZones(zone) || zoneOf(t).Is(zone) || zoneOf(t).Is(tf.Get[string](d, "zone_id"))
}

// flattenZone keeps a single zone as written even if the template is in all, as region-wide storage makes it.
func flattenZone(d *schema.ResourceData, t *image) tf.Values {
	values := tf.Values{"cross_zones": t.CrossZones}
	switch zone := tf.Get[string](d, "zone"); {
	case t.CrossZones && zone == "":
		return tf.Merge(values, tf.Values{"zone": allZones, "zone_id": "", "zone_name": ""})
	case t.CrossZones && (meansAllZones(zone) || !inOwnZone(d, t)):
		return tf.Merge(values, tf.Values{"zone_id": "", "zone_name": ""})
	}
	values = tf.Merge(values, tf.FlattenReference(d, "zone", zoneOf(t)))
	// A zone that was renamed is still the one that was written.
	if written := tf.Get[string](tf.Old(d), "zone"); written != "" && tf.Get[string](tf.Old(d), "zone_id") == t.Zoneid {
		values["zone"] = written
	}
	return values
}

// planMove plans a change of zone. An image for all zones has no copies that could be made or deleted one by one.
func planMove(d *schema.ResourceDiff) error {
	state := tf.StateOf(d)
	switch {
	case !tf.Changing(d, "zone"):
		return nil
	case state.Bool("cross_zones"), meansAllZones(state.String("zone")), meansAllZones(tf.ConfigOf(d).String("zone")),
		isOnlyARecord(state.String("hypervisor")):
		return d.ForceNew("zone")
	case state.Given("zones"):
		return errors.Join(d.SetNewComputed("zones"), tf.PlanReference(d, "zone"))
	}
	return tf.PlanReference(d, "zone")
}

// move copies the image to the new zone, and deletes the copies that the state knows. Those made by hand stay.
func (all images) move(ctx context.Context, d *schema.ResourceData, c *api.Client) error {
	wanted, err := zoneIDs(ctx, c, []string{tf.Get[string](d, "zone")})
	if err != nil {
		return err
	}
	state := tf.StateOf(d)
	known := append(state.Strings("zones"), state.String("zone"), state.String("zone_id"))
	return all.copyAndDelete(ctx, c, d.Id(), wanted, func(t *image) bool {
		return slices.ContainsFunc(known, zoneOf(t).Is)
	})
}
