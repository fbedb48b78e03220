package cloudstack_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack"
)

func TestProviderIsValid(t *testing.T) {
	require.NoError(t, cloudstack.Provider().InternalValidate())
}

// synchronous are the resources that never wait for a job, and so have no timeouts block.
var synchronous = []string{
	"cloudstack_disk_offering", "cloudstack_gpu_card", "cloudstack_gpu_device", "cloudstack_gpu_discovery", "cloudstack_limits",
	"cloudstack_service_offering", "cloudstack_service_offering_constrained", "cloudstack_service_offering_fixed",
	"cloudstack_service_offering_unconstrained", "cloudstack_user", "cloudstack_vgpu_profile",
}

func TestEveryTypeIsComplete(t *testing.T) {
	provider := cloudstack.Provider()
	assertDescribed(t, "provider", provider.Schema)
	for name, resource := range provider.ResourcesMap {
		assertDocumented(t, name, resource, "resources", "r", "resource.tf", "import.sh")
		assert.NotNil(t, resource.Importer, "%s has no importer", name)
		if resource.Timeouts == nil {
			assert.Contains(t, synchronous, name, "a resource that waits for jobs needs timeouts")
		}
	}
	for name, source := range provider.DataSourcesMap {
		assertDocumented(t, name, source, "data-sources", "d", "data-source.tf")
	}
}

func assertDocumented(t *testing.T, name string, resource *schema.Resource, exampleDir, docsDir string, files ...string) {
	t.Helper()
	assert.NotEmpty(t, resource.Description, "%s has no description", name)
	assertDescribed(t, name, resource.Schema)
	for _, file := range files {
		assert.FileExists(t, filepath.Join(examples, exampleDir, name, file))
	}
	assert.FileExists(t, filepath.Join("../website/docs", docsDir, strings.TrimPrefix(name, "cloudstack_")+".md"), "run make docs")
}

func assertDescribed(t *testing.T, path string, attributes map[string]*schema.Schema) {
	t.Helper()
	for name, attribute := range attributes {
		assert.NotEmpty(t, attribute.Description, "%s.%s has no description", path, name)
		if block, ok := attribute.Elem.(*schema.Resource); ok {
			assertDescribed(t, path+"."+name, block.Schema)
		}
	}
}
