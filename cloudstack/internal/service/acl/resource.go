package acl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A dialect is one of the two resources that hold an ACL's rules. They differ only in how a block is written.
type dialect struct {
	// defaultICMP is an omitted ICMP type or code; nil if the schema has no default.
	defaultICMP *int
	flatten     func(block) tf.Values
	// ordered is true if the blocks are a list, of which ignore_changes can name a single argument.
	ordered bool
}

func (k dialect) resource(description string, attributes tf.Schema) *schema.Resource {
	return tf.Resource{
		Description: description, Schema: attributes,
		Create: k.write, Read: k.read, Update: k.write, Delete: k.delete, Import: k.importRules,
		Plan: k.plan, Validate: validateRules, Timeout: defaultTimeout,
	}.Build()
}

// upToDate reports whether the state's rules are the configured ones, however differently they are written.
func (k dialect) upToDate(config, state tf.Config) bool {
	existing := rulesOf(storedBlocks(state))
	return config.Known("rule") && config.Known("acl_id") && config.String("acl_id") == state.String("acl_id") &&
		len(state.Items("rule_ids")) <= len(existing) &&
		settled(rulesOf(expandBlocks(config, k.defaultICMP)), existing, len(state.Items("kubernetes_rule_ids")))
}

func (k dialect) plan(ctx context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	if d.Id() == "" {
		return nil
	}
	if k.upToDate(tf.ConfigOf(d), tf.StateOf(d)) && (!tf.Changing(d, "managed") || !tf.Get[bool](d, "managed")) {
		return cmp.Or(d.Clear("rule_ids"), d.Clear("kubernetes_rule_ids")) // The official provider's state has neither.
	}
	return cmp.Or(tf.UnlessDrifted(ctx, d, k.checkNew(tf.ConfigOf(d), tf.StateOf(d)), "rule"), d.SetNewComputed("rule_ids"))
}

func (k dialect) checkNew(config, state tf.Config) error {
	if !config.Known("rule") {
		return nil
	}
	wanted := rulesOf(expandBlocks(config, k.defaultICMP))
	return checkNew(wanted, matchRules(wanted, slices.DeleteFunc(rulesOf(storedBlocks(state)), func(r *rule) bool { return r.id == "" }), 0).IDs)
}

// storedIDs returns the IDs of the resource's rules. rule_ids has them even where the SDK has put a plan in the blocks' place.
func storedIDs(d *schema.ResourceData) map[string]bool {
	ids := map[string]bool{}
	for _, id := range tf.Strings(tf.Old(d), "rule_ids") {
		ids[id] = true
	}
	for _, b := range storedBlocks(tf.StateOf(d)) {
		for id := range maps.Values(b.ids) {
			ids[id] = true
		}
	}
	return ids
}

func (k dialect) read(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if tf.ConfigOf(d).Has("") {
		return nil // A write has just stored what it left.
	}
	l, err := readListing(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if err != nil {
		return err
	}
	return k.store(d, l, storedBlocks(tf.StateOf(d)), storedIDs(d))
}

func (k dialect) store(d *schema.ResourceData, l *listing, known []block, ids map[string]bool) error {
	blocks, ruleIDs := l.describe(known, ids, tf.Get[bool](d, "managed"))
	flat := make([]tf.Values, len(blocks))
	for i, b := range blocks {
		flat[i] = k.flatten(b)
	}
	values := tf.Values{"acl_id": l.listID, "rule": flat, "rule_ids": ruleIDs, "kubernetes_rule_ids": l.cluster}
	if l.vpc.Id != "" {
		values = tf.Merge(values, tf.FlattenReference(d, "project", projectOf(l.vpc)))
	}
	return tf.Set(d, values)
}

func (k dialect) write(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if rules.Untouched(d) {
		return nil
	}
	return k.apply(ctx, d, m, k.planned(d))
}

// planned returns the blocks that an apply is to leave: those of the configuration, less what ignore_changes holds back.
func (k dialect) planned(d *schema.ResourceData) []block {
	if rules.OnlyManaged(d, "rule") {
		own := slices.DeleteFunc(storedBlocks(tf.StateOf(d)), func(b block) bool { return len(b.ids) == 0 })
		for i := range own {
			own[i].number = 0 // Each stays where it is.
		}
		return own
	}
	written, planned := expandBlocks(tf.ConfigOf(d), k.defaultICMP), expandBlocks(tf.PlanOf(d), k.defaultICMP)
	if !k.ordered || len(written) != len(planned) {
		return written
	}
	// What a block leaves out and is computed, the plan has from whichever block was in its position before.
	for i, w := range written {
		planned[i].listsPorts = w.listsPorts
		if w.number == 0 {
			planned[i].number = 0
		}
		if w.icmpType == nil {
			planned[i].icmpType = nil
		}
		if w.icmpCode == nil {
			planned[i].icmpCode = nil
		}
	}
	return planned
}

func (k dialect) delete(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	return k.apply(ctx, d, m, nil)
}

// apply makes the resource's rules those of the blocks, and stores what then exists, even after an error.
func (k dialect) apply(ctx context.Context, d *schema.ResourceData, m *tf.Meta, blocks []block) error {
	listID := tf.Get[string](d, "acl_id")
	unlock, err := m.Client.Lock(ctx, "the ACL list "+listID)
	if err != nil {
		return err
	}
	defer unlock()
	l, err := readListing(ctx, m.Client, listID, tf.Get[string](d, "project_id"))
	if err == nil && d.Id() == "" && l.vpc.Id != "" {
		err = tf.CheckInheritedProject(d, projectOf(l.vpc), "acl_id")
	}
	if err != nil {
		return err
	}
	e := &edit{listing: l, client: m.Client, wanted: rulesOf(blocks), mine: storedIDs(d)}
	err = e.runAndRetry(ctx, tf.Get[bool](d, "managed"))
	if err == nil {
		e.warnOfContradictions(ctx)
	} else {
		// A failed job may have left its rule or not. If the server cannot say, the rule is kept for the next refresh.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
		defer cancel()
		_ = e.reload(ctx, m.Client)
	}
	if err == nil || len(e.owned(e.mine, false)) > 0 {
		d.SetId(listID)
	}
	return tf.KeepState(errors.Join(err, k.store(d, e.listing, withIDs(blocks, e.ids), e.mine)))
}

const maxAttempts = 4

// runAndRetry starts afresh when another writer, such as the Kubernetes service, has taken a number in the meantime.
func (e *edit) runAndRetry(ctx context.Context, managed bool) error {
	for attempt := 1; ; attempt++ {
		err := e.run(ctx, managed)
		if attempt == maxAttempts || !api.Refused(err, 0, "already exists", "inconsistencies with the data") {
			return err
		}
		fresh, unread := readListing(ctx, e.client, e.listID, e.vpc.Projectid)
		if unread != nil {
			return err
		}
		e.listing = fresh
	}
}

func (k dialect) importRules(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := tf.Import(aclLists.Kind)(ctx, d, m); err != nil {
		return err
	}
	l, err := readListing(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if err != nil {
		return fmt.Errorf("cannot import the rules: %w", err)
	}
	ids := map[string]bool{}
	for id := range l.rules {
		ids[id] = !slices.Contains(l.cluster, id)
	}
	return k.store(d, l, nil, ids)
}
