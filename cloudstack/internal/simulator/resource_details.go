package simulator

import (
	"maps"
	"slices"
)

// detailTarget names an object with details. Only instances and autoscale profiles are modelled.
type detailTarget struct {
	ResourceID, ResourceType string `param:",required"`
}

func (p detailTarget) details(c *call) (map[string]string, error) {
	if vm := find[*instance](c, p.ResourceID); vm != nil && sameName(p.ResourceType, "UserVm") {
		return vm.details, nil
	}
	if f := find[*scaleProfile](c, p.ResourceID); f != nil && sameName(p.ResourceType, "AutoScaleVmProfile") {
		return f.metadata, nil
	}
	return nil, invalid("Unable to find resource by uuid %s and type %s", p.ResourceID, p.ResourceType)
}

func addResourceDetail(c *call, p struct {
	detailTarget
	Details paramMap `param:",required"`
}) (reply, error) {
	details, err := p.details(c)
	if err != nil {
		return reply{}, err
	}
	for _, entry := range p.Details {
		details[entry["key"]] = entry["value"]
	}
	return success, nil
}

func removeResourceDetail(c *call, p struct {
	detailTarget
	Key string
}) (reply, error) {
	details, err := p.details(c)
	if err != nil {
		return reply{}, err
	}
	delete(details, p.Key)
	return success, nil
}

type resourceDetailReply struct {
	ResourceID   string `json:"resourceid"`
	ResourceType string `json:"resourcetype"`
	Key          string `json:"key"`
	Value        string `json:"value"`
	ForDisplay   bool   `json:"fordisplay,omitempty"`
}

func listResourceDetails(c *call, p detailTarget) (reply, error) {
	details, err := p.details(c)
	return page(c, "resourcedetail", slices.Sorted(maps.Keys(details)), func(key string) resourceDetailReply {
		return resourceDetailReply{p.ResourceID, p.ResourceType, key, details[key], c.isRoot()}
	}), err
}
