package simulator

import (
	"slices"
	"strings"
)

// backupProviderSetting names the provider of new offerings. Whichever it is, it has the dummy provider's policies.
const backupProviderSetting = "backup.framework.provider.plugin"

type backupOffering struct {
	record
	name, description, externalID, provider string
	zone                                    *zone
	userDriven                              bool
	domains                                 []*domain
}

type backupOfferingReply struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	ExternalID  string `json:"externalid"`
	Provider    string `json:"provider,omitempty"`
	UserDriven  bool   `json:"allowuserdrivenbackups"`
	ZoneID      string `json:"zoneid,omitempty"`
	ZoneName    string `json:"zonename,omitempty"`
	DomainIDs   string `json:"domainid,omitempty"`
	DomainNames string `json:"domain,omitempty"`
	Created     string `json:"created"`
}

func (c *call) backupOfferingReply(o *backupOffering) backupOfferingReply {
	r := backupOfferingReply{
		ID: o.ID, Name: o.name, Description: o.description, ExternalID: o.externalID, UserDriven: o.userDriven,
		DomainIDs:   joined(o.domains, func(d *domain) string { return d.ID }),
		DomainNames: joined(o.domains, func(d *domain) string { return d.name }), Created: date(o.Created),
	}
	if o.zone != nil {
		r.ZoneID, r.ZoneName = o.zone.ID, o.zone.name
	}
	if c.AtLeast("4.21") {
		r.Provider = o.provider
	}
	return r
}

// listBackupProviderOfferings gives the policies new IDs each time.
func listBackupProviderOfferings(c *call, _ struct {
	Zone *zone `param:"zoneid,required"`
}) (reply, error) {
	policy := func(metal, name string) *backupOffering {
		return &backupOffering{
			record: record{ID: newUUID(), Created: c.Now()}, name: name, description: metal + " description",
			externalID: strings.ToLower(metal) + "-policy", provider: c.setting(backupProviderSetting),
			userDriven: true,
		}
	}
	policies := []*backupOffering{policy("Gold", "Golden Policy"), policy("Silver", "Silver Policy")}
	return page(c, "backupoffering", policies, c.backupOfferingReply), nil
}

// withoutCoveredDomains drops the domains that another of the list covers.
func withoutCoveredDomains(domains []*domain) []*domain {
	return slices.DeleteFunc(slices.Clone(domains), func(d *domain) bool {
		return slices.ContainsFunc(domains, func(other *domain) bool { return other != d && other.contains(d) })
	})
}

// importBackupOffering takes any external ID, as the dummy and NAS providers do.
func importBackupOffering(c *call, p struct {
	Name, Description, ExternalID string    `param:",required"`
	Zone                          *zone     `param:"zoneid,required"`
	UserDriven                    bool      `param:"allowuserdrivenbackups,required"`
	Domains                       []*domain `param:"domainid,added=4.23"`
}) (reply, error) {
	for _, o := range where(c, func(o *backupOffering) bool { return o.zone == p.Zone }) {
		if o.externalID == p.ExternalID {
			return reply{}, internal("A backup offering with external ID %s already exists", p.ExternalID)
		}
		if sameName(o.name, p.Name) {
			return reply{}, internal("A backup offering with the same name already exists in this zone")
		}
	}
	return one("backupoffering", c.backupOfferingReply(insert(c, &backupOffering{
		name: p.Name, description: p.Description, externalID: p.ExternalID, zone: p.Zone, userDriven: p.UserDriven,
		provider: c.setting(backupProviderSetting), domains: withoutCoveredDomains(p.Domains),
	}))), nil
}

func listBackupOfferings(c *call, p struct {
	ID      *backupOffering
	Zone    *zone `param:"zoneid"`
	Keyword string
}) (reply, error) {
	if p.ID != nil && p.ID.Removed {
		return reply{}, failure(codeInternal, "Offering ID %d does not exist", p.ID.Num)
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(o *backupOffering) bool {
		offered := c.isRoot() || len(o.domains) == 0 ||
			slices.ContainsFunc(o.domains, func(d *domain) bool { return d.contains(c.caller.domain) })
		return p.ID != nil || offered && (o.userDriven || c.isAdmin()) && is(p.Zone, o.zone) && keyword(o.name)
	})
	return page(c, "backupoffering", rows, c.backupOfferingReply), nil
}

func updateBackupOffering(c *call, p struct {
	Offering          *backupOffering `param:"id,required"`
	Name, Description *string
	UserDriven        *bool    `param:"allowuserdrivenbackups"`
	DomainIDs         []string `param:"domainid,added=4.23"`
}) (reply, error) {
	o := p.Offering
	if o.Removed {
		return reply{}, invalid("Unable to find Backup Offering with id: [%d].", o.Num)
	}
	if slices.Equal(p.DomainIDs, []string{"public"}) {
		o.domains = nil
	} else if len(p.DomainIDs) > 0 {
		domains := each(p.DomainIDs, func(id string) *domain { return find[*domain](c, id) })
		if slices.Contains(domains, nil) {
			return reply{}, invalid("Please specify a valid domain id")
		}
		o.domains = withoutCoveredDomains(domains)
	}
	assign(&o.name, p.Name)
	assign(&o.description, p.Description)
	assign(&o.userDriven, p.UserDriven)
	return one("backupoffering", c.backupOfferingReply(o)), nil
}

func deleteBackupOffering(c *call, p struct {
	Offering *backupOffering `param:"id,required"`
}) (reply, error) {
	switch o := p.Offering; {
	case o.Removed:
		return reply{}, internal("Could not find a backup offering with id: %d", o.Num)
	case first(c, func(b *backup) bool { return b.offering == o }) != nil:
		return reply{}, internal("Backup Offering cannot be removed as it has backups associated with it.")
	case first(c, func(vm *instance) bool { return vm.backupOffering == o }) != nil:
		return reply{}, internal("Backup offering is assigned to VMs, remove the assignment(s) in order to remove " +
			"the offering.")
	}
	p.Offering.Removed = true
	return success, nil
}
