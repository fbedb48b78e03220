package keypair_test

import (
	"crypto/ed25519"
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

// registered and bothPairs take a name and a public key.
const (
	registered = `
resource "cloudstack_ssh_keypair" "registered" {
  name       = %[1]q
  public_key = %[2]q
}`
	bothPairs = registered + `
resource "cloudstack_ssh_keypair" "generated" { name = "%[1]s-generated" }`
)

func TestAccKeyPairs(t *testing.T) { checkKeyPairs(t, acctest.New(t), acctest.Row{}) }

func TestAccKeyPairsInProject(t *testing.T) {
	tenant, project := acctest.New(t).Tenant()
	checkKeyPairs(t, tenant, project)
}

func checkKeyPairs(t *testing.T, cloud *acctest.Cloud, project acctest.Row) {
	t.Helper()
	name := acctest.Name()
	named := tf.InProject(project.ID()).With(api.Params{"name": name})
	key, fingerprint := newPublicKey(t)
	w := cloud.Workdir(bothPairs+`
data "cloudstack_ssh_keypair" "k" { fingerprint = cloudstack_ssh_keypair.registered.fingerprint }`,
		name, key+" dev@laptop\r\n")
	w.Env = append(w.Env, "CLOUDSTACK_PROJECT="+project.Text("name"), "TF_LOG=WARN")
	assert.NotContains(t, w.Apply(), "PRIVATE KEY")

	private, err := ssh.ParsePrivateKey([]byte(w.State()["cloudstack_ssh_keypair.generated"]["private_key"]))
	require.NoError(t, err)
	w.Check("cloudstack_ssh_keypair.generated",
		attributes{"id": name + "-generated", "fingerprint": ssh.FingerprintLegacyMD5(private.PublicKey())})
	pair := cloud.One("listSSHKeyPairs", "sshkeypair", named)
	cloud.Check(pair, attributes{"fingerprint": fingerprint, "projectid": project.ID()})
	w.Check("data.cloudstack_ssh_keypair.k", attributes{"name": name, "id": pair.ID()})
	w.CheckImport(map[string]string{
		"cloudstack_ssh_keypair.generated": name + "-generated", "cloudstack_ssh_keypair.registered": pair.ID(),
	})

	t.Log("another spelling of the key, with no project on the provider any more")
	w.Env = append(w.Env, "CLOUDSTACK_PROJECT=")
	w.Write(bothPairs, name, key).NoChanges()
	w.Env = w.Env[:len(w.Env)-1]

	t.Log("one key is swapped and the other deleted outside Terraform")
	other, _ := newPublicKey(t)
	cloud.Do("deleteSSHKeyPair", named)
	cloud.Do("registerSSHKeyPair", named.With(api.Params{"publickey": other}))
	cloud.Do("deleteSSHKeyPair", named.With(api.Params{"name": name + "-generated"}))
	assert.Contains(t, w.Apply(), "2 added, 0 changed, 1 destroyed")
	cloud.Check(cloud.One("listSSHKeyPairs", "sshkeypair", named), attributes{"fingerprint": fingerprint})

	w.Destroy()
	assert.Empty(t,
		cloud.List("listSSHKeyPairs", "sshkeypair", tf.InProject(project.ID()).With(api.Params{"keyword": name})))
}

func TestAccKeyInUseChangesOnlyWithItsName(t *testing.T) {
	cloud, name := acctest.New(t), acctest.Name()
	key, fingerprint := newPublicKey(t)
	other, _ := newPublicKey(t)
	w := cloud.Workdir(bothPairs, name, key)
	w.Must("apply", "-auto-approve")
	instance := cloud.Instance(cloud.Network(nil), api.Params{"keypairs": name + "," + name + "-generated"})

	w.Must("plan", "-replace=cloudstack_ssh_keypair.registered")
	output := w.Write(bothPairs, name, other).Fails("apply", "-auto-approve",
		"-replace=cloudstack_ssh_keypair.generated")
	assert.Equal(t, 2, strings.Count(output, `their plans would not show it: "`+instance.Text("name")), output)
	w.Check("cloudstack_ssh_keypair.registered", attributes{"fingerprint": fingerprint})
	assert.Contains(t, w.Write(bothPairs, name+"-2", other).Must("plan"), "The replaced key pair is in use")
}

func TestAccLostAndLateReplies(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.Stall, Command: "createSSHKeyPair"})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "deleteSSHKeyPair"})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "registerSSHKeyPair", Times: 2})
	key, _ := newPublicKey(t)
	w := cloud.Workdir(bothPairs, "x", key)
	w.Env = append(w.Env, "CLOUDSTACK_REQUEST_TIMEOUT=3")
	w.Apply()
	private, err := ssh.ParsePrivateKey([]byte(w.State()["cloudstack_ssh_keypair.generated"]["private_key"]))
	require.NoError(t, err)
	cloud.Check(cloud.One("listSSHKeyPairs", "sshkeypair", api.Params{"name": "x-generated"}),
		attributes{"fingerprint": ssh.FingerprintLegacyMD5(private.PublicKey())})

	assert.Contains(t, cloud.Workdir(registered, "x", key).ApplyFails(),
		"terraform import cloudstack_ssh_keypair.NAME "+w.State()["cloudstack_ssh_keypair.registered"]["keypair_id"])

	cloud.Do("deleteSSHKeyPair", api.Params{"name": "x"})
	w.Destroy("-refresh=false")
	assert.Contains(t, w.Write(registered, "x", "id_rsa.pub").Fails("validate"), "is not an OpenSSH public key")
}
