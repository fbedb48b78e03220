package network

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func networkConfig(label, offering string, arguments ...string) string {
	return fmt.Sprintf(`
resource "cloudstack_network" %[1]q {
  name             = "tfacc-%[1]s"
  zone             = "Sandbox-simulator"
  network_offering = %[2]q
  %[3]s
}`, label, offering, strings.Join(arguments, "\n"))
}

func TestAccTierKeepsAListThatWasAttachedByHand(t *testing.T) {
	cloud := acctest.New(t)
	inVPC := fmt.Sprintf("vpc_id = %q", cloud.VPC(nil).ID())
	unset := networkConfig("unset", acctest.TierOffering, inVPC, `cidr = "10.1.1.0/24"`)
	w := cloud.Workdir(unset +
		networkConfig("none", acctest.TierOffering, inVPC, `cidr = "10.1.2.0/24"`, `acl_id = "none"`))
	w.Must("apply", "-auto-approve")
	list := cloud.Named("listNetworkACLLists", "networkacllist", "default_deny").ID()
	for _, label := range []string{"unset", "none"} {
		cloud.Do("replaceNetworkACLList", api.Params{"networkid": w.ID("cloudstack_network." + label), "aclid": list})
	}
	output := w.ApplyFails()
	assert.Contains(t, output, "0 to add, 1 to change, 0 to destroy")
	assert.Contains(t, output, fmt.Sprintf("Error: acl_id is now %q", list))
	w.Check("cloudstack_network.unset", attributes{"acl_id": list})
	w.Destroy()
}

func TestAccRangeOfASharedNetworkChangesInPlace(t *testing.T) {
	cloud := acctest.New(t)
	vlan := fmt.Sprintf("vlan = %d", 1000+rand.IntN(2000)) //nolint:gosec // Only has to differ between runs.
	config := func(ends ...string) string {
		return networkConfig("range", "DefaultSharedNetworkOffering", vlan, `cidr = "10.83.1.0/24"`,
			`ip6cidr = "2001:db8:83::/64"`, `ip6dns1 = "2001:db8::53"`, `startip = "10.83.1.10"`,
			strings.Join(ends, "\n"))
	}
	w := cloud.Workdir(config(`endip = "10.83.1.20"`))
	w.Must("apply", "-auto-approve")
	id := w.ID("cloudstack_network.range")
	serverRange := func() acctest.Row {
		return cloud.One("listVlanIpRanges", "vlaniprange", api.Params{"networkid": id})
	}
	cloud.Do("updateVlanIpRange", api.Params{"id": serverRange().ID(), "endip": "10.83.1.99"})
	assert.Equal(t, acctest.Changes{"cloudstack_network.range": "update"}, w.Plan())

	w.Write(config(`endip = " 10.83.1.50"`, `startipv6 = "2001:DB8:83::10"`)).Apply()
	cloud.Check(serverRange(), attributes{
		"startip": "10.83.1.10", "endip": "10.83.1.50",
		"startipv6": "2001:db8:83::10", "endipv6": "2001:db8:83:0:ffff:ffff:ffff:ffff",
	})
	w.Write(strings.ReplaceAll(config(), "10.83.1.", "10.83.2."))
	assert.Equal(t, acctest.Changes{"cloudstack_network.range": "replace"}, w.Plan())
}

func TestAccNetworksAreNotReplacedByWhatCannotBeMade(t *testing.T) {
	cloud, project := acctest.New(t).Tenant()
	const unknownID = "6f1c0d0e-7b53-4c58-9d0a-3f2f5f0b8a11"
	vpc, inProject := cloud.VPC(api.Params{"projectid": project.ID()}), fmt.Sprintf("project = %q", project.ID())
	config := func(vpcOffering, offering, cidr, listID string) string {
		return networkConfig("plain", offering, inProject, fmt.Sprintf(`cidr = %q`, cidr)) +
			networkConfig("tier", acctest.TierOffering,
				fmt.Sprintf("vpc_id = %q\ncidr = %q\nacl_id = %q", vpc.ID(), cidr, listID)) +
			fmt.Sprintf(`
resource "cloudstack_vpc" "v" {
  name         = "tfacc-v"
  zone         = "Sandbox-simulator"
  cidr         = "10.84.0.0/16"
  vpc_offering = %q
}`, vpcOffering)
	}
	list := cloud.Named("listNetworkACLLists", "networkacllist", "default_allow").ID()
	good := config(acctest.VPCOffering, acctest.IsolatedOffering, "10.1.1.0/24", list)
	w := cloud.Workdir(good)
	assert.NotContains(t, w.Must("apply", "-auto-approve"), "cannot be found")

	output := w.Write(config("Missing", "Missing", "10.1.2.0/24", unknownID)).Fails("plan")
	for _, want := range []string{"vpc_offering: found no", "network_offering: found no", "acl_id: there is no"} {
		assert.Contains(t, output, "Error: "+want)
	}
	w.Write(good)
}

