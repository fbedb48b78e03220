package simulator

var tenancyFamily = family{
	commands: []command{
		syncCommand("createDomain", domainAdmin, createDomain),
		syncCommand("updateDomain", rootAdmin, updateDomain),
		jobCommand("deleteDomain", domainAdmin, deleteDomain).javaClass("admin.domain.DeleteDomainCmd"),
		syncCommand("listDomains", domainAdmin, listDomains),
		syncCommand("listRoles", domainAdmin, listRoles),

		syncCommand("createAccount", domainAdmin, createAccount),
		syncCommand("updateAccount", domainAdmin, updateAccount),
		jobCommand("deleteAccount", domainAdmin, deleteAccount).javaClass("admin.account.DeleteAccountCmd"),
		syncCommand("listAccounts", anyone, listAccounts),

		syncCommand("createUser", domainAdmin, createUser),
		syncCommand("updateUser", anyone, updateUser),
		syncCommand("moveUser", domainAdmin, moveUser),
		syncCommand("deleteUser", domainAdmin, deleteUser),
		syncCommand("listUsers", anyone, listUsers),

		// Of two commands with one name, the later one wins on the releases that have it.
		syncCommand("registerUserKeys", anyone, replaceUserKeys),
		jobCommand("registerUserKeys", anyone, addUserKeys).javaClass("admin.user.RegisterUserKeysCmd").addedIn("4.23"),
		syncCommand("getUserKeys", anyone, getUserKeys),
		syncCommand("listUserKeys", anyone, listUserKeys).addedIn("4.23"),
		jobCommand("deleteUserKeys", anyone, deleteUserKeys).javaClass("admin.user.DeleteUserKeysCmd").addedIn("4.23"),

		asyncCommand("createProject", anyone, createProject).javaClass("user.project.CreateProjectCmd"),
		asyncCommand("updateProject", anyone, updateProject).javaClass("user.project.UpdateProjectCmd"),
		asyncCommand("deleteProject", anyone, deleteProject).javaClass("user.project.DeleteProjectCmd"),
		syncCommand("listProjects", anyone, listProjects),

		jobCommand("addAccountToProject", anyone, addAccountToProject).javaClass("user.account.AddAccountToProjectCmd"),
		jobCommand("addUserToProject", anyone, addUserToProject).javaClass("user.account.AddUserToProjectCmd"),
		jobCommand("deleteAccountFromProject", anyone, deleteAccountFromProject).
			javaClass("user.account.DeleteAccountFromProjectCmd"),
		asyncCommand("deleteUserFromProject", anyone, deleteUserFromProject).
			javaClass("user.account.DeleteUserFromProjectCmd"),
		syncCommand("listProjectAccounts", anyone, listProjectAccounts),

		syncCommand("updateResourceLimit", domainAdmin, updateResourceLimit),
		syncCommand("listResourceLimits", anyone, listResourceLimits),
	},
	settings: []setting{{name: hostLimitTags, showsEmpty: true}, {name: storageLimitTags, showsEmpty: true}},
	taggable: []tagKind{taggable[*project]("Project")},
	usage: func(s *Server, a *account, total *amounts) {
		total[resourceProject] += int64(len(s.projectsManagedBy(a)))
	},
}

// liveOwner refuses a deleted account, domain or project, whose ID still passes as a parameter.
func liveOwner(kind string, row entity) error {
	if row.Base().Removed {
		return invalid("Unable to find %s by id %d", kind, row.Base().Num)
	}
	return nil
}
