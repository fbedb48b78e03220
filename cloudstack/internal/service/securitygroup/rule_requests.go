package securitygroup

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var projects = api.ListerOf[cloudstack.Project](kinds.Project)

func openGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta, id string) (rulelist.Remote[rule], error) {
	group, err := groups.GetIn(ctx, m.Client, id, tf.Get[string](d, "project_id"))
	if err != nil {
		return rulelist.Remote[rule]{}, err
	}
	// The group came with its rules, which serve for a listing before the first write.
	unused := group
	return rulelist.Remote[rule]{
		Project: projectOf(group),
		List: func(ctx context.Context, _ ...string) (_ []rules.Existing[rule], err error) {
			current := unused
			if unused = nil; current == nil {
				if current, err = groups.GetIn(ctx, m.Client, id, group.Projectid); err != nil {
					return nil, err
				}
			}
			return rulesOf(current), nil
		},
		Complete: func(_ context.Context, r rule) (rule, error) {
			if r.lacksICMPCode() {
				r.ICMPCode = 0
			}
			return r, nil
		},
		Create: func(ctx context.Context, r rule) (string, error) {
			unused = nil
			return authorize(ctx, m, group, r)
		},
		Delete: func(ctx context.Context, e rules.Existing[rule]) error { return revoke(ctx, m, e) },
	}, nil
}

func rulesOf(group *cloudstack.SecurityGroup) (existing []rules.Existing[rule]) {
	for i, row := range slices.Concat(group.Ingressrule, group.Egressrule) {
		ports := rules.Ports{Start: row.Startport, End: row.Endport}
		r := rule{
			Traffic:   rulelist.NewTraffic(row.Protocol, &ports, row.Icmptype, row.Icmpcode),
			direction: ingress, peer: cmp.Or(row.Cidr, row.Securitygroupname), isGroup: row.Cidr == "",
		}
		if i >= len(group.Ingressrule) {
			r.direction = egress
		}
		existing = append(existing, rules.Existing[rule]{ID: row.Ruleid, Rule: r})
	}
	return existing
}

// authorize adds a rule. Only the job's result has the rule's ID, so an interrupt gives the job a little longer.
func authorize(ctx context.Context, m *tf.Meta, group *cloudstack.SecurityGroup, r rule) (string, error) {
	request, err := expandAuthorization(ctx, m, group, r)
	if err != nil {
		return "", err
	}
	var result *cloudstack.SecurityGroup
	err = api.FinishOrUndo(ctx, func(ctx context.Context) (err error) {
		result, err = api.Call[cloudstack.SecurityGroup](ctx, m.Client, request, groups.Key)
		return err
	}, nil)
	if err != nil {
		return "", err
	}
	for _, e := range rulesOf(result) {
		if e.Rule.String() == r.String() {
			return e.ID, nil
		}
	}
	return "", errors.New("the job succeeded, but its result does not hold the rule")
}

func expandAuthorization(
	ctx context.Context, m *tf.Meta, group *cloudstack.SecurityGroup, r rule,
) (api.Request, error) {
	params := r.PortParams().With(api.Params{"securitygroupid": group.Id, "protocol": r.Protocol})
	var err error
	if r.isGroup {
		params["usersecuritygrouplist[0].group"] = strings.TrimSpace(r.peer)
		params["usersecuritygrouplist[0].account"], err = accountOf(ctx, m, group)
	} else {
		params["cidrlist"] = r.peerKey()
	}
	if r.direction == egress {
		return api.Command("authorizeSecurityGroupEgress", params), err
	}
	return api.Command("authorizeSecurityGroupIngress", params), err
}

// accountOf returns the name of the group's account. A project has a hidden one.
func accountOf(ctx context.Context, m *tf.Meta, group *cloudstack.SecurityGroup) (string, error) {
	if group.Projectid == "" {
		return group.Account, nil
	}
	project, err := projects.Get(ctx, m.Client, group.Projectid)
	if err != nil {
		return "", err
	}
	return project.Projectaccountname, nil
}

func revoke(ctx context.Context, m *tf.Meta, e rules.Existing[rule]) error {
	command := "revokeSecurityGroupIngress"
	if e.Rule.direction == egress {
		command = "revokeSecurityGroupEgress"
	}
	if err := m.Client.Exec(ctx, api.Command(command, api.Params{"id": e.ID})); !api.IsNotFound(err, e.ID) {
		return err
	}
	return nil
}
