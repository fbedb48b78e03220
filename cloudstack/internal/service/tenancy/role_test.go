package tenancy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const (
	roleAddress, rulesAddress = "cloudstack_role.r", "cloudstack_role_permission.p"
	roleAccount               = `
resource "cloudstack_account" "a" {
  username   = %q
  password   = "a-long-password"
  email      = "role@example.com"
  first_name = "Role"
  last_name  = "Test"
  role_id    = %s
}`
)

// roleConfig is a role with rules, each given as "PERMISSION PATTERN DESCRIPTION".
func roleConfig(role, options string, rules ...string) string {
	for _, rule := range rules {
		words := append(strings.Fields(rule), "")
		options += fmt.Sprintf("\npermission {\npermission = %q\nrule = %q\ndescription = %q\n}",
			words[0], words[1], words[2])
	}
	return fmt.Sprintf("resource \"cloudstack_role\" \"r\" {\n%s\n}\n"+
		"resource \"cloudstack_role_permission\" \"p\" {\nrole_id = cloudstack_role.r.id\n%s\n}\n", role, options)
}

func rulesOf(cloud *acctest.Cloud, roleID string) (rules, ids []string) {
	for _, row := range cloud.List("listRolePermissions", "rolepermission", api.Params{"roleid": roleID}) {
		rules = append(rules,
			strings.TrimSpace(row.Text("permission")+" "+row.Text("rule")+" "+row.Text("description")))
		ids = append(ids, row.ID())
	}
	return rules, ids
}

func TestAccDenyInACopyOfABuiltInRole(t *testing.T) {
	cloud, name := acctest.New(t), acctest.Name()
	original, _ := rulesOf(cloud, cloud.One("listRoles", "role", api.Params{"name": "User"}).ID())
	role := fmt.Sprintf("name = %q\nrole_id = \"4\"", name)
	account := fmt.Sprintf(roleAccount, name, rulesAddress+".role_id")
	w := cloud.Workdir("").Write(roleConfig(role, "", "deny listZones", "deny listSSH*") + account)
	w.Apply()
	id := w.ID(roleAddress)
	keys := cloud.Make("registerUserKeys", "userkeys", api.Params{"id": w.State()["cloudstack_account.a"]["user_id"]})
	user := cloud.As(keys.Text("apikey"), keys.Text("secretkey"))
	for command, allowed := range map[string]bool{"listZones": false, "listSSHKeyPairs": false, "listVolumes": true} {
		_, err := user.Try(command, nil)
		assert.Equal(t, allowed, err == nil, "%s: %v", command, err)
	}

	// Someone moves the rules to the end, where the copy's own rules override one of them.
	_, ids := rulesOf(cloud, id)
	cloud.Do("updateRolePermission",
		api.Params{"roleid": id, "ruleorder": strings.Join(append(ids[2:], ids[:2]...), ",")})
	assert.Equal(t, acctest.Changes{rulesAddress: "update"}, w.Plan())

	output := w.Write(roleConfig(strings.Replace(role, `"4"`, `"3"`, 1), "") + account).Fails("plan")
	assert.Contains(t, output, fmt.Sprintf("these accounts use it: %q", name))
	w.Write(roleConfig(role, "") + account).Apply()
	restored, _ := rulesOf(cloud, id)
	assert.Equal(t, original, restored)

	// The account keeps the role, and is no longer deleted before it.
	output = w.Write(roleAccount, name, `"`+id+`"`).ApplyFails()
	assert.Contains(t, output, fmt.Sprintf("was not deleted, because these accounts use it: %q", name))
	cloud.Do("updateAccount", api.Params{"id": w.ID("cloudstack_account.a"), "newname": name, "roleid": "4"})
	w.Write(roleAccount, name, `"4"`).Apply()
	w.Check("cloudstack_account.a", acctest.Attributes{"role_id": "4"})
	assert.Contains(t, w.Write(roleAccount, name, `"5"`).Fails("validate"), `data "cloudstack_role"`)
	w.Write(roleAccount, name, `"4"`)
}

