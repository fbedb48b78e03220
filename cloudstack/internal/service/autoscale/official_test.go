package autoscale_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// No sample of the official provider's state has these types, so this cuts our own down to the official attributes.
func TestAccStateWithOnlyOfficialAttributes(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}), "").edit("# group", "interval = 3600")
	s.Must("apply", "-auto-approve")
	var official struct {
		Resources map[string]struct{ Attributes map[string]json.RawMessage }
	}
	require.NoError(t, json.Unmarshal([]byte(acctest.ReadFile(t, "../../../testdata/official/schema-main.json")),
		&official))
	var state map[string]any
	require.NoError(t, json.Unmarshal([]byte(s.StateText()), &state))
	for _, item := range state["resources"].([]any) {
		resource := item.(map[string]any)
		stored := resource["instances"].([]any)[0].(map[string]any)["attributes"].(map[string]any)
		for name := range stored {
			if resource["mode"] == "managed" && official.Resources[resource["type"].(string)].Attributes[name] == nil {
				delete(stored, name)
			}
		}
	}
	content, err := json.Marshal(state)
	require.NoError(t, err)
	s.WriteFile("terraform.tfstate", string(content))
	s.OpensUnchanged()
}
