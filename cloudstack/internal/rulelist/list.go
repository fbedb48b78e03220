// Package rulelist is the life cycle of a resource whose ID is its parent's and whose set of blocks stands for some of
// that parent's rules: firewalls, port forwards and security group rules. Package rules does the reconciling.
package rulelist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// List describes such a resource. R is one rule on the server.
type List[R fmt.Stringer] struct {
	Description string
	// Parent and Block name the argument with the parent's ID, and the repeated block. Schema holds both.
	Parent, Block string
	Schema        tf.Schema
	Format        Format[R]
	// ImportNames finds a parent by name. The zero value accepts IDs only.
	ImportNames api.Kind
	// Open reads the parent. If that has gone, it returns a not-found error or [tf.ErrGone].
	Open func(ctx context.Context, d *schema.ResourceData, m *tf.Meta, parentID string) (Remote[R], error)
}

// Format translates between blocks and rules.
type Format[R fmt.Stringer] struct {
	// Expand returns the rules of a configured or stored block.
	Expand func(d tf.Getter, block tf.Config) []R
	// Computed returns the computed attributes of a block, given what exists for each of its rules.
	Computed func(wanted []R, found []rules.Existing[R]) tf.Values
	// Flatten makes blocks for rules that have none.
	Flatten func([]rules.Existing[R]) []tf.Values
	// Key and Accepts say which existing rule satisfies a wanted one. Rules that print alike are paired first.
	Key     func(R) string
	Accepts func(wanted, existing R) bool
	// Conflicts, if set, reports whether the server refuses one rule beside the other.
	Conflicts func(a, b R) bool
	// Edits, if set, reports whether [Remote.Update] can turn the existing rule into the wanted one.
	Edits func(wanted, existing R) bool
	// Check returns what is wrong with a wholly known block, and what its author may not expect. Either can be "".
	Check func(block tf.Config) (problem, warning string)
	// CheckNew, if set, returns what is wrong with a wholly known block whose rules do not all exist yet, or "".
	// For any other block, that is a warning.
	CheckNew func(block tf.Config) string
}

// Remote is a parent on the server.
type Remote[R any] struct {
	Project lookup.Ref
	// Values are further attributes of the resource.
	Values tf.Values
	List   func(context.Context) ([]rules.Existing[R], error)
	// Spare, if set, picks the rules of others that a managed list and an import leave alone.
	Spare func(context.Context, []rules.Existing[R]) ([]rules.Existing[R], error)
	// Complete, if set, adds to a missing rule what only the server knows. It runs before any write.
	Complete func(context.Context, R) (R, error)
	// Create, Update and Delete are those of [rules.Reconciler].
	Create func(context.Context, R) (string, error)
	Update func(context.Context, string, R) error
	Delete func(context.Context, rules.Existing[R]) error
}

// ownedKey is the attribute with the IDs of the resource's own rules. The blocks cannot be trusted with them: after a
// failed apply, the SDK may store the planned set in place of the real one.
const ownedKey = rules.IDsKey

// Build returns the resource as the SDK wants it.
func (l List[R]) Build() *schema.Resource {
	l.Schema[l.Block].DiffSuppressFunc = rules.SuppressWhen(func(d *schema.ResourceData) bool {
		return d.Id() != "" && l.settled(d, tf.ConfigOf(d), tf.StateOf(d))
	})
	return tf.Resource{
		Description: l.Description,
		Schema: tf.Merge(l.Schema, tf.ProjectSchema(), tf.Schema{ownedKey: {
			Type: schema.TypeSet, Elem: &schema.Schema{Type: schema.TypeString}, Computed: true,
			Description: "IDs of the rules in CloudStack that belong to this resource.",
		}}),
		Create: l.apply, Read: l.read, Update: l.apply, Delete: l.delete, Import: l.importAll,
		Plan: l.plan, Validate: l.validate, Timeout: 15 * time.Minute,
	}.Build()
}

// A survey is a parent with its rules, split into the resource's own and the rest.
type survey[R any] struct {
	Remote[R]
	own, others []rules.Existing[R]
	// spared holds the IDs that Spare picked. It is asked only where the list would take the rules of others.
	spared map[string]bool
}

