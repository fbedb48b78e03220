package simulator

import (
	"slices"
	"strconv"
	"strings"
)

// tagSettings names the setting that lists the tags of each resource type that can have tagged limits.
var tagSettings = map[resourceType]string{
	resourceInstance: hostLimitTags, resourceCPU: hostLimitTags,
	resourceMemory: hostLimitTags, resourceGPU: hostLimitTags,
	resourceVolume: storageLimitTags, resourcePrimaryStorage: storageLimitTags,
}

var storageTypes = []resourceType{
	resourcePrimaryStorage, resourceSecondaryStorage, resourceBackupStorage, resourceObjectStorage,
}

const (
	hostLimitTags    = "resource.limit.host.tags"
	storageLimitTags = "resource.limit.storage.tags"
)

func (s *Server) limitTags(t resourceType) []string {
	if tagSettings[t] == "" || !s.AtLeast("4.20") {
		return nil
	}
	return each(strings.FieldsFunc(s.setting(tagSettings[t]), func(r rune) bool { return r == ',' }), strings.TrimSpace)
}

// A limitOwner is an account or a project's account or, if account is nil, a domain.
type limitOwner struct {
	account *account
	domain  *domain
}

func (h limitOwner) stored() *limits {
	if h.account != nil {
		return &h.account.limits
	}
	return &h.domain.limits
}

// limitInForce falls back from a tagged limit to the untagged one, except for a project, which falls back to its
// default.
func (s *Server) limitInForce(h limitOwner, key limitKey) int64 {
	if h.account == nil {
		if limit, set := h.domain.inheritedLimit(key); set {
			return limit
		}
		return s.domainLimit(h.domain, key.resource)
	}
	if limit, set := h.account.limits[key]; set {
		return limit
	}
	if h.account.project != nil {
		if key.resource == resourceProject {
			return unlimited
		}
		return s.settingInt("max.project." + resourceTypes[key.resource].setting)
	}
	return s.accountLimit(h.account, key.resource)
}

type limitReply struct {
	ownerFields
	Type     string `json:"resourcetype"`
	TypeName string `json:"resourcetypename"`
	Max      int64  `json:"max"`
	Tag      string `json:"tag,omitempty"`
}

func (h limitOwner) reply(key limitKey, limit int64) limitReply {
	fields := ownerFields{DomainID: h.domain.ID, Domain: h.domain.name, DomainPath: h.domain.path()}
	if h.account != nil {
		fields = owner{h.account}.ownerFields()
		fields.Account = h.account.name
	}
	return limitReply{fields, strconv.Itoa(int(key.resource)), key.resource.String(), limit, key.tag}
}

// limitOwner returns whom the parameters name, by default the caller.
func (c *call) limitOwner(p ownerParams) (limitOwner, error) {
	if p.Domain != nil && p.Account == nil && p.Project == nil {
		return limitOwner{domain: p.Domain}, nil
	}
	if p.Domain != nil && p.Domain.Removed {
		return limitOwner{}, invalid("Unable to find domain by id")
	}
	if p.Account != nil {
		p.Project = nil
	}
	o, err := c.resolveOwner(p)
	if err != nil {
		return limitOwner{}, err
	}
	return limitOwner{o.account, o.account.domain}, nil
}

func updateResourceLimit(c *call, p struct {
	ownerParams
	ResourceType int `param:",required"`
	Max          *int64
	Tag          string `param:",added=4.20"`
}) (reply, error) {
	key, limit := limitKey{resourceType(p.ResourceType), p.Tag}, valueOr(p.Max, unlimited)
	h, err := c.limitOwner(p.ownerParams)
	switch {
	case err != nil:
		return reply{}, err
	case limit < unlimited:
		return reply{}, invalid("Please specify either '-1' for an infinite limit, or a limit that is at least '0'.")
	case !c.hasResourceType(key.resource):
		return reply{}, invalid("Please specify valid resource type")
	case key.tag != "" && tagSettings[key.resource] == "":
		return reply{}, invalid("Resource limit with a tag is not supported for resource type %d", p.ResourceType)
	case p.ownerParams == ownerParams{}:
		return reply{}, invalid("AccountId or domainId have to be specified in order to update resource limit")
	}
	if err := c.checkLimitChange(h, key, limit); err != nil {
		return reply{}, err
	}
	if *h.stored() == nil {
		*h.stored() = limits{}
	}
	// Storage is kept in bytes, where a large number wraps around. A negative one is no limit, and is shown as it is.
	if bytes := limit * gibibyte; slices.Contains(storageTypes, key.resource) && limit >= 0 {
		if limit = bytes; bytes >= 0 {
			limit = bytes / gibibyte
		}
	}
	(*h.stored())[key] = limit
	return one("resourcelimit", h.reply(key, limit)), nil
}

