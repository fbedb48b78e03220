package fleet

import (
	"archive/zip"
	"encoding/base64"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack"
	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const secretUserData = "#cloud-config\npassword: fleet-user-data\n" //nolint:gosec // A made-up secret.

// secretArguments returns the names of the arguments that have a write-only form, by resource type.
func secretArguments() map[string][]string {
	found := map[string][]string{}
	for typeName, built := range cloudstack.Provider().ResourcesMap {
		for key := range tf.Describe(built).Schema {
			if name, writeOnly := strings.CutSuffix(key, "_wo"); writeOnly {
				found[typeName] = append(found[typeName], name)
			}
		}
	}
	return found
}

var resourceBlock = regexp.MustCompile(`(?ms)^resource "(\w+)" .*?^}`)

// rewriteSecrets applies an edit to each resource block in a directory, once for each secret argument of its type.
func rewriteSecrets(t *testing.T, w *acctest.Workdir, edit func(block, name string) string) {
	arguments := secretArguments()
	for _, pattern := range []string{"*.tf", "*/*.tf"} {
		paths, err := fs.Glob(os.DirFS(w.Dir), pattern)
		require.NoError(t, err)
		for _, path := range paths {
			config := acctest.ReadFile(t, w.Dir, path)
			w.WriteFile(path, resourceBlock.ReplaceAllStringFunc(config, func(b string) string {
				for _, name := range arguments[resourceBlock.FindStringSubmatch(b)[1]] {
					b = edit(b, name)
				}
				return b
			}))
		}
	}
}

func toStored(block, name string) string {
	block = regexp.MustCompile(`(?m)^  `+name+`_wo_version .*\n`).ReplaceAllString(block, "")
	return strings.Replace(block, "\n  "+name+"_wo ", "\n  "+name+" ", 1)
}

func toWriteOnly(block, name string) string {
	block = regexp.MustCompile(`(?m)^(  `+name+` +=) (\{.*\})$`).ReplaceAllString(block, "$1 jsonencode($2)")
	return strings.Replace(block, "\n  "+name+" ", fmt.Sprintf("\n  %[1]s_wo_version = 1\n  %[1]s_wo ", name), 1)
}

// storedSecrets returns the values of the secret arguments in a state, and a -target for each resource that has one. It
// demands a value for every such argument of the provider.
func storedSecrets(t *testing.T, state acctest.State) (values, targets []string) {
	resources := adoptables(state)
	for typeName, names := range secretArguments() {
		for _, name := range names {
			known := len(values)
			for address, r := range resources {
				for path, value := range state[address] {
					if r.typeName != typeName || path == name+".%" || strings.Split(path, ".")[0] != name {
						continue
					}
					if secret := secretIn(value); secret != "" {
						values, targets = append(values, secret), append(targets, "-target="+address)
					}
				}
			}
			assert.Greater(t, len(values), known, "set %s.%s in the fleet or in testdata/secrets.tf", typeName, name)
		}
	}
	return values, targets
}

// secretIn returns a value, or of a URL only the password, since the server reports the rest.
func secretIn(value string) string {
	address, err := url.Parse(value)
	if err != nil || address.Host == "" {
		return value
	}
	password, _ := address.User.Password()
	return password + address.Query().Get("password")
}

// holds reports whether a text has a secret in any spelling. Of several lines, the longest stands for the secret.
func holds(text, secret string) bool {
	line := slices.MaxFunc(strings.Split(secret, "\n"), func(a, b string) int { return len(a) - len(b) })
	encoded := base64.StdEncoding.EncodeToString([]byte(secret))
	return slices.ContainsFunc([]string{line, url.QueryEscape(line), encoded, url.QueryEscape(encoded)},
		func(spelling string) bool { return strings.Contains(text, spelling) })
}

// savedPlan returns all of a saved plan but its copy of the configuration, in which this test writes the secrets.
func savedPlan(t *testing.T, path string) (text string) {
	archive, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer archive.Close()
	for _, name := range []string{"tfplan", "tfstate", "tfstate-prev"} {
		content, err := fs.ReadFile(archive, name)
		require.NoError(t, err)
		text += string(content)
	}
	return text
}

func TestAccFleetKeepsWriteOnlySecretsOutOfEveryFile(t *testing.T) {
	cloud := quietCloud(t, simulator.Options{}).NeedCLI("1.11", "1.11")
	cloud.Do("updateConfiguration",
		api.Params{"name": "cloud.kubernetes.cluster.experimental.features.enabled", "value": "true"})
	w := fleetIn(t, cloud)
	w.WriteFile("secrets.tf", acctest.ReadFile(t, "testdata/secrets.tf"))
	rewriteSecrets(t, w, toStored)
	w.Must(create...)
	secrets, targets := storedSecrets(t, w.State())
	checkAbsent := func(where, text string) {
		for _, secret := range append(secrets, secretUserData) {
			assert.False(t, holds(text, secret), "%s holds %q", where, secret)
		}
	}

	rewriteSecrets(t, w, toWriteOnly)
	assert.Equal(t, []string{"update"}, slices.Compact(slices.Collect(maps.Values(w.Plan(targets...)))),
		"moving a secret to its write-only form")
	w.Apply(targets...)
	checkAbsent("the state after the move", acctest.ReadFile(t, w.Dir, stateFile))

	w.Must(append(destroy, targets...)...)
	cloud.Sim.ResetRequests()
	w.Env = append(w.Env, "TF_LOG=TRACE", "TF_LOG_PATH=trace.log")
	output := w.Must(append([]string{"plan", "-out=saved"}, targets...)...) + w.Must("apply", "saved")
	checkAbsent("the output", output)
	checkAbsent("the saved plan", savedPlan(t, filepath.Join(w.Dir, "saved")))
	checkAbsent("the state", acctest.ReadFile(t, w.Dir, stateFile))
	checkAbsent("the trace log", acctest.ReadFile(t, w.Dir, "trace.log"))
	assert.Contains(t, acctest.ReadFile(t, w.Dir, "trace.log"), "deployVirtualMachine", "the provider's own log")

	sent := fmt.Sprint(cloud.Sim.Requests())
	hash := regexp.MustCompile(`^[0-9a-f]{40}$`) // That is what the state has of user data.
	for _, secret := range append(slices.DeleteFunc(secrets, hash.MatchString), secretUserData) {
		assert.True(t, holds(sent, secret), "the server never got %q", secret)
	}
}
