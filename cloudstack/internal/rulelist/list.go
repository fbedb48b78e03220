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
	ParentKind    api.Kind
	// Holders holds the tests that a parent must pass to have such rules at all.
	Holders []tf.RowTest
	// Needs lists the objects that the blocks name.
	Needs []tf.Need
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
	// Check returns what is wrong with a wholly known block, or "".
	Check func(block tf.Config) string
	// CheckNew, if set, returns what is wrong with a wholly known block whose rules do not all exist yet, or "".
	// For any other block, that is a warning.
	CheckNew func(block tf.Config) string
}

// Remote is a parent on the server.
type Remote[R any] struct {
	Project lookup.Ref
	// Values are further attributes of the resource.
	Values tf.Values
	// List returns the parent's rules. Those with the expected IDs are included even if they are hidden.
	List func(ctx context.Context, expected ...string) ([]rules.Existing[R], error)
	// Spare, if set, picks the rules of others that a managed list and an import leave alone.
	Spare func(context.Context, []rules.Existing[R]) ([]rules.Existing[R], error)
	// Complete, if set, adds to a missing rule what only the server knows. It runs before any write.
	Complete func(context.Context, R) (R, error)
	// Create, Update and Delete are those of [rules.Reconciler].
	Create func(context.Context, R) (string, error)
	Update func(context.Context, string, R) error
	Delete func(context.Context, rules.Existing[R]) error
}

// Build returns the resource as the SDK wants it.
func (l List[R]) Build() *schema.Resource {
	l.Schema[l.Block].DiffSuppressFunc = rules.SuppressWhen(func(d *schema.ResourceData) bool {
		return d.Id() != "" && l.settled(d, tf.ConfigOf(d), tf.StateOf(d))
	})
	parent := tf.Need{Path: l.Parent, Kind: l.ParentKind, Ownership: tf.SameOwner}
	return tf.Resource{
		Description: l.Description,
		// The blocks cannot be trusted with the IDs: after a failed apply, the SDK may store the planned blocks.
		Schema: tf.Merge(l.Schema, tf.ProjectSchema(), tf.Schema{rules.IDsKey: {
			Type: schema.TypeSet, Elem: &schema.Schema{Type: schema.TypeString}, Computed: true,
			Description: "The IDs of the rules in CloudStack that belong to this resource.",
		}}),
		Needs:  append([]tf.Need{tf.ProjectNeed, parent}, l.Needs...),
		Create: l.apply, Read: l.read, Update: l.apply, Delete: l.delete, Import: l.importAll,
		Plan: l.plan, Validate: l.validate, Timeout: 15 * time.Minute, Resumes: true, LongSet: l.Block,
		List: Listing(l.ParentKind, l.Block, l.Holders...),
	}.Build()
}

// Listing lists one resource for each parent that has rules which an import takes.
func Listing(parent api.Kind, block string, holders ...tf.RowTest) tf.Listing {
	return tf.Listing{
		Kinds: []api.Kind{parent}, Keep: holders,
		KeepState: func(state tf.Config) bool { return state.Given(block) },
		Note: fmt.Sprintf("There is one result for each %s that has rules. Rules that CloudStack has made for a "+
			"Kubernetes cluster do not count.", parent.Noun),
	}
}

func (l List[R]) handover() Handover {
	return Handover{Parent: l.Parent, Block: l.Block, Describe: func(config tf.Config) string {
		return fmt.Sprint(l.expand(unread{}, config.Items(l.Block)))
	}}
}

func (l List[R]) read(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if tf.ConfigOf(d).Has(l.Parent) {
		return nil // This follows apply, which has saved what exists.
	}
	s, err := l.readRules(ctx, d, m, d.Id(), l.owned(d))
	if err != nil {
		return err
	}
	return l.save(d, s.Project, tf.StateOf(d), s.inScope(d), s.own)
}

