package acl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A ruleResource is one of the two resources that hold an ACL's rules. They differ only in how a block is written.
type ruleResource struct {
	// defaultICMP is an omitted ICMP type or code; nil if the schema has no default.
	defaultICMP *int
	flatten     func(block) tf.Values
	// ordered is true if the blocks are a list, and false if they are a set.
	ordered bool
}

func (k ruleResource) build(description string, attributes tf.Schema) *schema.Resource {
	r := tf.Resource{
		Description: description, Schema: attributes,
		Needs:  []tf.Need{tf.ProjectNeed, {Path: "acl_id", Kind: kinds.ACLList}},
		Create: k.write, Read: k.read, Update: k.write, Delete: k.delete, Import: k.importRules,
		Plan: k.plan, Validate: k.validate, Timeout: defaultTimeout, Resumes: true,
		List: k.listing(),
	}
	if !k.ordered {
		r.LongSet = "rule"
	}
	return r.Build()
}

func (k ruleResource) listing() tf.Listing {
	if k.ordered {
		return tf.Listing{Unlisted: "The rules of an ACL list are listed as `cloudstack_network_acl_ruleset`."}
	}
	return rulelist.Listing(kinds.ACLList, "rule", tf.Unless("vpcid", ""))
}

func (k ruleResource) wanted(config tf.Config) []*rule {
	return rulesOf(expandBlocks(config, k.defaultICMP))
}

// upToDate reports whether the state's rules are the configured ones, however differently they are written.
func (k ruleResource) upToDate(config, state tf.Config) bool {
	return config.Known("rule") && config.String("acl_id") == state.String("acl_id") &&
		storedRulesOf(state).settled(k.wanted(config))
}

func (k ruleResource) plan(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config, state := tf.ConfigOf(d), tf.StateOf(d)
	if d.Id() == "" {
		return planProject(ctx, config, m)
	}
	if k.ordered && config.Known("rule") {
		if err := planOrder(ctx, k.wanted(config), storedRulesOf(state)); err != nil {
			return err
		}
	}
	if k.upToDate(config, state) && (!tf.Changing(d, "managed") || !tf.Get[bool](d, "managed")) {
		// The official provider's state has neither.
		return cmp.Or(d.Clear(rules.IDsKey), d.Clear("kubernetes_rule_ids"))
	}
	return d.SetNewComputed(rules.IDsKey)
}

// planOrder announces a new order, which the blocks of a plan need not show.
func planOrder(ctx context.Context, wanted []*rule, stored storedRules) error {
	if pairs := stored.misordered(wanted); len(pairs) > 0 {
		tf.Warn(ctx, "The rules of an ACL change their order",
			"The first rule that matches a packet decides. To follow the order of the blocks, the apply puts %s.",
			tf.Enumerate(pairs))
	}
	if tf.Imported(ctx) {
		return nil // The stored blocks are in the server's order, which nobody has written.
	}
	return checkMoves(wanted, stored.rules)
}

// storedIDs returns the IDs of the resource's rules. After a failed apply the SDK may have stored the planned blocks
// in place of the real ones, and then only rule_ids has them all.
func storedIDs(d *schema.ResourceData) map[string]bool {
	ids := rulelist.IDSet(tf.Strings(tf.Old(d), rules.IDsKey))
	for _, b := range storedBlocks(tf.StateOf(d)) {
		for id := range maps.Values(b.ids) {
			ids[id] = true
		}
	}
	return ids
}

