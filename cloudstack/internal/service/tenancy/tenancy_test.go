package tenancy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

type attributes = acctest.Attributes

// person is the arguments of a user, apart from the password.
func person(username string) string {
	return fmt.Sprintf("username = %q\nemail = \"%[1]s@example.com\"\nfirst_name = \"Zoë\"\nlast_name = \"O'Test & "+
		"Co\"\n", username)
}

// edit replaces texts in main.tf, each of which must be there.
func edit(t *testing.T, w *acctest.Workdir, oldNew ...string) *acctest.Workdir {
	t.Helper()
	config := acctest.ReadFile(t, w.Dir, "main.tf")
	for i := 0; i < len(oldNew); i += 2 {
		require.Contains(t, config, oldNew[i])
	}
	return w.Write(strings.NewReplacer(oldNew...).Replace(config))
}

func byID(id string) api.Params { return api.Params{"id": id, "listall": "true"} }

// rolesIn maps the usernames or account names of a project's members to their roles.
func rolesIn(cloud *acctest.Cloud, projectID string) map[string]string {
	roles := map[string]string{}
	for _, row := range cloud.List("listProjectAccounts", "projectaccount", api.Params{"projectid": projectID}) {
		if name := row.Text("username"); name != "" {
			roles[name] = row.Text("role")
		} else {
			roles[row.Text("account")] = row.Text("role")
		}
	}
	return roles
}

func limitOf(cloud *acctest.Cloud, number string, owner api.Params) string {
	return cloud.One("listResourceLimits", "resourcelimit", owner.With(api.Params{"resourcetype": number})).Text("max")
}

