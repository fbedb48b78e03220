// Package compute holds instances, their NICs and their secondary addresses.
package compute

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/go-cty/cty"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type instance = cloudstack.VirtualMachine

// instanceParts leaves out the statistics, which are most of a full reply's cost.
const instanceParts = "nics,servoff,tmpl,affgrp,secgrp,group"

var instances = api.ListerOf[instance](kinds.Instance.With(api.Params{"details": instanceParts, "userdata": "true"}))

// States of an instance.
const (
	stateRunning   = "Running"
	stateStopped   = "Stopped"
	stateError     = "Error"
	stateDestroyed = "Destroyed"
	stateExpunging = "Expunging"
)

const (
	instanceTimeout = 30 * time.Minute
	nicTimeout      = 15 * time.Minute
)

// arguments is a resource during a plan or an apply.
type arguments interface {
	tf.Getter
	Id() string
	GetRawConfig() cty.Value
}

func isDestroyed(vm *instance) bool { return vm.State == stateDestroyed || vm.State == stateExpunging }

// liveInstance returns an instance, or [tf.ErrGone] if it is destroyed or expunged.
func liveInstance(ctx context.Context, c *api.Client, id, projectID string) (*instance, error) {
	vm, err := instances.GetIn(ctx, c, id, projectID)
	if api.IsNotFound(err, id) || err == nil && isDestroyed(vm) {
		return nil, fmt.Errorf("instance %s: %w", id, tf.ErrGone)
	}
	return vm, err
}

// settledInstance is [liveInstance] once the instance is no longer on its way from one state to another.
func settledInstance(ctx context.Context, c *api.Client, id, projectID string) (vm *instance, err error) {
	err = api.Poll(ctx, "instance "+id+" to finish starting, stopping or migrating", func() (bool, error) {
		if vm, err = liveInstance(ctx, c, id, projectID); err != nil {
			return false, err
		}
		return !slices.Contains([]string{"Starting", "Stopping", "Migrating", "Restoring"}, vm.State), nil
	})
	return vm, err
}

// lockInstance makes changes to one instance take turns, so that no NIC is added halfway through a restart.
func lockInstance(ctx context.Context, c *api.Client, id string) (unlock func(), err error) {
	return c.Lock(ctx, "instance "+id)
}

// ownerOf returns the parameters under which the server finds what belongs to the instance's owner.
func ownerOf(vm *instance) api.Params {
	if vm.Projectid != "" {
		return tf.InProject(vm.Projectid)
	}
	return api.Params{"account": vm.Account, "domainid": vm.Domainid}
}
