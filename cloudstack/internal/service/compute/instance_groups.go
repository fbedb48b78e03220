package compute

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A groupKind is a kind of group that an instance joins, by IDs or by names.
type groupKind struct {
	// ids and names are the arguments, and all is the attribute that maps one to the other.
	ids, names, all string
	param           string
	kind            api.Kind
	of              func(*instance) []lookup.Ref
	// implicit names the group into which the server puts an instance that asks for none.
	implicit string
}

var affinityGroups = groupKind{
	ids: "affinity_group_ids", names: "affinity_group_names", all: "affinity_groups", param: "affinitygroupids",
	kind: kinds.AffinityGroup,
	of: func(vm *instance) (groups []lookup.Ref) {
		for _, g := range vm.Affinitygroup {
			groups = append(groups, lookup.Ref{ID: g.Id, Name: g.Name})
		}
		return groups
	},
}

var securityGroups = groupKind{
	ids: "security_group_ids", names: "security_group_names", all: "security_groups", param: "securitygroupids",
	kind:     kinds.SecurityGroup,
	implicit: "default",
	of: func(vm *instance) (groups []lookup.Ref) {
		for _, g := range vm.Securitygroup {
			groups = append(groups, lookup.Ref{ID: g.Id, Name: g.Name})
		}
		return groups
	},
}

func (k groupKind) schema() tf.Schema {
	noun := k.kind.Noun
	return tf.Schema{
		k.ids: {
			Type: schema.TypeSet, Optional: true, DiffSuppressFunc: k.same,
			Description: "IDs of the " + noun + "s that the instance is in.",
			Elem: &schema.Schema{
				Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.UUID("For names use " + k.names)),
			},
		},
		k.names: {
			Type: schema.TypeSet, Optional: true, DiffSuppressFunc: k.same,
			Description: "Names of the " + noun + "s that the instance is in. Use it instead of `" + k.ids + "`.",
			Elem:        &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText))},
		},
		k.all: {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Computed: true,
			Description: "The " + noun + "s that the instance is in, as a map from ID to name.",
		},
	}
}

func (k groupKind) written(config tf.Config) []string {
	return append(config.Strings(k.ids), config.Strings(k.names)...)
}

// areExactly reports whether the names and IDs stand for these groups and no others.
func areExactly(written []string, groups []lookup.Ref) bool {
	for _, g := range groups {
		if !slices.ContainsFunc(written, g.Is) {
			return false
		}
	}
	for _, text := range written {
		if !slices.ContainsFunc(groups, func(g lookup.Ref) bool { return g.Is(text) }) {
			return false
		}
	}
	return true
}

// same hides a change between the names and the IDs of the same groups.
func (k groupKind) same(_, _, _ string, d *schema.ResourceData) bool {
	var groups []lookup.Ref
	for id, name := range tf.StringMap(tf.Old(d), k.all) {
		groups = append(groups, lookup.Ref{ID: id, Name: name})
	}
	return len(groups) > 0 && areExactly(k.written(tf.ConfigOf(d)), groups)
}

func (k groupKind) flatten(d tf.Getter, vm *instance) tf.Values {
	groups, byID := k.of(vm), map[string]string{}
	var ids, names []string
	for _, g := range groups {
		byID[g.ID], ids, names = g.Name, append(ids, g.ID), append(names, g.Name)
	}
	values := tf.Values{k.all: byID}
	switch stored := append(tf.Strings(d, k.ids), tf.Strings(d, k.names)...); {
	case areExactly(stored, groups), len(stored) == 0 && slices.Equal(names, []string{k.implicit}):
	case len(tf.Strings(d, k.names)) > 0:
		values[k.names] = names
	default:
		values[k.ids] = ids
	}
	return values
}

// expand always gives IDs. The server refuses those where it has no security groups, but drops names without a word.
func (k groupKind) expand(ctx context.Context, c *api.Client, config tf.Config, owner api.Params) (api.Params, error) {
	ids := k.written(config)
	for i, text := range ids {
		var err error
		if ids[i], err = lookup.ID(ctx, c, k.kind, text, owner); err != nil {
			return nil, fmt.Errorf("%s: %w", k.names, err)
		}
	}
	return api.Params{k.param: strings.Join(ids, ",")}, nil
}

func (u *update) writeAffinityGroups(ctx context.Context) error {
	if !u.has(affinityGroups.ids, affinityGroups.names) {
		return nil
	}
	join := func(ctx context.Context, groups api.Params) error {
		p := api.SDK.AffinityGroup.NewUpdateVMAffinityGroupParams(u.vm.Id)
		_, err := u.job(ctx, api.Build(api.SDK.AffinityGroup.UpdateVMAffinityGroup, p).With(groups))
		return err
	}
	wanted, err := affinityGroups.expand(ctx, u.c, u.wanted, ownerOf(u.vm))
	if err != nil {
		return err
	}
	// The new groups may be what keeps the instance from starting.
	u.undo = append(u.undo, func(ctx context.Context) error {
		var ids []string
		for _, g := range affinityGroups.of(u.vm) {
			ids = append(ids, g.ID)
		}
		return join(ctx, api.Params{affinityGroups.param: strings.Join(ids, ",")})
	})
	return join(ctx, wanted)
}

func (u *update) writeSecurityGroups(ctx context.Context) error {
	if !u.has(securityGroups.ids, securityGroups.names) {
		return nil
	}
	wanted, err := securityGroups.expand(ctx, u.c, u.wanted, ownerOf(u.vm))
	if err != nil {
		return err
	}
	if err := u.send(ctx, wanted); err != nil {
		return err
	}
	now, err := u.current(ctx)
	if err == nil && !areExactly(securityGroups.written(u.wanted), securityGroups.of(now)) {
		return fmt.Errorf("the server ignored the security groups, because no network of instance %q supports them. "+
			"Remove %s and %s",
			u.vm.Name, securityGroups.ids, securityGroups.names)
	}
	return err
}
