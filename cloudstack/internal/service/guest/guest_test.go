package guest_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type attributes = acctest.Attributes

func newPublicKey(t *testing.T) (text, fingerprint string) {
	t.Helper()
	public, _, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	key, err := ssh.NewPublicKey(public)
	require.NoError(t, err)
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))), ssh.FingerprintLegacyMD5(key)
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// keysAndGroups takes a name, a public key, user data and a type of group.
const keysAndGroups = `
resource "cloudstack_ssh_keypair" "generated" {
  name = "%[1]s-generated"
}
resource "cloudstack_ssh_keypair" "registered" {
  name       = %[1]q
  public_key = %[2]q
}
resource "cloudstack_user_data" "u" {
  name     = %[1]q
  userdata = %[3]q
  params   = ["role", "index"]
}
resource "cloudstack_affinity_group" "g" {
  name = %[1]q
  type = %[4]q
}
`

const keyAndDataSources = `
data "cloudstack_ssh_keypair" "k" {
  fingerprint = cloudstack_ssh_keypair.registered.fingerprint
}
data "cloudstack_user_data" "u" {
  filter {
    name  = "name"
    value = cloudstack_user_data.u.name
  }
}
`

func TestAccKeysAndGroups(t *testing.T) { checkKeysAndGroups(t, acctest.New(t), acctest.Row{}) }

func TestAccKeysAndGroupsInProject(t *testing.T) {
	tenant, project := acctest.New(t).Tenant()
	checkKeysAndGroups(t, tenant, project)
}

func checkKeysAndGroups(t *testing.T, cloud *acctest.Cloud, project acctest.Row) {
	t.Helper()
	name := acctest.Name()
	named := tf.InProject(project.ID()).With(api.Params{"name": name})
	key, fingerprint := newPublicKey(t)
	script := "#cloud-config\nruncmd:\n\t- echo é " + name + "\n"
	w := cloud.Workdir(keysAndGroups+keyAndDataSources, name, key+" dev@laptop\r\n", script, "Host Anti-Affinity")
	w.Env = append(w.Env, "CLOUDSTACK_PROJECT="+project.Text("name"))
	assert.NotContains(t, w.Apply(), "PRIVATE KEY")

	private, err := ssh.ParsePrivateKey([]byte(w.State()["cloudstack_ssh_keypair.generated"]["private_key"]))
	require.NoError(t, err)
	w.Check("cloudstack_ssh_keypair.generated", attributes{"id": name + "-generated", "fingerprint": ssh.FingerprintLegacyMD5(private.PublicKey())})
	registered := cloud.One("listSSHKeyPairs", "sshkeypair", named)
	cloud.Check(registered, attributes{"fingerprint": fingerprint, "projectid": project.ID()})
	cloud.Check(cloud.One("listUserData", "userdata", named), attributes{"userdata": encoded(script), "params": "index,role"})
	cloud.Check(cloud.One("listAffinityGroups", "affinitygroup", named), attributes{"type": "host anti-affinity", "description": name})
	w.Check("data.cloudstack_ssh_keypair.k", attributes{"name": name, "id": registered.ID()})
	w.Check("data.cloudstack_user_data.u", attributes{
		"userdata_id": w.ID("cloudstack_user_data.u"), "userdata": script, "params": "index,role", "project": project.Text("name"),
	})
	w.CheckImport(map[string]string{
		"cloudstack_ssh_keypair.generated": name + "-generated", "cloudstack_ssh_keypair.registered": registered.ID(),
		"cloudstack_user_data.u": project.Text("name") + "/" + name, "cloudstack_affinity_group.g": name,
	})

	t.Log("other spellings of the same values, with no project on the provider any more")
	w.Env = append(w.Env, "CLOUDSTACK_PROJECT=")
	w.Write(keysAndGroups, name, key, encoded(script), "host anti-affinity").NoChanges()
	w.Env = w.Env[:len(w.Env)-1]

	t.Log("a key is swapped and the rest deleted behind Terraform's back")
	other, _ := newPublicKey(t)
	cloud.Do("deleteSSHKeyPair", named)
	cloud.Do("registerSSHKeyPair", named.With(api.Params{"publickey": other}))
	cloud.Do("deleteSSHKeyPair", named.With(api.Params{"name": name + "-generated"}))
	cloud.Do("deleteUserData", api.Params{"id": w.ID("cloudstack_user_data.u")})
	cloud.Do("deleteAffinityGroup", api.Params{"id": w.ID("cloudstack_affinity_group.g")})
	assert.Contains(t, w.Apply(), "4 added, 0 changed, 1 destroyed")
	cloud.Check(cloud.One("listSSHKeyPairs", "sshkeypair", named), attributes{"fingerprint": fingerprint})

	w.Destroy()
	for command, key := range map[string]string{"listSSHKeyPairs": "sshkeypair", "listUserData": "userdata", "listAffinityGroups": "affinitygroup"} {
		assert.Empty(t, cloud.List(command, key, tf.InProject(project.ID()).With(api.Params{"keyword": name})), command)
	}
}

