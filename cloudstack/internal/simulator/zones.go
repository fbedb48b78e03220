package simulator

import "slices"

type zoneReply struct {
	ID                    string     `json:"id"`
	Name                  string     `json:"name"`
	DNS1                  string     `json:"dns1,omitempty"`
	InternalDNS1          string     `json:"internaldns1,omitempty"`
	GuestCIDR             string     `json:"guestcidraddress,omitempty"`
	NetworkType           string     `json:"networktype"`
	SecurityGroups        bool       `json:"securitygroupsenabled"`
	GPUTotal              *int64     `json:"gputotal,omitempty"`
	GPUUsed               *int64     `json:"gpuused,omitempty"`
	AllocationState       string     `json:"allocationstate"`
	Token                 string     `json:"zonetoken"`
	DHCPProvider          string     `json:"dhcpprovider"`
	LocalStorage          bool       `json:"localstorageenabled"`
	Tags                  []tagReply `json:"tags"`
	AllowUserSpecifyVRMTU bool       `json:"allowuserspecifyvrmtu"`
	PrivateMaxMTU         int        `json:"routerprivateinterfacemaxmtu"`
	PublicMaxMTU          int        `json:"routerpublicinterfacemaxmtu"`
	Type                  string     `json:"type"`
	NSX                   bool       `json:"isnsxenabled"`
	MultiArch             bool       `json:"ismultiarch"`
	ASNRange              string     `json:"asnrange"`
	RoutedMode            bool       `json:"routedmodeenabled"`
	HasAnnotations        bool       `json:"hasannotations"`
}

func (c *call) zoneReply(z *zone) zoneReply {
	r := zoneReply{
		ID: z.id, Name: z.name, NetworkType: z.networkType, SecurityGroups: z.securityGroups, AllocationState: "Enabled",
		Token: z.token, DHCPProvider: "VirtualRouter", LocalStorage: z.localStorage, Tags: []tagReply{},
		PrivateMaxMTU: 1500, PublicMaxMTU: 1500, Type: "Core", RoutedMode: true,
	}
	if c.isRoot() {
		r.DNS1, r.InternalDNS1, r.GuestCIDR = z.dns, z.dns, z.guestCIDR
	}
	if c.atLeast(gpuRelease) {
		total, used := gpuTotals(where(c, func(h *host) bool { return h.zone() == z })...)
		r.GPUTotal, r.GPUUsed = &total, &used
	}
	return r
}

func listZones(c *call, p struct {
	ID                *zone
	IDs               []*zone `param:",since"`
	Domain            *domain `param:"domainid"`
	Name, NetworkType *string
	Keyword           string
	Tags              paramMap
}) (reply, error) {
	if p.ID != nil && len(p.IDs) > 0 {
		return reply{}, invalid("Specify either id or ids but not both parameters")
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(z *zone) bool {
		if !nameIs(p.NetworkType, z.networkType) || len(p.IDs) > 0 && !slices.Contains(p.IDs, z) {
			return false
		}
		// An ID overrides the name, and a name the other filters. No zone is dedicated to a domain or has tags.
		if p.ID != nil || p.Name != nil {
			return p.ID != nil || nameIs(p.Name, z.name)
		}
		return keyword(z.name) && p.Domain == nil && p.Tags == nil
	})
	return page(c, "zone", rows, c.zoneReply), nil
}
