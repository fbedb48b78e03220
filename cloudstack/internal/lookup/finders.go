package lookup

import "terraform-provider-cloudstack/cloudstack/internal/api"

var everyOwner = api.Params{"listall": "true"}

// The finders that more than one family needs. Those of owned objects search the caller's own account, or the
// project in the scope.
var (
	Zone            = Finder{Noun: "zone", Command: "listZones", Key: "zone"}
	Domain          = Finder{Noun: "domain", Command: "listDomains", Key: "domain", Params: everyOwner}
	Project         = Finder{Noun: "project", Command: "listProjects", Key: "project", Params: everyOwner}
	ServiceOffering = Finder{Noun: "service offering", Command: "listServiceOfferings", Key: "serviceoffering"}
	DiskOffering    = Finder{Noun: "disk offering", Command: "listDiskOfferings", Key: "diskoffering"}
	NetworkOffering = Finder{Noun: "network offering", Command: "listNetworkOfferings", Key: "networkoffering"}
	Network         = Finder{Noun: "network", Command: "listNetworks", Key: "network", NameParam: "keyword"}
	Instance        = Finder{Noun: "instance", Command: "listVirtualMachines", Key: "virtualmachine", Params: api.Params{"details": "min", "state": "present"}}
	Template        = Finder{Noun: "template", Command: "listTemplates", Key: "template", Params: api.Params{"templatefilter": "executable"}}
	AffinityGroup   = Finder{Noun: "affinity group", Command: "listAffinityGroups", Key: "affinitygroup"}
	SecurityGroup   = Finder{Noun: "security group", Command: "listSecurityGroups", Key: "securitygroup", NameParam: "securitygroupname"}
)