func (l List[R]) survey(ctx context.Context, d *schema.ResourceData, m *tf.Meta, parentID string, owned map[string]bool) (survey[R], error) {
	remote, err := l.Open(ctx, d, m, parentID)
	if err != nil {
		return survey[R]{}, err
	}
	live, err := remote.List(ctx)
	if err == nil {
		err = tf.Set(d, remote.Values)
	}
	if err != nil {
		return survey[R]{}, err
	}
	s := survey[R]{Remote: remote}
	s.own, s.others = split(live, owned)
	// A rule that was deleted and made again just as it was is still ours. Making it once more would conflict.
	var lost []R
	stored := l.expand(d, slices.DeleteFunc(tf.StateOf(d).Items(l.Block), func(block tf.Config) bool {
		return slices.ContainsFunc(recordedIDs(block), func(id string) bool { return !owned[id] })
	}))
	for i, id := range l.match(stored, s.own).IDs {
		if id == "" {
			lost = append(lost, stored[i])
		}
	}
	remade, others := split(s.others, idSet(l.match(lost, s.others).IDs))
	s.own, s.others = append(s.own, remade...), others
	if importing := owned == nil; s.Spare != nil && (importing || tf.Get[bool](d, "managed")) {
		spared, err := s.Spare(ctx, s.others)
		s.spared = idSet(idsOf(spared))
		return s, err
	}
	return s, nil
}

// unspared returns the rules of others that the list may take.
func (s survey[R]) unspared() []rules.Existing[R] {
	_, rest := split(s.others, s.spared)
	return rest
}

// governed returns the rules that the blocks answer for: all of them, if the list is managed.
func (s survey[R]) governed(d tf.Getter) []rules.Existing[R] {
	if tf.Get[bool](d, "managed") {
		return slices.Concat(s.own, s.unspared())
	}
	return s.own
}

// owned returns the IDs of the resource's rules before this operation. The official provider has them in the blocks alone.
func (l List[R]) owned(d *schema.ResourceData) map[string]bool {
	state := tf.StateOf(d)
	ids := state.Strings(ownedKey)
	if !state.Has(ownedKey) {
		for _, block := range state.Items(l.Block) {
			ids = append(ids, recordedIDs(block)...)
		}
	}
	return idSet(ids)
}

func (l List[R]) read(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if tf.ConfigOf(d).Has(l.Parent) {
		return nil // This follows apply, which has saved what exists.
	}
	s, err := l.survey(ctx, d, m, d.Id(), l.owned(d))
	if err != nil {
		return err
	}
	return l.save(d, s.Project, tf.StateOf(d), s.governed(d), s.own)
}

func (l List[R]) apply(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if rules.Untouched(d) {
		return nil
	}
	parentID := tf.Get[string](d, l.Parent)
	unlock, err := Lock(ctx, m, parentID)
	if err != nil {
		return err
	}
	defer unlock()
	s, err := l.survey(ctx, d, m, parentID, l.owned(d))
	if err == nil && d.Id() == "" {
		err = tf.CheckInheritedProject(d, s.Project, l.Parent)
	}
	if err != nil {
		return err
	}
	source, wanted := l.planned(d, s)
	if err := cmp.Or(l.checkNew(d, source, s.governed(d)), l.complete(ctx, s, wanted, s.governed(d))); err != nil {
		return err
	}
	result, err := l.reconciler(ctx, s).Apply(ctx, wanted, s.governed(d))
	// Read back, since the server fills in what a block leaves open.
	live, unread := s.List(ctx)
	if unread != nil {
		live = slices.Concat(pair(wanted, result.IDs), result.Stale)
	}
	_, undeleted := split(result.Stale, idSet(idsOf(s.others)))
	s.own, s.others = split(live, idSet(append(idsOf(undeleted), result.IDs...)))
	if err != nil && d.Id() == "" && len(s.own) == 0 {
		return err
	}
	d.SetId(parentID)
	return tf.KeepState(errors.Join(err, l.save(d, s.Project, source, s.governed(d), s.own)))
}

