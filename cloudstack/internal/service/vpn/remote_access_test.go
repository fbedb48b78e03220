package vpn_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const (
	remoteAccess = "cloudstack_remote_access_vpn.r"
	user         = "cloudstack_vpn_user.u"
)

// access takes the ID of an address, a range, and more arguments of the user.
const access = `
resource "cloudstack_remote_access_vpn" "r" {
  ip_address_id = %q
  ip_range      = %q
}
resource "cloudstack_vpn_user" "u" {
  username = "tfacc-laptop"
  %s
}
`

func TestAccRemoteAccessOfAPlainUserInAProject(t *testing.T) {
	cloud, project := acctest.New(t).Tenant()
	scope := api.Params{"projectid": project.ID()}
	ip := cloud.Make("associateIpAddress", "ipaddress", scope.With(api.Params{"networkid": cloud.Network(scope).ID()}))
	login := func(version int) string {
		return fmt.Sprintf("project = %q\npassword_wo = \"password-%[2]d\"\npassword_wo_version = %[2]d",
			project.ID(), version)
	}
	w := cloud.Workdir(access, ip.ID(), "10.9.0.1 - 10.9.0.16", login(1))
	w.Apply()
	vpn, firstUser := cloud.One("listRemoteAccessVpns", "remoteaccessvpn", scope), w.ID(user)
	cloud.Check(vpn, attributes{"iprange": "10.9.0.2-10.9.0.16", "state": "Running"})
	w.Check(remoteAccess, attributes{
		"ip_range": "10.9.0.1-10.9.0.16", "public_ip": ip.Text("ipaddress"), "preshared_key": vpn.Text("presharedkey"),
	})
	assert.Empty(t, cloud.List("listFirewallRules", "firewallrule", scope), "no port is opened unasked")
	assert.NotContains(t, w.StateText(), "password-1")

	w.Write(access, ip.ID(), "10.1.0.1-10.1.2.8", login(1))
	assert.Contains(t, w.Fails("plan"), "overlaps 10.1.1.0/24, the range of the network")

	w.Write(access, ip.ID(), "10.9.0.1-10.9.0.16", login(2)).Must("apply", "-auto-approve")
	assert.NotEqual(t, firstUser, w.ID(user))
	cloud.Check(cloud.One("listVpnUsers", "vpnuser", scope), attributes{"id": w.ID(user), "state": "Add"})
	w.Write(access, ip.ID(), "10.9.0.1-10.9.0.16", fmt.Sprintf("project = %q\npassword_wo = \"kept\"", project.ID()))
	w.CheckImport(map[string]string{
		remoteAccess: project.ID() + "/" + ip.Text("ipaddress"), user: project.ID() + "/tfacc-laptop",
	})

	// Someone else makes both again after the plan. The commands that delete take no ID of their own.
	w.Must("plan", "-destroy", "-out=saved")
	onAddress, named := api.Params{"publicipid": ip.ID()}, scope.With(api.Params{"username": "tfacc-laptop"})
	cloud.Do("removeVpnUser", named)
	cloud.Do("deleteRemoteAccessVpn", onAddress)
	cloud.Do("createRemoteAccessVpn", onAddress)
	cloud.Do("addVpnUser", named.With(api.Params{"password": "another"}))
	w.Must("apply", "saved")
	assert.Len(t, cloud.List("listRemoteAccessVpns", "remoteaccessvpn", scope), 1)
	assert.Len(t, cloud.List("listVpnUsers", "vpnuser", scope), 1)
}

func TestAccImportedUserStaysUntilThePasswordChanges(t *testing.T) {
	const (
		hidden = "cloudstack_vpn_user.hidden"
		config = `
resource "cloudstack_vpn_user" "u" {
  username = "plain"
  password = "password-%[1]d"
}
resource "cloudstack_vpn_user" "hidden" {
  username            = "hidden"
  password_wo         = "password-%[1]d"
  password_wo_version = %[1]d
}
import {
  to = cloudstack_vpn_user.u
  id = "plain"
}
import {
  to = cloudstack_vpn_user.hidden
  id = "hidden"
}`
	)
	cloud := acctest.Simulated(t, simulator.Options{})
	for _, name := range []string{"plain", "hidden"} {
		cloud.Do("addVpnUser", api.Params{"username": name, "password": "password-1"})
	}
	cloud.Sim.ResetRequests()
	w := cloud.Workdir(config, 1)
	assert.Equal(t, acctest.Changes{user: "update"}, w.Plan())
	assert.Contains(t, w.Apply(), `"plain" keeps their password`)
	assert.Empty(t, cloud.Writes())
	assert.Equal(t, acctest.Changes{user: "replace", hidden: "replace"}, w.Write(config, 2).Plan())
}

func TestAccRemoteAccessThatFailedLeavesNothing(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	ip := cloud.One("listPublicIpAddresses", "publicipaddress", api.Params{"vpcid": cloud.VPC(nil).ID()})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "createRemoteAccessVpn"})
	w := cloud.Workdir(access, ip.ID(), "10.9.0.1-10.9.0.8", `password = "first"`)
	w.ApplyFails()
	w.Write(access, ip.ID(), "10.8.0.1-10.8.0.8", `password = "first"`).Apply()
	cloud.Check(cloud.One("listRemoteAccessVpns", "remoteaccessvpn", nil), attributes{"iprange": "10.8.0.2-10.8.0.8"})
}