func TestAccTenantLifecycle(t *testing.T) {
	cloud := acctest.New(t)
	name, subID := acctest.Name(), uuid.NewString()
	w := cloud.Workdir(`
data "cloudstack_role" "user" { name = "User" }
resource "cloudstack_domain" "top" {
  name           = "%s"
  network_domain = "1st.example"
}
resource "cloudstack_domain" "sub" {
  name             = "sub"
  domain_id        = %q
  parent_domain_id = cloudstack_domain.top.id
}
resource "cloudstack_account" "team" {
  account        = "team-one"
  domain_id      = cloudstack_domain.top.id
  role_id        = data.cloudstack_role.user.id
  account_type   = 0
  network_domain = "team.example"
  password_wo    = "first-secret"
  %s
}
resource "cloudstack_account" "guest" {
  domain_id   = cloudstack_domain.top.id
  password_wo = "second-secret" # guest
  %s
}
resource "cloudstack_user" "bot" {
  account     = cloudstack_account.team.id # bot
  timezone    = "UTC"
  password_wo = "third-secret"
  %s
}
resource "cloudstack_user" "named" {
  account     = cloudstack_account.team.account
  domain_id   = cloudstack_domain.top.id
  password_wo = "fourth-secret"
  %s
}
resource "cloudstack_user_keys" "lead" {
  user_id          = cloudstack_account.team.user_id
  replace_existing = true
}
resource "cloudstack_project" "p" {
  name    = "tfacc-training"
  domain  = cloudstack_domain.top.name
  account = cloudstack_account.team.account
}
resource "cloudstack_project_member" "guest" {
  project = cloudstack_project.p.name
  account = cloudstack_account.guest.id
  role    = "regular"
}
resource "cloudstack_limits" "account" {
  type      = "primary_storage"
  account   = cloudstack_account.team.account
  domain_id = cloudstack_domain.top.id
  max       = 100
}
resource "cloudstack_limits" "by_id" {
  type    = "vpc"
  account = cloudstack_account.team.id
  max     = 1
}
resource "cloudstack_limits" "project" {
  type    = "instance"
  project = cloudstack_project.p.id
  max     = 3
}
resource "cloudstack_limits" "domain" {
  type      = "cpu"
  domain_id = cloudstack_domain.top.id
  max       = 16
}
data "cloudstack_domain" "sub" { path = cloudstack_domain.sub.path }
data "cloudstack_account" "team" { id = cloudstack_account.team.id }
data "cloudstack_project" "p" {
  name      = cloudstack_project.p.name
  domain_id = cloudstack_project.p.domain_id
}
data "cloudstack_user" "bot" {
  domain_id = cloudstack_user.bot.domain_id
  filter {
    name  = "username"
    value = "^bot"
  }
}
data "cloudstack_limits" "domain" {
  domain_id = cloudstack_limits.domain.domain_id
  type      = cloudstack_limits.domain.type
}`, name, subID, person("lead"), person("guest"), person("bot"), person("named"))
	w.Apply()
	top, team, project := w.ID("cloudstack_domain.top"), w.ID("cloudstack_account.team"), w.ID("cloudstack_project.p")
	keys := w.State()["cloudstack_user_keys.lead"]
	lead := cloud.As(keys["api_key"], keys["secret_key"])
	cloud.Check(lead.One("listAccounts", "account", nil),
		attributes{"id": team, "name": "team-one", "networkdomain": "team.example", "accounttype": "0"})
	cloud.Check(cloud.One("listUsers", "user", byID(w.ID("cloudstack_user.bot"))), attributes{
		"accountid": team, "firstname": "Zoë", "lastname": "O'Test & Co", "timezone": "UTC",
	})
	assert.Equal(t, map[string]string{"team-one": "Admin", "guest": "Regular"}, rolesIn(cloud, project))
	assert.Equal(t, "3", limitOf(cloud, "0", api.Params{"projectid": project}))
	assert.NotContains(t, w.StateText(), "-secret")
	w.Check("cloudstack_account.guest",
		attributes{"account": "guest", "account_type": "0", "role_id": w.ID("data.cloudstack_role.user")})
	w.Check("cloudstack_project.p",
		attributes{"displaytext": "tfacc-training", "accountid": team, "userid": "", "domain_name": name})
	w.Check("cloudstack_limits.account",
		attributes{"id": "10-account-team-one-" + top, "previous_max": "200", "configured_max": "100"})
	w.Check("data.cloudstack_domain.sub", attributes{"domain_id": subID, "name": "sub", "parent_domain_id": top})
	w.Check("data.cloudstack_account.team",
		attributes{"name": "team-one", "role_name": "User", "domain": name, "state": "enabled"})
	w.Check("data.cloudstack_project.p", attributes{"id": project, "account": "team-one", "state": "Active"})
	w.Check("data.cloudstack_user.bot",
		attributes{"id": w.ID("cloudstack_user.bot"), "account": "team-one", "email": "bot@example.com"})
	w.Check("data.cloudstack_limits.domain",
		attributes{"limits.#": "1", "limits.0.max": "16", "limits.0.resourcetypename": "cpu"})

	w.CheckImport(map[string]string{
		"cloudstack_domain.top": name, "cloudstack_domain.sub": "ROOT/" + name + "/sub",
		"cloudstack_account.team": name + "/team-one", "cloudstack_account.guest": w.ID("cloudstack_account.guest"),
		"cloudstack_user.bot": "ROOT/" + name + "/bot", "cloudstack_user_keys.lead": name + "/lead",
		"cloudstack_project.p": top + "/tfacc-training", "cloudstack_project_member.guest": project + "/account/GUEST",
		"cloudstack_limits.account": "10-account-team-one-" + top,
		"cloudstack_limits.project": "instance-project-" + project,
		"cloudstack_limits.domain":  "8-domain-" + top, "cloudstack_limits.by_id": "vpc-account-team-one-" + top,
	})

	edit(t, w,
		`"`+name+`"`, `"`+name+`-2"`, `network_domain = "1st.example"`, "", `network_domain = "team.example"`, "",
		`"team-one"`, `"team-two"`,
		`"lead"`+"\n", `"chief"`+"\n", "# guest", "\naccount_type = 2", "cloudstack_account.team.id # bot",
		"cloudstack_account.guest.id",
		`"tfacc-training"`, `"tfacc-serving"`+"\n"+`displaytext = "Model serving"`, `"regular"`, `"Admin"`,
		"max     = 3", "max = 0", "= 16", "= -1",
	)
	assert.Equal(t, acctest.Changes{
		"cloudstack_domain.top": "update", "cloudstack_account.team": "update", "cloudstack_account.guest": "update",
		"cloudstack_user.bot": "update", "cloudstack_project.p": "update",
		"cloudstack_project_member.guest": "update", "cloudstack_limits.project": "update",
		"cloudstack_limits.domain": "update",
	}, w.Plan())
	edit(t, w, "path = cloudstack_domain.sub.path", "id = cloudstack_domain.sub.id").Apply()
	cloud.Check(cloud.One("listDomains", "domain", byID(top)), attributes{"name": name + "-2", "networkdomain": ""})
	cloud.Check(lead.One("listAccounts", "account", nil), attributes{"name": "team-two", "networkdomain": ""})
	cloud.Check(lead.One("listUsers", "user", nil), attributes{"username": "chief"})
	cloud.Check(cloud.One("listUsers", "user", byID(w.ID("cloudstack_user.bot"))),
		attributes{"account": "guest", "accounttype": "2"})
	cloud.Check(cloud.One("listProjects", "project", byID(project)),
		attributes{"name": "tfacc-serving", "displaytext": "Model serving", "vmlimit": "0"})
	assert.Equal(t, map[string]string{"team-two": "Admin", "guest": "Admin"}, rolesIn(cloud, project))
	assert.Equal(t, "-1", limitOf(cloud, "8", api.Params{"domainid": top}))
	assert.Equal(t, "100", limitOf(cloud, "10", api.Params{"account": "team-two", "domainid": top}))

	cloud.Do("updateDomain", api.Params{"id": top, "networkdomain": "drift.example"})
	cloud.Do("updateUser", api.Params{"id": w.ID("cloudstack_user.bot"), "email": "drift@example.com"})
	cloud.Do("deleteUser", api.Params{"id": w.State()["cloudstack_account.guest"]["user_id"]})
	cloud.Do("deleteUser", api.Params{"id": w.ID("cloudstack_user.named")})
	cloud.Do("deleteAccountFromProject", api.Params{"projectid": project, "account": "guest"})
	cloud.Do("updateProject", api.Params{"id": project, "displaytext": "drift"})
	cloud.Do("updateResourceLimit", api.Params{"projectid": project, "resourcetype": "0", "max": "7"})
	assert.Equal(t, acctest.Changes{
		"cloudstack_domain.top": "update", "cloudstack_user.bot": "update", "cloudstack_account.guest": "update",
		"cloudstack_user.named":           "create",
		"cloudstack_project_member.guest": "create", "cloudstack_project.p": "update",
		"cloudstack_limits.project": "update",
	}, w.Plan())
	w.Apply()
	cloud.Check(cloud.One("listUsers", "user", byID(w.State()["cloudstack_account.guest"]["user_id"])),
		attributes{"username": "guest", "account": "guest"})

	w.Destroy()
	assert.Empty(t, cloud.List("listDomains", "domain", api.Params{"name": name + "-2", "listall": "true"}))
}

