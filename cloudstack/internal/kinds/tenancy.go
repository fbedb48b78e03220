package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Tenants and their roles.
var (
	Domain = declare(api.Kind{
		Noun: "domain", Command: "listDomains", Key: "domain",
		Params:   api.Params{"listall": "true"},
		Resource: "cloudstack_domain", GoneTexts: []string{"doesn't exist"},
		Names: api.Names{Fields: []string{"name", "path"}, Param: "name"},
	})
	Account = declare(api.Kind{
		Noun: "account", Command: "listAccounts", Key: "account",
		Params:   api.Params{"listall": "true"},
		Resource: "cloudstack_account", GoneTexts: []string{"unable to find account", "doesn't exist"},
		Parent: &Domain, ParentParam: "domainid", Names: byName,
	})
	User = declare(api.Kind{
		Noun: "user", Command: "listUsers", Key: "user",
		Params:   api.Params{"listall": "true"},
		Resource: "cloudstack_user", Names: api.Names{Fields: []string{"username"}, Param: "username"},
		Parent: &Domain, ParentParam: "domainid",
	})
	Project = declare(api.Kind{
		Noun: "project", Command: "listProjects", Key: "project",
		Params:   api.Params{"listall": "true"},
		Resource: "cloudstack_project", Parent: &Domain, ParentParam: "domainid", Names: byName,
	})
	APIKeyPair = declare(api.Kind{
		Noun: "API key pair", Command: "listUserKeys", Key: "userapikey",
		Resource: "cloudstack_user_keys", NoIDFilter: true, GoneTexts: []string{"could not complete request"},
	})
	// The rows of ProjectMember and ResourceLimit have no ID.
	ProjectMember = declare(api.Kind{
		Noun: "project member", Command: "listProjectAccounts", Key: "projectaccount",
		NoIDFilter: true, GoneTexts: []string{"unable to find the project", "unable to find project"},
	})
	ResourceLimit = declare(api.Kind{
		Noun: "resource limit", Command: "listResourceLimits", Key: "resourcelimit",
		NoIDFilter: true,
		GoneTexts:  []string{"unable to find account", "unable to find project", "unable to find domain"},
	})
	Role = declare(api.Kind{
		Noun: "role", Command: "listRoles", Key: "role",
		Resource: "cloudstack_role", Names: byName, CountsDeleted: true,
	})
	RolePermission = declare(api.Kind{
		Noun: "rule of a role", Command: "listRolePermissions", Key: "rolepermission", NoIDFilter: true,
	})
)
