package cloudstack_test

import (
	"os"
	"path/filepath"
	"regexp"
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

func TestEveryTypeIsDocumented(t *testing.T) {
	provider := cloudstack.Provider()
	assertDescribed(t, "provider", provider.Schema)
	assertDocumented(t, provider.ResourcesMap, "resources", "r", "resource.tf", "import.sh")
	assertDocumented(t, provider.DataSourcesMap, "data-sources", "d", "data-source.tf")
	assertDocumented(t, cloudstack.EphemeralTypes(), "ephemeral-resources", "ephemeral-resources",
		"ephemeral-resource.tf")
}

// A data source often borrows the schema of a resource. See datasource.Redescribe.
func TestNoDataSourceSpeaksOfCreatingOrChanging(t *testing.T) {
	forResources := regexp.MustCompile(`If you leave|If it is left out|A new \w+ |A change |Set \S+ too|cannot change`)
	var check func(path string, attributes map[string]*schema.Schema)
	check = func(path string, attributes map[string]*schema.Schema) {
		for name, attribute := range attributes {
			assert.NotRegexp(t, forResources, attribute.Description, "data.%s.%s", path, name)
			if block, ok := attribute.Elem.(*schema.Resource); ok {
				check(path+"."+name, block.Schema)
			}
		}
	}
	for name, source := range cloudstack.Provider().DataSourcesMap {
		check(name, source.Schema)
	}
}

func assertDocumented(t *testing.T, types map[string]*schema.Resource, exampleDir, docsDir string, files ...string) {
	t.Helper()
	for name, resource := range types {
		assert.NotEmpty(t, resource.Description, "%s has no description", name)
		assertDescribed(t, name, resource.Schema)
		for _, file := range files {
			assert.FileExists(t, filepath.Join(examples, exampleDir, name, file))
		}
		page := filepath.Join("../website/docs", docsDir, strings.TrimPrefix(name, "cloudstack_")+".md")
		assert.FileExists(t, page, "run make docs")
	}
	dirs, err := os.ReadDir(filepath.Join(examples, exampleDir))
	require.NoError(t, err)
	for _, dir := range dirs {
		assert.NotNil(t, types[dir.Name()], "%s has an example, but no line in provider.go", dir.Name())
	}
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