func (k ruleResource) read(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if tf.ConfigOf(d).Has("") {
		return nil // A write has just stored what it left.
	}
	l, err := readListing(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if err != nil {
		return err
	}
	return k.store(d, l, storedBlocks(tf.StateOf(d)), storedIDs(d))
}

func (k ruleResource) store(d *schema.ResourceData, l *listing, known []block, ids map[string]bool) error {
	blocks, ruleIDs := l.describe(known, ids, tf.Get[bool](d, "managed"))
	flat := make([]tf.Values, len(blocks))
	for i, b := range blocks {
		flat[i] = k.flatten(b)
	}
	values := tf.Values{"acl_id": l.listID, "rule": flat, rules.IDsKey: ruleIDs, "kubernetes_rule_ids": l.cluster}
	if l.vpc.Id != "" {
		values = tf.Merge(values, tf.FlattenReference(d, "project", projectOf(l.vpc)))
	}
	return tf.Set(d, values)
}

func (k ruleResource) write(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if rules.Untouched(d) {
		return nil
	}
	if !rules.OnlyManaged(d, "rule") {
		return k.apply(ctx, d, m, k.planned(d), false)
	}
	own := slices.DeleteFunc(storedBlocks(tf.StateOf(d)), func(b block) bool { return len(b.ids) == 0 })
	return k.apply(ctx, d, m, own, true)
}

// planned returns the blocks of the configuration, less the changes that ignore_changes holds back.
func (k ruleResource) planned(d *schema.ResourceData) []block {
	written, planned := expandBlocks(tf.ConfigOf(d), k.defaultICMP), expandBlocks(tf.PlanOf(d), k.defaultICMP)
	if !k.ordered || len(written) != len(planned) {
		return written
	}
	// For a computed argument that a block leaves out, the plan has the value of the old block in the same position.
	for i, w := range written {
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

func (k ruleResource) delete(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if k.handover().Offer(ctx, d, m, storedIDs(d)) {
		return nil
	}
	return k.apply(ctx, d, m, nil, false)
}

func (k ruleResource) handover() rulelist.Handover {
	return rulelist.Handover{
		Parent: "acl_id", Block: "rule", Describe: func(config tf.Config) string {
			return fmt.Sprint(k.wanted(config))
		},
	}
}

// apply makes the resource's rules those of the blocks, and stores what then exists, even after an error.
func (k ruleResource) apply(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, blocks []block, keepOrder bool,
) error {
	listID, mine := tf.Get[string](d, "acl_id"), storedIDs(d)
	if err := k.handover().Accept(d, m, mine); err != nil {
		return err
	}
	unlock, err := rulelist.Lock(ctx, m, listID)
	if err != nil {
		return err
	}
	defer unlock()
	l, err := readListing(ctx, m.Client, listID, tf.Get[string](d, "project_id"))
	if err == nil && d.IsNewResource() {
		err = checkProject(tf.ConfigOf(d), l.vpc)
	}
	if err != nil {
		return err
	}
	e := &edit{listing: l, client: m.Client, wanted: rulesOf(blocks), mine: mine, keepOrder: keepOrder}
	if err = e.runAndRetry(ctx, tf.Get[bool](d, "managed")); err != nil {
		// A failed job may have left its rule or not. If the server cannot say, the rule is kept for the next refresh.
		_ = api.Finish(ctx, func(ctx context.Context) error { return e.reload(ctx, m.Client) })
	}
	if err == nil || len(e.owned(e.mine, false)) > 0 {
		d.SetId(listID)
	}
	return tf.KeepState(errors.Join(err, k.store(d, e.listing, withIDs(blocks, e.ids), e.mine)))
}

// planProject refuses a wrong project before a replacement deletes the old rules. A missing list is left to the check
// of the resource's needs.
func planProject(ctx context.Context, config tf.Config, m *tf.Meta) error {
	if m.Client.Configured() && config.String("project") != "" && config.String("acl_id") != "" {
		if _, vpc, err := getList(ctx, m.Client, config.String("acl_id"), ""); err == nil {
			return checkProject(config, vpc)
		}
	}
	return nil
}

// checkProject stands in for [tf.Meta.Owner], because the server does not say who owns a list.
func checkProject(config tf.Config, vpc *cloudstack.VPC) error {
	if written := config.String("project"); written != "" && vpc.Id != "" && !projectOf(vpc).Is(written) {
		return fmt.Errorf("project is %q, but acl_id names a list of the VPC %q, which is not in that project. "+
			"Remove project, which is inherited", written, vpc.Name)
	}
	return nil
}

func (k ruleResource) importRules(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := tf.Import(kinds.ACLList)(ctx, d, m); err != nil {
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
