package tenancy_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccProjectOwner(t *testing.T) {
	cloud := acctest.New(t)
	domain := cloud.Domain()
	_, first := cloud.Account(domain, acctest.PlainUser)
	_, second := cloud.Account(domain, acctest.PlainUser)
	_, third := cloud.Account(domain, acctest.PlainUser)
	user := cloud.One("listUsers", "user", api.Params{"domainid": domain.ID(), "account": first.Text("name")})
	a, b, c := first.Text("name"), second.Text("name"), third.Text("name")
	const config = `
resource "cloudstack_project" "p" {
  name = "p"
  %s = %q
}
resource "cloudstack_project_member" "m" {
  project = cloudstack_project.p.id
  account = %q
  role    = %q
}`
	w := cloud.Workdir(config, "userid", user.ID(), c, "Admin")
	w.Apply()
	id := w.ID("cloudstack_project.p")
	assert.Equal(t, map[string]string{a: "Admin", c: "Admin"}, rolesIn(cloud, id))
	w.Check("cloudstack_project.p",
		attributes{"account": a, "accountid": first.ID(), "userid": user.ID(), "domain_id": domain.ID()})

	w.Write(config, "account", b, c, "Admin").Apply()
	assert.Equal(t, map[string]string{a: "Regular", b: "Admin", c: "Admin"}, rolesIn(cloud, id))
	w.Check("cloudstack_project.p", attributes{"id": id, "accountid": second.ID(), "userid": ""})

	cloud.Do("deleteAccountFromProject", api.Params{"projectid": id, "account": b})
	assert.Contains(t, w.Write(config, "account", c, c, "Regular").ApplyFails(), "is the last Admin of the project")
	w.Check("cloudstack_project_member.m", attributes{"role": "Admin"})

	w.Write(config, "accountid", second.ID(), c, "Regular").Apply()
	assert.Equal(t, map[string]string{a: "Regular", b: "Admin", c: "Regular"}, rolesIn(cloud, id))

	output := w.Write(config, "accountid", second.ID(), b, "Regular").ApplyFails()
	assert.Contains(t, output, "already a member")
	assert.Contains(t, output, id+"/account/"+second.ID())
	w.Destroy()
}

func TestAccPlainUser(t *testing.T) {
	root := acctest.New(t).NeedGPUs()
	domain := root.Domain()
	cloud, account := root.Account(domain, acctest.PlainUser)
	_, friend := root.Account(domain, acctest.PlainUser)
	root.Do("updateResourceLimit",
		api.Params{"resourcetype": "16", "max": "3", "account": account.Text("name"), "domainid": domain.ID()})
	w := cloud.Workdir(`
data "cloudstack_account" "mine" {}
data "cloudstack_user" "me" {}
data "cloudstack_limits" "mine" { type = "gpu" }
resource "cloudstack_user_keys" "second" { user_id = data.cloudstack_user.me.id }
resource "cloudstack_project" "p" {
  name   = "mine"
  domain = %q
}
resource "cloudstack_project_member" "friend" {
  project = cloudstack_project.p.name
  user    = %q
}`, domain.Text("name"), friend.Text("name"))
	w.Apply()
	id := w.ID("cloudstack_project.p")
	w.Check("data.cloudstack_account.mine",
		attributes{"id": account.ID(), "gpu_limit": "3", "gpu_used": "0", "gpu_available": "3"})
	w.Check("data.cloudstack_limits.mine", attributes{"limits.0.max": "3"})
	assert.Equal(t, map[string]string{account.Text("name"): "Admin", friend.Text("name"): "Regular"}, rolesIn(root, id))
	w.CheckImport(map[string]string{"cloudstack_project_member.friend": "mine/user/" + friend.Text("name"),
		"cloudstack_project.p": "mine"})

	root.Do("deleteUser", api.Params{"id": w.State()["cloudstack_project_member.friend"]["user_id"]})
	_, err := root.Try("deleteUserFromProject",
		api.Params{"projectid": id, "userid": w.State()["cloudstack_project_member.friend"]["user_id"]})
	require.ErrorContains(t, err, "Invalid userId provided")
	w.Must("destroy", "-auto-approve", "-target=cloudstack_project_member.friend")
	assert.NotContains(t, w.State(), "cloudstack_project_member.friend")

	root.Do("updateResourceLimit", api.Params{"resourcetype": "16", "max": "-1", "projectid": id})
	root.Do("createTags",
		api.Params{"resourceids": id, "resourcetype": "Project", "tags[0].key": "team", "tags[0].value": "vision"})
	reader := cloud.Workdir(`
provider "cloudstack" { project = "mine" }
data "cloudstack_project" "default" {}
data "cloudstack_project" "tagged" { tags = { team = "vision" } }
data "cloudstack_project" "untagged" {
  tags       = { team = "other" }
  depends_on = [terraform_data.later]
}
data "cloudstack_limits" "project" {
  project    = "mine"
  depends_on = [terraform_data.later]
}
resource "terraform_data" "later" {}`)
	output := reader.ApplyFails()
	assert.Contains(t, output, "only an admin may list those of the project")
	assert.Contains(t, output, "found no project with tags")
	reader.Check("data.cloudstack_project.default",
		attributes{"id": id, "gpu_limit": "-1", "gpu_available": "-1", "tags.team": "vision"})
	reader.Check("data.cloudstack_project.tagged", attributes{"id": id})
	reader.Write("").Destroy()

	// Someone who is removed from a project no longer finds it, although it still exists.
	_, heir := root.Account(domain, acctest.PlainUser)
	root.Do("addAccountToProject", api.Params{"projectid": id, "account": heir.Text("name"), "roletype": "Admin"})
	root.Do("deleteAccountFromProject", api.Params{"projectid": id, "account": account.Text("name")})
	w.Fails("apply", "-auto-approve", "-refresh-only")
	assert.Equal(t, id, w.ID("cloudstack_project.p"))

	root.Do("deleteProject", api.Params{"id": id})
	w.Destroy()
}