// refuseCreations answers the first createNetwork requests with a 530 of this text, and counts all of them.
func refuseCreations(t *testing.T, cloud *acctest.Cloud, w *acctest.Workdir, times int32, text string) *atomic.Int32 {
	t.Helper()
	var count atomic.Int32
	w.Through(func(reply http.ResponseWriter, r *http.Request) {
		if r.FormValue("command") != "createNetwork" || count.Add(1) > times {
			cloud.Sim.ServeHTTP(reply, r)
			return
		}
		acctest.Refusal(api.CodeInternal, text).Send(reply, "createNetwork")
	})
	return &count
}

func TestAccNetworkIsCreatedAgainOnlyAfterADeadlock(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	inVPC := fmt.Sprintf("vpc_id = %q", cloud.VPC(nil).ID())
	w := cloud.Workdir(networkConfig("n", acctest.TierOffering, inVPC, `cidr = "10.1.1.0/24"`))
	sent := refuseCreations(t, cloud, w, 1,
		"Internal error executing command, please contact your system administrator")
	assert.Contains(t, w.ApplyFails(), "The VPC may be full")
	assert.EqualValues(t, 1, sent.Load())

	sent = refuseCreations(t, cloud, w, 1, "Deadlock found when trying to get lock; try restarting transaction")
	w.Must("apply", "-auto-approve")
	assert.EqualValues(t, 2, sent.Load())
	assert.Equal(t, w.ID("cloudstack_network.n"), cloud.One("listNetworks", "network", nil).ID())
}

func TestAccNetworkNamesTheInstancesThatTheRunDestroyed(t *testing.T) {
	admin := acctest.New(t)
	cloud, _ := admin.Tenant()
	name := acctest.Name()
	w := cloud.Workdir(networkConfig("held", acctest.L2Offering)+`
resource "cloudstack_instance" "vm" {
  name             = %q
  zone             = "Sandbox-simulator"
  network_id       = cloudstack_network.held.id
  service_offering = %q
  template         = %q
  start_vm         = false
}`, name, acctest.SmallOffering, acctest.BuiltInTemplate)
	w.Must("apply", "-auto-approve")
	id := w.ID("cloudstack_instance.vm")
	assert.Contains(t, w.Fails("destroy", "-auto-approve"), fmt.Sprintf("%q (%s), which this run destroyed", name, id))
	admin.Do("expungeVirtualMachine", api.Params{"id": id})
}

// The test edits the state and the configuration, so that the next refresh sees what an admin's migration would leave.
func TestAccMigratedVPCAndRenumberedNetworkAreNotReplaced(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	const redundant = "Redundant VPC offering"
	w := cloud.Workdir(networkConfig("n", acctest.IsolatedOffering, `cidr = "10.85.1.0/24"`)+`
resource "cloudstack_vpc" "v" {
  name         = "v"
  zone         = "Sandbox-simulator"
  cidr         = "10.84.0.0/16"
  vpc_offering = %q
}`, acctest.VPCOffering)
	w.Must("apply", "-auto-approve")
	actual := acctest.ReadFile(t, w.Dir, "main.tf")
	earlier := strings.NewReplacer("10.85.1.", "10.85.2.", acctest.VPCOffering, redundant,
		w.State()["cloudstack_vpc.v"]["vpc_offering_id"],
		cloud.Named("listVPCOfferings", "vpcoffering", redundant).ID())
	for _, name := range []string{"main.tf", "terraform.tfstate"} {
		w.WriteFile(name, earlier.Replace(acctest.ReadFile(t, w.Dir, name)))
	}
	output := w.ApplyFails()
	assert.Contains(t, output, "0 to add, 1 to change, 0 to destroy")
	assert.Contains(t, output, `Error: cidr is now "10.85.1.0/24"`)
	assert.Contains(t, output, `The VPC "v" has another offering`)
	assert.NotContains(t, w.Plan(), "cloudstack_vpc.v")
	w.Write(actual).NoChanges()
}
