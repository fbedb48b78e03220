package fleet

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// quietCloud returns a simulated cloud whose hosts do not report their GPUs every minute. That report adds the devices
// of the fleet's own host, so what a test finds would depend on how long it has run.
func quietCloud(t *testing.T, options simulator.Options) *acctest.Cloud {
	t.Helper()
	options.QuietHosts = true
	return acctest.Simulated(t, options)
}

// fleetIn gives a cloud what the fleet expects to find there, and returns the fleet's directory.
func fleetIn(t *testing.T, cloud *acctest.Cloud) *acctest.Workdir {
	t.Helper()
	cloud.DualStackOffering(acctest.ExampleDualStackOffering)
	return writeFleet(t, cloud)
}

// writeFleet returns a directory with every resource type that the cloud's release has: the families' files, and a
// module with the example of each type that those lack.
func writeFleet(t *testing.T, cloud *acctest.Cloud) *acctest.Workdir {
	t.Helper()
	paths, err := filepath.Glob("testdata/fleet/*.tf")
	require.NoError(t, err)
	root, err := acctest.Root()
	require.NoError(t, err)
	release, err := cloud.Client.Release(t.Context())
	require.NoError(t, err)

	w, families := cloud.Workdir(""), ""
	w.WriteFile("terraform.tfvars", fmt.Sprintf("release = %.4s\n", release))
	for _, path := range paths {
		families += acctest.ReadFile(t, path)
		w.WriteFile("fleet_"+filepath.Base(path), acctest.ReadFile(t, path))
	}
	resources := cloudstack.Provider().ResourcesMap
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		since, recent := tf.Describe(resources[name]).Since[""]
		if strings.Contains(families, "resource "+strconv.Quote(name)) || recent && release.Before(since) {
			continue
		}
		example := acctest.ReadFile(t, root, "website", "examples", "resources", name, "resource.tf")
		w.WriteFile(filepath.Join(name, "main.tf"), example+acctest.RequiredProviders)
		w.WriteFile(name+".tf", fmt.Sprintf("module %[1]q {\n  source = \"./%[1]s\"\n}\n", name))
	}
	w.Must("get")
	return w
}
