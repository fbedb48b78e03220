package simulator

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

var tagFamily = family{commands: []command{
	jobCommand("createTags", anyone, createTags).javaClass("user.tag.CreateTagsCmd"),
	jobCommand("deleteTags", anyone, deleteTags).javaClass("user.tag.DeleteTagsCmd"),
	syncCommand("listTags", anyone, listTags),
}}

// The values of resourcetype that the server knows. Rows can be found only of those that a family declares taggable.
var (
	taggableTypes = strings.Fields(`UserVm Template ISO Volume Snapshot Backup Network LoadBalancer PortForwardingRule
		FirewallRule SecurityGroup SecurityGroupRule PublicIpAddress Project Account Vpc NetworkACL StaticRoute
		VMSnapshot
		RemoteAccessVpn User SnapshotPolicy VpcOffering Domain`)
	untaggableTypes = strings.Fields(`VnfTemplate DomainRouter Nic Zone ServiceOffering Storage PrivateGateway
		NetworkACLList
		VpnGateway CustomerGateway VpnConnection DiskOffering AutoScaleVmProfile AutoScaleVmGroup LBStickinessPolicy
		LBHealthCheckPolicy GuestOsCategory GuestOs NetworkOffering ObjectStore`)
)

// tagResourceType returns the server's spelling of a resourcetype.
func tagResourceType(sent string) (string, error) {
	for _, name := range slices.Concat(taggableTypes, untaggableTypes) {
		if strings.EqualFold(name, sent) {
			return name, nil
		}
	}
	return "", invalid("Invalid resource type %s", sent)
}

// findTaggable returns the live row of the resourcetype, or nil.
func (s *Server) findTaggable(resourceType, id string) taggableRow {
	for _, kind := range s.tagKinds() {
		if kind.resourceType == resourceType {
			if row := kind.find(s, id); row != nil {
				return row
			}
		}
	}
	return nil
}

func createTags(c *call, p struct {
	ResourceIDs  []string `param:",required"`
	ResourceType string   `param:",required"`
	Tags         paramMap `param:",required"`
}) (reply, error) {
	resourceType, err := tagResourceType(p.ResourceType)
	if err != nil {
		return reply{}, err
	}
	if slices.Contains(untaggableTypes, resourceType) {
		return reply{}, invalid("The resource type %s doesn't support resource tags", resourceType)
	}
	// Nothing is stored until every tag has passed.
	next := map[*tagged][]tag{}
	for _, id := range p.ResourceIDs {
		row := c.findTaggable(resourceType, id)
		if row == nil {
			return reply{}, invalid("Unable to find resource by uuid %s and type %s", id, resourceType)
		}
		if err := c.checkAccess(row.ownerAccount()); err != nil {
			return reply{}, err
		}
		tags := slices.Clone(row.tagSet().tags)
		for _, sent := range p.Tags {
			added := tag{truncate(sent["key"], engine.DefaultMaxLength),
				truncate(sent["value"], engine.DefaultMaxLength)}
			if _, hasValue := sent["value"]; !hasValue {
				return reply{}, internal("Command failed due to Internal Server Error")
			}
			if added.value == "" {
				return reply{}, invalid("Value for the key %s is either null or empty", added.key)
			}
			if slices.ContainsFunc(tags, func(t tag) bool { return sameName(t.key, added.key) }) {
				return reply{}, internal("tag %s already on %s with id %s", added.key, resourceType, id)
			}
			tags = append(tags, added)
		}
		next[row.tagSet()] = tags
	}
	for set, tags := range next {
		set.tags = tags
	}
	return success, nil
}

func deleteTags(c *call, p struct {
	ResourceIDs  []string `param:",required"`
	ResourceType string   `param:",required"`
	Tags         paramMap
}) (reply, error) {
	resourceType, err := tagResourceType(p.ResourceType)
	if err != nil {
		return reply{}, err
	}
	doomed := func(t tag) bool {
		return len(p.Tags) == 0 || slices.ContainsFunc(p.Tags, func(sent map[string]string) bool {
			value, hasValue := sent["value"]
			return strings.EqualFold(sent["key"], t.key) && (!hasValue || strings.EqualFold(value, t.value))
		})
	}
	var sets []*tagged
	for _, id := range p.ResourceIDs {
		if row := c.findTaggable(resourceType, id); row != nil && slices.ContainsFunc(row.tagSet().tags, doomed) {
			if err := c.checkAccess(row.ownerAccount()); err != nil {
				return reply{}, err
			}
			sets = append(sets, row.tagSet())
		}
	}
	if len(sets) == 0 {
		return reply{}, failure(codeInternal, "Failed to delete tags")
	}
	for _, set := range sets {
		set.tags = slices.DeleteFunc(set.tags, doomed)
	}
	return success, nil
}

func listTags(c *call, p struct {
	scopeParams
	ResourceID, ResourceType, Key, Value *string
	Keyword                              string
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, false)
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	var rows []tagReply
	for _, kind := range c.tagKinds() {
		if !nameIs(p.ResourceType, kind.resourceType) {
			continue
		}
		for _, row := range kind.all(c.Server) {
			if !nameIs(p.ResourceID, row.Base().ID) || !visible(row.ownerAccount()) {
				continue
			}
			for _, t := range tagReplies(kind.resourceType, row) {
				if nameIs(p.Key, t.Key) && nameIs(p.Value, t.Value) && keyword(t.Key, t.Value) {
					t.DomainPath = row.ownerAccount().domain.path()
					rows = append(rows, t)
				}
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b tagReply) int { return cmp.Compare(b.ResourceType, a.ResourceType) })
	return page(c, "tag", rows, func(t tagReply) tagReply { return t }), nil
}
