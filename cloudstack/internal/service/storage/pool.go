package storage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const attachRemedy = "Change the offering while the disk is attached to a stopped instance, and without " +
	"reattach_on_change"

// A storedVolume is a volume with the place of its data.
type storedVolume struct {
	ID          string `json:"id"`
	State       string `json:"state"`
	InstanceID  string `json:"virtualmachineid"`
	OfferingID  string `json:"diskofferingid"`
	StorageType string `json:"storagetype"`
	// PoolID is shown to root admins only.
	PoolID string `json:"storageid"`
}

func (v *storedVolume) hasStorage() bool { return v.State != "Allocated" }

var storedVolumes = api.ListerOf[storedVolume](volumes.Kind)

type storagePool struct {
	ID    string `json:"id"`
	State string `json:"state"`
	Scope string `json:"scope"`
	Tags  string `json:"tags"`
	Total int64  `json:"disksizetotal"`
	Used  int64  `json:"disksizeused"`
}

func (pool *storagePool) suits(o *cloudstack.DiskOffering) bool {
	return len(missingTags(o.Tags, pool.Tags)) == 0 && (pool.Scope == "HOST") == (o.Storagetype == "local")
}

// missingTags returns those of the wanted tags that are not among the given ones.
func missingTags(wanted, given string) []string {
	return slices.DeleteFunc(tf.SplitList(wanted), func(tag string) bool {
		return slices.Contains(tf.SplitList(given), tag)
	})
}

// A poolChange is a change of offering for a volume that has storage and is detached. For such a volume, the server
// takes any pool that has one of the offering's tags, and does not look at the storage type. For an attached volume it
// looks at everything.
type poolChange struct {
	volume *storedVolume
	// from is nil if the caller no longer sees it.
	from, to *cloudstack.DiskOffering
}

// canMislead reports whether the server could take a pool that lacks some of the tags.
func (ch poolChange) canMislead() bool {
	return len(tf.SplitList(ch.to.Tags)) > 1 && (ch.from == nil || len(missingTags(ch.to.Tags, ch.from.Tags)) > 0)
}

// check refuses a change after which the volume might be on storage that does not suit its offering.
func (ch poolChange) check() error {
	kind := ch.volume.StorageType
	if ch.from != nil {
		kind = ch.from.Storagetype
	}
	switch {
	case !ch.volume.hasStorage():
		return nil
	case kind != "" && !strings.EqualFold(kind, ch.to.Storagetype):
		return fmt.Errorf("the disk offering %q is for %s storage, but the disk is on %s storage. CloudStack leaves "+
			"a detached disk where it is. %s", ch.to.Name, ch.to.Storagetype, kind, attachRemedy)
	case ch.canMislead() && ch.volume.PoolID == "":
		return fmt.Errorf("the disk offering %q has several storage tags. CloudStack leaves a detached disk on "+
			"storage that has only one of them, and only a root admin can see where the disk is. %s",
			ch.to.Name, attachRemedy)
	}
	return nil
}

// prepare puts the volume on a pool that has all the new tags, where the server cannot be left to do that. The volume
// keeps its offering, so that the next plan still shows the change if a later step fails.
func (ch poolChange) prepare(ctx context.Context, c *api.Client) error {
	if err := ch.check(); err != nil || !ch.volume.hasStorage() || !ch.canMislead() {
		return err
	}
	current, err := api.ListerOf[storagePool](kinds.StoragePool).Get(ctx, c, ch.volume.PoolID)
	if err != nil || current.suits(ch.to) {
		return err
	}
	search := api.Command("findStoragePoolsForMigration", api.Params{"id": ch.volume.ID})
	pools, err := api.List[storagePool](ctx, c, search, kinds.StoragePool.Key)
	if err != nil {
		return err
	}
	pools = slices.DeleteFunc(pools, func(pool *storagePool) bool { return pool.State != "Up" || !pool.suits(ch.to) })
	if len(pools) == 0 {
		return fmt.Errorf("the volume needs a storage pool that suits the disk offering %q, and none that it can "+
			"move to has all the tags %s. Give a pool those tags, or choose another offering",
			ch.to.Name, tf.Enumerate(tf.SplitList(ch.to.Tags)))
	}
	roomiest := slices.MaxFunc(pools, func(a, b *storagePool) int {
		return cmp.Compare(a.Total-a.Used, b.Total-b.Used)
	})
	p := api.SDK.Volume.NewMigrateVolumeParams(roomiest.ID, ch.volume.ID)
	return c.Exec(ctx, api.Build(api.SDK.Volume.MigrateVolume, p))
}
