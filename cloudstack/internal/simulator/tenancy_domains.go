package simulator

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

type domainReply struct {
	ID             string             `json:"id"`
	Name           string             `json:"name"`
	Level          int                `json:"level"`
	ParentID       string             `json:"parentdomainid,omitempty"`
	ParentName     string             `json:"parentdomainname,omitempty"`
	HasChild       bool               `json:"haschild"`
	NetworkDomain  string             `json:"networkdomain,omitempty"`
	Path           string             `json:"path"`
	State          string             `json:"state,omitempty"`
	Created        string             `json:"created,omitempty"`
	HasAnnotations *bool              `json:"hasannotations,omitempty"`
	Tagged         []taggedQuotaReply `json:"taggedresources,omitempty"`
}

func (d *domain) level() int {
	if d.parent == nil {
		return 0
	}
	return d.parent.level() + 1
}

func (s *Server) subdomains(d *domain) []*domain {
	return where(s, func(child *domain) bool { return child.parent == d })
}

func (s *Server) domainReply(d *domain) withQuotas[domainReply] {
	r := domainReply{
		ID: d.ID, Name: d.name, Level: d.level(), HasChild: s.subdomains(d) != nil,
		NetworkDomain: d.networkDomain, Path: d.path(),
	}
	if d.parent != nil {
		r.ParentID, r.ParentName, r.Created = d.parent.ID, d.parent.name, date(d.Created)
	}
	return withQuotas[domainReply]{r, noQuotas}
}

// checkTenantNetworkDomain accepts an empty name, which clears the setting.
func checkTenantNetworkDomain(name string) error {
	if name == "" {
		return nil
	}
	return checkNetworkDomain(&name)
}

// unpadded is a name as the older tables compare it: trailing spaces do not count.
func unpadded(name string) string { return strings.TrimRight(name, " ") }

func (s *Server) findDomain(name string, parent *domain) *domain {
	return first(s, func(d *domain) bool { return d.parent == parent && sameName(unpadded(d.name), unpadded(name)) })
}

func createDomain(c *call, p struct {
	Name          string  `param:",required"`
	Parent        *domain `param:"parentdomainid"`
	NetworkDomain string
	DomainID      string
}) (reply, error) {
	parent := cmp.Or(p.Parent, c.root)
	if parent.Removed {
		return reply{}, invalid("Unable to create domain %s, parent domain %d not found.", p.Name, parent.Num)
	}
	if err := cmp.Or(c.checkDomain(parent), checkTenantNetworkDomain(p.NetworkDomain)); err != nil {
		return reply{}, err
	}
	if c.findDomain(p.Name, parent) != nil {
		return reply{}, invalid("Domain with name [%s] already exists for the parent with ID [%d].", p.Name, parent.Num)
	}
	if strings.Contains(p.Name, "/") { // A rename is not checked.
		return reply{}, failure(codeInvalid,
			"Domain name contains one or more invalid characters.  Please enter a name without '/' characters.")
	}
	if find[*domain](c, p.DomainID) != nil {
		return reply{},
			failure(codeInternal, `Cannot invoke "com.cloud.domain.DomainVO.getId()" because "domain" is null`)
	}
	r := c.domainReply(insert(c, &domain{
		owner: owner{c.caller}, record: record{ID: p.DomainID},
		name: p.Name, parent: parent, networkDomain: p.NetworkDomain,
	}))
	r.fields.Created = ""
	return one("domain", r), nil
}

func updateDomain(c *call, p struct {
	Domain              *domain `param:"id,required"`
	Name, NetworkDomain *string
}) (reply, error) {
	d := p.Domain
	switch {
	case d.Removed:
		return reply{}, engine.Citing(invalid("Unable to find domain with specified domain id"),
			strconv.FormatInt(d.Num, 10), "domainId")
	case d == c.root && p.Name != nil:
		return reply{}, invalid("ROOT domain can not be edited with a new name")
	case p.Name != nil && cmp.Or(c.findDomain(*p.Name, d.parent), d) != d:
		return reply{}, engine.Citing(invalid("Failed to update specified domain id with name '%s' since it already "+
			"exists in the system",
			*p.Name),
			d.ID, "domainId")
	}
	if err := checkTenantNetworkDomain(valueOr(p.NetworkDomain, "")); err != nil {
		return reply{}, err
	}
	assign(&d.name, p.Name)
	assign(&d.networkDomain, p.NetworkDomain)
	return one("domain", c.domainReply(d)), nil
}

func deleteDomain(c *call, p struct {
	Domain  *domain `param:"id,required"`
	Cleanup bool
}) (reply, error) {
	d := p.Domain
	if d.Removed {
		return reply{}, invalid("Failed to delete domain %d, domain not found", d.Num)
	}
	if d == c.root {
		return reply{}, denied("Can't delete ROOT domain")
	}
	if err := c.checkDomain(d); err != nil {
		return reply{}, err
	}
	accounts := where(c, func(a *account) bool { return d.contains(a.domain) })
	if !p.Cleanup && (accounts != nil || c.subdomains(d) != nil) {
		return reply{}, internal("Delete failed on domain %s; Please make sure all users and sub domains have been "+
			"removed from the domain before deleting", d)
	}
	for _, a := range accounts {
		c.removeAccount(a)
	}
	for _, below := range where(c, d.contains) {
		below.Removed, below.limits = true, nil
	}
	c.domainDeleted(d)
	return success, nil
}

func listDomains(c *call, p struct {
	ID      *domain
	Name    *string
	Level   *int
	Keyword string
	ListAll bool
	Details []string
}) (reply, error) {
	if p.ID != nil {
		if p.ID.Removed {
			return reply{}, invalid("Domain id=%d doesn't exist", p.ID.Num)
		}
		if err := c.checkDomain(p.ID); err != nil {
			return reply{}, err
		}
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(d *domain) bool {
		visible := p.ID != nil || c.isRoot() || d == c.caller.domain || p.ListAll && c.caller.domain.contains(d)
		return visible && nameIs(p.Name, d.name) && equals(p.Level, d.level()) && keyword(d.name)
	})
	return page(c, "domain", rows, func(d *domain) withQuotas[domainReply] {
		r := c.domainReply(d)
		r.fields.State, r.fields.HasAnnotations = "Active", new(bool)
		if wantsQuotas(p.Details) {
			r.quotas, r.fields.Tagged = c.domainQuotas(d), c.taggedQuotas(limitOwner{domain: d})
		}
		return r
	}), nil
}

// wantsQuotas reads the details parameter of the domain and account lists.
func wantsQuotas(details []string) bool {
	return len(details) == 0 || slices.ContainsFunc(details, func(detail string) bool {
		return !strings.EqualFold(detail, "min")
	})
}
