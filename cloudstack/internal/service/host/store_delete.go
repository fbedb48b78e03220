package host

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// storedKinds are what tenants keep on secondary storage, each with the command that deletes it from one zone.
var storedKinds = []struct {
	kind   api.Kind
	remove string
	params api.Params
}{
	{kinds.Template.With(api.Params{"templatefilter": "all"}), "deleteTemplate", api.Params{"forced": "true"}},
	{kinds.ISO.With(api.Params{"isofilter": "all"}), "deleteIso", nil},
	{kinds.Snapshot, "deleteSnapshot", nil},
}

// A stored is a template, an ISO or a snapshot in one zone.
type stored struct {
	item
	ZoneID       string `json:"zoneid"`
	Ready        bool   `json:"isready"`
	TemplateType string `json:"templatetype"`
	AllZones     bool   `json:"crossZones"`

	noun   string
	remove api.Request
	// spare marks a copy that the server put here by itself, of an image that another zone has too.
	spare bool
}

func (s *stored) String() string { return s.noun + " " + s.item.String() }

// builtIn reports whether the image comes with CloudStack, and so does not keep a store from being deleted.
func (s *stored) builtIn() bool {
	return slices.Contains([]string{"SYSTEM", "BUILTIN", "PERHOST"}, s.TemplateType) ||
		s.Account == "system" && (s.Name == "xs-tools.iso" || s.Name == "vmware-tools.iso")
}

// storedOn lists what tenants keep on a store. Before 4.19 the server cannot tell the stores of a zone apart.
func storedOn(ctx context.Context, c *api.Client, storeID, zoneID string) (found []*stored, err error) {
	// Older servers erase an image's settings in every zone when one zone's copy is deleted.
	keepsSettings, err := c.AtLeast(ctx, "4.21")
	if err != nil {
		return nil, err
	}
	for _, k := range storedKinds {
		lister := api.ListerOf[stored](k.kind.With(api.EveryOwner()))
		rows, err := lister.List(ctx, c, api.WithoutEmpty(api.Params{"imagestoreid": storeID, "zoneid": zoneID}))
		if err != nil {
			return nil, fmt.Errorf("checking what the secondary storage holds: %w", err)
		}
		for _, row := range rows {
			if row.builtIn() {
				continue
			}
			copies, err := lister.List(ctx, c, api.Params{"id": row.ID})
			if err != nil {
				return nil, err
			}
			row.spare = keepsSettings && row.AllZones && slices.ContainsFunc(copies, func(other *stored) bool {
				return other.Ready && other.ZoneID != "" && other.ZoneID != zoneID
			})
			row.noun = k.kind.Noun
			row.remove = byID(k.remove, row.ID).With(k.params).With(api.Params{"zoneid": zoneID}).Changes(k.kind)
			found = append(found, row)
		}
	}
	return found, nil
}

func onlyCopies(found []*stored) []*stored {
	return slices.DeleteFunc(slices.Clone(found), func(s *stored) bool { return s.spare })
}

func planStoreDelete(ctx context.Context, state tf.Config, m *tf.Meta) {
	found, err := storedOn(ctx, m.Client, state.String("id"), state.String("zone_id"))
	if found = onlyCopies(found); err != nil || len(found) == 0 {
		return
	}
	outcome := "the delete fails, because force_destroy is not set"
	if state.Bool("force_destroy") {
		outcome = "they are deleted, because force_destroy is set"
	}
	tf.Warn(ctx, "The deleted secondary storage holds data", "The store %q holds %s. Unless they are gone by then, %s.",
		state.String("name"), describe(found), outcome)
}

func deleteStore(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	// The server itself refuses to delete a store that holds anything of a tenant.
	remove := byID("deleteImageStore", d.Id()).Repeatable()
	refusal := m.Client.Exec(ctx, remove)
	zoneID := tf.Get[string](d, "zone_id")
	if !api.Refused(refusal, api.CodeInvalid, "Cannot delete image store with active") || zoneID == "" {
		return refusal
	}
	err := awaitDeparture(ctx, m, "the store's templates, ISOs and snapshots", func() (int, error) {
		found, err := storedOn(ctx, m.Client, d.Id(), zoneID)
		return len(onlyCopies(found)), err
	})
	if err != nil {
		return err
	}
	// Two stores that go together must not each count on the other's copy.
	release, err := m.Client.Lock(ctx, "the removal of secondary storage")
	if err != nil {
		return err
	}
	defer release()
	found, err := storedOn(ctx, m.Client, d.Id(), zoneID)
	if err != nil {
		return err
	}
	inZone, err := stores.List(ctx, m.Client, api.Params{"zoneid": zoneID})
	switch name := tf.Get[string](d, "name"); {
	case err != nil:
		return err
	case len(inZone) > 1 && len(found) > 0:
		// The server deletes an image from all stores of a zone together.
		return fmt.Errorf("the secondary storage %q was not deleted, because it holds %s. Move them to another "+
			"store of the zone with migrateSecondaryStorageData, or delete them", name, describe(found))
	case len(onlyCopies(found)) > 0 && !tf.Get[bool](d, "force_destroy"):
		return fmt.Errorf("the secondary storage %q was not deleted, because it holds %s. Delete them from this "+
			"zone, or apply force_destroy = true to do that", name, describe(onlyCopies(found)))
	}
	// The server would refuse the store for these only after all else on it is deleted.
	uploads, err := volumes.ListWithHidden(ctx, m.Client, api.Params{"zoneid": zoneID, "state": "Uploaded"})
	if err != nil {
		return err
	}
	if uploads = slices.DeleteFunc(uploads, func(v *volume) bool { return v.State != "Uploaded" }); len(uploads) > 0 &&
		len(found) > 0 {
		return fmt.Errorf("the secondary storage %q was not deleted, because it holds these uploaded volumes: %s. "+
			"Attach them to instances, or delete them", tf.Get[string](d, "name"), describe(uploads))
	}
	// These deletes need the secondary storage VM, which the delete of a host or a pool would destroy.
	unlock, err := lockRemovals(ctx, m.Client, zoneID)
	if err != nil {
		return err
	}
	defer unlock()
	for _, s := range found {
		if err := m.Client.Exec(ctx, s.remove); err != nil {
			return fmt.Errorf("deleting the %s from the zone: %w", s, err)
		}
	}
	return m.Client.Exec(ctx, remove)
}