func TestAccRulesKeepTheirWrittenOrder(t *testing.T) {
	cloud, name := acctest.New(t), acctest.Name()
	role := fmt.Sprintf("name = %q\ntype = \"user\"\ndescription = \"Reads\"", name)
	w := cloud.Workdir("").Write(roleConfig(role, "", "Allow list* Lists", "deny * Rest"))
	w.Apply()
	id := w.ID(roleAddress)
	_, before := rulesOf(cloud, id)

	role = fmt.Sprintf("name = %q\ntype = \"DomainAdmin\"\nis_public = false", name+"-b")
	w.Write(roleConfig(role, "", "deny listUsers", "allow list* Lists", "deny * Others")).Apply()
	rules, after := rulesOf(cloud, id)
	require.Equal(t, []string{"deny listUsers", "allow list* Lists", "deny * Others"}, rules)
	assert.Equal(t, before[0], after[1])
	cloud.Check(cloud.One("listRoles", "role", api.Params{"id": id}),
		acctest.Attributes{"name": name + "-b", "type": "DomainAdmin", "ispublic": "false", "description": "Reads"})
	w.CheckImport(map[string]string{roleAddress: name + "-b", rulesAddress: name + "-b"})

	cloud.Do("createRolePermission", api.Params{"roleid": id, "rule": "get*", "permission": "allow"})
	w.NoChanges()
	output := w.Write(roleConfig(role, "authoritative = true", "allow list* Lists", "allow listUsers")).Apply()
	assert.Contains(t, output, "the role loses these rules: *, get*")
	rules, _ = rulesOf(cloud, id)
	assert.Equal(t, []string{"allow list* Lists", "allow listUsers"}, rules)

	cloud.Do("deleteRole", api.Params{"id": id})
	assert.Equal(t, acctest.Changes{roleAddress: "create", rulesAddress: "create"}, w.Plan())
	w.Destroy("-refresh=false")
}

func TestAccReplacedAndDeletedRulesGiveNoRights(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	config := func(options string) string {
		return roleConfig("name = \"student\"\nrole_id = \"4\"", options, "deny listZones", "deny listSSH*")
	}
	w := cloud.Workdir("").Write(config(""))
	w.Must("apply", "-auto-approve")
	id := w.ID(roleAddress)
	want, _ := rulesOf(cloud, id)
	account := cloud.Make("createAccount", "account", api.Params{
		"username": "ada", "password": "a-long-password", "email": "a@example.com", "firstname": "A", "lastname": "B",
		"roleid": id,
	})

	cloud.Sim.ResetRequests()
	w.Must("taint", rulesAddress)
	w.Must("apply", "-auto-approve")
	w.Check(rulesAddress, acctest.Attributes{"replaced_rules.#": "1", "replaced_rules.0.permission": "allow"})
	w.Write(config("lifecycle { create_before_destroy = true }")).Must("taint", rulesAddress)
	assert.Contains(t, w.Must("apply", "-auto-approve"), "Before Terraform, the role had: allow listZones")
	assert.Empty(t, cloud.Writes(), "no replacement touches a rule")

	w.Write(config("")).Must("state", "rm", rulesAddress)
	w.Must("import", rulesAddress, id)
	output := w.Fails("destroy", "-auto-approve")
	assert.Contains(t, output, `these accounts have the role now: "ada"`)
	assert.Contains(t, output, "were put back")
	rules, _ := rulesOf(cloud, id)
	assert.Equal(t, want, rules)
	cloud.Do("deleteAccount", api.Params{"id": account.ID()})
}

func TestAccRenamedRulesNeedAMovedBlock(t *testing.T) {
	cloud := acctest.New(t)
	config := roleConfig(fmt.Sprintf("name = %q\ntype = \"User\"", acctest.Name()), "", "deny listZones")
	w := cloud.Workdir("").Write(config)
	w.Must("apply", "-auto-approve")
	_, before := rulesOf(cloud, w.ID(roleAddress))

	renamed := strings.Replace(config, `"p"`, `"renamed"`, 1)
	assert.Contains(t, w.Write(renamed).ApplyFails(), "Add a moved block")
	w.Write(renamed + "moved {\nfrom = " + rulesAddress + "\nto = cloudstack_role_permission.renamed\n}").Apply()
	rules, after := rulesOf(cloud, w.ID(roleAddress))
	assert.Equal(t, []string{"deny listZones"}, rules)
	assert.Equal(t, before, after, "the rule was never deleted")
}

