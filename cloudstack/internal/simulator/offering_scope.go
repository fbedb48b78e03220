package simulator

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// An offeringRow is a service or a disk offering.
type offeringRow interface {
	entity
	common() *offering
	inUse(s *Server) bool
}

func (o *offering) common() *offering { return o }

// stateFor returns the state as replies give it. Before 4.19.1 they give none.
func (o *offering) stateFor(c *call) string {
	switch {
	case !c.AtLeast("4.19.1"):
		return ""
	case o.inactive:
		return "Inactive"
	}
	return "Active"
}

// offeringScopeFields is the part of a reply that tells where and to whom an offering is offered.
type offeringScopeFields struct {
	DomainID string `json:"domainid,omitempty"`
	Domain   string `json:"domain,omitempty"`
	ZoneID   string `json:"zoneid,omitempty"`
	Zone     string `json:"zone,omitempty"`
}

// scopeFields joins the lists. The server sorts IDs and names apart, so they do not pair up.
func (o *offering) scopeFields(domainLabel func(*domain) string) offeringScopeFields {
	list := func(items []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(items))), ",")
	}
	return offeringScopeFields{
		list(each(o.domains, func(d *domain) string { return d.ID })), list(each(o.domains, domainLabel)),
		list(each(o.zones, func(z *zone) string { return z.ID })),
		list(each(o.zones, func(z *zone) string { return z.name })),
	}
}

// detailsFor returns a copy of the details, to which admins get one zone's and one domain's row number added.
func (o *offering) detailsFor(c *call) map[string]string {
	details := map[string]string{}
	maps.Copy(details, o.details)
	if c.isAdmin() {
		for _, z := range o.zones {
			details["zoneid"] = strconv.FormatInt(z.Num, 10)
		}
		for _, d := range o.domains {
			details["domainid"] = strconv.FormatInt(d.Num, 10)
		}
	}
	return details
}

// setScope stores the zones and domains, without duplicates and without domains below another one of them.
func (o *offering) setScope(zones []*zone, domains []*domain) error {
	if slices.ContainsFunc(domains, func(d *domain) bool { return d.Removed }) {
		return invalid("Please specify a valid domain id")
	}
	if slices.ContainsFunc(zones, func(z *zone) bool { return z.Removed }) {
		return invalid("Please specify a valid zone id")
	}
	o.zones = distinctRows(zones)
	o.domains = slices.DeleteFunc(distinctRows(domains), func(d *domain) bool {
		return slices.ContainsFunc(domains, func(above *domain) bool { return above.contains(d.parent) })
	})
	return nil
}

func distinctRows[T entity](rows []T) []T {
	sorted := slices.SortedFunc(slices.Values(rows),
		func(a, b T) int { return cmp.Compare(a.Base().Num, b.Base().Num) })
	return slices.CompactFunc(sorted, func(a, b T) bool { return a.Base() == b.Base() })
}

// newOfferingParams are what both create commands take, apart from the display text.
type newOfferingParams struct {
	Name    string    `param:",required"`
	Domains []*domain `param:"domainid"`
	Zones   []*zone   `param:"zoneid,since"`
}

// build returns a new offering. The kind is "service offering" or "disk offering".
func (p newOfferingParams) build(c *call, kind, displayText string, tags ...*string) (offering, error) {
	o := offering{name: p.Name, displayText: cmp.Or(displayText, p.Name)}
	if err := o.setScope(p.Zones, p.Domains); err != nil {
		return o, err
	}
	return o, cmp.Or(c.checkOfferingReach("create", kind, o.domains), c.checkMayTag("create", kind, tags...))
}

// checkOfferingReach holds a domain admin to offerings that are limited to their own domains.
func (c *call) checkOfferingReach(verb, kind string, domains []*domain) error {
	switch foreign := c.foreignDomains(domains); {
	case c.isRoot():
		return nil
	case len(domains) == 0:
		return invalid("Unable to %s public %s by admin: %s because it is domain-admin", verb, kind, c.user)
	case len(foreign) > 0 && verb == "create":
		return invalid("Unable to create %s by another domain-admin: %s for domain: %s", kind, c.user, foreign[0].ID)
	case len(foreign) > 0:
		return invalid("Unable to %s %s as it has linked domain(s) which are not child domain for domain-admin: %s",
			verb, kind, c.user)
	}
	return nil
}

func (c *call) foreignDomains(domains []*domain) []*domain {
	return slices.DeleteFunc(slices.Clone(domains), c.caller.domain.contains)
}

func (c *call) checkMayTag(verb, kind string, tags ...*string) error {
	if c.isRoot() || allBlank(tags...) || c.settingBool("allow.domain.admins.to.create.tagged.offerings", c.caller) {
		return nil
	}
	return invalid("User [%s] is unable to %s %ss with storage tags or host tags.", c.user, verb, kind)
}

func allBlank(texts ...*string) bool {
	return !slices.ContainsFunc(texts, func(text *string) bool { return strings.TrimSpace(valueOr(text, "")) != "" })
}

// offeringChangeParams are what both update commands take, apart from the display text.
type offeringChangeParams struct {
	Name    *string
	SortKey *int
	State   string `param:",added=4.19.1"`
	Domains string `param:"domainid,max=4096"`
	Zones   string `param:"zoneid,max=4096"`
}

