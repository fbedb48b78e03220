package tenancy_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const keysConfig = `
resource "cloudstack_user_keys" "k" {
  user_id = %q
  %s
}`

func works(cloud *acctest.Cloud) bool {
	_, err := api.ListerOf[acctest.Row](kinds.Zone).List(context.Background(), cloud.Client, nil)
	return err == nil
}

func managedKeys(cloud *acctest.Cloud, w *acctest.Workdir) *acctest.Cloud {
	keys := w.State()["cloudstack_user_keys.k"]
	return cloud.As(keys["api_key"], keys["secret_key"])
}

func TestAccKeysAreAddedBesideOthers(t *testing.T) {
	cloud := acctest.New(t)
	_, err := api.ListerOf[acctest.Row](kinds.APIKeyPair).List(t.Context(), cloud.Client, nil)
	if api.IsUnknownCommand(err) {
		t.Skip("a user has only one pair on this server")
	}
	older, _ := cloud.Account(cloud.Domain(), acctest.PlainUser)
	userID := older.One("listUsers", "user", nil).ID()
	w := cloud.Workdir(keysConfig, userID, "name = \"ci\"\ndescription = \"For the pipeline\"")
	w.Env = append(w.Env, "TF_LOG=WARN")
	output := w.Apply()
	ours, id := managedKeys(cloud, w), w.ID("cloudstack_user_keys.k")
	assert.NotContains(t, output, ours.SecretKey)
	assert.True(t, works(ours) && works(older))
	cloud.Check(cloud.One("listUserKeys", "userapikey", api.Params{"keypairid": id}),
		attributes{"name": "ci", "description": "For the pipeline"})
	w.CheckImport(map[string]string{"cloudstack_user_keys.k": id})
	assert.Contains(t, cloud.Workdir(keysConfig, userID, "").Fails("import", "cloudstack_user_keys.k", userID),
		`several pairs`)

	assert.Contains(t, w.Write(keysConfig, userID, `description = "new"`).NoChanges(), "keeps its description")

	cloud.Do("deleteUserKeys", api.Params{"keypairid": id})
	w.Apply()
	ours = managedKeys(cloud, w)
	assert.True(t, works(ours))
	w.Destroy()
	assert.False(t, works(ours))
	assert.True(t, works(older))
}

func TestAccKeysWhereAUserHasOnePair(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{Version: "4.20.1.0"})
	domain := cloud.Domain()
	older, _ := cloud.Account(domain, acctest.PlainUser)
	userID := older.One("listUsers", "user", nil).ID()
	w := cloud.Workdir(keysConfig+`
resource "cloudstack_limits" "gpu" {
  type      = "gpu"
  domain_id = %q
  max       = 1
}`, userID, `name = "ci"`, domain.ID())
	output := w.Fails("plan")
	assert.Contains(t, output, "the type gpu needs CloudStack 4.21")
	assert.Contains(t, output, "name needs CloudStack 4.23")
	assert.Contains(t, w.Write(keysConfig, userID, "").ApplyFails(), "import this resource with the ID "+userID)
	require.True(t, works(older))
	w.Write(keysConfig, userID, "").CheckImport(map[string]string{"cloudstack_user_keys.k": userID})

	cloud.Sim.ResetRequests()
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "registerUserKeys"})
	w.Write(keysConfig, userID, "replace_existing = true").Apply()
	assert.Equal(t, []string{"registerUserKeys"}, cloud.Writes())
	first := managedKeys(cloud, w)
	assert.True(t, works(first))
	assert.False(t, works(older))

	// Rotating revokes first, and what is left then is no obstacle.
	w.Write(keysConfig, userID, "").Must("apply", "-auto-approve", "-replace=cloudstack_user_keys.k")
	assert.False(t, works(first))
	assert.True(t, works(managedKeys(cloud, w)))

	elsewhere := cloud.Make("registerUserKeys", "userkeys", api.Params{"id": userID})
	w.Destroy("-refresh=false")
	assert.True(t, works(cloud.As(elsewhere.Text("apikey"), elsewhere.Text("secretkey"))),
		"a pair made elsewhere is not revoked")
}
