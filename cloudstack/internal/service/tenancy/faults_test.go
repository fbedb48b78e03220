package tenancy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccLostRepliesAndSmallPages(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{PageSize: 2})
	for _, command := range []string{
		"createDomain", "createAccount", "createUser", "registerUserKeys", "createProject", "addAccountToProject",
		"addUserToProject", "updateResourceLimit", "deleteUserKeys", "deleteProject", "deleteAccount", "deleteDomain",
	} {
		cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: command})
	}
	w := cloud.Workdir(wholeTenant("lossy"))
	w.Apply()
	assert.Equal(t, []string{
		"addAccountToProject", "addUserToProject", "createAccount", "createAccount", "createAccount", "createDomain",
		"createProject",
		"createUser", "registerUserKeys", "updateResourceLimit", "updateResourceLimit", "updateResourceLimit",
		"updateResourceLimit", // Setting a limit twice does no harm, so the lost one is sent again.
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
	w.Env = append(w.Env, "TF_LOG=WARN")
	// apply returns the passwords that reach the server.
	apply := func(arguments string) (sent []string) {
		cloud.Sim.ResetRequests()
		output := w.Write("resource \"cloudstack_account\" \"a\" {\n%s%s\n}", person("a"), arguments).Must("apply",
			"-auto-approve")
		assert.NotContains(t, output, "-secret")
		for _, request := range cloud.Sim.Requests() {
			sent = append(sent, request.Params["password"]...)
		}
		return sent
	}
	assert.Equal(t, []string{"1-secret"}, apply(`password = "1-secret"`))
	assert.Equal(t, []string{"2-secret"}, apply(`password = "2-secret"`))
	assert.Equal(t, []string{"3-secret"}, apply(`password_wo = "3-secret"`))
	assert.NotContains(t, w.StateText(), "-secret")
	assert.Empty(t, apply("password_wo = \"4-secret\"\ntimezone = \"UTC\""))
	assert.Equal(t, []string{"4-secret"}, apply("password_wo = \"4-secret\"\npassword_wo_version = 1"))
}

// The server cannot tell whether a password is the user's, so the plan shows an update that sets the configured one.
func TestAccPasswordAfterAnImport(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	ids, config := map[string]string{}, ""
	for name, password := range map[string]string{"plain": `password = "new-secret"`,
		"write_only": `password_wo = "unsent"`, "none": ""} {
		ids[name] = cloud.Make("createAccount", "account", api.Params{
			"username": name, "password": "old", "email": name + "@example.com", "firstname": "Zoë",
			"lastname": "O'Test & Co", "accounttype": "0",
		}).ID()
		config += fmt.Sprintf("import {\nto = cloudstack_account.%s\nid = %q\n}\nresource \"cloudstack_account\" "+
			"%[1]q {\n%[3]s%s\n}\n",
			name, ids[name], person(name), password)
	}
	w := cloud.Workdir("").Write(config)
	cloud.Sim.ResetRequests()
	assert.Contains(t, w.Apply(), "3 imported, 0 added, 1 changed")
	var sent []string
	for _, request := range cloud.Sim.Requests() {
		sent = append(sent, request.Params["password"]...)
	}
	assert.Equal(t, []string{"new-secret"}, sent)

	// Without a password the lost user cannot be made again, which must not stand in the way of a destroy.
	cloud.Do("deleteUser", api.Params{"id": w.State()["cloudstack_account.none"]["user_id"]})
	assert.Contains(t, w.ApplyFails(), "Error: a new user needs a password")
	w.Destroy()
}

func TestAccSlowAccountIsFoundAndATakenNameGivesTheImportCommand(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.Stall, Command: "createAccount"})
	config := fmt.Sprintf(`
resource "cloudstack_domain" "d" { name = "d" }
resource "cloudstack_project" "p" { name = "p" }
resource "cloudstack_account" "a" {
  password = "secret"
  %s
}`, person("a"))
	w := cloud.Workdir("").Write(config)
	w.Env = append(w.Env, "CLOUDSTACK_REQUEST_TIMEOUT=3")
	w.Must("apply", "-auto-approve")

	output := cloud.Workdir("").Write(config).ApplyFails()
	for address, object := range w.State() {
		resourceType, _, _ := strings.Cut(address, ".")
		assert.Contains(t, output, "terraform import "+resourceType+".NAME "+object["id"])
	}
}
