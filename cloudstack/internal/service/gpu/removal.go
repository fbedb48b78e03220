package gpu

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const deleteDescription = "When CloudStack deletes a profile or its card, it also erases the service offerings that " +
	"use the profile. So the provider refuses the delete while an active offering uses it. Inactive offerings are " +
	"erased. CloudStack also refuses the delete while it has the record of an instance that ran on one of those " +
	"offerings, even after the instance is expunged. To avoid that, create the offerings with `purge_resources = " +
	"true`. The delete then waits until CloudStack has dropped the records, which takes about three minutes."

// purgeWait outlasts the server's default delay of three minutes between an expunge and the purge of its record.
const purgeWait = 5 * time.Minute

const forgetRemedy = "leave it in CloudStack and take it out of the state, with a removed block or terraform state rm"

var (
	offerings = api.ListerOf[cloudstack.ServiceOffering](kinds.ServiceOffering)
	instances = api.ListerOf[lookup.Row](kinds.Instance.With(api.EveryOwner()))
)

// removal is the delete of a profile or a card, which the server's database cascades to service offerings.
type removal struct {
	what       string
	request    api.Request
	profileIDs []string
	devices    api.Params // lists the devices that refer to it
}

func (r removal) run(ctx context.Context, c *api.Client) error {
	deadline := time.Now().Add(purgeWait)
	return api.Poll(ctx, "CloudStack to purge the instance records that keep the "+r.what, func() (bool, error) {
		inactive, err := r.refuseActiveOfferings(ctx, c)
		if err != nil {
			return false, err
		}
		err = c.Exec(ctx, r.request.Repeatable().Changes(kinds.VGPUProfile, kinds.ServiceOffering))
		if api.Refused(err, 0, "in use by one or more GPU devices") {
			return false, r.explainDevices(ctx, c, err)
		}
		if !api.Refused(err, 0, "foreign key constraint") {
			return true, err
		}
		if err := r.refuseInstances(ctx, c, inactive); err != nil {
			return false, err
		}
		kept := slices.ContainsFunc(inactive, func(o *cloudstack.ServiceOffering) bool { return !o.Purgeresources })
		if kept || len(inactive) == 0 || time.Now().After(deadline) {
			return false, r.explainRecords(inactive, err)
		}
		return false, nil
	})
}

// refuseActiveOfferings returns the offerings that the delete would erase, provided that all of them are inactive.
func (r removal) refuseActiveOfferings(ctx context.Context, c *api.Client) ([]*cloudstack.ServiceOffering, error) {
	var all []*cloudstack.ServiceOffering
	for _, id := range r.profileIDs {
		for _, system := range []string{"false", "true"} {
			found, err := offerings.List(ctx, c, api.Params{"vgpuprofileid": id, "issystem": system})
			if err != nil && !api.IsNotFound(err, id) {
				return nil, fmt.Errorf("checking which offerings use the %s: %w", r.what, err)
			}
			all = append(all, found...)
		}
	}
	isInactive := func(o *cloudstack.ServiceOffering) bool { return o.State == "Inactive" }
	if active := slices.DeleteFunc(slices.Clone(all), isInactive); len(active) > 0 {
		return nil, fmt.Errorf("the %s was not deleted, because CloudStack would erase these active service "+
			"offerings with it: %s. Delete them first, or %s", r.what, nameOfferings(active), forgetRemedy)
	}
	return all, nil
}

func (r removal) refuseInstances(ctx context.Context, c *api.Client, inactive []*cloudstack.ServiceOffering) error {
	var names []string
	for _, offering := range inactive {
		found, err := instances.List(ctx, c, api.Params{"serviceofferingid": offering.Id})
		if err != nil {
			return fmt.Errorf("checking which instances keep the %s: %w", r.what, err)
		}
		for _, instance := range found {
			names = append(names, fmt.Sprintf("%q (%s)", instance.Name, instance.ID))
		}
	}
	if len(names) == 0 {
		return nil
	}
	return fmt.Errorf("the %s cannot be deleted while these instances have an offering that uses it: %s. "+
		"Give them another offering or expunge them, or %s", r.what, tf.Enumerate(names), forgetRemedy)
}

func (r removal) explainRecords(inactive []*cloudstack.ServiceOffering, refusal error) error {
	return fmt.Errorf("the %s cannot be deleted, because CloudStack still has the record of an expunged instance, or "+
		"an instance snapshot, that used one of its offerings: %s. Either %s; or have a root admin run "+
		"purgeExpungedResources, with a startdate and an enddate because it erases the records of every account, and "+
		"destroy again. Offerings with purge_resources = true avoid this. The server said: %w",
		r.what, nameOfferings(inactive), forgetRemedy, refusal)
}

func (r removal) explainDevices(ctx context.Context, c *api.Client, refusal error) error {
	found, err := devices.List(ctx, c, r.devices)
	if len(found) == 0 {
		return errors.Join(refusal, err)
	}
	return fmt.Errorf("the %s cannot be deleted while these GPU devices refer to it: %s. Delete or change them first "+
		"(in a replacement, create_before_destroy does that), or, since discovery brings back whatever a host "+
		"still has, %s", r.what, tf.EnumerateBy(found, deviceName), forgetRemedy)
}

func nameOfferings(found []*cloudstack.ServiceOffering) string {
	return tf.EnumerateBy(found, func(o *cloudstack.ServiceOffering) string {
		return fmt.Sprintf("%q (%s)", o.Name, o.Id)
	})
}
