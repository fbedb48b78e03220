package acctest

import (
	"context"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// Names in the starting inventory of our simulator, and of a real server with the simulator hypervisor.
const (
	BuiltInTemplate  = "CentOS 5.6 (64-bit) no GUI (Simulator)"
	SmallOffering    = "Small Instance"
	IsolatedOffering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
	TierOffering     = "DefaultIsolatedNetworkOfferingForVpcNetworks"
	L2Offering       = "DefaultL2NetworkOffering"
	VPCOffering      = "Default VPC offering"
)

// Named returns the only row of a list command that has exactly this name. Many commands match a part of a name.
func (c *Cloud) Named(command, key, name string) Row {
	c.t.Helper()
	rows := c.List(command, key, api.Params{"keyword": name, "templatefilter": "executable"})
	rows = slices.DeleteFunc(rows, func(row Row) bool { return row.Text("name") != name })
	require.Len(c.t, rows, 1, "%s with the name %q", command, name)
	return rows[0]
}

// Template returns the built-in template.
func (c *Cloud) Template() Row {
	c.t.Helper()
	return c.One("listTemplates", "template", api.Params{"templatefilter": "featured", "name": BuiltInTemplate})
}

// The fixtures below make an object as the cloud's user, and remove it as root admin when the test ends. Their params
// replace the defaults, and an empty value leaves a default out.

// Network makes the network 10.1.1.0/24. Its offering is [IsolatedOffering], or [TierOffering] if params has a vpcid.
// Instances that are left in it are removed with it.
func (c *Cloud) Network(params api.Params) Row {
	c.t.Helper()
	offering := IsolatedOffering
	if params["vpcid"] != "" {
		offering = TierOffering
	}
	network := c.makeWith("createNetwork", "network", params, api.Params{
		"networkofferingid": c.admin.Named("listNetworkOfferings", "networkoffering", offering).ID(),
		"gateway":           "10.1.1.1", "netmask": "255.255.255.0",
	})
	c.admin.Later("deleteNetwork", api.Params{"id": network.ID()})
	c.cleanUp(func() { c.admin.expungeInstances(api.Params{"networkid": network.ID()}) })
	return network
}

// EnableSecurityGroups turns on the provider that networks with security groups need. It is not turned off again, so
// it is for simulated clouds only.
func (c *Cloud) EnableSecurityGroups() {
	c.t.Helper()
	provider := c.admin.Named("listNetworkServiceProviders", "networkserviceprovider", "SecurityGroupProvider")
	c.admin.Do("updateNetworkServiceProvider", api.Params{"id": provider.ID(), "state": "Enabled"})
}

// VPC makes the VPC 10.1.0.0/16.
func (c *Cloud) VPC(params api.Params) Row {
	c.t.Helper()
	vpc := c.makeWith("createVPC", "vpc", params, api.Params{
		"cidr": "10.1.0.0/16", "vpcofferingid": c.admin.Named("listVPCOfferings", "vpcoffering", VPCOffering).ID(),
	})
	c.admin.Later("deleteVPC", api.Params{"id": vpc.ID()})
	return vpc
}

// Instance makes a stopped instance of [SmallOffering] and [BuiltInTemplate], in the network and in its project.
// The parameter startvm=true makes a running one.
func (c *Cloud) Instance(network Row, params api.Params) Row {
	c.t.Helper()
	instance := c.makeWith("deployVirtualMachine", "virtualmachine", params, api.Params{
		"networkids": network.ID(), "projectid": network.Text("projectid"), "startvm": "false",
		"serviceofferingid": c.admin.Named("listServiceOfferings", "serviceoffering", SmallOffering).ID(),
		"templateid":        c.Template().ID(),
	})
	c.cleanUp(func() { c.admin.expungeInstances(api.Params{"id": instance.ID()}) })
	return instance
}

// RegisterTemplate makes a private template, and returns it once it is ready.
func (c *Cloud) RegisterTemplate(params api.Params) Row {
	c.t.Helper()
	name, like := Name(), c.Template()
	reply, err := c.Try("registerTemplate", api.WithoutEmpty(api.Params{
		"name": name, "displaytext": name, "zoneid": c.Zone().ID(), "url": "http://192.0.2.1/" + name + ".vhd",
		"format": "VHD", "hypervisor": like.Text("hypervisor"), "ostypeid": like.Text("ostypeid"),
	}.With(params)))
	require.NoError(c.t, err)
	copies, err := api.Decode[[]Row](reply, "template")
	require.NoError(c.t, err)
	require.NotEmpty(c.t, *copies)
	template := (*copies)[0]
	c.admin.Later("deleteTemplate", api.Params{"id": template.ID(), "forced": "true"})

	ctx, cancel := context.WithTimeout(c.t.Context(), 10*time.Minute)
	defer cancel()
	filters := api.Params{"id": template.ID(), "templatefilter": "all", "showunique": "true"}
	require.NoError(c.t, api.Poll(ctx, "the template", func() (bool, error) {
		template = c.admin.One("listTemplates", "template", filters)
		return template.Text("isready") == "true", nil
	}))
	return template
}

func (c *Cloud) makeWith(command, key string, params, defaults api.Params) Row {
	c.t.Helper()
	defaults["name"], defaults["zoneid"] = Name(), c.Zone().ID()
	return c.Make(command, key, api.WithoutEmpty(defaults.With(params)))
}

func (c *Cloud) expungeInstances(filters api.Params) {
	everywhere := api.Params{"listall": "true", "projectid": "-1"}
	for _, instance := range c.List("listVirtualMachines", "virtualmachine", everywhere.With(filters)) {
		if instance.Text("deleteprotection") == "true" {
			c.Do("updateVirtualMachine", api.Params{"id": instance.ID(), "deleteprotection": "false"})
		}
		// This fails if the server has just begun to expunge a destroyed instance by itself.
		if _, err := c.Try("destroyVirtualMachine", api.Params{"id": instance.ID(), "expunge": "true"}); err != nil {
			c.t.Logf("cleaning up: %v", err)
		}
	}
}