func TestAccRenameToATakenName(t *testing.T) {
	cloud := acctest.New(t)
	domain := cloud.Domain()
	_, taken := cloud.Account(domain, acctest.PlainUser)
	owner := api.Params{"account": taken.Text("name"), "domainid": domain.ID()}
	renamed := cloud.Make("createProject", "project", owner.With(api.Params{"name": "former"}))
	cloud.Do("updateProject", api.Params{"id": renamed.ID(), "name": "taken"})
	const config = `
resource "cloudstack_account" "a" {
  account   = %q
  domain_id = %q
  password  = "secret"
  %s
}
resource "cloudstack_project" "p" {
  for_each  = %s
  name      = each.value
  accountid = %q
}`
	w := cloud.Workdir(config, "free", domain.ID(), person("ann"), `{ a = "free" }`, taken.ID())
	w.Must("apply", "-auto-approve")
	output := w.Write(config, taken.Text("name"), domain.ID(), person("ann"), `{ a = "Taken", b = "former" }`,
		taken.ID()).ApplyFails()
	for _, want := range []string{"The account with the proposed name", `has a project named "taken" already`,
		`was created as "former" and then renamed`} {
		assert.Contains(t, output, want)
	}
	cloud.Check(cloud.One("listAccounts", "account", byID(w.ID("cloudstack_account.a"))), attributes{"name": "free"})
	cloud.Check(cloud.One("listProjects", "project", byID(w.ID(`cloudstack_project.p["a"]`))),
		attributes{"name": "free"})
}

