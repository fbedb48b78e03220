package image

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var zonesNeed = tf.Need{Path: "zones", Kind: kinds.Zone}

func (all images) zonesSchema() tf.Schema {
	return tf.Schema{"zones": {
		Type: schema.TypeSet, Optional: true, Computed: true,
		Elem: &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText))},
		Description: fmt.Sprintf("Names or IDs of the zones that have the %[1]s, in place of `zone`. A change "+
			"copies the %[1]s to the new zones, and then deletes it in the others. If you remove this argument, "+
			"the copies stay.", all.Noun),
	}}
}

// zoneIDs resolves zones, and sorts their IDs.
func zoneIDs(ctx context.Context, c *api.Client, zones []string) ([]string, error) {
	var ids []string
	for _, zone := range zones {
		id, err := lookup.ID(ctx, c, kinds.Zone, zone, nil)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// wantedZoneIDs returns the zones that zones or zone names. There are none for all zones, or if both are left out.
func wantedZoneIDs(ctx context.Context, d *schema.ResourceData, c *api.Client) ([]string, error) {
	config := tf.ConfigOf(d)
	if zone := config.String("zone"); zone != "" && !meansAllZones(zone) {
		return zoneIDs(ctx, c, []string{zone})
	}
	return zoneIDs(ctx, c, config.Strings("zones"))
}

// planZones keeps another spelling of the same zones out of the plan.
func (all images) planZones(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config, state := tf.ConfigOf(d), tf.StateOf(d)
	switch {
	case config.Given("zone") && config.Given("zones"):
		return errors.New("zone conflicts with zones. Remove one of them")
	case slices.ContainsFunc(config.Strings("zones"), meansAllZones):
		return errors.New(`zones cannot hold "all". For every zone, write zone = "all" in its place`)
	case d.Id() == "":
		return nil
	}
	had := state.Strings("zones")
	if len(had) == 0 && tf.Imported(ctx) && state.Given("zone_id") {
		had = []string{state.String("zone_id")}
	}
	// A name that is not found is left to the check of the needs.
	old, _ := zoneIDs(ctx, m.Client, had)
	if !config.Given("zones") {
		single, _ := zoneIDs(ctx, m.Client, []string{config.String("zone")})
		if len(single) == 1 && slices.Contains(old, single[0]) {
			return errors.Join(d.Clear("zones"), d.Clear("zone"))
		}
		return errors.Join(d.Clear("zones"), planMove(d))
	}
	switch wanted, _ := zoneIDs(ctx, m.Client, config.Strings("zones")); {
	case !tf.Changing(d, "zones"):
		return nil
	case len(wanted) > 0 && slices.Equal(old, wanted):
		return d.Clear("zones")
	case state.Bool("cross_zones"):
		return fmt.Errorf("zones cannot change, because the %s is registered for all zones or is on storage that "+
			"all zones share. Undo the change, or use terraform taint to register it again", all.Noun)
	case isOnlyARecord(state.String("hypervisor")) && len(wanted) > 0 &&
		slices.ContainsFunc(old, func(id string) bool { return !slices.Contains(wanted, id) }):
		if err := tf.UnlessDrifted(ctx, d, errWholeDelete, "zones"); err != nil {
			return err
		}
	}
	return errors.Join(d.SetNewComputed("zone_id"), d.SetNewComputed("zone_name"))
}

// isOnlyARecord reports whether the server keeps no file for the templates of a hypervisor. Asked to delete such a
// template in one zone, it deletes it in all.
func isOnlyARecord(hypervisor string) bool {
	return strings.EqualFold(hypervisor, "External") || strings.EqualFold(hypervisor, "BareMetal")
}

var errWholeDelete = errors.New("zones cannot lose a zone, because CloudStack would delete a template for this " +
	"hypervisor in every zone. Keep the zone in zones, or use terraform taint to register the template again")

// copyTo makes these the zones that have the image. It deletes no copy before all the new ones are ready.
func (all images) copyTo(ctx context.Context, c *api.Client, id string, zoneIDs []string) error {
	return all.copyAndDelete(ctx, c, id, zoneIDs, func(*image) bool { return true })
}

// copyAndDelete is [images.copyTo] that deletes only those of the other copies that are managed.
func (all images) copyAndDelete(
	ctx context.Context, c *api.Client, id string, zoneIDs []string, managed func(*image) bool,
) error {
	copies, err := all.List(ctx, c, api.Params{"id": id})
	if err != nil || len(zoneIDs) == 0 || len(copies) > 0 && copies[0].CrossZones {
		return err
	}
	source := slices.IndexFunc(copies, func(t *image) bool { return t.Isready })
	for _, zoneID := range zoneIDs {
		if slices.ContainsFunc(copies, func(t *image) bool { return t.Zoneid == zoneID && !downloadFailed(t) }) {
			continue
		}
		if source < 0 {
			return fmt.Errorf("no zone has the %s ready, so it cannot be copied. Apply again once it is", all.Noun)
		}
		// With several zones in one request, the server reports success if any one of them worked.
		params := api.Params{"id": id, "sourcezoneid": copies[source].Zoneid, "destzoneid": zoneID}
		if err := c.Exec(ctx, api.Command("copy"+all.subject, params)); err != nil {
			return fmt.Errorf("copying the %s to the zone %s: %w", all.Noun, zoneID, err)
		}
	}
	if err := all.await(ctx, c, id, 0, zoneIDs...); err != nil {
		return err
	}
	return all.deleteOtherCopies(ctx, c, id, zoneIDs, managed)
}

func (all images) deleteOtherCopies(
	ctx context.Context, c *api.Client, id string, zoneIDs []string, managed func(*image) bool,
) error {
	copies, err := all.List(ctx, c, api.Params{"id": id})
	if err != nil {
		return err
	}
	for _, zoneID := range zoneIDs {
		if !slices.ContainsFunc(copies, func(t *image) bool { return t.Zoneid == zoneID }) {
			return fmt.Errorf("the zone %s does not list the %s after the copy. Check that the zone has secondary "+
				"storage", zoneID, all.Noun)
		}
	}
	for _, t := range copies {
		if slices.Contains(zoneIDs, t.Zoneid) || !managed(t) {
			continue
		}
		remove := func(ctx context.Context) error { return all.deleteCopy(ctx, c, t) }
		if err := api.FinishOrUndo(ctx, remove, nil); err != nil {
			return err
		}
	}
	return nil
}

// deleteCopy deletes the image in one zone. Before 4.21 that erases its settings in every zone, so they are put back.
func (all images) deleteCopy(ctx context.Context, c *api.Client, t *image) error {
	if isOnlyARecord(t.Hypervisor) {
		return errWholeDelete
	}
	if err := c.Exec(ctx, api.Command("delete"+all.subject, api.Params{"id": t.Id, "zoneid": t.Zoneid})); err != nil {
		return fmt.Errorf("deleting the %s in the zone %s: %w", all.Noun, t.Zonename, explainInUse(err))
	}
	if len(t.Details) == 0 {
		return nil
	}
	left, err := all.Get(ctx, c, t.Id)
	if err == nil && len(left.Details) == 0 {
		params := api.Params{"id": t.Id}
		for key, value := range t.Details {
			params["details[0]."+key] = value
		}
		err = c.Exec(ctx, api.Command("update"+all.subject, params).Repeatable())
	}
	if err != nil {
		return fmt.Errorf("CloudStack may have erased the settings of the %s together with its copy in the zone %s, "+
			"and they could not be put back: %w\n\nSet these again if they are missing: %s", all.Noun, t.Zonename, err,
			strings.Join(slices.Sorted(maps.Keys(t.Details)), ", "))
	}
	return nil
}

func explainInUse(err error) error {
	if api.Refused(err, api.CodeInvalid, "instances using it", "used by other") {
		return fmt.Errorf("%w Destroyed instances count until they are expunged. "+
			"Expunge them, or take the image out of the state with a removed block", err)
	}
	return err
}

// updateZones brings the copies in line with a changed zone or zones.
func (all images) updateZones(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	// The plan leaves zone_id open only for a move, and not for another spelling of the same zone.
	if tf.ConfigOf(d).Given("zone") && !tf.PlanOf(d).Known("zone_id") {
		return all.move(ctx, d, m.Client)
	}
	if !d.HasChange("zones") {
		return nil
	}
	ids, err := zoneIDs(ctx, m.Client, tf.Strings(d, "zones"))
	if err != nil {
		return err
	}
	return all.copyTo(ctx, m.Client, d.Id(), ids)
}

// flattenZones returns zone and zones. It reads the copies only if zones is in use, or during an import.
func (all images) flattenZones(ctx context.Context, d *schema.ResourceData, m *tf.Meta, t *image) (tf.Values, error) {
	written, importing := tf.Strings(d, "zones"), tf.Get[string](d, "name") == ""
	values := tf.Merge(flattenZone(d, t), tf.Values{"zones": written})
	if t.CrossZones || len(written) == 0 && !importing {
		return values, nil
	}
	// One list of the owner's images serves them all.
	copies, err := api.ListerOf[image](all.own()).ListShared(ctx, m.Client, tf.InProject(t.Projectid))
	if copies = slices.DeleteFunc(copies, func(row *image) bool { return row.Id != t.Id }); len(copies) == 0 {
		copies, err = all.List(ctx, m.Client, api.Params{"id": t.Id})
	}
	if err != nil || len(written) == 0 && len(copies) == 1 {
		return values, err
	}
	var zones []string
	for _, row := range copies {
		spellings := slices.DeleteFunc(slices.Clone(written), func(zone string) bool { return !zoneOf(row).Is(zone) })
		if zones = append(zones, spellings...); len(spellings) == 0 {
			zones = append(zones, cmp.Or(row.Zonename, row.Zoneid))
		}
	}
	values["zones"] = zones
	if importing {
		values["zone"] = ""
	}
	return values, nil
}
