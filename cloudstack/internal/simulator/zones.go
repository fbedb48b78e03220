package simulator

import "slices"

type zoneReply struct {
	ID                    string     `json:"id"`
	Name                  string     `json:"name"`
	DNS1                  string     `json:"dns1,omitempty"`
	InternalDNS1          string     `json:"internaldns1,omitempty"`
	DNS2                  *string    `json:"dns2,omitempty"`
	InternalDNS2          *string    `json:"internaldns2,omitempty"`
	IP6DNS1               *string    `json:"ip6dns1,omitempty"`
	IP6DNS2               *string    `json:"ip6dns2,omitempty"`
	NetworkDomain         string     `json:"domain,omitempty"`
	DomainID              string     `json:"domainid,omitempty"`
	DomainName            string     `json:"domainname,omitempty"`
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
		ID: z.ID, Name: z.name, NetworkType: z.networkType, SecurityGroups: z.securityGroups,
		AllocationState: z.allocationState, Token: z.token, DHCPProvider: z.dhcpProvider, LocalStorage: z.localStorage,
		Tags: []tagReply{}, PrivateMaxMTU: 1500, PublicMaxMTU: 1500, Type: "Core", RoutedMode: true,
		NetworkDomain: z.networkDomain,
	}
	if z.domain != nil {
		r.DomainID, r.DomainName = z.domain.ID, z.domain.name
	}
	if c.isRoot() {
		r.DNS1, r.InternalDNS1, r.GuestCIDR = z.dns, z.internalDNS, z.guestCIDR
		r.DNS2, r.InternalDNS2, r.IP6DNS1, r.IP6DNS2 = z.dns2, z.internalDNS2, z.ip6DNS1, z.ip6DNS2
	}
	if c.AtLeast(gpuRelease) {
		total, used := gpuTotals(where(c, func(h *host) bool { return h.zone() == z })...)
		r.GPUTotal, r.GPUUsed = &total, &used
	}
	return r
}

// sees reports whether a zone is in the caller's list. Only root admins see disabled ones, or those of other domains.
func (c *call) sees(z *zone) bool {
	return c.isRoot() ||
		z.allocationState == allocationEnabled && (z.domain == nil || z.domain.contains(c.caller.domain))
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
		// An ID overrides the name, and a name the other filters. No zone has tags.
		if p.ID != nil || p.Name != nil {
			return p.ID != nil || nameIs(p.Name, z.name)
		}
		return keyword(z.name) && is(p.Domain, z.domain) && p.Tags == nil &&
			c.sees(z)
	})
	return page(c, "zone", rows, c.zoneReply), nil
}

// placeFields names the zone, pod and cluster that an object lies in.
type placeFields struct {
	ZoneID      string `json:"zoneid"`
	ZoneName    string `json:"zonename,omitempty"`
	PodID       string `json:"podid,omitempty"`
	PodName     string `json:"podname,omitempty"`
	ClusterID   string `json:"clusterid,omitempty"`
	ClusterName string `json:"clustername,omitempty"`
}

func (z *zone) place() placeFields { return placeFields{ZoneID: z.ID, ZoneName: z.name} }

func (p *pod) place() placeFields {
	return placeFields{ZoneID: p.zone.ID, ZoneName: p.zone.name, PodID: p.ID, PodName: p.name}
}

func (k *cluster) place() placeFields {
	place := k.pod.place()
	place.ClusterID, place.ClusterName = k.ID, k.name
	return place
}
