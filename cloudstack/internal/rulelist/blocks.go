package rulelist

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// expand returns the rules of the blocks, each once.
func (l List[R]) expand(d tf.Getter, blocks []tf.Config) []R {
	var all []R
	seen := map[string]bool{}
	for _, block := range blocks {
		for _, rule := range l.Format.Expand(d, block) {
			if text := rule.String(); !seen[text] {
				seen[text] = true
				all = append(all, rule)
			}
		}
	}
	return all
}

func (l List[R]) tiers() []func(wanted, existing R) bool {
	alike := func(wanted, existing R) bool {
		return wanted.String() == existing.String() && l.Format.Accepts(wanted, existing)
	}
	return []func(wanted, existing R) bool{alike, l.Format.Accepts}
}

func (l List[R]) match(wanted []R, existing []rules.Existing[R]) rules.Result[R] {
	return rules.Match(wanted, existing, l.Format.Key, l.tiers()...)
}

// settled reports whether the configured blocks stand for the same rules as the stored ones, however they are spelled
// and grouped.
func (l List[R]) settled(d tf.Getter, config, state tf.Config) bool {
	if !config.Known(l.Block) {
		return false
	}
	return l.match(l.expand(d, config.Items(l.Block)), l.stored(d, state)).Settled()
}

// stored returns the rules of stored blocks as existing ones, for a comparison without the server.
func (l List[R]) stored(d tf.Getter, state tf.Config) []rules.Existing[R] {
	all := l.expand(d, state.Items(l.Block))
	return pair(all, slices.Repeat([]string{"stored"}, len(all)))
}

// tolerated is [List.stored] for the rules that excuse a block from [List.checkNew]. An ICMP rule does so only if it
// was stored with ports. Otherwise an edit has added them.
func (l List[R]) tolerated(d tf.Getter, state tf.Config) []rules.Existing[R] {
	all := l.expand(d, slices.DeleteFunc(state.Items(l.Block), func(block tf.Config) bool {
		return rules.Protocol(block.String("protocol")) == rules.ICMP && !block.Given("ports")
	}))
	return pair(all, slices.Repeat([]string{"stored"}, len(all)))
}

// checkNew refuses a block that is acceptable only for rules that exist already.
func (l List[R]) checkNew(d tf.Getter, config tf.Config, existing []rules.Existing[R]) error {
	for _, block := range config.Items(l.Block) {
		if l.Format.CheckNew == nil || !block.Known("") {
			continue
		}
		problem := l.Format.CheckNew(block)
		if problem != "" && slices.Contains(l.match(l.expand(d, []tf.Config{block}), existing).IDs, "") {
			return fmt.Errorf("%s.%s", l.Block, problem)
		}
	}
	return nil
}

// save stores what exists. A block of source whose rules all exist stays as it was written, and other rules get new
// blocks. A rule that the server is still deleting gets no block, and keeps only its ID.
func (l List[R]) save(
	d *schema.ResourceData, project lookup.Ref, source tf.Config, existing, own []rules.Existing[R],
) error {
	byID, byText := map[string]rules.Existing[R]{}, map[string]rules.Existing[R]{}
	for _, e := range existing {
		byID[e.ID] = e
	}
	wanted := l.expand(d, source.Items(l.Block))
	for i, id := range l.match(wanted, existing).IDs {
		byText[wanted[i].String()] = byID[id]
	}
	blocks, shown := []tf.Values{}, map[string]bool{}
	for _, block := range source.Items(l.Block) {
		parts := l.Format.Expand(d, block)
		found := make([]rules.Existing[R], len(parts))
		for i, part := range parts {
			found[i] = byText[part.String()]
		}
		if ids := idsOf(found); len(ids) > 0 && !slices.Contains(ids, "") {
			blocks = append(blocks, tf.Merge(l.asWritten(block), l.Format.Computed(parts, found)))
			maps.Copy(shown, IDSet(ids))
		}
	}
	_, rest := split(rules.Staying(existing), shown)
	return tf.Set(d, tf.Merge(tf.FlattenReference(d, "project", project), tf.Values{
		l.Parent: d.Id(), l.Block: append(blocks, l.Format.Flatten(rest)...), rules.IDsKey: idsOf(own),
	}))
}

