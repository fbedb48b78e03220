package storage

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	matchTagsSetting = "match.storage.pool.tags.with.disk.offering"
	copyRemedy       = "Create another disk on that offering, and copy the data"
)

var offerings = api.ListerOf[cloudstack.DiskOffering](kinds.DiskOffering)

// findOffering returns a disk offering, also a deleted one. It returns nil if the caller does not see it.
func findOffering(ctx context.Context, c *api.Client, id string) (*cloudstack.DiskOffering, error) {
	if !api.IsUUID(id) {
		return nil, nil
	}
	rows, err := offerings.ListOnce(ctx, c, api.Params{"id": id})
	switch {
	case len(rows) > 0:
		return rows[0], nil
	case api.IsUnknownID(err):
		return nil, nil
	}
	return nil, err
}

// usableOffering returns a disk offering that a volume can be given.
func usableOffering(ctx context.Context, c *api.Client, id string) (*cloudstack.DiskOffering, error) {
	o, err := findOffering(ctx, c, id)
	if err == nil && (o == nil || o.State == "Inactive") {
		return nil, fmt.Errorf("there is no disk offering with ID %s that the caller may use. Choose another", id)
	}
	return o, err
}

// checkOfferingChange refuses a change of offering that the server cannot make, or would make only in its records.
// from is nil if the caller no longer sees the volume's offering.
func checkOfferingChange(from, to *cloudstack.DiskOffering) error {
	switch {
	case from == nil && to.Encrypt:
		return fmt.Errorf("the disk offering %q is encrypted, and the caller cannot see whether the volume's current "+
			"offering is. CloudStack does not encrypt an existing volume. %s", to.Name, copyRemedy)
	case from == nil:
		return nil
	case from.Encrypt != to.Encrypt:
		return fmt.Errorf("the disk offering %q has encrypt = %t, but the volume's offering %q has encrypt = %t. "+
			"CloudStack cannot encrypt or decrypt an existing volume. %s",
			to.Name, to.Encrypt, from.Name, from.Encrypt, copyRemedy)
	case from.Disksizestrictness != to.Disksizestrictness:
		return fmt.Errorf("the disk offerings %q and %q differ in disk_size_strictness, and CloudStack does not move "+
			"a volume between such offerings. %s", from.Name, to.Name, copyRemedy)
	}
	return nil
}

// needsOtherStorage reports whether a volume may have to move to another storage pool for its new offering.
func needsOtherStorage(from, to *cloudstack.DiskOffering) bool {
	return from == nil || !tf.SameList(from.Tags, to.Tags) || from.Storagetype != to.Storagetype
}

// checkLostTags refuses an offering that lacks some of the old one's storage tags, unless the zone allows that.
// Only a root admin can read the zone's setting, so other roles get a warning.
func checkLostTags(ctx context.Context, c *api.Client, from, to *cloudstack.DiskOffering, zoneID string) error {
	lost := missingTags(from.Tags, to.Tags)
	if len(lost) == 0 {
		return nil
	}
	problem := fmt.Sprintf("the disk offering %q lacks the storage tags %s of the volume's offering %q. CloudStack "+
		"allows this change only in a zone where the setting %s is false. Choose an offering that has those tags too, "+
		"or ask a root admin to change the setting", to.Name, tf.Enumerate(lost), from.Name, matchTagsSetting)
	settings, err := api.ListerOf[cloudstack.Configuration](kinds.Configuration).
		ListOnce(ctx, c, api.Params{"name": matchTagsSetting, "zoneid": zoneID})
	switch {
	case err != nil || len(settings) == 0:
		tf.Warn(ctx, "CloudStack may refuse the new disk offering", "By default, the apply fails: %s.", problem)
	case settings[0].Value == "true":
		return errors.New(problem)
	}
	return nil
}