func TestAccEverythingDeletedElsewhere(t *testing.T) {
	cloud := acctest.New(t)
	w := cloud.Workdir(wholeTenant(acctest.Name()))
	w.Must("apply", "-auto-approve")
	everything := acctest.Changes{}
	for address := range w.State() {
		everything[address] = "create"
	}
	cloud.Do("deleteDomain", api.Params{"id": w.ID("cloudstack_domain.d"), "cleanup": "true"})
	assert.Equal(t, everything, w.Plan())
	w.Destroy("-refresh=false")
}

// wholeTenant has every type of resource.
func wholeTenant(name string) string {
	return fmt.Sprintf(`
resource "cloudstack_domain" "d" { name = %q }
resource "cloudstack_account" "a" {
  for_each  = toset(["owner", "guest", "other"])
  domain_id = cloudstack_domain.d.id
  password  = "account-secret"
  %s
}
resource "cloudstack_user" "u" {
  account  = cloudstack_account.a["guest"].id
  password = "user-secret"
  %s
}
resource "cloudstack_user_keys" "k" { user_id = cloudstack_user.u.id }
resource "cloudstack_project" "p" {
  name      = "p"
  accountid = cloudstack_account.a["owner"].id
}
resource "cloudstack_project_member" "user" {
  project = cloudstack_project.p.id
  user    = cloudstack_user.u.id
}
resource "cloudstack_project_member" "account" {
  project = cloudstack_project.p.id
  account = cloudstack_account.a["other"].account
}
resource "cloudstack_limits" "l" {
  for_each  = toset(["account", "project", "domain"])
  type      = "vpc"
  max       = 2
  account   = each.key == "account" ? cloudstack_account.a["owner"].account : null
  project   = each.key == "project" ? cloudstack_project.p.id : null
  domain_id = {
    account = cloudstack_account.a["owner"].domain_id, project = null, domain = cloudstack_domain.d.id
  }[each.key]
}`, name, person("${each.key}"), person("bot"))
}

