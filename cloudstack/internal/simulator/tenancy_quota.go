package simulator

import (
	"encoding/json"
	"fmt"
	"strconv"
)

// quotaPrefixes starts the names of the limit, total and available fields of each resource type.
var quotaPrefixes = [resourceTypeCount]string{
	"vm", "ip", "volume", "snapshot", "template", "project", "network", "vpc", "cpu", "memory",
	"primarystorage", "secondarystorage", "backup", "backupstorage", "bucket", "objectstorage", "gpu",
}

// A quota is what a reply says about one resource type.
type quota struct {
	resource         resourceType
	limit, available string
	used             int64
}

func newQuota(t resourceType, limit, used int64) quota {
	q := quota{t, "Unlimited", "Unlimited", used}
	if limit != unlimited {
		q.limit, q.available = strconv.FormatInt(limit, 10), strconv.FormatInt(limit-used, 10)
		if t == resourceSecondaryStorage {
			q.available += ".0"
		}
	}
	return q
}

// withQuotas is an account, domain or project reply, followed by three fields for each quota.
type withQuotas[R any] struct {
	fields R
	quotas []quota
}

func (r withQuotas[R]) MarshalJSON() ([]byte, error) {
	text, err := json.Marshal(r.fields)
	if err != nil {
		return nil, err
	}
	text = text[:len(text)-1]
	for _, q := range r.quotas {
		if q.resource == resourceSecondaryStorage {
			text = fmt.Appendf(text, `,"secondarystoragetotal":%d.0`, q.used)
		} else {
			text = fmt.Appendf(text, `,"%stotal":%d`, quotaPrefixes[q.resource], q.used)
		}
		if q.limit != "" {
			text = fmt.Appendf(text, `,"%[1]slimit":%[2]q,"%[1]savailable":%[3]q`, quotaPrefixes[q.resource], q.limit,
				q.available)
		}
	}
	return append(text, '}'), nil
}

// noQuotas is what is left of the quotas in a short reply: the one total that Java cannot leave out.
var noQuotas = []quota{{resource: resourceSecondaryStorage}}

func (s *Server) accountQuotas(a *account) []quota {
	var quotas []quota
	used := s.usage(a)
	for t := range resourceTypeCount {
		if s.hasResourceType(t) && (t != resourceProject || a.project == nil) {
			q := newQuota(t, s.accountLimit(a, t), used[t])
			if t == resourceVPC && a.project != nil { // ProjectResponse.setVpcLimit copies the wrong field.
				q.limit = newQuota(t, s.accountLimit(a, resourceNetwork), 0).limit
			}
			quotas = append(quotas, q)
		}
	}
	return quotas
}

func (s *Server) instancesIn(state string, a *account) int64 {
	return int64(len(where(s, func(vm *instance) bool { return vm.account == a && vm.state == state })))
}

// domainQuotas calls a domain unlimited unless it, or a domain above it, was given a limit.
func (s *Server) domainQuotas(d *domain) []quota {
	var quotas []quota
	used := s.domainUsage(d)
	for t := range resourceTypeCount {
		if !s.hasResourceType(t) {
			continue
		}
		limit, set := d.inheritedLimit(limitKey{resource: t})
		if !set {
			limit = unlimited
		}
		q := newQuota(t, limit, used[t])
		if t == resourceBackupStorage {
			q.available = newQuota(t, s.domainLimit(d, t), used[t]).available
		}
		quotas = append(quotas, q)
	}
	return quotas
}

func (d *domain) inheritedLimit(key limitKey) (limit int64, set bool) {
	for ; d != nil && !set; d = d.parent {
		limit, set = d.limits[key]
	}
	return limit, set
}

// hasResourceType reports whether the imitated release counts the type. Backups, buckets and GPUs came with 4.21.
func (s *Server) hasResourceType(t resourceType) bool {
	return t >= 0 && t < resourceTypeCount && (t < resourceBackup || s.AtLeast("4.21"))
}

type taggedQuotaReply struct {
	Type      resourceType `json:"resourcetype"`
	TypeName  string       `json:"resourcetypename"`
	Tag       string       `json:"tag"`
	Limit     int64        `json:"limit"`
	Total     int64        `json:"total"`
	Available int64        `json:"available"`
}

// taggedQuotas has a row for each tag in the settings and each type that can have it. Use is not counted by tag here.
func (s *Server) taggedQuotas(o limitOwner) []taggedQuotaReply {
	var rows []taggedQuotaReply
	for _, types := range [][]resourceType{
		{resourceInstance, resourceCPU, resourceMemory, resourceGPU}, {resourceVolume, resourcePrimaryStorage},
	} {
		for _, tag := range s.limitTags(types[0]) {
			for _, t := range types {
				if s.hasResourceType(t) {
					limit := s.limitInForce(o, limitKey{t, tag})
					rows = append(rows, taggedQuotaReply{t, t.String(), tag, limit, 0, limit})
				}
			}
		}
	}
	return rows
}
