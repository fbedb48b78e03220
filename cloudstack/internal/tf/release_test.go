package tf_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccAHiddenReleaseIsToldByTheCapabilities(t *testing.T) {
	for _, release := range []api.Release{"4.21", "4.22", "4.23"} {
		t.Run(string(release), func(t *testing.T) {
			cloud := acctest.Simulated(t, simulator.Options{Version: string(release) + ".0.0"})
			cloud.Do("updateConfiguration",
				api.Params{"name": "expose.cloudstack.version.api.list.capabilities", "value": "false"})
			told, err := cloud.Client.Release(t.Context())
			require.NoError(t, err)
			assert.Equal(t, release, told)
		})
	}
}