func (l List[R]) asWritten(block tf.Config) tf.Values {
	values := tf.Values{}
	inner, _ := l.Schema[l.Block].Elem.(*schema.Resource)
	for name, attribute := range inner.Schema {
		switch {
		case attribute.Default != nil && !block.Has(name):
			values[name] = attribute.Default
		case attribute.Type == schema.TypeString:
			values[name] = block.String(name)
		case attribute.Type == schema.TypeInt:
			values[name] = block.Int(name)
		case attribute.Type == schema.TypeBool:
			values[name] = block.Bool(name)
		case attribute.Type == schema.TypeSet:
			values[name] = block.Strings(name)
		}
	}
	return values
}

// recordedIDs returns the rule IDs in a stored block. The official provider's placeholder for a rule of someone
// else's, which has an ID for a protocol, has none.
func recordedIDs(block tf.Config) []string {
	switch {
	case api.IsUUID(block.String("protocol")):
		return nil
	case block.Given("uuid"):
		return []string{block.String("uuid")}
	}
	return slices.Collect(maps.Values(block.StringMap("uuids")))
}

func (l List[R]) validate(config tf.Config) (found diag.Diagnostics) {
	refuse := func(summary string) {
		found = append(found, diag.Diagnostic{
			Severity: diag.Error, Summary: summary, AttributePath: cty.GetAttrPath(l.Block),
		})
	}
	var sound []tf.Config
	meanings := map[string]string{}
	for _, block := range config.Items(l.Block) {
		if !block.Known("") {
			continue
		}
		problem, warning := l.Format.Check(block), ""
		if l.Format.CheckNew != nil {
			warning = l.Format.CheckNew(block)
		}
		// The SDK makes one block of two that differ only in an omitted number and a 0.
		spelling, meaning := fmt.Sprint(l.asWritten(block)), fmt.Sprint(l.Format.Expand(unread{}, block))
		if twin, seen := meanings[spelling]; seen && twin != meaning {
			problem = fmt.Sprintf("icmp_type or icmp_code is 0 in one block and left out in an equal one: %s and %s. "+
				"Write -1 for any", twin, meaning)
		}
		if meanings[spelling] = meaning; problem != "" {
			refuse(l.Block + "." + problem)
			continue
		}
		if sound = append(sound, block); warning != "" {
			found = append(found, tf.Warning(l.Block, l.Block+"."+warning, ""))
		}
	}
	if l.Format.Conflicts == nil {
		return found
	}
	wanted := l.expand(unread{}, sound)
	for i, rule := range wanted {
		at := slices.IndexFunc(wanted[:i], func(earlier R) bool { return l.Format.Conflicts(rule, earlier) })
		if at >= 0 {
			refuse(fmt.Sprintf("%s has both %s and %s, which overlap, and CloudStack refuses that. "+
				"Merge them, or remove one", l.Block, wanted[at], rule))
			break
		}
	}
	return found
}

// unread stands for a resource of which nothing has been read yet.
type unread struct{}

func (unread) Get(string) any                      { return nil }
func (unread) GetChange(string) (old, planned any) { return nil, nil }

// pair returns the rules that have an ID.
func pair[R any](all []R, ids []string) (existing []rules.Existing[R]) {
	for i, id := range ids {
		if id != "" {
			existing = append(existing, rules.Existing[R]{ID: id, Rule: all[i]})
		}
	}
	return existing
}

func split[R any](existing []rules.Existing[R], chosen map[string]bool) (in, out []rules.Existing[R]) {
	for _, e := range existing {
		if chosen[e.ID] {
			in = append(in, e)
		} else {
			out = append(out, e)
		}
	}
	return in, out
}

func idsOf[R any](existing []rules.Existing[R]) []string {
	ids := make([]string, len(existing))
	for i, e := range existing {
		ids[i] = e.ID
	}
	return ids
}

// IDSet returns a set of IDs.
func IDSet(ids []string) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}

// Group splits items by key, in the order in which the keys first appear.
func Group[T any](items []T, key func(T) string) (groups [][]T) {
	position := map[string]int{}
	for _, item := range items {
		k := key(item)
		if _, known := position[k]; !known {
			position[k], groups = len(groups), append(groups, nil)
		}
		groups[position[k]] = append(groups[position[k]], item)
	}
	return groups
}
