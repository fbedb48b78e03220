package sharedfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var (
	diskOfferings    = api.ListerOf[cloudstack.DiskOffering](kinds.DiskOffering)
	serviceOfferings = api.ListerOf[cloudstack.ServiceOffering](kinds.ServiceOffering)
)

// arguments is a ResourceData or a ResourceDiff.
type arguments interface {
	tf.Getter
	GetRawConfig() cty.Value
}

// A refusal says that the server cannot do what the arguments ask for, as opposed to a failure to find that out.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

func onlyRefusal(err error) error {
	if _, refused := errors.AsType[refusal](err); refused {
		return err
	}
	return nil
}

// findOffering returns the offering that an argument names. A name that fits the current offering keeps that one.
func findOffering[T any](
	ctx context.Context, d tf.Getter, c *api.Client, kind api.Lister[T], key, zoneID string,
) (offering *T, err error) {
	written := tf.Get[string](d, key)
	current := lookup.Ref{ID: tf.Get[string](tf.Old(d), key+"_id"), Name: tf.Get[string](tf.Old(d), key+"_name")}
	if !current.Is(written) {
		if current.ID, err = lookup.ID(ctx, c, kind.Kind, written, api.Params{"zoneid": zoneID}); err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	return kind.Get(ctx, c, current.ID)
}

func expandServiceOffering(ctx context.Context, d tf.Getter, c *api.Client, zoneID string) (string, error) {
	o, err := findOffering(ctx, d, c, serviceOfferings, "service_offering", zoneID)
	switch {
	case err != nil:
		return "", err
	case o.Iscustomized || !o.Offerha:
		return "", refuse("service_offering: a file server cannot run on %q. Choose an offering that has a fixed "+
			"size and offer_ha = true", o.Name)
	}
	return o.Id, nil
}

// A disk is the wanted offering, with the size in GiB that the file system has on it.
type disk struct {
	offering *cloudstack.DiskOffering
	size     int
}

func (k disk) params() api.Params {
	if !k.offering.Iscustomized {
		return api.Params{"diskofferingid": k.offering.Id}
	}
	return api.Params{"diskofferingid": k.offering.Id, "size": strconv.Itoa(k.size)}
}

func expandDisk(ctx context.Context, d arguments, c *api.Client, zoneID string) (disk, error) {
	o, err := findOffering(ctx, d, c, diskOfferings, "disk_offering", zoneID)
	if err != nil {
		return disk{}, err
	}
	written := 0
	if tf.ConfigOf(d).Given("size") {
		written = tf.Get[int](d, "size")
	}
	size, err := sizeOn(o, written, tf.Get[int](tf.Old(d), "size"))
	return disk{o, max(size, tf.Get[int](tf.Old(d), "allocated_size"))}, err
}

// sizeOn returns the size that a file system gets on an offering. written and current are 0 if there is none.
func sizeOn(o *cloudstack.DiskOffering, written, current int) (int, error) {
	size := cmp.Or(written, current)
	switch fixed := int(o.Disksize); {
	case o.Iscustomized && size == 0:
		return 0, refuse("size is missing, and the disk offering %q leaves it open. Set size, in GiB", o.Name)
	case o.Iscustomized && size < current:
		return 0, refuse("size would shrink from %d to %d GiB, which CloudStack cannot do. Set size = %[1]d",
			current, size)
	case o.Iscustomized:
		return size, nil
	case fixed < current:
		return 0, refuse("the disk offering %q would shrink the file system from %d to %d GiB, which CloudStack "+
			"cannot do. Choose a custom offering, or a larger one", o.Name, current, fixed)
	case written != 0 && written != fixed:
		return 0, refuse("size is %d, but the disk offering %q gives %d GiB. Remove size, or choose a custom offering",
			written, o.Name, fixed)
	default:
		return fixed, nil
	}
}

// askedSize returns the size in the state for as long as the disk is larger only because its storage rounded that up.
func askedSize(d *schema.ResourceData, f *filesystem) int {
	asked, justSent := tf.Get[int](d, "size"), tf.ConfigOf(d).Given("size")
	if asked > 0 && asked < f.size() && (justSent || f.size() == tf.Get[int](tf.Old(d), "allocated_size")) {
		return asked
	}
	return f.size()
}
