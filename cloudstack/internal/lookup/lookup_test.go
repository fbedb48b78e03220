package lookup_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccFinder(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	ids := map[string]string{}
	for _, name := range []string{"web", "WEB", "café", " padded "} {
		ids[name] = cloud.Make("createServiceOffering", "serviceoffering", api.Params{"name": name}).ID()
	}
	find := func(text string) (string, error) {
		return lookup.ID(t.Context(), cloud.Client, kinds.ServiceOffering, text, nil)
	}

	//nolint:gocritic // The space is the test.
	for text, name := range map[string]string{"web": "web", "WEB": "WEB", " Café": "café", "padded": " padded ",
		strings.ToUpper(ids["web"]): "web"} {
		id, err := find(text)
		require.NoError(t, err, text)
		assert.Equal(t, ids[name], id, text)
	}
	_, err := find("Web")
	require.ErrorIs(t, err, lookup.ErrAmbiguous)
	assert.Regexp(t, "Use one of these IDs: "+ids["web"]+` \(created .*\), `+ids["WEB"], err.Error())
	// The server's own comparison ignores accents.
	_, err = find("cafe")
	require.ErrorContains(t, err, `The nearest are "café"`)

	cloud.Sim.ResetRequests()
	_, err = find("web")
	require.NoError(t, err)
	assert.Empty(t, cloud.Sim.Requests(), "a name is resolved once")
}