func TestAccRulesOutliveAReplaceAndAreRestored(t *testing.T) {
	cloud := acctest.New(t)
	id := cloud.Make("createRole", "role", api.Params{"name": acctest.Name(), "type": "User"}).ID()
	cloud.Later("deleteRole", api.Params{"id": id})
	for _, pattern := range []string{"listZones", "listHosts"} {
		cloud.Do("createRolePermission", api.Params{"roleid": id, "rule": pattern, "permission": "deny"})
	}
	original, _ := rulesOf(cloud, id)
	const config = `
resource "cloudstack_role_permission" "p" {
  role_id       = %q
  authoritative = %t
  permission {
    rule       = "listHosts"
    permission = "allow"
  }
  lifecycle { create_before_destroy = true }
}`
	w := cloud.Workdir(config, id, false)
	w.Must("apply", "-auto-approve")
	assert.Contains(t, w.Fails("apply", "-auto-approve", "-replace", rulesAddress), "would lose replaced_rules")
	rules, _ := rulesOf(cloud, id)
	assert.Equal(t, []string{"allow listHosts", "deny listZones"}, rules)
	w.Destroy()
	rules, _ = rulesOf(cloud, id)
	assert.Equal(t, original, rules)

	w.Write(config, id, true).Must("apply", "-auto-approve")
	w.Must("apply", "-auto-approve", "-replace", rulesAddress)
	rules, _ = rulesOf(cloud, id)
	assert.Equal(t, []string{"allow listHosts"}, rules)
}

func TestAccAccountWithANumberedRoleImports(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	config := strings.Replace(fmt.Sprintf(roleAccount, "ops", `"3"`), "password  ", "password_wo", 1)
	w := cloud.Workdir("").Write(config)
	w.Must("apply", "-auto-approve")
	cloud.Check(cloud.One("listAccounts", "account", api.Params{"id": w.ID("cloudstack_account.a")}),
		acctest.Attributes{"rolename": "Domain Admin"})
	w.CheckImport(map[string]string{"cloudstack_account.a": "ops"})
}

func TestAccTenantsWithSharedStorageAreKept(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(roleAccount+"\nresource \"cloudstack_project\" \"p\" { name = \"team\" }", "ops", `"4"`)
	w.Must("apply", "-auto-approve")
	store := cloud.Make("addObjectStoragePool", "objectstore",
		api.Params{"name": "s", "provider": "Simulator", "url": "http://192.0.2.6/s"})
	offering := cloud.Make("createServiceOffering", "serviceoffering", api.Params{
		"name": "ha", "cpunumber": "2", "cpuspeed": "500", "memory": "1024", "offerha": "true",
	})
	for name, owner := range map[string]api.Params{
		"own":  {"account": "ops", "domainid": w.State()["cloudstack_account.a"]["domain_id"]},
		"team": {"projectid": w.ID("cloudstack_project.p")},
	} {
		named := owner.With(api.Params{"name": name})
		cloud.Do("createBucket", named.With(api.Params{"objectstorageid": store.ID(), "quota": "1"}))
		cloud.Do("registerCniConfiguration", named.With(api.Params{"cniconfig": "I2NuaQo="}))
		cloud.Do("createSharedFileSystem", named.With(api.Params{
			"zoneid": cloud.Zone().ID(), "networkid": cloud.Network(owner).ID(), "filesystem": "XFS",
			"serviceofferingid": offering.ID(),
			"diskofferingid":    cloud.Named("listDiskOfferings", "diskoffering", "Small").ID(),
		}))
	}
	output := w.Fails("destroy", "-auto-approve")
	for _, noun := range []string{"bucket", "CNI configuration", "shared file system"} {
		assert.Contains(t, output, noun+` "own"`)
		assert.Contains(t, output, noun+` "team"`)
	}
}
