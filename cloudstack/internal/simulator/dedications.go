package simulator

import (
	"cmp"
	"slices"
	"strings"
)

var dedicationFamily = family{
	commands: slices.Concat(
		dedicationCommands("Zone"), dedicationCommands("Pod"),
		dedicationCommands("Cluster"), dedicationCommands("Host")),
	cleanUp: func(s *Server, a *account) {
		for _, d := range where(s, func(d *dedication) bool { return d.account == a }) {
			s.release(d.object)
		}
	},
	domainDeleted: func(s *Server, deleted *domain) {
		for _, d := range where(s, func(d *dedication) bool { return d.domain == deleted }) {
			s.release(d.object)
		}
	},
}

// A dedication reserves a zone, a pod, a cluster or a host for a domain, or for one account of it.
type dedication struct {
	record
	// level is "Zone", "Pod", "Cluster" or "Host".
	level   string
	object  entity
	domain  *domain
	account *account
	// group is a row only for an account. That of a domain belongs to the system, and is not modelled.
	group *affinityGroup
}

func dedicationCommands(level string) []command {
	return []command{
		jobCommand("dedicate"+level, rootAdmin, func(c *call, p dedicationParams) (reply, error) {
			return dedicate(c, level, p)
		}),
		syncCommand("listDedicated"+level+"s", rootAdmin, func(c *call, p dedicationParams) (reply, error) {
			return listDedications(c, level, p), nil
		}),
		jobCommand("releaseDedicated"+level, rootAdmin, func(c *call, p dedicationParams) (reply, error) {
			if c.dedicationOf(p.object(level)) == nil {
				return reply{}, invalid("No Dedicated Resource available to release")
			}
			c.release(p.object(level))
			return success, nil
		}),
	}
}

type dedicationParams struct {
	hostPlaceParams
	Host    *host   `param:"hostid"`
	Domain  *domain `param:"domainid"`
	Account string
}

// object returns what the parameter of this level names, or nil.
func (p dedicationParams) object(level string) entity {
	switch {
	case level == "Zone" && p.Zone != nil:
		return p.Zone
	case level == "Pod" && p.Pod != nil:
		return p.Pod
	case level == "Cluster" && p.Cluster != nil:
		return p.Cluster
	case level == "Host" && p.Host != nil:
		return p.Host
	}
	return nil
}

func (p dedicationParams) account(s *Server) *account {
	return first(s, func(a *account) bool { return a.domain == p.Domain && sameName(a.name, p.Account) })
}

func (s *Server) dedicationOf(object entity) *dedication {
	return first(s, func(d *dedication) bool { return d.object == object })
}

func (d *dedication) covers(h *host) bool {
	return slices.Contains([]entity{h, h.cluster, h.cluster.pod, h.zone()}, d.object)
}

func (d *dedication) isFor(a *account) bool {
	for within := a.domain; d.account == nil && within != nil; within = within.parent {
		if within == d.domain {
			return true
		}
	}
	return d.account == a
}

// admits reports whether dedications let the instance run on the host.
func (s *Server) admits(h *host, vm *instance) bool {
	covering := where(s, func(d *dedication) bool { return d.covers(h) })
	wantsOne := slices.ContainsFunc(vm.affinityGroups,
		func(g *affinityGroup) bool { return g.kind == explicitDedication })
	return (covering != nil || !wantsOne) &&
		!slices.ContainsFunc(covering, func(d *dedication) bool { return !d.isFor(vm.account) })
}

func dedicate(c *call, level string, p dedicationParams) (reply, error) {
	d := &dedication{level: level, object: p.object(level), domain: p.Domain, account: p.account(c.Server)}
	switch {
	case d.object == nil || d.object.Base().Removed || d.domain == nil:
		return reply{}, invalid("Unable to find %s by id", strings.ToLower(level))
	case p.Account != "" && d.account == nil:
		return reply{}, invalid("Unable to find account %s in domain %s", p.Account, d.domain.name)
	case c.dedicationOf(d.object) != nil:
		return reply{}, internal("%s %s is already dedicated", level, d.reply().name())
	}
	other := "domain"
	if d.account != nil {
		other = "account"
	}
	for _, vm := range where(c, func(vm *instance) bool { return vm.host != nil && d.covers(vm.host) }) {
		if !d.isFor(vm.account) {
			return reply{}, internal("Host %s found to be unsuitable for explicit dedication as it is running "+
				"instances of another %s", vm.host.ID, other)
		}
	}
	c.addDedication(d)
	if level == "Cluster" {
		return one("dedicatedcluster", d.reply()), nil
	}
	// The other commands forget to name their result.
	return one("null", map[string][]dedicationReply{"responses": {d.reply()}}), nil
}

