package tenancy_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
)

func TestAccLostRepliesAndSmallPages(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{PageSize: 2})
	for _, command := range []string{
		"createDomain", "createAccount", "createUser", "registerUserKeys", "createProject", "addAccountToProject", "addUserToProject",
		"updateResourceLimit", "deleteUserKeys", "deleteProject", "deleteAccount", "deleteDomain",
	} {
		cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: command})
	}
	w := cloud.Workdir(wholeTenant("lossy"))
	w.Apply()
	assert.Equal(t, []string{
		"addAccountToProject", "addUserToProject", "createAccount", "createAccount", "createAccount", "createDomain", "createProject",
		"createUser", "registerUserKeys", "updateResourceLimit", "updateResourceLimit", "updateResourceLimit",
	}, slices.Sorted(slices.Values(cloud.Writes())))
	w.Check(`cloudstack_limits.l["domain"]`, attributes{"previous_max": "-1", "max": "2"})
	w.Destroy()
	assert.Len(t, cloud.List("listDomains", "domain", nil), 1)
}

func TestAccFailedJobsConverge(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	for _, command := range []string{"registerUserKeys", "createProject", "updateProject", "deleteProject"} {
		cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: command})
	}
	w := cloud.Workdir(wholeTenant("failing"))
	w.ApplyFails()
	w.Check("cloudstack_project.p", attributes{"(status)": "tainted"})
	assert.Contains(t, w.ApplyFails(), "deleteProject failed")
	w.Apply()
	assert.Len(t, cloud.List("listProjects", "project", map[string]string{"listall": "true"}), 1)

	edit(t, w, `name      = "p"`, `name = "q"`).ApplyFails()
	w.Check("cloudstack_project.p", attributes{"name": "p"})
}

func TestAccPasswordIsSentOnlyWhenAsked(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir("")
	// apply returns the passwords that reach the server.
	apply := func(arguments string) (sent []string) {
		cloud.Sim.ResetRequests()
		output := w.Write("resource \"cloudstack_account\" \"a\" {\n%s%s\n}", person("a"), arguments).Must("apply", "-auto-approve")
		assert.NotContains(t, output, "-secret")
		for _, request := range cloud.Sim.Requests() {
			sent = append(sent, request.Params["password"]...)
		}
		return sent
	}
	assert.Equal(t, []string{"1-secret"}, apply(`password = "1-secret"`))
	assert.Equal(t, []string{"2-secret"}, apply(`password = "2-secret"`))
	assert.Equal(t, []string{"3-secret"}, apply(`password_wo = "3-secret"`))
	assert.NotContains(t, acctest.ReadFile(t, w.Dir, "terraform.tfstate"), "-secret")
	assert.Empty(t, apply("password_wo = \"4-secret\"\ntimezone = \"UTC\""))
	assert.Equal(t, []string{"4-secret"}, apply("password_wo = \"4-secret\"\npassword_wo_version = 1"))
}