// planned returns the rules that an apply is to leave, and where their blocks are written.
func (l List[R]) planned(d *schema.ResourceData, s survey[R]) (source tf.Config, wanted []R) {
	if !rules.OnlyManaged(d, l.Block) {
		return tf.ConfigOf(d), l.expand(d, tf.ConfigOf(d).Items(l.Block))
	}
	for _, e := range rules.Staying(s.own) {
		wanted = append(wanted, e.Rule)
	}
	return tf.StateOf(d), wanted
}

func (l List[R]) complete(ctx context.Context, s survey[R], wanted []R, existing []rules.Existing[R]) error {
	for i, id := range l.match(wanted, existing).IDs {
		if id != "" || s.Complete == nil {
			continue
		}
		rule, err := s.Complete(ctx, wanted[i])
		if err != nil {
			return fmt.Errorf("adding the rule %s: %w", wanted[i], err)
		}
		wanted[i] = rule
	}
	return nil
}

func (l List[R]) reconciler(ctx context.Context, s survey[R]) rules.Reconciler[R] {
	own := idSet(idsOf(s.own))
	return rules.Reconciler[R]{
		Key: l.Format.Key, Tiers: l.tiers(), Conflicts: l.Format.Conflicts, Edits: l.Format.Edits,
		Create: func(ctx context.Context, rule R) (string, error) {
			id, err := s.Create(ctx, rule)
			if err == nil {
				return id, nil
			}
			switch twin := l.match([]R{rule}, s.others).IDs[0]; {
			case s.spared[twin]:
				return id, fmt.Errorf("adding the rule %s: %w. A Kubernetes cluster has that rule already: leave it out", rule, err)
			case twin != "":
				return id, fmt.Errorf("adding the rule %s: %w. It exists already, as %s: import this resource, or delete that rule", rule, err, twin)
			}
			return id, fmt.Errorf("adding the rule %s: %w", rule, err)
		},
		Update: func(ctx context.Context, id string, rule R) error {
			if err := s.Update(ctx, id, rule); err != nil {
				return fmt.Errorf("changing the rule %s to %s: %w", id, rule, err)
			}
			return nil
		},
		Delete: func(deleting context.Context, e rules.Existing[R]) error {
			if err := s.Delete(deleting, e); err != nil {
				return fmt.Errorf("deleting the rule %s: %w", e.Rule, err)
			}
			if !own[e.ID] {
				tf.Warn(ctx, "Deleted a rule that is not in the configuration", "managed is true, so the rule %s (%s) was deleted.", e.Rule, e.ID)
			}
			return nil
		},
	}
}

func (l List[R]) delete(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	unlock, err := Lock(ctx, m, d.Id())
	if err != nil {
		return err
	}
	defer unlock()
	s, err := l.survey(ctx, d, m, d.Id(), l.owned(d))
	if err != nil {
		return err
	}
	_, err = l.reconciler(ctx, s).Apply(ctx, nil, s.governed(d))
	return err
}

// importAll takes every rule of the parent that is not spared.
func (l List[R]) importAll(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := tf.Import(l.ImportNames)(ctx, d, m); err != nil {
		return err
	}
	s, err := l.survey(ctx, d, m, d.Id(), nil)
	if err != nil {
		return err
	}
	return l.save(d, s.Project, tf.Config{}, s.unspared(), rules.Staying(s.unspared()))
}

// plan catches the changes that the SDK cannot see in a set, such as leaving out an argument that is also computed,
// and rules that are left from a failed deletion.
func (l List[R]) plan(ctx context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	config, state := tf.ConfigOf(d), tf.StateOf(d)
	// A resource that was deleted elsewhere looks new too, and a failed plan would block a destroy. So its apply does the check.
	if d.Id() != "" {
		if err := tf.UnlessDrifted(ctx, d, l.checkNew(d, config, l.stored(d, state)), l.Block); err != nil {
			return err
		}
	}
	leftovers := len(state.Items(ownedKey)) > len(l.expand(d, state.Items(l.Block)))
	if d.Id() != "" && (!l.settled(d, config, state) || leftovers || d.HasChange("managed")) {
		return d.SetNewComputed(ownedKey)
	}
	return d.Clear(ownedKey)
}

// Lock makes this provider's writes to the rules of one parent take turns.
func Lock(ctx context.Context, m *tf.Meta, parentID string) (unlock func(), err error) {
	return m.Client.Lock(ctx, "the rules of "+parentID)
}