func TestAccInvitationIsNoMembership(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	_, project := cloud.Tenant()
	_, guest := cloud.Account(acctest.Row{"id": project.Text("domainid")}, acctest.PlainUser)
	// The namesake of a member's account is in another domain.
	_, foreign := cloud.Account(cloud.Domain(), acctest.PlainUser)
	cloud.Do("updateAccount", api.Params{"id": foreign.ID(), "newname": guest.Text("name")})
	cloud.Do("updateConfiguration", api.Params{"name": "project.invite.required", "value": "true"})
	w := cloud.Workdir(`
resource "cloudstack_project_member" "m" {
  for_each = toset([%q, %q])
  project  = %q
  account  = each.key
}`, guest.ID(), foreign.ID(), project.ID())
	output := w.ApplyFails()
	assert.Contains(t, output, "was invited, not added")
	assert.Contains(t, output, "is not in the project's domain")
	assert.Empty(t, w.State())
}

func TestAccProjectKeepsItsNameOnRelease418(t *testing.T) {
	const config = `resource "cloudstack_project" "p" { name = %q }`
	cloud := acctest.Simulated(t, simulator.Options{Version: "4.18.0.0"})
	w := cloud.Workdir(config, "old")
	w.Must("apply", "-auto-approve")
	assert.Contains(t, w.Write(config, "new").Fails("plan"), "changing name needs CloudStack 4.19")
	cloud.Check(cloud.Make("updateProject", "project", api.Params{"id": w.ID("cloudstack_project.p"), "name": "new"}),
		attributes{"name": "old"})
}

func TestAccNothingIsReplacedByWhatCannotBeCreated(t *testing.T) {
	cloud := acctest.New(t)
	domain := cloud.Domain()
	_, owner := cloud.Account(domain, acctest.PlainUser)
	_, guest := cloud.Account(domain, acctest.PlainUser)
	project := cloud.Make("createProject", "project",
		api.Params{"name": "p", "account": owner.Text("name"), "domainid": domain.ID()})
	const config = `
resource "cloudstack_project" "p" {
  name    = "q"
  domain  = %[1]q
  account = %[2]q
}
resource "cloudstack_project_member" "m" {
  project = %[3]q
  account = %[2]q
}
resource "cloudstack_limits" "l" {
  type      = "vpc"
  max       = 1
  account   = %[2]q
  domain_id = %[1]q
}`
	w := cloud.Workdir(config, domain.ID(), guest.Text("name"), project.ID())
	w.Must("apply", "-auto-approve")
	output := w.Write(config, domain.ID(), "nobody", project.ID()).Fails("plan", "-replace=cloudstack_project.p")
	assert.Equal(t, 3, strings.Count(output, `Error: account: found no account named "nobody"`), output)
	w.Write(config, domain.ID(), guest.Text("name"), project.ID())
}

func TestAccUserChangesTheirOwnPassword(t *testing.T) {
	root := acctest.New(t)
	cloud, account := root.Account(root.Domain(), acctest.PlainUser)
	id := cloud.One("listUsers", "user", nil).ID()
	root.Do("updateUser", api.Params{"id": id, "password": "first-secret"})
	_, err := cloud.Try("updateUser", api.Params{"id": id, "password": "second-secret"})
	require.ErrorContains(t, err, "the current password must be provided")

	const config = "resource \"cloudstack_user\" \"u\" {\npassword = %q\n%s}"
	w := root.Workdir(config, "first-secret", person(account.Text("name")))
	w.Must("import", "cloudstack_user.u", id)
	w.Must("apply", "-auto-approve")
	asRoot := w.Env
	w.Env = append(slices.Clone(asRoot), "CLOUDSTACK_API_KEY="+cloud.APIKey, "CLOUDSTACK_SECRET_KEY="+cloud.SecretKey)
	w.Write(config, "second-secret", person(account.Text("name"))).Must("apply", "-auto-approve")
	w.Env = asRoot
	cloud.Do("updateUser", api.Params{"id": id, "password": "third-secret", "currentpassword": "second-secret"})
}