func (c *call) checkLimitChange(h limitOwner, key limitKey, limit int64) error {
	subject := "domain " + h.domain.name
	if h.account != nil {
		subject = "account " + h.account.name
		if h.account.rank() == rootAdmin && limit != unlimited {
			return invalid("Only -1 limit is supported for Root Admin accounts")
		}
		if h.account == c.caller && !c.isRoot() {
			return denied("Unable to update resource limit for their own account %s, permission denied", h.account)
		}
	} else {
		if h.domain.Removed {
			return denied("Provided domain is NULL, cannot check access for account [%s]", c.caller)
		}
		if err := c.checkDomain(h.domain); err != nil {
			return err
		}
		if h.domain == c.root || h.domain == c.caller.domain {
			return denied("Unable to update resource limit for domain %d, permission denied", h.domain.Num)
		}
		if above := c.limitInForce(limitOwner{domain: h.domain.parent}, key); above >= 0 && limit > above {
			return invalid("Domain %s has maximum allowed resource limit %d for %s, please specify a value less than "+
				"or equal to %[2]d", h.domain.parent, above, key.resource)
		}
	}
	untagged := c.limitInForce(h, limitKey{resource: key.resource})
	if key.tag != "" && untagged > 0 && limit > untagged {
		return invalid("Maximum untagged resource limit for %s for resource type %s is %d, please specify a value "+
			"less than or equal to that",
			subject, key.resource, untagged)
	}
	return nil
}

// listResourceLimits is not paged. It answers a plain user about their own account, whatever they ask.
func listResourceLimits(c *call, p struct {
	ownerParams
	ResourceType *int
	Tag          *string `param:",added=4.20"`
}) (reply, error) {
	if !c.isAdmin() {
		p.ownerParams = ownerParams{}
	}
	h, err := c.limitOwner(p.ownerParams)
	switch {
	case err != nil:
		return reply{}, err
	case p.ResourceType != nil && !c.hasResourceType(resourceType(*p.ResourceType)):
		return reply{}, invalid("Please specify a valid resource type.")
	case h.domain.Removed:
		return listOf[limitReply]("resourcelimit", 0, nil), nil
	case h.account == nil:
		if err := c.checkDomain(h.domain); err != nil {
			return reply{}, err
		}
	}
	var rows []limitReply
	for t := range resourceTypeCount {
		if !c.hasResourceType(t) || !equals(p.ResourceType, int(t)) {
			continue
		}
		// Asked for one type, the server makes up the untagged row only if it finds no stored row at all.
		found := false
		for key := range *h.stored() {
			found = found || key.resource == t && equals(p.Tag, key.tag)
		}
		_, stored := (*h.stored())[limitKey{resource: t}]
		if p.ResourceType == nil || stored && p.Tag == nil {
			rows = append(rows, h.reply(limitKey{resource: t}, c.limitInForce(h, limitKey{resource: t})))
		} else if !found {
			rows = append(rows, h.reply(limitKey{resource: t}, c.limitInForce(h, limitKey{t, valueOr(p.Tag, "")})))
		}
		for _, tag := range slices.Sorted(slices.Values(c.limitTags(t))) {
			if equals(p.Tag, tag) {
				rows = append(rows, h.reply(limitKey{t, tag}, c.limitInForce(h, limitKey{t, tag})))
			}
		}
	}
	return listOf("resourcelimit", len(rows), rows), nil
}
