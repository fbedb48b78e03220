// Package takeover keeps the delete of one resource from undoing another. That can happen where a resource only sets
// something that exists without it, such as a limit, a setting or the rules of a role.
package takeover

import (
	"fmt"
	"strings"
	"sync"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// An Intent is what a resource is to do with the thing that it sets.
type Intent int

// The intents of one thing are kept together, as bits.
const (
	WillCreate Intent = 1 << iota
	WillKeep
	WillDelete
	// willLeave is the intent of a resource whose replacement is for something else.
	willLeave
	// HasCreated tells an apply from a plan. An apply plans the delete that follows a create_before_destroy again.
	HasCreated
)

// A Guard finds a delete that would undo what another resource configures. During the apply, nothing would tell that
// delete that the thing is still wanted. The plan of whichever comes second is refused, so their order does not matter.
type Guard struct{ ResourceType, Harm string }

type intents struct {
	mu      sync.Mutex
	byThing map[string]Intent
}

// Record adds an intent, and returns all that are known for the thing.
func (t Guard) Record(m *tf.Meta, thing string, next Intent) Intent {
	known, key := tf.Shared[intents](m), t.ResourceType+" "+strings.ToLower(thing)
	known.mu.Lock()
	defer known.mu.Unlock()
	if known.byThing == nil {
		known.byThing = map[string]Intent{}
	}
	known.byThing[key] |= next
	return known.byThing[key]
}

// Created reports whether this run has created a resource for the thing. With create_before_destroy, the delete of the
// old resource comes after that, and must leave the thing alone.
func (t Guard) Created(m *tf.Meta, thing string) bool { return t.Record(m, thing, 0)&HasCreated != 0 }

// Declare records an intent, and refuses it if it conflicts with an earlier one.
func (t Guard) Declare(m *tf.Meta, thing string, next Intent) error {
	switch all := t.Record(m, thing, next); {
	case all&HasCreated != 0:
	case all&WillCreate != 0 && all&(WillDelete|willLeave) != 0:
		return fmt.Errorf("this plan deletes one %s for %s and creates another. Terraform does not order the two "+
			"steps, so %s. Add a moved block from the old resource's address to the new one, or use terraform "+
			"state mv", t.ResourceType, thing, t.Harm)
	case all&WillKeep != 0 && all&WillDelete != 0:
		return fmt.Errorf("this plan deletes one %s for %s and keeps another, so %s. Make Terraform forget the old "+
			"resource, with a removed block that has destroy = false, or with terraform state rm",
			t.ResourceType, thing, t.Harm)
	}
	return nil
}

// DeclareCreation is for a new resource. replaced is the thing of the resource that it replaces. Either is "" if there
// is none, or if it is not known yet.
func (t Guard) DeclareCreation(m *tf.Meta, thing, replaced string) error {
	if replaced != "" && !strings.EqualFold(replaced, thing) {
		if err := t.Declare(m, replaced, willLeave); err != nil {
			return err
		}
	}
	if thing == "" {
		return nil
	}
	return t.Declare(m, thing, WillCreate)
}