func TestAccDomainAdmin(t *testing.T) {
	root := acctest.New(t)
	home := root.Domain()
	admin, _ := root.Account(home, acctest.DomainAdmin)
	inHome := fmt.Sprintf("domain_id = %q", home.ID())
	w := admin.Workdir(strings.ReplaceAll(wholeTenant("sub"), "domain_id = cloudstack_domain.d.id", inHome) + `
resource "cloudstack_account" "here" {
  password = "secret"
  ` + person("here") + `
}`)
	w.Apply()
	w.Check("cloudstack_domain.d", attributes{"parent_domain_id": home.ID()})
	w.Check("cloudstack_account.here", attributes{"domain_id": home.ID()})
	assert.Equal(t, map[string]string{"owner": "Admin", "bot": "Regular", "other": "Regular"},
		rolesIn(root, w.ID("cloudstack_project.p")))

	below := w.ID("cloudstack_domain.d")
	theirs := root.Make("createAccount", "account", api.Params{
		"username": "below", "password": "secret", "email": "below@example.com", "firstname": "a", "lastname": "b",
		"accounttype": "0", "domainid": below,
	})
	hidden := root.Make("createProject", "project", api.Params{"name": "hidden", "account": "below", "domainid": below})
	assert.Empty(t, admin.List("listProjects", "project", api.Params{"id": hidden.ID(), "listall": "true"}))
	assert.Empty(t, admin.List("listProjects", "project", api.Params{"domainid": below}))
	assert.Contains(t, admin.Workdir("resource \"cloudstack_project\" \"p\" {\nname = \"p\"\naccountid = %q\n}",
		theirs.ID()).ApplyFails(),
		"does not list a subdomain's projects")
	root.Do("deleteProject", api.Params{"id": hidden.ID()})
	root.Do("deleteAccount", api.Params{"id": theirs.ID()})

	// The admin of another domain sees none of it, and must not take that for a deletion.
	stranger, _ := root.Account(root.Domain(), acctest.DomainAdmin)
	own, before := w.Env, len(w.State())
	w.Env = stranger.Workdir("").Env
	for _, target := range []string{"cloudstack_account.here", "cloudstack_domain.d"} {
		assert.Contains(t, w.Fails("apply", "-auto-approve", "-refresh-only", "-target="+target), "error 531")
	}
	assert.Len(t, w.State(), before)
	w.Env = own
	w.Destroy()
	assert.Len(t, root.List("listAccounts", "account", api.Params{"domainid": home.ID(), "listall": "true"}), 1)
}

func TestAccBadInputFailsAtPlan(t *testing.T) {
	cloud := acctest.New(t)
	output := cloud.Workdir(`
resource "cloudstack_domain" "d" {
  name           = " "
  network_domain = "no_good.example"
}
resource "cloudstack_domain" "path" { name = "a/b" }
resource "cloudstack_limits" "huge" {
  type    = "primary_storage"
  project = "p"
  max     = 8589934592
}
resource "cloudstack_limits" "nobody" { type = "gpus" }
resource "cloudstack_limits" "tag" {
  type    = "network"
  project = "p"
  tag     = "a100"
  max     = -2
}
resource "cloudstack_project_member" "m" { role = "Owner" }`).Fails("validate")
	for _, want := range []string{
		"name must not be empty", "network_domain must be a DNS name", "type must be one of `instance`",
		"the limit applies to nobody",
		"tag does not work with the type network", "max must be at least -1", "role must be one of Regular, Admin",
		"name must not hold a slash", "must be at most 8589934591",
	} {
		assert.Contains(t, output, want)
	}

	output = cloud.Workdir(`
data "cloudstack_role" "user" { name = "User" }
resource "cloudstack_account" "type" {
  role_id      = data.cloudstack_role.user.id
  account_type = 2
  password     = "secret"
  %[1]s
}
resource "cloudstack_account" "password" {
  %[1]s
}
resource "cloudstack_user" "account" {
  password = "secret"
  %[1]s
}
resource "cloudstack_account" "padded" {
  account  = "team "
  password = "secret"
  %[1]s
}
resource "cloudstack_limits" "none" {
  type    = "vpc"
  project = "p"
}
resource "cloudstack_project" "long" { name = format("%%091d", 0) }
resource "cloudstack_project_member" "nobody" { project = "p" }
resource "cloudstack_project_member" "nowhere" { account = "a" }`, person("x")).Fails("plan")
	for _, want := range []string{
		`account_type is 2, but the role "User" makes the account type 0`, "a new user needs a password",
		"a new user needs an account", "set either account or user", "project is missing",
		`account starts or ends with white space, which would become part of the name. Write "team"`,
		"name has 91 characters, and CloudStack stores at most 90", "max is missing, so the limit would be 0",
	} {
		assert.Contains(t, output, want)
	}
}