func TestAccUserDataForAnotherAccount(t *testing.T) {
	cloud := acctest.New(t)
	domain := cloud.Domain()
	user, account := cloud.Account(domain, acctest.PlainUser)
	w := cloud.Workdir(`
resource "cloudstack_user_data" "u" {
  name      = "boot"
  userdata  = base64gzip("#!/bin/sh")
  account   = %q
  domain_id = %q
}`, account.Text("name"), domain.ID())
	w.Apply()
	user.Check(user.One("listUserData", "userdata", nil), attributes{"id": w.ID("cloudstack_user_data.u"), "userdata": w.State()["cloudstack_user_data.u"]["userdata"]})
	w.Destroy()
	assert.Empty(t, user.List("listUserData", "userdata", nil))
}

func TestAccLostReplies(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{PageSize: 2})
	for _, command := range []string{"createSSHKeyPair", "registerSSHKeyPair", "registerUserData", "createAffinityGroup"} {
		cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: command})
	}
	key, _ := newPublicKey(t)
	w := cloud.Workdir(fmt.Sprintf(keysAndGroups, "x", key, "#!/bin/sh", "host affinity"))
	assert.Contains(t, w.ApplyFails(), "the reply with its private key was lost")
	assert.Contains(t, w.Apply(), "1 added, 0 changed, 1 destroyed")
	assert.Contains(t, w.State()["cloudstack_ssh_keypair.generated"]["private_key"], "PRIVATE KEY")

	t.Log("each object exists once, and is gone before Terraform deletes it")
	cloud.Do("deleteSSHKeyPair", api.Params{"name": "x"})
	cloud.Do("deleteUserData", api.Params{"id": cloud.One("listUserData", "userdata", nil).ID()})
	cloud.Do("deleteAffinityGroup", api.Params{"id": cloud.One("listAffinityGroups", "affinitygroup", nil).ID()})
	w.Destroy("-refresh=false")
}

func TestAccRefusals(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(fmt.Sprintf(keysAndGroups, "x", "id_rsa.pub", " ", "apart"))
	output := w.Fails("validate")
	for _, problem := range []string{"public_key is not an OpenSSH public key", "userdata must not be empty", "type must be one of"} {
		assert.Contains(t, output, problem)
	}
	const userData = "resource \"cloudstack_user_data\" %q {\nname = \"x\"\nuserdata = \"#!\"\n%s\n}\n"
	output = w.Write(userData+userData+userData, "a", `account = "admin"`, "b", `params = [for i in range(100) : "p${i}"]`,
		"c", "account = \"admin\"\nproject_id = \""+cloud.Zone().ID()+"\"").ApplyFails()
	for _, problem := range []string{"Set domain_id", "params, joined by commas, has 389 characters", "both name an owner"} {
		assert.Contains(t, output, problem)
	}
	assert.Empty(t, cloud.Writes())
}
