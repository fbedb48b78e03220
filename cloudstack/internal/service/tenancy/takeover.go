package tenancy

import (
	"fmt"
	"strings"
	"sync"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// An intent is what a resource is to do with something that exists without it, such as a limit or the rules of a role.
type intent int

const (
	willCreate intent = 1 << iota
	willKeep
	willDelete
	// willLeave is the intent of a resource whose replacement is for something else.
	willLeave
	// hasCreated tells an apply from a plan. An apply plans the delete that follows a create_before_destroy again.
	hasCreated
)

// A takeover finds a delete that would undo what another resource configures. During the apply, nothing would tell that
// delete that the thing is still wanted. The plan of whichever comes second is refused, so their order does not matter.
type takeover struct{ resourceType, harm string }

type intents struct {
	mu      sync.Mutex
	byThing map[string]intent
}

// record adds an intent, and returns all that are known for the thing.
func (t takeover) record(m *tf.Meta, thing string, next intent) intent {
	known, key := tf.Shared[intents](m), t.resourceType+" "+strings.ToLower(thing)
	known.mu.Lock()
	defer known.mu.Unlock()
	if known.byThing == nil {
		known.byThing = map[string]intent{}
	}
	known.byThing[key] |= next
	return known.byThing[key]
}

// declare records an intent, and refuses it if it conflicts with an earlier one.
func (t takeover) declare(m *tf.Meta, thing string, next intent) error {
	switch all := t.record(m, thing, next); {
	case all&hasCreated != 0:
	case all&willCreate != 0 && all&(willDelete|willLeave) != 0:
		return fmt.Errorf("this plan deletes one %s for %s and creates another. Terraform does not order the two "+
			"steps, so %s. Add a moved block from the old resource's address to the new one, or use terraform "+
			"state mv", t.resourceType, thing, t.harm)
	case all&willKeep != 0 && all&willDelete != 0:
		return fmt.Errorf("this plan deletes one %s for %s and keeps another, so %s. Make Terraform forget the old "+
			"resource, with a removed block that has destroy = false, or with terraform state rm",
			t.resourceType, thing, t.harm)
	}
	return nil
}

// declareCreation is for a new resource. replaced is the thing of the resource that it replaces. Either is "" if there
// is none, or if it is not known yet.
func (t takeover) declareCreation(m *tf.Meta, thing, replaced string) error {
	if replaced != "" && !strings.EqualFold(replaced, thing) {
		if err := t.declare(m, replaced, willLeave); err != nil {
			return err
		}
	}
	if thing == "" {
		return nil
	}
	return t.declare(m, thing, willCreate)
}
