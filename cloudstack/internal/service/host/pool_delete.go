package host

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/systemvm"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func planPoolDelete(ctx context.Context, state tf.Config, m *tf.Meta) {
	found, err := contentsOf(ctx, m.Client, state.String("id"))
	if err != nil || len(found.needed()) == 0 {
		return
	}
	outcome := "the delete fails, because force_destroy is not set"
	if state.Bool("force_destroy") {
		outcome = "they are erased, because force_destroy is set"
	}
	tf.Warn(ctx, "The deleted storage pool holds data", "The pool %q holds %s. Unless they are gone by then, %s.",
		state.String("name"), describe(found.needed()), outcome)
}

func deletePool(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	err := awaitDeparture(ctx, m, "the pool's volumes", func() (int, error) {
		found, err := contentsOf(ctx, m.Client, d.Id())
		return len(found.needed()), err
	})
	if err != nil {
		return err
	}
	unlock, err := lockRemovals(ctx, m.Client, tf.Get[string](d, "zone_id"))
	if err != nil {
		return err
	}
	defer unlock()
	pool, err := pools.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	if err := emptyPool(ctx, d, m.Client); err != nil {
		return err
	}
	// The server may have put a new system VM on the pool before the maintenance began.
	if err = movePool(ctx, m.Client, pool.Id, maintenance); err == nil {
		err = emptyPool(ctx, d, m.Client)
	}
	// With forced=true, the server would also erase the recoverable volumes of every other pool.
	if err == nil {
		err = pools.Delete(ctx, m.Client, pool.Id, "", byID("deleteStoragePool", pool.Id))
	}
	if err != nil {
		return errors.Join(err, restorePool(ctx, m.Client, pool.Id, pool.State))
	}
	return nil
}

func emptyPool(ctx context.Context, d *schema.ResourceData, c *api.Client) error {
	found, err := contentsOf(ctx, c, d.Id())
	if err != nil {
		return err
	}
	if len(found.needed()) > 0 && !tf.Get[bool](d, "force_destroy") {
		return fmt.Errorf("the storage pool %q was not deleted, because it holds these volumes: %s. Migrate "+
			"or expunge them, or apply force_destroy = true to erase them", tf.Get[string](d, "name"),
			describe(found.needed()))
	}
	for _, v := range found.ofUsers {
		if err := erase(ctx, c, v); err != nil {
			return fmt.Errorf("erasing the volume %s: %w", v, err)
		}
	}
	for _, v := range found.ofRouters {
		if err := c.Exec(ctx, byID("destroyRouter", v.MachineID)); err != nil {
			return fmt.Errorf("destroying the virtual router %s: %w", v.Machine, err)
		}
	}
	return systemvm.Destroy(ctx, c, api.Params{"storageid": d.Id()}, nil)
}

// erase removes a tenant's volume for good. A root disk goes with its instance, whose other disks are only detached.
func erase(ctx context.Context, c *api.Client, listed *volume) error {
	v, err := volumes.Get(ctx, c, listed.ID)
	if err != nil {
		if api.IsNotFound(err, listed.ID) {
			return nil
		}
		return err
	}
	expunge := api.Params{"expunge": "true"}
	switch {
	case v.MachineID == "":
	case v.Type != "ROOT" && v.MachineState != "Destroyed":
		if err := c.Exec(ctx, byID("detachVolume", v.ID)); err != nil {
			return err
		}
	case v.Type != "ROOT":
		return fmt.Errorf("it is attached to the destroyed instance %q. Expunge that instance first", v.Machine)
	case v.MachineState == "Destroyed":
		return c.Exec(ctx, byID("expungeVirtualMachine", v.MachineID).Changes(kinds.Instance))
	default:
		return c.Exec(ctx, byID("destroyVirtualMachine", v.MachineID).With(expunge).Changes(kinds.Instance))
	}
	return c.Exec(ctx, byID("destroyVolume", v.ID).With(expunge).Changes(kinds.Volume))
}