// changed returns what the offering is to become.
func (p offeringChangeParams) changed(c *call, kind string, old offering, displayText *string) (offering, error) {
	o := old
	assign(&o.name, p.Name)
	assign(&o.displayText, displayText)
	assign(&o.sortKey, p.SortKey)
	if p.State != "" {
		if o.inactive = strings.EqualFold(p.State, "Inactive"); !o.inactive && !strings.EqualFold(p.State, "Active") {
			return o, invalid("Invalid state value: %s", p.State)
		}
	}
	domains, ok := scopeList(c, p.Domains, "public", old.domains)
	if !ok {
		return o, invalid("Failed to create %s because invalid domain has been specified.", kind)
	}
	zones, ok := scopeList(c, p.Zones, "all", old.zones)
	if !ok {
		return o, invalid("Failed to create %s because invalid zone has been specified.", kind)
	}
	if err := o.setScope(zones, domains); err != nil || c.isRoot() {
		return o, err
	}
	if !slices.Equal(o.zones, old.zones) {
		return o, invalid("Unable to update zone(s) for %s: %s by admin: %s as it is domain-admin", kind, old.name,
			c.user)
	}
	if len(old.domains) > 0 && len(o.domains) == 0 {
		return o, invalid("Unable to update %s: %s to a public offering by user: %s because it is domain-admin", kind,
			old.name, c.user)
	}
	if len(old.domains) == 0 || p.Name != nil || displayText != nil || p.SortKey != nil {
		if err := c.checkOfferingReach("update", kind, old.domains); err != nil {
			return o, err
		}
	}
	switch foreign := c.foreignDomains(o.domains); {
	case len(foreign) > 0 && kind == diskOfferingKind:
		return o, invalid("Unable to update disk offering [%s] by domain-admin [%s] with domain [%s] which is not a "+
			"child domain.", old.name, c.user.ID, foreign[0].ID)
	case len(foreign) > 0:
		return o, invalid("Unable to update service offering: %s by domain-admin: %s with domain: %s which is not a "+
			"child domain", old.name, c.user, foreign[0].name)
	}
	o.domains = append(o.domains, c.foreignDomains(old.domains)...)
	return o, nil
}

// scopeList reads the zones or domains of an update. An empty value keeps the current ones.
// Before 4.23, the word for everyone counts only in lowercase and alone.
func scopeList[T entity](c *call, value, everyone string, current []T) (rows []T, ok bool) {
	if value == "" {
		return current, true
	}
	for id := range strings.SplitSeq(value, ",") {
		if id = strings.TrimSpace(id); value == everyone || c.AtLeast("4.23") &&
			(id == "" || strings.EqualFold(id, everyone)) {
			continue
		}
		found := where(c, func(row T) bool { return strings.EqualFold(row.Base().ID, id) })
		if found == nil {
			return nil, false
		}
		rows = append(rows, found...)
	}
	return rows, true
}

// offeringListParams are what both list commands take.
type offeringListParams struct {
	ownerParams
	Name        *string
	Keyword     string
	State       string `param:",added=4.19.1"`
	Zone        *zone  `param:"zoneid,since"`
	IsRecursive bool
}

func (p offeringListParams) stateFilter() (func(*offering) bool, error) {
	state := cmp.Or(strings.ToLower(p.State), "active")
	if !slices.Contains([]string{"active", "inactive", "all"}, state) {
		return nil, failure(codeInvalid, "Invalid state value: %s", p.State)
	}
	return func(o *offering) bool { return state == "all" || o.inactive == (state == "inactive") }, nil
}

// filter returns the test for the shared filters, and for what the account that is asked about may see.
func (p offeringListParams) filter(c *call, kind string) (func(*offering) bool, error) {
	inState, err := p.stateFilter()
	if err != nil {
		return nil, err
	}
	if c.caller.rank() == anyone && p.Account != nil && p.Domain != nil &&
		(*p.Account != c.caller.name || p.Domain != c.caller.domain) {
		return nil, denied("Can't create/list resources for account %s in domain %d, permission denied", *p.Account,
			p.Domain.Num)
	}
	viewer, err := c.resolveOwner(p.ownerParams)
	if err != nil {
		return nil, err
	}
	a, keyword := viewer.account, like(p.Keyword)
	if p.Domain != nil && !c.isRoot() && !p.Domain.contains(a.domain) {
		return nil, denied("The account:%s does not fall in the same domain hierarchy as the %s", a.name, kind)
	}
	if p.IsRecursive && a.rank() == anyone && a.project == nil {
		return nil, invalid("Only ROOT admins and Domain admins can list %ss with isrecursive=true", kind)
	}
	visible := func(o *offering) bool {
		if a.rank() == rootAdmin {
			return p.Domain == nil || p.Account != nil || slices.Contains(o.domains, p.Domain)
		}
		return o.offeredTo(a.domain) || p.IsRecursive && slices.ContainsFunc(o.domains, a.domain.contains)
	}
	return func(o *offering) bool {
		return inState(o) && nameIs(p.Name, o.name) && (p.Zone == nil || o.offeredIn(p.Zone)) && visible(o) &&
			(p.Keyword == "" || keyword(o.name, o.displayText))
	}, nil
}

func bySortKey[T offeringRow](rows []T) []T {
	slices.SortStableFunc(rows, func(a, b T) int { return cmp.Compare(a.common().sortKey, b.common().sortKey) })
	return rows
}
