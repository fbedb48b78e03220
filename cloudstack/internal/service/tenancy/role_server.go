package tenancy

import (
	"context"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
)

var rolePermissions = api.ListerOf[roleRule](kinds.RolePermission)

// roleOnServer reads and writes the rules of one role.
type roleOnServer struct {
	client *api.Client
	id     string
}

// list returns the rules in the order in which they apply, or a not-found error for a role that is gone.
func (r roleOnServer) list(ctx context.Context) (roleRules, error) {
	rows, err := rolePermissions.ListBy(ctx, r.client, nil, "roleid", r.id)
	if err == nil && len(rows) == 0 { // A deleted role has an empty list too.
		_, err = roleRows.Get(ctx, r.client, r.id)
	}
	list := make(roleRules, len(rows))
	for i, row := range rows {
		list[i] = *row
		list[i].Permission = strings.ToLower(row.Permission)
	}
	return list, err
}

func (r roleOnServer) create(ctx context.Context, rule roleRule) (string, error) {
	p := api.SDK.Role.NewCreateRolePermissionParams(rule.Permission, r.id, rule.Pattern)
	if rule.Description != "" {
		p.SetDescription(rule.Description)
	}
	request := api.Build(api.SDK.Role.CreateRolePermission, p).Repeatable()
	created, err := api.Call[roleRule](ctx, r.client, request, rolePermissions.Key)
	if err == nil {
		return created.ID, nil
	}
	// The server refuses a second rule with one pattern, so this is the answer to a request that was sent twice.
	if api.Refused(err, 0, "already exists") {
		list, _ := r.list(ctx)
		if at := list.index(rule.Pattern); at >= 0 && list[at].Permission == rule.Permission {
			return list[at].ID, nil
		}
	}
	return "", err
}

func (r roleOnServer) setPermission(ctx context.Context, id, permission string) error {
	p := api.SDK.Role.NewUpdateRolePermissionParams(r.id)
	p.SetRuleid(id)
	p.SetPermission(permission)
	return r.client.Exec(ctx, api.Build(api.SDK.Role.UpdateRolePermission, p).Repeatable())
}

func (r roleOnServer) reorder(ctx context.Context, ids []string) error {
	p := api.SDK.Role.NewUpdateRolePermissionParams(r.id)
	p.SetRuleorder(ids)
	return r.client.Exec(ctx, api.Build(api.SDK.Role.UpdateRolePermission, p).Repeatable())
}

func (r roleOnServer) delete(ctx context.Context, id string) error {
	request := api.Build(api.SDK.Role.DeleteRolePermission, api.SDK.Role.NewDeleteRolePermissionParams(id))
	if err := r.client.Exec(ctx, request.Repeatable()); !api.IsNotFound(err, id) {
		return err
	}
	return nil
}
