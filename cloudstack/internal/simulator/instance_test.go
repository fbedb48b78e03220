package simulator

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Transcripts are recorded as the root admin. This is what the same server told a plain user.
func TestInstancesAsPlainUser(t *testing.T) {
	user := newTestClient(t, Options{}).as("u", "User", "")
	deploy := []string{
		"zoneid=" + user.column("id", "listZones")[0], "templateid=" + user.column("id", "listTemplates", "templatefilter=featured")[0],
		"serviceofferingid=" + user.column("id", "listServiceOfferings", "name=Small Instance")[0], "startvm=false",
	}
	user.call("createSSHKeyPair", "name=key")
	user.refused(431, "Not all specified keypairs exist", "deployVirtualMachine", append(deploy, "keypairs=key,KEY")...)
	user.refused(530, "Internal error executing command", "deployVirtualMachine", append(deploy, "ipaddress=198.51.100.5")...)

	assert.NotContains(t, user.one("deployVirtualMachine", deploy...), "displayvm")
	assert.NotContains(t, user.rows("listVolumes")[0], "storagetype")
}