func (s *Server) addDedication(d *dedication) {
	sibling := first(s, func(other *dedication) bool { return other.domain == d.domain && other.account == d.account })
	switch {
	case sibling != nil:
		d.group = sibling.group
	case d.account == nil:
		d.group = &affinityGroup{record: record{ID: newUUID()}}
	default:
		d.group = insert(s, &affinityGroup{
			owner: owner{account: d.account}, kind: explicitDedication,
			name:        "Dedicated" + d.level + "Grp-" + d.account.name,
			description: "Dedicated " + strings.ToLower(d.level) + " group",
		})
	}
	if z, ok := d.object.(*zone); ok {
		z.domain = d.domain
	}
	insert(s, d)
}

// release ends the object's dedication, if it has one. The owner's group goes with the last.
func (s *Server) release(object entity) {
	d := s.dedicationOf(object)
	if d == nil {
		return
	}
	erase(s, d)
	if z, ok := object.(*zone); ok {
		z.domain, z.networkDomain = nil, ""
	}
	if first(s, func(other *dedication) bool { return other.group == d.group }) == nil && d.account != nil {
		for _, vm := range s.membersOf(d.group) {
			vm.affinityGroups = slices.DeleteFunc(vm.affinityGroups,
				func(g *affinityGroup) bool { return g == d.group })
		}
		erase(s, d.group)
	}
}

func (s *Server) dedicateZoneTo(z *zone, d *domain) {
	s.addDedication(&dedication{level: "Zone", object: z, domain: d})
}

func (s *Server) releaseZone(z *zone) { s.release(z) }

type dedicationReply struct {
	ID              string `json:"id"`
	ZoneID          string `json:"zoneid,omitempty"`
	ZoneName        string `json:"zonename,omitempty"`
	PodID           string `json:"podid,omitempty"`
	PodName         string `json:"podname,omitempty"`
	ClusterID       string `json:"clusterid,omitempty"`
	ClusterName     string `json:"clustername,omitempty"`
	HostID          string `json:"hostid,omitempty"`
	HostName        string `json:"hostname,omitempty"`
	DomainID        string `json:"domainid"`
	AccountID       string `json:"accountid,omitempty"`
	AffinityGroupID string `json:"affinitygroupid"`
}

func (r dedicationReply) name() string {
	return cmp.Or(r.HostName, r.ClusterName, r.PodName, r.ZoneName)
}

func (d *dedication) reply() dedicationReply {
	r := dedicationReply{ID: d.ID, DomainID: d.domain.ID}
	if d.group != nil {
		r.AffinityGroupID = d.group.ID
	}
	if d.account != nil {
		r.AccountID = d.account.ID
	}
	switch object := d.object.(type) {
	case *zone:
		r.ZoneID, r.ZoneName = object.ID, object.name
	case *pod:
		r.PodID, r.PodName = object.ID, object.name
	case *cluster:
		r.ClusterID, r.ClusterName = object.ID, object.name
	case *host:
		r.HostID, r.HostName = object.ID, object.name
	}
	return r
}

// listDedications takes a domain without an account for the dedications to the domain itself.
func listDedications(c *call, level string, p dedicationParams) reply {
	object, a := p.object(level), p.account(c.Server)
	rows := where(c, func(d *dedication) bool {
		return d.level == level && !d.object.Base().Removed && (object == nil || d.object == object) &&
			(p.Domain == nil || d.domain == p.Domain && d.account == a)
	})
	return page(c, "dedicated"+strings.ToLower(level), rows, (*dedication).reply)
}