func (l List[R]) apply(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if rules.Untouched(d) {
		return nil
	}
	parentID, owned := tf.Get[string](d, l.Parent), l.owned(d)
	if err := cmp.Or(l.handover().Accept(d, m, owned), checkProject(ctx, d, m)); err != nil {
		return err
	}
	unlock, err := Lock(ctx, m, parentID)
	if err != nil {
		return err
	}
	defer unlock()
	s, err := l.readRules(ctx, d, m, parentID, owned)
	if err != nil {
		return err
	}
	source, wanted := l.planned(d, s)
	if err := cmp.Or(l.checkNew(d, source, s.inScope(d)), l.complete(ctx, s, wanted, s.inScope(d))); err != nil {
		return err
	}
	result, err := l.reconciler(ctx, s).Apply(ctx, wanted, s.inScope(d))
	// Read back, since the server fills in what a block leaves open.
	live, unread := s.List(ctx, slices.Concat(result.IDs, idsOf(result.Stale))...)
	if unread != nil {
		live = slices.Concat(pair(wanted, result.IDs), result.Stale)
	}
	_, undeleted := split(result.Stale, IDSet(idsOf(s.others)))
	s.own, s.others = split(live, IDSet(append(idsOf(undeleted), result.IDs...)))
	if err != nil && d.IsNewResource() && len(s.own) == 0 {
		d.SetId("")
		return err
	}
	d.SetId(parentID)
	return tf.KeepState(errors.Join(err, l.save(d, s.Project, source, s.inScope(d), s.own)))
}

// checkProject refuses a project that is not the parent's. The rules take their owner from the parent.
func checkProject(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (err error) {
	if d.IsNewResource() && tf.ConfigOf(d).Given("project") {
		_, err = m.Owner(ctx, d)
	}
	return err
}

// planned returns the rules that an apply is to leave, and where their blocks are written.
func (l List[R]) planned(d *schema.ResourceData, s parentRules[R]) (source tf.Config, wanted []R) {
	if !rules.OnlyManaged(d, l.Block) {
		return tf.ConfigOf(d), l.expand(d, tf.ConfigOf(d).Items(l.Block))
	}
	for _, e := range rules.Staying(s.own) {
		wanted = append(wanted, e.Rule)
	}
	return tf.StateOf(d), wanted
}

func (l List[R]) complete(ctx context.Context, s parentRules[R], wanted []R, existing []rules.Existing[R]) error {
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

func (l List[R]) reconciler(ctx context.Context, s parentRules[R]) rules.Reconciler[R] {
	own := IDSet(idsOf(s.own))
	return rules.Reconciler[R]{
		Key: l.Format.Key, Tiers: l.tiers(), Conflicts: l.Format.Conflicts, Edits: l.Format.Edits,
		Create: func(ctx context.Context, rule R) (string, error) {
			id, err := s.Create(ctx, rule)
			if err == nil {
				return id, nil
			}
			switch twin := l.match([]R{rule}, s.rivals(ctx, id)).IDs[0]; {
			case s.spared[twin]:
				return id, fmt.Errorf("adding the rule %s: %w. A Kubernetes cluster has that rule already: "+
					"leave it out", rule, err)
			case twin != "":
				return id, fmt.Errorf("adding the rule %s: %w. It exists already, as %s. Delete that rule, or take "+
					"over all rules of the %s with: terraform import ADDRESS %s",
					rule, err, twin, l.ParentKind.Noun, s.id)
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
				tf.Warn(ctx, "Deleted a rule that is not in the configuration",
					"managed is true, so the rule %s (%s) was deleted.", e.Rule, e.ID)
			}
			return nil
		},
	}
}

func (l List[R]) delete(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if l.handover().Offer(ctx, d, m, l.owned(d)) {
		return nil
	}
	unlock, err := Lock(ctx, m, d.Id())
	if err != nil {
		return err
	}
	defer unlock()
	s, err := l.readRules(ctx, d, m, d.Id(), l.owned(d))
	if err != nil {
		return err
	}
	_, err = l.reconciler(ctx, s).Apply(ctx, nil, s.inScope(d))
	return err
}

// importAll takes every rule of the parent that is not spared.
func (l List[R]) importAll(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := tf.Import(l.ParentKind)(ctx, d, m); err != nil {
		return err
	}
	s, err := l.readRules(ctx, d, m, d.Id(), nil)
	if err != nil {
		return err
	}
	return l.save(d, s.Project, tf.Config{}, s.unspared(), rules.Staying(s.unspared()))
}

// plan catches the changes that the SDK cannot see in a set, such as leaving out an argument that is also computed,
// and rules that are left from a failed deletion.
func (l List[R]) plan(ctx context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	config, state := tf.ConfigOf(d), tf.StateOf(d)
	if d.Id() == "" {
		return l.checkNew(d, config, nil)
	}
	if err := tf.UnlessDrifted(ctx, d, l.checkNew(d, config, l.tolerated(d, state)), l.Block); err != nil {
		return err
	}
	leftovers := len(state.Items(rules.IDsKey)) > len(l.expand(d, state.Items(l.Block)))
	if !l.settled(d, config, state) || leftovers || d.HasChange("managed") {
		return d.SetNewComputed(rules.IDsKey)
	}
	return d.Clear(rules.IDsKey)
}
