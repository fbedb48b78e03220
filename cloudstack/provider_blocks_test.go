package cloudstack_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// The reader never writes, and both of its look-ups wait for the apply.
func TestAccALookUpSeesTheWriteOfAnotherProviderBlock(t *testing.T) {
	const lookUp = `
data "cloudstack_service_offering" %q {
  provider    = cloudstack.reader
  most_recent = true
  filter {
    name  = "name"
    value = "Instance$"
  }
  depends_on = [%s]
}`
	w := acctest.Simulated(t, simulator.Options{}).Workdir(`
provider "cloudstack" { alias = "reader" }
resource "terraform_data" "start" {}
resource "cloudstack_service_offering_fixed" "new" {
  name       = "New Instance"
  cpu_number = 1
  cpu_speed  = 500
  memory     = 512
  depends_on = [data.cloudstack_service_offering.before]
}`+lookUp+lookUp, "before", "terraform_data.start", "after", "cloudstack_service_offering_fixed.new")
	// A socket's path is short, so the name of the test cannot be a part of it.
	temporary, err := os.MkdirTemp("", "blocks")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(temporary) })
	w.Env = append(w.Env, "TMPDIR="+temporary)

	w.Must("apply", "-auto-approve")
	w.Check("data.cloudstack_service_offering.after", acctest.Attributes{"name": "New Instance"})
	left, err := filepath.Glob(filepath.Join(temporary, "terraform-provider-cloudstack-*"))
	require.NoError(t, err)
	assert.Empty(t, left)
}
