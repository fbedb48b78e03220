package infrastructure_test

import (
	"testing"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

type params = api.Params

// A rebuild makes the objects of a sample of the official provider, and pairs the sample's values with its own.
type rebuild struct {
	*acctest.Cloud
	dir    string
	sample acctest.State
	pairs  []string
}

func newRebuild(t *testing.T, version string) *rebuild {
	r := &rebuild{
		Cloud: acctest.Simulated(t, simulator.Options{Empty: true}),
		dir:   "../../../testdata/official/" + version + "/zone",
	}
	r.sample = r.Official(r.dir).State()
	return r
}

// is pairs an attribute of a resource in the sample, named without the provider's prefix, with a value.
func (r *rebuild) is(address, attribute, value string) string {
	if old := r.sample["cloudstack_"+address][attribute]; old != "" {
		r.pairs = append(r.pairs, old, value)
	}
	return value
}

func (r *rebuild) make(address, command, key string, p params) string {
	return r.is(address, "id", r.Make(command, key, p).ID())
}

func (r *rebuild) zone(address, name string, p params) string {
	return r.make(address, "createZone", "zone",
		p.With(params{"name": name, "networktype": "Advanced", "dns1": "192.0.2.6", "internaldns1": "192.0.2.6"}))
}

func (r *rebuild) pod(address, zone string) string {
	return r.make(address, "createPod", "pod", params{
		"name": "stz-many", "zoneid": zone, "gateway": "172.16.15.1", "netmask": "255.255.255.0",
		"startip": "172.16.15.2", "endip": "172.16.15.200",
	})
}

func (r *rebuild) cluster(name string, place params) string {
	r.Do("addCluster",
		place.With(params{"clustername": name, "clustertype": "CloudManaged", "hypervisor": "Simulator"}))
	return r.One("listClusters", "cluster", params{"name": name}).ID()
}

func (r *rebuild) host(address, url string, place params) string {
	r.Do("addHost", place.With(params{"hypervisor": "Simulator", "url": url, "username": "root", "password": "dummy"}))
	host := r.One("listHosts", "host", params{"clusterid": place["clusterid"]})
	r.is(address, "name", host.Text("name"))
	return r.is(address, "id", host.ID())
}

func (r *rebuild) provider(address, network, name string) string {
	found := r.One("listNetworkServiceProviders", "networkserviceprovider",
		params{"physicalnetworkid": network, "name": name})
	return r.is(address, "id", found.ID())
}

func (r *rebuild) enable(provider string) {
	r.Do("updateNetworkServiceProvider", params{"id": provider, "state": "Enabled"})
}

func (r *rebuild) networks(few, many string) {
	other := r.make("physical_network.few", "createPhysicalNetwork", "physicalnetwork",
		params{"name": "stz-few", "zoneid": few})
	network := r.make("physical_network.many", "createPhysicalNetwork", "physicalnetwork", params{
		"name": "stz-many", "zoneid": many, "isolationmethods": "VLAN", "networkspeed": "10G", "tags": "gpu",
		"vlan": "100-200,300-400",
	})
	for _, kind := range []string{"Guest", "Management", "Storage"} {
		r.make(`traffic_type.few["`+kind+`"]`, "addTrafficType", "traffictype",
			params{"physicalnetworkid": network, "traffictype": kind})
	}
	r.make("traffic_type.many", "addTrafficType", "traffictype", params{
		"physicalnetworkid": network, "traffictype": "Public", "isolationmethod": "vlan", "vlan": "50",
		"kvmnetworklabel": "cloudbr1", "xennetworklabel": "xenbr1", "vmwarenetworklabel": "vSwitch1",
		"hypervnetworklabel": "switch1", "ovm3networklabel": "ovm1",
	})
	r.enable(r.provider("network_service_provider.few", other, "ConfigDrive"))
	r.enable(r.provider("network_service_provider.many", network, "ConfigDrive"))
	r.provider("network_service_provider_state.off", other, "VirtualRouter")
	for name, element := range map[string][2]string{
		"VirtualRouter":    {"VirtualRouter", "virtualrouterelement"},
		"VpcVirtualRouter": {"VirtualRouter", "virtualrouterelement"},
		"InternalLbVm":     {"InternalLoadBalancer", "internalloadbalancerelement"},
	} {
		id := r.provider(`network_service_provider_state.on["`+name+`"]`, network, name)
		found := r.One("list"+element[0]+"Elements", element[1], params{"nspid": id})
		r.Do("configure"+element[0]+"Element", params{"id": found.ID(), "enabled": "true"})
		r.enable(id)
	}
}

// subnet returns the parameters of a range from .2 in a /24 whose gateway is .1.
func subnet(prefix, end string, more params) params {
	return more.With(params{
		"gateway": prefix + ".1", "netmask": "255.255.255.0", "startip": prefix + ".2", "endip": prefix + end,
	})
}

func (r *rebuild) ranges(zone, domain, fewPod, manyPod string) {
	for name, p := range map[string]params{
		"few":       subnet("192.168.1", ".20", nil),
		"many":      subnet("192.168.2", ".20", params{"vlan": "50", "forsystemvms": "true"}),
		"dedicated": subnet("192.168.3", ".10", params{"vlan": "vlan://51", "domainid": domain}),
		"ipv6":      {"vlan": "vlan://52", "ip6gateway": "2001:db8:52::1", "ip6cidr": "2001:db8:52::/64"},
	} {
		made := r.Make("createVlanIpRange", "vlan", p.With(params{"zoneid": zone}))
		r.is("vlan_ip_range."+name, "id", made.ID())
		r.is("vlan_ip_range."+name, "network_id", made.Text("networkid"))
	}
	r.make("storage_network_ip_range.few", "createStorageNetworkIpRange", "storagenetworkiprange",
		subnet("172.16.24", ".2", params{"podid": fewPod}))
	r.make("storage_network_ip_range.many", "createStorageNetworkIpRange", "storagenetworkiprange",
		subnet("172.16.25", ".20", params{"podid": manyPod, "vlan": "25"}))
	r.is("storage_network_ip_range.many", "network_id",
		r.One("listStorageNetworkIpRange", "storagenetworkiprange", params{"podid": manyPod}).Text("networkid"))
}

func TestAccOfficialZoneStateMain(t *testing.T) {
	r := newRebuild(t, "main")
	domain := r.make("domain.owner", "createDomain", "domain", params{"name": "stz-domain"})
	r.zone("zone.dedicated", "stz-dedicated", params{"domainid": domain, "securitygroupenabled": "true"})
	zone := r.zone("zone.many", "stz-many", params{
		"dns2": "192.0.2.7", "internaldns2": "192.0.2.7", "ip6dns1": "2001:db8::53", "ip6dns2": "2001:db8::54",
		"domain": "stz.example", "guestcidraddress": "10.1.1.0/24", "localstorageenabled": "true",
	})
	r.networks(r.zone("zone.few", "stz-few", nil), zone)
	fewPod := r.make("pod.few", "createPod", "pod",
		subnet("172.16.14", ".254", params{"name": "stz-few", "zoneid": zone}))
	place := params{"zoneid": zone, "podid": r.pod("pod.many", zone)}
	r.ranges(zone, domain, fewPod, place["podid"])

	few := place.With(params{"clusterid": r.is("cluster.few", "id", r.cluster("stz-few", place))})
	many := place.With(params{"clusterid": r.is("cluster.many", "id", r.cluster("stz-many", place))})
	r.host("host.few", "http://sim/c0/h0", few)
	r.host("host.many", "http://sim/c1/h0", many)
	const export = "nfs://192.0.2.6/export/"
	r.make("storage_pool.few", "createStoragePool", "storagepool",
		few.With(params{"name": "stz-few", "url": export + "few"}))
	pool := r.make("storage_pool.many", "createStoragePool", "storagepool", params{
		"name": "stz-many", "url": export + "many", "zoneid": zone, "scope": "ZONE", "hypervisor": "Simulator",
		"tags": "nvme,fast",
	})
	r.make("secondary_storage.few", "addImageStore", "imagestore",
		params{"provider": "NFS", "url": export + "secondary-few", "zoneid": zone})
	store := r.make("secondary_storage.many", "addImageStore", "imagestore",
		params{"name": "stz-many", "provider": "NFS", "url": export + "secondary-many", "zoneid": zone})
	for _, setting := range []params{
		{"name": "max.account.gpus", "value": "8"},
		{"name": "guest.domain.suffix", "value": "stz.internal", "zoneid": zone},
		{"name": "cpu.overprovisioning.factor", "value": "4", "clusterid": many["clusterid"]},
		{"name": "storage.overprovisioning.factor", "value": "3", "storageid": pool},
		{"name": "secstorage.nfs.version", "value": "4.1", "imagestoreuuid": store},
		{"name": "gpu.detach.on.stop", "value": "true", "domainid": domain},
	} {
		r.Do("updateConfiguration", setting)
	}
	r.Official(r.dir, r.pairs...).OpensUnchanged()
}

func TestAccOfficialZoneStateV050(t *testing.T) {
	r := newRebuild(t, "v0.5.0")
	r.zone("zone.few", "st-zone", nil)
	zone := r.is("host.few", "zone_id", r.zone("", "stz-many", nil))
	place := params{"zoneid": zone, "podid": r.is("host.few", "pod_id", r.pod("", zone))}
	r.host("host.few", "http://sim/c0/h1",
		place.With(params{"clusterid": r.is("host.few", "cluster_id", r.cluster("stz-few", place))}))
	disabled := r.host("host.many", "http://sim/c1/h1", place.With(params{"clusterid": r.cluster("stz-many", place)}))
	r.Do("updateHost", params{"id": disabled, "allocationstate": "Disable"})
	r.Official(r.dir, r.pairs...).OpensUnchanged()
}
