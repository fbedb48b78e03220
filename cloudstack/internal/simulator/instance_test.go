package simulator

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Transcripts are recorded as the root admin. A plain user gets other answers.
func TestInstancesAsPlainUser(t *testing.T) {
	admin := newTestClient(t, Options{})
	user := admin.as("u", "User", "")
	deploy := []string{
		"zoneid=" + user.column("id", "listZones")[0],
		"templateid=" + user.column("id", "listTemplates", "templatefilter=featured")[0],
		"serviceofferingid=" + user.column("id", "listServiceOfferings", "name=Small Instance")[0], "startvm=false",
	}
	user.call("createSSHKeyPair", "name=key")
	user.refused(431, "Not all specified keypairs exist", "deployVirtualMachine", append(deploy, "keypairs=key,KEY")...)
	user.refused(530, "Internal error executing command", "deployVirtualMachine",
		append(deploy, "ipaddress=198.51.100.5")...)

	vm := user.one("deployVirtualMachine", deploy...)
	assert.NotContains(t, vm, "displayvm")
	assert.NotContains(t, user.rows("listVolumes")[0], "storagetype")
	user.refused(530, "only be specified by a Root Admin", "startVirtualMachine", "id="+vm["id"].(string),
		"clusterid="+admin.column("id", "listClusters")[0])
}
