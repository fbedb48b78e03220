package secrets_test

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack"
	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func TestEverySecretArgumentHasAWriteOnlyForm(t *testing.T) {
	var check func(within string, arguments tf.Schema) int
	check = func(within string, arguments tf.Schema) (secrets int) {
		for name, argument := range arguments {
			if block, isBlock := argument.Elem.(*schema.Resource); isBlock {
				secrets += check(within+"."+name, block.Schema)
			} else if argument.Sensitive && !argument.WriteOnly && (argument.Optional || argument.Required) {
				secrets++
				assert.True(t, arguments[name+"_wo"] != nil && arguments[name+"_wo"].WriteOnly &&
					arguments[name+"_wo_version"] != nil, "%s.%s needs a write-only form: see tf.Secret", within, name)
			}
		}
		return secrets
	}
	for name, built := range cloudstack.Provider().ResourcesMap {
		r := tf.Describe(built)
		assert.False(t, check(name, r.Schema) > 0 && r.Resumes, "%s would save its secrets in the plan", name)
	}
}

func example(t *testing.T, typeName string) string {
	return acctest.ReadFile(t, "../../../website/examples/ephemeral-resources", typeName, "ephemeral-resource.tf")
}

// applyTraced applies through a saved plan, and returns all that the runs printed, logged and stored.
func applyTraced(t *testing.T, w *acctest.Workdir, args ...string) string {
	env := w.Env
	w.Env = append(w.Env, "TF_LOG=TRACE", "TF_LOG_PATH=trace.log")
	defer func() { w.Env = env }()
	output := w.Must(append([]string{"plan", "-out=saved"}, args...)...) + w.Must("show", "-json", "saved") +
		w.Must("apply", "saved")
	return output + acctest.ReadFile(t, w.Dir, "trace.log") + w.StateText()
}

func TestAccEphemeralKeysConfigureASecondProvider(t *testing.T) {
	cloud := acctest.New(t).NeedCLI("1.10", "1.11")
	user, account := cloud.Account(cloud.Domain(), acctest.PlainUser)
	userID := user.One("listUsers", "user", nil).ID()
	w := cloud.Workdir(example(t, "cloudstack_user_keys"))
	w.WriteFile("terraform.tfvars", `user_id = "`+userID+`"`)
	written := applyTraced(t, w)
	assert.False(t, strings.Contains(written, user.APIKey) || strings.Contains(written, user.SecretKey), "a key leaks")
	assert.Equal(t, account.Text("name"), user.One("listAffinityGroups", "affinitygroup", nil).Text("account"))

	if several, _ := cloud.Client.AtLeast(t.Context(), "4.23"); several {
		cloud.Do("registerUserKeys", api.Params{"id": userID, "name": "second"})
		assert.Regexp(t, `2 of the user's key pairs match. Set pair .*"second"`, w.Fails("plan"))
		w.Write(strings.Replace(example(t, "cloudstack_user_keys"), "var.user_id", "var.user_id\npair = \"Second\"", 1))
	}
	w.Destroy()
}

func TestAccEphemeralKubeconfig(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{}).NeedCLI("1.10", "1.11")
	// A condition takes the place of the kubernetes provider, which the tests cannot install.
	config, _, _ := strings.Cut(example(t, "cloudstack_kubernetes_cluster_config"), `provider "kubernetes"`)
	w := cloud.Workdir(strings.Replace(config, "apps.id\n", `apps.id
  lifecycle {
    postcondition {
      condition     = strcontains(self.client_key, "PRIVATE KEY") && startswith(self.endpoint, "https://")
      error_message = "The parts are wrong."
    }
  }
`, 1))
	written := applyTraced(t, w)
	require.Contains(t, written, "getKubernetesClusterConfig")
	kubeconfig := cloud.Make("getKubernetesClusterConfig", "clusterconfig",
		api.Params{"id": w.ID("cloudstack_kubernetes_cluster.apps")}).Text("configdata")
	key := regexp.MustCompile(`client-key-data: (\S+)`).FindStringSubmatch(kubeconfig)[1]
	assert.False(t, strings.Contains(written, key) || strings.Contains(written, "BEGIN RSA"), "the key leaks")
}

func TestAccWriteOnlyUserDataFollowsItsVersion(t *testing.T) {
	cloud := acctest.New(t).NeedCLI("1.11", "1.11")
	const config = `
resource "cloudstack_instance" "i" {
  name             = %q
  display_name     = %q
  service_offering = %q
  template         = %q
  network_id       = %q
  zone             = %q
  expunge          = true
  %s
}`
	name, network, w := acctest.Name(), cloud.Network(nil), cloud.Workdir("")
	apply := func(label, userData string) string {
		w.Write(config, name, name+label, acctest.SmallOffering, acctest.BuiltInTemplate, network.ID(),
			network.Text("zoneid"), userData).Apply()
		stored, err := base64.StdEncoding.DecodeString(cloud.One("listVirtualMachines", "virtualmachine",
			api.Params{"id": w.ID("cloudstack_instance.i"), "userdata": "true"}).Text("userdata"))
		require.NoError(t, err)
		assert.Empty(t, w.State()["cloudstack_instance.i"]["user_data"])
		return string(stored)
	}
	assert.Equal(t, "#one", apply("a", "user_data_wo = \"#one\"\nuser_data_wo_version = 1"))
	assert.Equal(t, "#one", apply("b", "user_data_wo = \"#two\"\nuser_data_wo_version = 1"))
	assert.Equal(t, "#two", apply("b", "user_data_wo = \"#two\"\nuser_data_wo_version = 2"))
	assert.Empty(t, apply("b", ""))
}

func TestAccGuideSendsAnEphemeralPassword(t *testing.T) {
	const password = "a-password-of-the-guide"
	cloud := acctest.Simulated(t, simulator.Options{}).NeedCLI("1.11", "1.11")
	w := cloud.Workdir(acctest.ReadFile(t, "../../../website/examples/guides/keeping-secrets-out-of-state/main.tf"))
	w.Env = append(w.Env, "TF_VAR_password="+password)
	assert.Zero(t, strings.Count(applyTraced(t, w), password), "the password leaks")
	assert.Contains(t, fmt.Sprint(cloud.Sim.Requests()), password)
}

func TestTheGuideNamesEverySecretThatAResourceStores(t *testing.T) {
	guide := acctest.ReadFile(t, "../../../website/templates/guides/keeping-secrets-out-of-state.md.tmpl")
	for typeName, built := range cloudstack.Provider().ResourcesMap {
		for name, attribute := range tf.Describe(built).Schema {
			if attribute.Sensitive && attribute.Computed {
				assert.True(t, regexp.MustCompile("`"+name+"`.*`"+typeName+"`").MatchString(guide), typeName+"."+name)
			}
		}
	}
}
